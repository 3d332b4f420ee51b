package runtime

import "internal/runtime/sample"

// A LcttraceWait is the recorder's part of a wait for a lock. The zero one has not begun.
//
// A wait enters the recorder only as it ends, and that of a hot lock only if it is drawn for the
// sample. [LcttraceScan] finds those that are open.
type LcttraceWait struct {
	start  sample.Time
	paused sample.Time // until then it last spun or slept
	scale  uint8       // for how many waits its time spent runnable stands
	slept  bool
	isKept bool // its lock was quiet when it parked, so it is not drawn
}

// lcttraceParked is the wait of a goroutine that has parked for a lock, unless lock is 0.
type lcttraceParked struct {
	lock  sample.Addr
	start sample.Time
	how   sample.How
}

// One in lcttraceWatchEvery waits for a hot lock pays to have its time spent runnable counted.
const lcttraceWatchEvery = 8

// A lcttraceWriter says whether a goroutine waits for the Mutex inside an RWMutex. That wait goes on until the
// readers have left.
type lcttraceWriter uint8

const (
	lcttraceNoWriter lcttraceWriter = iota
	lcttraceWriterAlone
	lcttraceWriterBehindReaders // which have queued for the writer before it
)

// LcttraceQueueAsWriter comes before the caller locks the Mutex inside an RWMutex.
func LcttraceQueueAsWriter(isBehindReaders bool) {
	getg().lcttrace.writer = lcttraceWriterAlone
	if isBehindReaders {
		getg().lcttrace.writer = lcttraceWriterBehindReaders
	}
}

// LcttraceWriting ends that step, and returns the caller's wait. It must be cleared once it has ended.
func LcttraceWriting() *LcttraceWait {
	s := &getg().lcttrace
	s.writer = lcttraceNoWriter
	return &s.writing
}

// Begin notes that the caller has to wait for lock, unless it has said so already.
func (w *LcttraceWait) Begin(lock *int32) {
	if w.start == 0 && LcttraceGate.Recording {
		w.begin(lock)
	}
}

func (w *LcttraceWait) begin(lock *int32) {
	if lcttraceMayRecord(lock) {
		w.start = lcttraceNow()
		w.paused = w.start
		getg().lcttrace.wanted = lcttraceAddr(lock)
	}
}

// Retry notes that the caller has spun or slept, and will try for the lock again. If it
// gets it, [LcttraceWait.End] need not read the clock while others wait.
func (w *LcttraceWait) Retry() {
	if w.start != 0 {
		w.paused = lcttraceNow()
	}
}

// Queue notes that the caller has joined the queue of a Mutex, and returns [LcttraceWait.Nanotime]. It stands where Go
// reads the clock. That gives a short hold the time to end, so that the caller need not sleep after all.
func (w *LcttraceWait) Queue(lock *int32, isFirst bool) int64 {
	w.Begin(lock)
	if isFirst {
		w.Lead(lock)
	}
	w.Park(lock, 0)
	return w.Nanotime()
}

// Nanotime stands in for nanotime where a Mutex asks whether its waiter is starving. A wait that
// is being recorded has just read a clock there, and need not read another. The two clocks have
// different origins, so a wait must not begin once this has been called.
func (w *LcttraceWait) Nanotime() int64 {
	if w.start == 0 {
		return nanotime()
	}
	return int64(float64(w.paused-w.start)*LcttraceNanosPerUnit) | 1 // to a Mutex, 0 is no time
}

// Begun reports whether the wait is being recorded.
func (w *LcttraceWait) Begun() bool { return w.start != 0 }

// Lead notes that the caller is about to be the only one in lock's queue. A holder
// that took the fast path has had the lock since before this wait began.
func (w *LcttraceWait) Lead(lock *int32) {
	if w.start != 0 && getg().lcttrace.writer != lcttraceWriterBehindReaders {
		LcttraceStore.Lead(lcttraceAddr(lock), w.start)
	}
}

