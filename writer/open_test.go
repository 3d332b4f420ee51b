package writer

import (
	"slices"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// scanned returns a flusher whose last scan, at 10 s, has found two waits for lock 1, and a crowd of five.
func scanned() (f *flusher, second sample.Time) {
	f = &flusher{buffers: new(buffer.Set)}
	f.buffers.Clock.NanosPerUnit = 1
	second = f.buffers.Clock.Span(time.Second)
	f.scan.at = 10 * second
	f.from, f.to = 11*second, 12*second
	f.open = []buffer.Entry{
		{Kind: format.Contend, Object: 1, Goroutine: 1, Time: second},
		{Kind: format.Contend, Object: 1, Goroutine: 2, Time: f.scan.at - 1},
	}
	f.crowds = []buffer.Entry{{Kind: format.Crowd, Object: 1, Time: 2 * second, Value: 5}}
	return f, second
}

func TestWaitsThatEndBetweenScansAreNoLongerOpen(t *testing.T) {
	f, second := scanned()
	f.dropUnsure()
	if len(f.open) != 1 || f.open[0].Goroutine != 1 {
		t.Fatalf("the waits that will be seen to end are %+v", f.open)
	}
	f.entries = []buffer.Entry{
		{Kind: format.Contend, Object: 1, Goroutine: 1, Time: second, End: f.from},
		{Kind: format.Contend, Object: 1, Goroutine: 3, Time: 2 * second, End: f.from},
		{Kind: format.Span, Flags: format.InPool, Object: 1, Goroutine: 4, Time: f.from, Span: 9 * second},
		{Kind: format.Contend, Object: 1, Goroutine: 5, Time: f.scan.at + 1, End: f.from}, // it came later
		{Kind: format.Contend, Object: 1, Goroutine: 6, Time: 2 * second, End: f.to},      // it is the next chunk's
		{Kind: format.Contend, Object: 2, Goroutine: 7, Time: 2 * second, End: f.from},
	}
	f.dropEnded()
	if got := []int64{int64(len(f.open)), f.crowds[0].Value}; !slices.Equal(got, []int64{0, 3}) || f.scan.isStale {
		t.Errorf("got %v listed and in the crowd, want 0 and 3", got)
	}
}

func TestWaitsThatEndInAFoldCallForAScan(t *testing.T) {
	f, second := scanned()
	f.entries = []buffer.Entry{{Kind: format.Span, Flags: format.Weighted, Time: f.from, Span: 9 * second, Value: 7}}
	f.dropEnded()
	if !f.scan.isStale {
		t.Error("the last scan is still trusted")
	}
}
