package writer

import (
	"io"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// defaultRing is the bytes kept for a snapshot when nobody asked for more.
const defaultRing = 1 << 20

// A ring holds the latest chunks: always one, and as many more as fit.
type ring struct {
	chunks      []*chunk
	size, limit int64
}

func (r *ring) add(c *chunk) {
	r.chunks = append(r.chunks, c)
	r.size += int64(len(c.data))
	n := 0
	for ; r.size > r.limit && n < len(r.chunks)-1; n++ {
		r.size -= int64(len(r.chunks[n].data))
	}
	r.chunks = slices.Delete(r.chunks, 0, n)
}

// Keep sets how many bytes of the latest chunks stay in memory.
func (w *Writer) Keep(bytes int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ring.limit = bytes
}

// Snapshot writes the chunks in memory to dst, as a whole trace that ends now.
func (w *Writer) Snapshot(dst io.Writer) error {
	w.mu.Lock()
	w.flush(true)
	chunks := slices.Clone(w.ring.chunks)
	w.mu.Unlock()
	s := streamSink{dst}
	for _, c := range chunks {
		if err := s.write(c); err != nil {
			return err
		}
	}
	return s.finish(chunks[len(chunks)-1])
}

// A trigger asks for a dump of the ring when a wait grows past a threshold.
type trigger struct {
	threshold rt.Ticks // 0 for never
	every     time.Duration
	last      time.Time
	due       bool
}

// checkTriggers reports whether a dump is due. While an open wait has yet to
// reach a threshold it keeps the flusher awake, which ends when the wait does.
func (w *Writer) checkTriggers() (due bool) {
	f := &w.flusher
	for _, o := range w.outputs {
		t := o.trigger
		if t == nil || t.threshold == 0 {
			continue
		}
		crossed := false
		for i := range f.records {
			r := &f.records[i]
			at := r.Time + t.threshold
			crossed = crossed || r.Kind == format.Contend && f.from <= at && at < min(r.End, f.to)
		}
		for i := range f.open {
			at := f.open[i].Time + t.threshold
			if crossed = crossed || f.from <= at && at < f.to; at >= f.to {
				w.touch()
			}
		}
		if crossed && (t.last.IsZero() || time.Since(t.last) >= t.every) {
			t.last, t.due = time.Now(), true
		}
		due = due || crossed // even without a dump, so that it is not seen twice
	}
	return due
}
