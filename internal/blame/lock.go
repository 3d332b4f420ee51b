package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A lock is the state of one instance.
type lock struct {
	*Lock
	full      bool // mode all covers it now
	shed      bool // it did, and has given the lock up
	forgotten bool // the recorder dropped it while it had waiters

	waiters   int
	busy      int64 // since when there has always been a waiter
	changed   int64 // when it last changed hands
	slowest   int64 // the longest that it has gone without that, while somebody waited
	sampled   int64 // when it was last released while thinned
	freed     int64 // when it was last released or claimed
	free      bool  // nobody has entered since then
	waking    bool  // a writer has released, and no other has got as far as a claim
	isAwaited bool  // its latest release, in this chunk, was for a waiter that is not known yet
	timeline  timeline

	left []ownership // readers that have released since changed

	owner   Hold // the exclusive holder, if owned
	owned   bool
	readers []*Hold // in mode all

	recent    *recent // the latest that was looked up
	recentKey recentKey

	// As the stream ends.
	searched bool
	inferred []*Hold
	search   *Search

	horizon    int64 // scratch for trim
	lastChange int64 // changed, before closeLast
	closed     bool  // scratch for closeLast
}

// A goroutine is the state of one goroutine.
type goroutine struct {
	waits      []*wait // oldest first; several only where thinning has moved their starts
	blockages  []blockage
	held       []*Hold // in mode all
	woken      []arrival
	activities []activity
	shifts     []shift // of the request that it is about to finish
	shiftsAt   int64   // when that is
	ended      bool
}

// An arrival is the end of a wait for a read lock that has not changed hands since.
type arrival struct {
	lock *lock
	time int64
}

func (a arrival) isStale() bool { return a.lock.waiters == 0 || a.time <= a.lock.changed }

// maxOverlap is more waits than one goroutine can seem to have: one for each
// width of grid.
const maxOverlap = 16

func (s *stream) contend(e *event, l *lock) {
	g := e.by.state
	for _, w := range g.waits {
		if w.lock == l && w.resumed && e.Span > 0 {
			w.resumed = false
			w.count = e.count()
			w.rounded = e.is(format.Thinned)
			w.stack = cmp.Or(e.stack, w.stack) // a later one has more facts
			return
		}
	}
	// A goroutine waits for one thing at a time. But a thinned time is rounded
	// down, perhaps into its previous wait.
	for len(g.waits) > 0 && (!e.is(format.Thinned) || len(g.waits) == maxOverlap) {
		s.abandon(g.waits[0], e.time)
	}
	if e.Span == 0 && !e.is(format.Read) { // in format 1 that is all that is seen of its claim
		l.waking = false
	}
	began := e.time - e.Span
	w := s.newWait()
	*w = wait{
		lock:    l,
		g:       g,
		who:     e.by.Goroutine,
		stack:   e.stack,
		phase:   s.phase(),
		paused:  s.paused,
		began:   began,
		start:   max(began, s.start),
		read:    e.is(format.Read),
		rounded: e.is(format.Thinned),
		count:   e.count(),
	}
	g.waits = append(g.waits, w)
	if l.waiters == 0 || w.start < l.busy {
		l.busy = w.start
	}
	l.waiters++
	s.waiters++
}

// count returns for how many waits the contend e stands, beyond what its enter says.
func (e *event) count() int64 {
	if e.is(format.Thinned) {
		return max(e.Value, 1)
	}
	return 1
}

func (s *stream) enter(e *event, l *lock) {
	g := e.by.state
	i := g.waitFor(l, e)
	waited := i >= 0
	since := l.busy
	if waited {
		since = g.waits[i].start
		e.stack = g.waits[i].stack
	}
	idle := s.idleBefore(e, l, since)
	if waited && idle == s.callers.unknown && s.blind <= since {
		s.coverage.Unseen++
	}
	if !e.is(format.Read) {
		s.closeSegment(l, e.time, l.left, idle)
		l.free = false
	} else if waited {
		g.woken = slices.DeleteFunc(g.woken, func(a arrival) bool { return a.lock == l || a.isStale() })
		g.woken = append(g.woken, arrival{l, e.time})
	}
	if waited {
		s.endWait(g.waits[i], e, e.time, idle)
	}
	s.acquire(e, l, waited, since)
}

// waitFor returns the index of g's wait for l that enter ends, or -1.
//
// Thinning moves the start of a wait back. So g may seem to barge in during it, which an
// enter without a length is. And of several that overlap, a weighted one is the shortest
// that spans a point.
func (g *goroutine) waitFor(l *lock, enter *event) int {
	found := -1
	for i, w := range g.waits {
		if w.lock != l || w.rounded && enter.Span == 0 {
			continue
		}
		spansPoint := w.began < enter.time-tieBreak
		if found < 0 || enter.is(format.Weighted) && spansPoint {
			found = i
		}
	}
	return found
}

