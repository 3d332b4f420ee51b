package writer

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A hang in production cannot be run again. So once a wait is long, the writer records
// where all the goroutines are, and the source says later which of them has the lock.
// Where that stops nobody it also does so now and then, and at the end, so that a report
// can say where goroutines are blocked when no lock is to blame.
const (
	hangTime = time.Duration(format.HangTime)

	// A swapped build has a census in a snapshot, or at the end, only from a wait of this length on.
	lastHangTime = 100 * time.Millisecond

	// Between two censuses for one reason there is at least censusEvery, and between any two
	// censusShare times what one took.
	censusEvery = 5 * time.Second
	censusShare = 100
)

// A schedule decides when to take a census.
type schedule struct {
	covered  sample.Time // waits that began before this have had theirs
	lastHang sample.Time // the latest for a hang
	last     sample.Time
	cost     sample.Time
}

// checkCensus takes a census if that is due, and says whether to check again.
func (f *flusher) checkCensus(why reason) (again bool) {
	if f.buffers.Look == nil {
		return false
	}
	span := f.buffers.Clock.Span
	s := &f.schedule
	oldest := f.to
	oldestNew := f.to
	for i := range f.open {
		oldest = min(oldest, f.open[i].Time)
		if f.open[i].Time >= s.covered {
			oldestNew = min(oldestNew, f.open[i].Time)
		}
	}
	pending := oldestNew < f.to
	affordable := f.to-s.last >= censusShare*s.cost
	switch {
	case why != timed:
		if affordable && why == ending && (rt.Instrumented || f.to-oldest >= span(lastHangTime)) {
			f.look(0)
		}
	case (rt.Instrumented || pending && f.quiet >= quietFlushes) && rt.AllAsleep(): // Go is waiting to end the program
		var flags format.Flags
		if rt.Instrumented { // or it may be waiting for a timer
			flags = format.Open
		}
		f.look(flags)
		s.covered = f.to
		return false
	case !affordable:
	case pending && f.to-oldestNew >= span(hangTime) && f.to-s.lastHang >= span(censusEvery):
		f.look(0)
		s.lastHang = f.to
		s.covered = f.to - span(hangTime) + 1
	case rt.Instrumented && f.quiet == 0 && f.to-s.last >= span(censusEvery):
		f.look(0)
	}
	return pending
}

// look adds a census to the next chunk.
func (f *flusher) look(flags format.Flags) {
	began := f.buffers.Clock.Now()
	first := len(f.entries)
	f.entries = f.buffers.Look(f.entries, f.to)
	for i := first; i < len(f.entries); i++ {
		f.entries[i].Time = f.to - 1
		f.entries[i].Flags |= flags
	}
	f.schedule.last = f.to
	f.schedule.cost = f.buffers.Clock.Now() - began
}
