package input

import (
	"errors"
	"io"
	"iter"

	"github.com/lcttrace/lcttrace/internal/format"
	"github.com/lcttrace/lcttrace/reader"
)

// A result is what one call of Reader.Next gave, and how far the file was read.
type result struct {
	chunk  *format.Chunk
	err    error
	offset int64
}

// readAhead decodes each chunk while the caller works on the one before. It ends
// with the first error that is not damage.
func readAhead(file *io.SectionReader) iter.Seq[result] {
	return func(yield func(result) bool) {
		r := reader.NewReader(file)
		var current format.Chunk
		next := make(chan result, 1)
		read := func() {
			c, err := r.Next()
			offset, _ := file.Seek(0, io.SeekCurrent)
			next <- result{c, err, offset}
		}
		for read(); ; {
			got := <-next
			if _, skipped := errors.AsType[*reader.DamageError](got.err); got.err == nil {
				current, *got.chunk = *got.chunk, current // the reader gets memory that is done with
				got.chunk = &current
			} else if !skipped {
				yield(got)
				return
			}
			go read()
			if !yield(got) {
				<-next
				return
			}
		}
	}
}
