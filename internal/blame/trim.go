package blame

import (
	"math"
	"slices"
)

// maxHistory is the pieces and blockages that a stream may keep: some 30 MB. A wait
// that never ends would otherwise keep all that follows it. Past the limit the
// oldest go, so that a root is taken to be the holder, or at worst a holder to be
// unknown.
const maxHistory = 1 << 19

// trim drops the history that no open wait can need.
func (s *stream) trim(now int64) {
	for _, l := range s.locks {
		l.horizon = now
		if l.isAwaited {
			l.horizon = min(now, l.freed-1)
		}
	}
	for _, g := range s.goroutines {
		for _, w := range g.waits {
			w.lock.horizon = min(w.lock.horizon, w.start)
		}
	}
	// Any segment that is still open may turn out to have a blocked holder.
	unsettled := now
	for _, l := range s.locks {
		if l.waiters > 0 {
			unsettled = min(unsettled, max(l.changed, l.horizon))
		}
	}
	s.forget(unsettled, math.MinInt64)
	for s.history > maxHistory && now-unsettled > 0 {
		unsettled += (now - unsettled + 1) / 2
		s.forget(unsettled, math.MinInt64)
	}
	for floor := s.start; s.history > 2*maxHistory && floor < now; {
		floor += (now - floor + 1) / 2
		s.forget(now, floor)
		s.coverage.Forgetful = true
	}
	s.trimAt = s.history + max(maxHistory/2, len(s.locks)+len(s.goroutines))
}

// forget drops what roots would need before one time, and what holders would
// need before another.
func (s *stream) forget(roots, holders int64) {
	s.history = 0
	for _, g := range s.goroutines {
		old := len(g.blockages) - len(g.blockagesAfter(roots))
		g.blockages = slices.Delete(g.blockages, 0, old)
		s.history += len(g.blockages)
	}
	for _, l := range s.locks {
		l.timeline.forget(max(min(roots, l.horizon), holders))
		s.history += len(l.timeline.pieces)
	}
}

// sweepIdle drops the locks and goroutines of which nothing need be remembered.
func (s *stream) sweepIdle() {
	for object, l := range s.locks {
		s.dropHolds(l, s.isVoid)
		l.isAwaited = false

		unused := l.waiters == 0 && !l.owned && len(l.readers) == 0
		if unused && !l.shed && cap(l.timeline.pieces) == 0 {
			delete(s.locks, object)
		}
	}
	for id, g := range s.goroutines {
		g.woken = slices.DeleteFunc(g.woken, arrival.isStale)
		// An activity may come in the chunk before its release, but no earlier.
		g.activities = slices.DeleteFunc(g.activities, func(a activity) bool { return a.isOld })
		for i := range g.activities {
			g.activities[i].isOld = true
		}
		if len(g.waits)+len(g.blockages)+len(g.held)+len(g.woken)+len(g.activities) == 0 {
			delete(s.goroutines, id)
		}
	}
}
