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
type scan struct{ at, cost sample.Time }

// findOpenWaits updates f.open and f.crowds, and reports whether it has put that off.
func (f *flusher) findOpenWaits(why reason) (isPutOff bool) {
	clock := &f.buffers.Clock
	if !rt.HaveWaitsChanged() && f.scan.at != 0 {
		return false
	}
	if rt.Instrumented && why == timed && clock.Now()-f.scan.at < scanShare*f.scan.cost {
		mayEndUnseen := func(e buffer.Entry) bool { return e.Time > f.scan.at-clock.Span(sureWait) }
		f.open = slices.DeleteFunc(f.open, mayEndUnseen)
		return true
	}
	watch := rt.StartStopwatch()
	f.scan.at = clock.Now()
	c := newCrowder(f.to)
	f.buffers.Scan(c.add)
	f.open, f.crowds = c.finish(f.open[:0])
	f.scan.cost = clock.Span(time.Duration(watch.Read()))
	return false
}

// dropEnded removes from f.open the waits that have ended since they were found. A thinned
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
	recently := f.scan.at - f.buffers.Clock.Span(100*time.Millisecond)
	for i := 0; i < len(f.entries) && len(f.open) > 0; i++ {
		e := &f.entries[i]
		end := max(e.End, e.Time+1)
		if end < recently || e.Kind != format.Contend && (e.Kind != format.Span || format.QueueOf(e.Flags) == "") {
			continue
		}
		key := wait{e.Goroutine, e.Object}
		if before, isOpen := ended[key]; isOpen {
			ended[key] = max(before, end)
		}
	}
	f.open = slices.DeleteFunc(f.open, func(e buffer.Entry) bool {
		return e.Time < ended[wait{e.Goroutine, e.Object}]
	})
	f.buffers.Waits = f.open
}
