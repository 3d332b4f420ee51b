package writer

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A hang in production cannot be run again. So once a wait is long, the writer records
// where all the goroutines are, and the source says later which of them has the lock.
const (
	hangTime = time.Second

	// A snapshot, or the end of a trace, has that from a shorter wait on.
	lastHangTime = 100 * time.Millisecond

	// Between two looks there is at least lookEvery, and lookShare times what one took.
	// A flush that somebody has asked for heeds only the second.
	lookEvery = 5 * time.Second
	lookShare = 100
)

// A lookout decides when to look at every goroutine.
type lookout struct {
	covered rt.Ticks // waits that began before this have had their look
	last    rt.Ticks
	cost    rt.Ticks
}

// canHang reports whether the open wait e is for something that has a holder.
func canHang(e *buffer.Entry) bool { return e.Kind == format.Contend || e.Queue == rt.ChanLock }

// checkHang looks at every goroutine if that is due, and says whether to check again.
func (f *flusher) checkHang(force bool) (again bool) {
	if f.buffers.Look == nil {
		return false
	}
	ticks := f.buffers.Clock.Ticks
	l := &f.lookout
	oldest := f.to
	oldestNew := f.to
	for i := range f.open {
		if e := &f.open[i]; canHang(e) {
			oldest = min(oldest, e.Time)
			if e.Time >= l.covered {
				oldestNew = min(oldestNew, e.Time)
			}
		}
	}
	pending := oldestNew < f.to
	affordable := f.to-l.last >= lookShare*l.cost
	switch {
	case force:
		f.look(affordable && f.to-oldest >= ticks(lastHangTime), 0)
	case pending && f.quiet >= quietFlushes && rt.AllAsleep(): // Go is waiting to end the program
		var flags format.Flags
		if rt.Instrumented { // or it may be waiting for a timer
			flags = format.Open
		}
		f.look(true, flags)
		l.covered = f.to
		return false
	case pending && f.to-oldestNew >= ticks(hangTime) && affordable && f.to-l.last >= ticks(lookEvery):
		f.look(true, 0)
		l.covered = f.to - ticks(hangTime) + 1
	}
	return pending
}

// look adds what a look at every goroutine finds to the next chunk.
func (f *flusher) look(hung bool, flags format.Flags) {
	began := f.buffers.Clock.Now()
	first := len(f.entries)
	f.entries = f.buffers.Look(f.entries, hung)
	for i := first; i < len(f.entries); i++ {
		f.entries[i].Time = f.to - 1
		f.entries[i].Flags |= flags
	}
	if hung {
		f.lookout.last = f.to
		f.lookout.cost = f.buffers.Clock.Now() - began
	}
}
