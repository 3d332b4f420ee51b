package sample

// A Log says what one goroutine was doing at each tick. Nobody knows who has a lock, so
// every goroutine keeps one, and a release that somebody waited for reads the part that
// lies inside its hold. The entries are in the [Store]. The zero Log is empty.
type Log struct {
	stopped Time // one more than the latest tick when it left its thread, or 0 if it never has
	woken   Time // the latest tick when it became runnable
	end     Time // the latest tick that it has logged
	logged  Time // when it added its latest entry
	heads   Link
	waker   Link
	current Addr   // a lock since whose last change of hands nothing has been logged
	count   uint32 // of entries
	born    uint32 // the count of those that are its creator's
	credit  int32  // entries that it may read
	holds   [4]hold
	oldest  uint8 // of holds
}

// A hold says that the first count entries, which end at start, are not inside the
// goroutine's hold of a lock.
type hold struct {
	lock, count uint32
	start       Time
}

const (
	// maxRead bounds the entries that one release reads from a chain.
	maxRead = 4096

	// readsPerEntry is how often an entry may be read on average. A goroutine that has
	// thousands of locks at once would otherwise write its log out for each.
	readsPerEntry = 8
)

// Begin makes l, which is empty, the log of a new goroutine. The time before that is its
// creator's. If creator is nil, a timer has started it.
//
//go:norace
func (l *Log) Begin(s *Store, creator *Log) {
	l.Stop(s)
	if creator == nil {
		l.heads[episodes] = startedByTimer
		return
	}
	l.heads = creator.heads
	l.count = creator.count
	l.born = creator.count
}

// Continue makes l go on from another log, as a coroutine goes on from whoever resumes it.
//
//go:nosplit
//go:norace
func (l *Log) Continue(from *Log) {
	if l.heads != from.heads {
		l.heads = from.heads
		l.end = from.end
		l.logged = from.logged
		l.count = max(l.count, from.count)
		l.credit = max(l.credit, from.credit)
		l.current = 0
	}
}

// WakeBy notes that the goroutine with the log waker is ending l's sleep.
//
//go:nosplit
//go:norace
func (l *Log) WakeBy(s *Store, waker *Log) {
	if l.HasMissedTick(s) {
		l.waker = waker.heads
		if l.waker[episodes] == 0 {
			l.waker[episodes] = noEpisodes
		}
	}
}

// Stop notes that the goroutine leaves its thread, or enters a system call.
//
//go:nosplit
//go:norace
func (l *Log) Stop(s *Store) { l.stopped = s.Latest() + 1 }

// Ready notes that it has become runnable.
//
//go:nosplit
//go:norace
func (l *Log) Ready(s *Store) { l.woken = s.Latest() }

// HasMissedTick reports whether there has been a sample since it stopped.
//
//go:nosplit
//go:norace
func (l *Log) HasMissedTick(s *Store) bool { return l.stopped != 0 && l.stopped <= s.Latest() }

// A Place says where and when an entry is logged.
type Place struct {
	Shard Shard
	Now   Time
	Stack []uintptr
}

// An Absence says why a goroutine was off its thread.
type Absence struct {
	Before, After Activity // it became runnable
	Target        Target
	ByWaker       bool // the holds of the target are not logged, so its waker stands for its holder
}

// Restart logs the ticks that the goroutine has missed.
//
//go:norace
func (l *Log) Restart(s *Store, a Absence, at Place) {
	e := Entry{Start: l.stopped, End: s.Latest(), Before: a.Before, After: a.After, target: a.Target}
	e.Woken = min(max(l.woken, e.Start), e.End)
	if a.Before <= WaitGroup || a.Before == LockWait { // timers and the poller wake on nobody's behalf
		e.waker = l.waker
	}
	if a.Target.Addr != 0 && !a.ByWaker {
		e.holds = s.holdsOf(a.Target.Addr)
	}
	l.waker = Link{}
	l.add(s, episodes, &e, at)
}

