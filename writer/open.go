package writer

import (
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// To find the open waits, a patched runtime looks at every goroutine. With a million of those that is
// slow. So the writer goes by its last scan while no wait has begun or ended, and until scanShare times
// what that scan took has passed.
const scanShare = 200

// sureWait is a length from which on the end of every wait for a lock is recorded.
const sureWait = 2 * time.Millisecond

// A scan is the latest look for open waits.
type scan struct {
	at, cost sample.Time
	isStale  bool // waits have ended since, and it is not known whose
}

// findOpenWaits updates f.open and f.crowds, and reports whether it has put that off.
func (f *flusher) findOpenWaits(why reason) (isPutOff bool) {
	clock := &f.buffers.Clock
	if !rt.HaveWaitsChanged() && f.scan.at != 0 {
		return false
	}
	isAffordable := clock.Now()-f.scan.at >= scanShare*f.scan.cost
	if rt.Instrumented && why == timed && !isAffordable && !f.scan.isStale && !f.isAwaitedByGo() {
		f.dropUnsure()
		return true
	}
	watch := rt.StartStopwatch()
	f.scan = scan{at: clock.Now()}
	c := newCrowder(f.to)
	f.buffers.Scan(c.add)
	f.open, f.crowds = c.finish(f.open[:0])
	f.scan.cost = clock.Span(time.Duration(watch.Read()))
	return false
}

// isAwaitedByGo reports whether only the writer keeps Go from saying that all goroutines are asleep.
func (f *flusher) isAwaitedByGo() bool { return f.quiet > 0 && rt.AllAsleep() }

// dropUnsure removes from f.open the waits that were so young at the last scan that they may end unseen.
func (f *flusher) dropUnsure() {
	sure := f.scan.at - f.buffers.Clock.Span(sureWait)
	f.open = slices.DeleteFunc(f.open, func(e buffer.Entry) bool { return e.Time > sure })
}

// dropEnded removes from f.open and f.crowds the waits that have ended since they were found. A thinned
// entry's times are rounded down, and those of its open twin may be.
func (f *flusher) dropEnded() {
	type wait struct {
		goroutine ids.Goroutine
		lock      ids.Object
	}
	ended := make(map[wait]sample.Time, len(f.open)) // the waits that began before this
	for i := range f.open {
		ended[wait{f.open[i].Goroutine, f.open[i].Object}] = 0
	}
	unlisted := map[ids.Object]int64{}
	recently := f.scan.at - f.buffers.Clock.Span(100*time.Millisecond)
	for i := 0; i < len(f.entries) && len(f.open)+len(f.crowds) > 0; i++ {
		e := &f.entries[i]
		begin, end, isWait := waitOf(e)
		if e.Kind == format.Span && e.Flags&format.Weighted != 0 && end > f.scan.at {
			f.scan.isStale = true
		}
		if !isWait || end < recently {
			continue
		}
		key := wait{e.Goroutine, e.Object}
		before, isOpen := ended[key]
		switch {
		case isOpen:
			ended[key] = max(before, end)
		case begin < f.scan.at && max(f.scan.at, f.from) <= end && end < f.to:
			unlisted[e.Object]++
		}
	}
	f.open = slices.DeleteFunc(f.open, func(e buffer.Entry) bool {
		return e.Time < ended[wait{e.Goroutine, e.Object}]
	})
	f.crowds = shrinkCrowds(f.crowds, unlisted)
	f.buffers.Waits = f.open
}

// waitOf returns the times of e, if it is a wait for a lock or in a queue.
func waitOf(e *buffer.Entry) (begin, end sample.Time, isWait bool) {
	if e.Kind == format.Contend {
		return e.Time, max(e.End, e.Time+1), true
	}
	return e.Time - e.Span, e.Time + 1, e.Kind == format.Span && format.QueueOf(e.Flags) != ""
}