// longestSpin is more than a spinning goroutine loses to the scheduler.
const longestSpin = 50e6

// idleBefore returns the blame for the time before the enter e that no holder
// accounts for. Somebody has been waiting since the given time.
func (s *stream) idleBefore(e *event, l *lock, since int64) *Blame {
	wasReleased := len(l.left) > 0 || l.freed >= since && (l.free || e.is(format.Read))
	switch {
	case l.forgotten:
		return s.callers.unknown
	case e.is(format.Thinned) && e.is(format.Spin):
		return s.callers.spin
	case e.is(format.Thinned), wasReleased:
		return s.callers.handoff
	case e.is(format.Spin) || e.time-max(since, l.changed) < longestSpin:
		return s.callers.spin // its holder left without noticing that anybody was there
	default:
		return s.callers.unknown
	}
}

func (s *stream) release(e *event, l *lock) {
	read := e.is(format.Read)
	stack := e.stack
	o := ownership{g: e.by.state, from: max(l.changed, l.busy), to: e.time}
	if e.is(format.Thinned) {
		l.sampled = e.time
		o.blur = max(e.Span+tieBreak, usualBlur)
	}
	for _, arrived := range e.by.state.woken {
		if read && arrived.lock == l {
			o.from = max(o.from, arrived.time)
		}
	}
	h := s.endHold(l, e.by, read)
	if l.waiters > 0 {
		l.slowest = max(l.slowest, o.to-o.from)
	}
	if h != nil {
		h.Released = stack
		h.End = e.time
		stack = h.Stack()
		o.from = max(o.from, h.Start)
	}
	// The default mode notes a release only if somebody waits. With the wait graph, that wait may be in a later
	// chunk only, since the writer looks for open ones no oftener than it can afford.
	l.isAwaited = l.waiters == 0 && s.hasGraph && !l.full && !read && !e.is(format.Thinned)
	if l.waiters > 0 || l.isAwaited {
		o.caller = s.callers.get(stack, &e.by.Goroutine, "")
	}
	if s.hasCauses && (l.waiters > 0 || len(o.g.activities) > 0) {
		s.explain(&o, l, e.stack)
	}
	if s.observer.Hold != nil && (h != nil || l.waiters > 0) {
		s.emitReleased(h, e, l, &o)
	}
	if !read {
		s.closeSegment(l, e.time, []ownership{o}, s.callers.unknown)
		l.freed = e.time
		l.free = true
		l.waking = true
	} else if l.waiters > 0 && !s.isPassing(l) {
		l.left = append(l.left, o)
	}
}

// emitReleased emits the hold that e ends: h if that is whole, or else as much as o has of it.
func (s *stream) emitReleased(h *Hold, e *event, l *lock, o *ownership) {
	if h == nil {
		h = &s.hold
		*h = Hold{
			Lock:      l.Lock,
			Goroutine: e.by.Goroutine,
			Released:  e.stack,
			Start:     min(max(o.from, s.blind), e.time),
			End:       e.time,
			Read:      e.is(format.Read),
			Blur:      o.blur,
			Hot:       e.is(format.Thinned) && e.Span > 0,
			callers:   &s.callers,
			lock:      l,
		}
	}
	s.ending = *o
	h.stream = s
	s.emitHold(h, s.observer.Hold)
	h.stream = nil
}

// isPassing reports whether a reader that releases l now has held nobody up, since the
// writers are yet to wake. Only mode all records such a release.
func (s *stream) isPassing(l *lock) bool { return l.full && l.waking && l.freed >= s.blind }

// claim ends the time that a writer took to wake. Whoever is still reading holds
// the lock from here on.
func (s *stream) claim(e *event, l *lock) {
	s.closeSegment(l, e.time, nil, s.callers.handoff)
	s.disown(l)
	l.waking = false
	l.freed = e.time
	l.free = true
}

// retire forgets the holds of l, which may be nil. Whatever else happens to it is
// recorded under another identity.
func (s *stream) retire(l *lock) {
	if l != nil {
		s.dropHolds(l, func(*Hold) bool { return true })
		l.forgotten = l.waiters > 0
	}
}

// shed forgets the holds of l, whose releases may now pass unseen.
func (s *stream) shed(e *event, l *lock) {
	s.dropHolds(l, func(*Hold) bool { return true })
	if !l.shed {
		s.coverage.Shed = append(s.coverage.Shed, Shed{l.Lock, e.time})
	}
	l.shed = true
}
