package sample

import "sync/atomic"

// While requests are followed, each lock and pool has a chain of its holds that spanned a
// tick, latest first. Such an entry has the holder's log, and the stack of its release.

// A holdChain is shared by the locks that have its place.
type holdChain struct {
	head atomic.Int64 // a Ref

	// The latest exclusive hold. These race harmlessly.
	lock     Addr
	released Time
}

// holdsOf returns the head of target's chain.
//
//go:norace
func (s *Store) holdsOf(target Addr) Ref {
	return max(Ref(s.holds[target.place()].head.Load()), noHolds)
}

// IsHoldOfInterest reports whether the goroutine's hold of lock is one for [Store.LogHold].
//
//go:norace
func (s *Store) IsHoldOfInterest(l *Log, lock Addr) bool {
	return s.following && l.end >= s.queuedSince(lock)
}

// LogHold adds the hold of lock that the goroutine with the log l is ending.
//
//go:norace
func (s *Store) LogHold(l *Log, lock Addr, how How, at Place) {
	c := &s.holds[lock.place()]
	start := l.hold(lock).start
	if c.lock == lock { // a holder that took the fast path does not know when
		start = max(start, c.released)
	}
	if how&Reading == 0 {
		c.lock = lock
		c.released = l.end
	}
	s.addHold(l, lock, start, at)
}

// IsReturnOfInterest reports whether a hold that began with the stamp is one for [Store.LogReturn].
//
//go:norace
func (s *Store) IsReturnOfInterest(l *Log, stamp Time) bool { return s.following && l.end > stamp }

// LogReturn adds the hold of a part of a pool, which the goroutine with the log l took with
// the stamp. A tick stands for the gap before it, so the hold may reach back that far.
//
//go:norace
func (s *Store) LogReturn(l *Log, pool Addr, stamp Time, at Place) {
	s.addHold(l, pool, stamp-(s.Latest()-Time(s.previous.Load())), at)
}

//go:norace
func (s *Store) addHold(l *Log, target Addr, start Time, at Place) {
	if start >= l.end {
		return
	}
	head := &s.holds[target.place()].head
	e := Entry{Start: start, Woken: s.Latest(), End: l.end, target: Target{Addr: target}, waker: l.heads}
	for {
		e.previous = Ref(head.Load())
		if head.CompareAndSwap(int64(e.previous), int64(s.rings.add(episodes, at.Shard, &e, at.Stack))) {
			return
		}
	}
}

// mayHaveLost reports whether the overwritten entry at ref may have been added after t.
//
//go:norace
func (s *Store) mayHaveLost(ref Ref, t Time) bool { return s.rings.tickAfter(ref) > t }
