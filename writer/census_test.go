//go:build unix

package writer

import (
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A census of a million goroutines is slow. However often one is wanted, they must together
// take about a hundredth of the time.
func TestCensusesKeepToTheirShareOfTheTime(t *testing.T) {
	const cost, period = 500 * time.Millisecond, 10 * time.Minute
	for name, flush := range map[string]func(*Writer){
		"snapshots": func(w *Writer) { check(t, w.Snapshot(io.Discard)) },
		"new hangs": func(w *Writer) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.flush(timed)
		},
	} {
		var now atomic.Int64
		now.Store(int64(time.Hour))
		buffers := buffer.New(func() sample.Time { return sample.Time(now.Load()) })
		var spent time.Duration
		buffers.Look = func(entries []buffer.Entry, _ sample.Time) []buffer.Entry {
			spent += cost
			now.Add(int64(cost))
			return entries
		}
		var open []buffer.Entry
		buffers.Waiters = func(yield func(*buffer.Entry)) {
			for i := range open {
				yield(&open[i])
			}
		}
		w := New(Config{Interval: time.Hour, Buffers: buffers})
		for end := now.Load() + int64(period); now.Load() < end; {
			began := sample.Time(now.Load())
			wait := buffer.Entry{Kind: format.Contend, Time: began, Object: 1, Goroutine: ids.Goroutine(began)}
			open = append(open, wait)
			now.Add(int64(2 * time.Second))
			flush(w)
		}
		if share := float64(spent) / float64(period); share < 0.005 || share > 0.011 {
			t.Errorf("with %s they take %.1f%%", name, 100*share)
		}
		check(t, w.Close())
	}
}
