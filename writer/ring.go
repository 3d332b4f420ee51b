package writer

import (
	"io"
	"slices"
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

func (r *ring) events() (n int) {
	for _, c := range r.chunks {
		n += c.events
	}
	return n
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
	w.flush(ending)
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