// Return logs the ticks that the goroutine has missed in a system call, or in C.
//
//go:norace
func (l *Log) Return(s *Store, doing Activity, at Place) {
	end := s.Latest()
	l.add(s, episodes, &Entry{Start: l.stopped, Woken: end, End: end, Before: doing}, at)
}

// Sample logs that the goroutine was running at the latest tick.
//
//go:norace
func (l *Log) Sample(s *Store, at Place) {
	end := s.Latest()
	l.add(s, samples, &Entry{Start: Time(s.previous.Load()), Woken: end, End: end, Before: Running}, at)
}

// Pass logs a place that the goroutine has passed, as a sample that stands for no time.
//
//go:norace
func (l *Log) Pass(s *Store, at Place) {
	l.add(s, samples, &Entry{Start: l.end, Woken: l.end, End: l.end, Before: Running}, at)
}

// Late logs where a signal has found the goroutine, after a lock has changed hands. That stands
// for no time, since [Log.Sample] was called then. But it is a place where such holds compute.
//
//go:norace
func (l *Log) Late(s *Store, at Place) {
	l.add(s, samples, &Entry{Start: l.end, Woken: l.end, End: l.end, Before: Running, After: Running}, at)
}

// IsLate reports whether e is from [Log.Late].
//
//go:norace
func (e *Entry) IsLate() bool { return e.Start == e.End && e.Before == Running && e.After == Running }

//go:norace
func (l *Log) add(s *Store, c chain, e *Entry, at Place) {
	l.count++
	l.credit = min(l.credit+readsPerEntry, readsPerEntry*maxRead)
	e.serial = l.count
	e.logged = at.Now
	e.previous = l.heads[c]
	l.heads[c] = s.rings.add(c, at.Shard, e, at.Stack)
	l.end = e.End
	l.logged = at.Now
	l.current = 0
}

// LatestSample copies the stack of the latest sample that has one to pcs, and returns its depth.
//
//go:norace
func (l *Log) LatestSample(s *Store, pcs *Stack) int {
	e := Entry{previous: l.heads[samples]}
	for range maxRead {
		if !s.rings.read(e.previous, &e, pcs) || int32(e.serial-l.born) <= 0 {
			return 0
		}
		if e.depth > 0 {
			break
		}
	}
	return int(e.depth)
}

// hold returns what is remembered of lock, which may be nothing.
//
//go:norace
func (l *Log) hold(lock Addr) *hold {
	for i := range l.holds {
		if l.holds[i].lock == uint32(lock) {
			return &l.holds[i]
		}
	}
	l.oldest++
	h := &l.holds[int(l.oldest)%len(l.holds)]
	*h = hold{lock: uint32(lock), count: l.born}
	return h
}

// ChangeHands notes that the goroutine has just acquired or released lock.
//
//go:norace
func (l *Log) ChangeHands(lock Addr) {
	if l.current != lock {
		l.current = lock
		*l.hold(lock) = hold{uint32(lock), l.count, l.end}
	}
}

// IsCurrent reports whether [Log.ChangeHands] has nothing to do for lock.
//
//go:nosplit
//go:norace
func (l *Log) IsCurrent(lock Addr) bool { return l.current == lock }

// ExpectSample notes that a signal is on its way to take a sample.
//
//go:norace
func (l *Log) ExpectSample() { l.current = 0 }

// HasChangedHands reports whether a lock has changed hands since [Log.ExpectSample].
//
//go:norace
func (l *Log) HasChangedHands() bool { return l.current != 0 }

// HasEntriesIn reports whether any entry may lie inside the goroutine's hold of lock, and was
// logged while somebody waited. A holder that took the fast path does not know when its hold
// began, so only the second keeps the whole of its past out.
//
//go:norace
func (l *Log) HasEntriesIn(s *Store, lock Addr) bool {
	return l.logged >= s.queuedSince(lock) && l.hold(lock).count != l.count
}
