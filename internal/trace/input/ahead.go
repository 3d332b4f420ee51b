package input

import (
	"errors"
	"io"
	"iter"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/reader"
)

// A result is what one call of Reader.Next gave, and how far the file was read.
type result struct {
	chunk  format.Chunk
	err    error
	offset int64
}

// isLast reports whether r is an error that is not damage.
func (r *result) isLast() bool {
	_, skipped := errors.AsType[*reader.DamageError](r.err)
	return r.err != nil && !skipped
}

// Waking another core can take as long as decoding a small chunk, so they are
// handed over in batches. A batch ends at whichever of these it reaches first.
const (
	batchChunks = 16
	batchEvents = 1 << 17
	batchBytes  = 1 << 19
)

// readAhead decodes each batch while the caller works on the one before.
func readAhead(file *io.SectionReader) iter.Seq[*result] {
	return func(yield func(*result) bool) {
		r := reader.NewReader(file)
		var batches [2][batchChunks]result
		next := make(chan []result, 1)
		next <- readBatch(r, file, batches[0][:])
		for spare, more := 1, true; more; spare ^= 1 {
			batch := <-next
			more = !batch[len(batch)-1].isLast()
			if more {
				go func() { next <- readBatch(r, file, batches[spare][:]) }()
			}
			for i := range batch {
				if !yield(&batch[i]) {
					return
				}
			}
		}
	}
}

// readBatch fills the start of batch, whose old events give r its memory.
func readBatch(r *reader.Reader, file io.Seeker, batch []result) []result {
	start, _ := file.Seek(0, io.SeekCurrent)
	room := 0
	for i := range batch {
		got := &batch[i]
		var c *format.Chunk
		c, got.err = r.Next()
		if got.err == nil {
			spare := got.chunk.Events
			got.chunk = *c
			*c = format.Chunk{Events: spare}
		}
		got.offset, _ = file.Seek(0, io.SeekCurrent)
		room += cap(got.chunk.Events)
		if got.isLast() || room >= batchEvents || got.offset-start >= batchBytes {
			clear(batch[i+1:])
			return batch[:i+1]
		}
	}
	return batch
}