// Claim notes that the caller, a writer, now waits only for readers.
func (w *LcttraceWait) Claim(lock *int32) {
	if w.Begin(lock); w.Begun() {
		LcttraceStore.Claim(lcttraceAddr(lock), w.start, w.paused)
	}
	if LcttraceWanted(lock) && lcttraceIsDue(lock, sample.Queued, nil) && lcttraceTryEnter() {
		lcttraceHooks.Claim(lock)
		LcttraceLeave()
	}
	w.Park(lock, 0)
}

// Park notes that the caller is about to sleep.
func (w *LcttraceWait) Park(lock *int32, how sample.How) {
	if w.start != 0 && !w.slept {
		w.park(lock, how)
	}
}

func (w *LcttraceWait) park(lock *int32, how sample.How) {
	s := &getg().lcttrace
	w.slept = true
	w.isKept = LcttraceWanted(lock) && !sample.Marked.IsOnCommonGrid(lcttraceAddr(lock)) && !lcttraceIsMarked(lock)
	if w.isKept {
		w.scale = 1
	} else if w.random()%lcttraceWatchEvery == 0 {
		w.scale = lcttraceWatchEvery
	}
	s.parked = lcttraceParked{lcttraceAddr(lock), w.start, how}
	s.watched = w.scale != 0
	s.runnable = 0
	lcttraceChangeWaits()
	lcttraceSampler.raise(&lcttraceSampler.waits)
}

// EndUnseen comes once the caller has lock, and reports whether that is all. If not, [LcttraceWait.End] must follow.
// The wait of a writer that has only got the Mutex inside an RWMutex is put by for [LcttraceWriting].
func (w *LcttraceWait) EndUnseen(lock *int32) bool {
	s := &getg().lcttrace
	switch {
	case s.writer != lcttraceNoWriter:
		s.writing = *w
	case LcttraceWanted(lock), w.start != 0 && (w.isKept || w.isDrawn()):
		return false
	default:
		w.finish(s)
		KeepAlive(lock)
	}
	return true
}

// End notes that the caller has lock, whether or not it had to wait.
func (w *LcttraceWait) End(lock *int32, how sample.How) {
	if w.start == 0 {
		LcttraceAcquire(lock, how)
		return
	}
	s := &getg().lcttrace
	LcttraceEnter()
	// Another lock may have taken the place of its mark. The wait has been drawn all the same, and must not be again.
	wasQuiet := s.quiet.Has(lcttraceAddr(lock))
	s.change(lcttraceAddr(lock))

	if w.slept {
		how |= sample.Slept
		s.runnable *= sample.Time(w.scale)
	}
	switch {
	case w.isKept || !wasQuiet && lcttraceIsDue(lock, how, w):
		lcttraceHooks.Enter(lock, w.start, how)
	case w.isDrawn() && (wasQuiet || lcttraceIsMarked(lock)):
		lcttraceHooks.Enter(lock, w.start, how|sample.Drawn)
	}
	LcttraceLeave()
	w.finish(s)
	KeepAlive(lock) // for a scan, which may have seen its address
}

// isDrawn draws the wait for the sample, with a chance in proportion to its length.
func (w *LcttraceWait) isDrawn() bool { return sample.Marked.Keeps(w.paused-w.start, w.random()) }

// random returns bits that the low ones of the clock decide, and that say nothing of the wait's length.
func (w *LcttraceWait) random() uint32 { return uint32(uint64(w.start) * 0x9e3779b97f4a7c15 >> 32) }

func (w *LcttraceWait) finish(s *lcttraceState) {
	s.wanted = 0
	if w.slept {
		s.watched = false
		s.parked = lcttraceParked{}
		lcttraceChangeWaits()
	}
}

// LcttraceRunnable is rt.Runnable.
func LcttraceRunnable() sample.Time { return getg().lcttrace.runnable }

// lcttraceResume runs first after a park whose end was timed. If a garbage collection's worker
// were preempted here, it would lose the P that has its orders.
//
//go:nosplit
func lcttraceResume() {
	s := &getg().lcttrace
	s.runnable += max(0, lcttraceNow()-max(s.track.Woken(), s.parked.start))
}
