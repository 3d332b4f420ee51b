package blame

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A lock is the state of one instance.
type lock struct {
	*Lock
	full bool // mode all covers it now

	waiters  int
	busy     int64 // since when there has always been a waiter
	changed  int64 // when it last changed hands
	freed    int64 // when it was last released or claimed
	free     bool  // those two are the same event
	timeline timeline
	left     []tenure // readers that have released since changed

	owner   Hold // the exclusive holder, if owned
	owned   bool
	readers []*Hold // in mode all

	horizon int64 // scratch for trim
	settled bool  // scratch for settle
}

// A goroutine is the state of one goroutine.
type goroutine struct {
	waits  []*wait // oldest first; several only where thinning has moved their starts
	stalls []stall
	held   []*Hold // in mode all
	woken  []arrival
}

// An arrival is the end of a wait for a read lock that has not changed hands since.
type arrival struct {
	lock *lock
	time int64
}

func (a arrival) isStale() bool { return a.lock.waiters == 0 || a.time <= a.lock.changed }

// A wait is what is known of a Wait while it is open.
type wait struct {
	lock    *lock
	g       *goroutine
	who     Goroutine
	stack   *Stack
	phase   string
	began   int64
	start   int64 // began, but not before the trace
	paused  int64 // the stream's total when it began
	read    bool
	resumed bool // the current chunk carries it on
}

// maxOverlap is more waits than one goroutine can seem to have: one for each
// width of grid.
const maxOverlap = 16

// An actor is the goroutine of an event.
type actor struct {
	Goroutine
	state *goroutine
}

func (s *stream) contend(e *format.Event, now int64, l *lock, a *actor, stack *Stack) {
	g := a.state
	for _, w := range g.waits {
		if w.lock == l && w.resumed && e.Span > 0 {
			w.resumed = false
			return
		}
	}
	// A thinned time is rounded down, perhaps into the goroutine's previous wait.
	for len(g.waits) > 0 && (e.Flags&format.Thinned == 0 || len(g.waits) == maxOverlap) {
		s.abandon(g.waits[0], now)
	}
	var w *wait
	if n := len(s.spare) - 1; n >= 0 {
		w, s.spare = s.spare[n], s.spare[:n]
	} else {
		w = new(wait)
	}
	g.waits = append(g.waits, w)
	began := now - e.Span
	*w = wait{
		lock: l, g: g, who: a.Goroutine, stack: stack, phase: s.phase, paused: s.paused,
		began: began, start: max(began, s.start), read: e.Flags&format.Read != 0,
	}
	if l.waiters == 0 || w.start < l.busy {
		l.busy = w.start
	}
	l.waiters++
	s.waiters++
}

func (s *stream) enter(e *format.Event, now int64, l *lock, a *actor, stack *Stack) {
	g := a.state
	i := slices.IndexFunc(g.waits, func(w *wait) bool { return w.lock == l })
	waited, thinned := i >= 0, e.Flags&format.Thinned != 0
	since := l.busy
	if waited {
		since, stack = g.waits[i].start, g.waits[i].stack
	}
	// The lock was free if a release is known to have come first. Otherwise its
	// holder left without noticing that anybody was there.
	idle := s.cast.spin
	if thinned && e.Flags&format.Spin == 0 || !thinned && (len(l.left) > 0 || l.freed >= since && (l.free || e.Flags&format.Read != 0)) {
		idle = s.cast.handoff
	}
	if e.Flags&format.Read == 0 {
		s.closeSegment(l, now, l.left, idle)
		l.free = false
	} else if waited {
		g.woken = append(slices.DeleteFunc(g.woken, func(a arrival) bool { return a.lock == l || a.isStale() }), arrival{l, now})
	}
	if waited {
		s.endWait(g.waits[i], e, now, idle)
	}
	s.acquire(e, now, l, a, stack, waited, since)
}

func (s *stream) release(e *format.Event, now int64, l *lock, a *actor, stack *Stack) {
	read := e.Flags&format.Read != 0
	t := tenure{g: a.state, from: max(l.changed, l.busy), to: now, thinned: e.Flags&format.Thinned != 0}
	for _, arrived := range a.state.woken {
		if read && arrived.lock == l {
			t.from = max(t.from, arrived.time)
		}
	}
	if h := s.letGo(l, a, read); h != nil {
		h.Released, h.End = stack, now
		stack = h.Stack()
		t.from = max(t.from, h.Start)
		s.emitHold(h)
	} else if l.waiters > 0 && s.wantsHolds {
		s.hold = Hold{
			Lock: l.Lock, Goroutine: a.Goroutine, Released: stack, Start: min(max(t.from, s.blind), now), End: now,
			Read: read, Thinned: t.thinned,
		}
		s.emitHold(&s.hold)
	}
	if l.waiters > 0 {
		t.party = s.cast.party(stack, &a.Goroutine, "")
	}
	if !read {
		s.closeSegment(l, now, []tenure{t}, s.cast.unknown)
		l.freed, l.free = now, true
	} else if l.waiters > 0 {
		l.left = append(l.left, t)
	}
}

// claim ends the time that a writer took to wake. Whoever is still reading holds
// the lock from here on.
func (s *stream) claim(now int64, l *lock) {
	s.closeSegment(l, now, nil, s.cast.handoff)
	s.disown(l)
	l.freed, l.free = now, true
}
