package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// To give a lock a monitor costs several times what a short wait does. A program with a lock in
// each of its objects would pay that for every wait. So once the recorder is over its budget, a
// lock gets a monitor only when one of its waits is drawn for the sample, or is found open.
//
// A patched runtime sees to that before it calls the recorder. This file does it for a swapped build.

// firstWaits says since when those locks have had waiters.
var firstWaits sample.FirstWaits

// isUnmonitored reports whether l is to do without a monitor for now.
//
//go:norace
func (s *session) isUnmonitored(l rt.Lock) bool {
	return !rt.Instrumented && rt.Transparent && s.budget.floor != 0 && latestMonitor(l) == nil
}

// skips reports whether l has no monitor, and needs none for a change of hands that happens now.
// start is that of the wait which the change ends, or else now.
//
//go:norace
func (s *session) skips(l rt.Lock, how sample.How, start, now sample.Time) bool {
	return s.isUnmonitored(l) && firstWaits.IsBetweenPoints(rt.Addr(l), how, start, now)
}

// parkUnmonitored is parkAt for a lock that has no monitor.
//
//go:norace
func (s *session) parkUnmonitored(w *Wait, l rt.Lock, how sample.How) {
	e := &w.Entry
	if how&sample.Queued == 0 {
		firstWaits.Lead(rt.Addr(l), e.Time)
	}
	w.width = s.budget.widest
	e.Flags |= format.Thinned
	e.Time, _ = sample.GridPoint(e.Time, w.width)
	w.Addr = rt.Addr(l)
	w.Unmonitored.Store(l)
}

// adopt completes e, an open wait in the slot of a lock that had no monitor. It runs on the
// writer's goroutine.
//
//go:norace
func (s *stream) adopt(slot *buffer.Slot, e *buffer.Entry) {
	rt.Hide()
	defer rt.Show()
	session := s.session()
	if session == nil {
		return
	}
	if l := slot.Unmonitored.Swap(nil); l != nil {
		session.monitor(l)
	}
	if m := monitorAt(slot.Addr); m != nil && !m.isDead() {
		m.describe(e)
	}
}
