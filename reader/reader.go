package reader

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

var (
	// ErrEmpty reports input without a byte.
	ErrEmpty = errors.New("empty, so not a trace")

	// ErrNotTrace reports input in which no chunk begins.
	ErrNotTrace = errors.New("not an lcttrace trace")

	errCut = errors.New("the input ends inside a chunk")
)

// A DamageError reports bytes that were skipped. Reading can go on after it.
type DamageError struct {
	Offset, Length int64 // after decompression
	Err            error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("skipped %d bytes at offset %d: %v", e.Length, e.Offset, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// A Reader reads chunks from a stream.
type Reader struct {
	src     io.Reader
	started bool
	zipped  bool
	end     error // why src has no more

	store  []byte
	unread []byte // the end of store
	offset int64  // of unread
	wasted int64  // bytes checksummed in vain
	found  bool   // something began like a chunk
	chunk  Chunk
}

// NewReader returns a Reader of src.
func NewReader(src io.Reader) *Reader { return &Reader{src: src} }

// Next returns the next chunk, which is valid until the next call, or [io.EOF]
// after the last. Any error but a [*DamageError] is final.
func (r *Reader) Next() (*Chunk, error) {
	if !r.started {
		r.start()
	}
	if !r.fill(1) {
		return nil, r.finish()
	}
	at := r.offset
	size, err := r.decode()
	if err == nil {
		r.skip(size)
		return &r.chunk, nil
	}
	if _, newer := errors.AsType[format.VersionError](err); newer {
		return nil, err
	}
	// The next chunk may begin inside the length that this one claimed, as when
	// a trace was cut and another appended. But input that is all such claims
	// must not take quadratic time.
	r.wasted += int64(size)
	if r.wasted < 4*r.offset+4*format.MaxChunkBytes {
		size = 1
	}
	r.skip(max(size, 1))
	r.seek()
	if !r.found && (r.end == io.EOF || r.zipped) { //nolint:errorlint // Readers return io.EOF itself.
		return nil, ErrNotTrace
	}
	return nil, &DamageError{at, r.offset - at, err}
}

func (r *Reader) start() {
	r.started = true
	buffered := bufio.NewReader(r.src)
	r.src = buffered
	if head, _ := buffered.Peek(2); string(head) == "\x1f\x8b" {
		r.zipped = true
		r.src, r.end = gzip.NewReader(buffered)
	}
}

// finish returns the error with which the input ends.
func (r *Reader) finish() error {
	switch err := r.end; {
	case err == io.EOF && r.offset == 0: //nolint:errorlint // Readers return io.EOF itself.
		return ErrEmpty
	case err != io.EOF && r.zipped && r.found: //nolint:errorlint // Likewise.
		r.end = io.EOF
		return &DamageError{Offset: r.offset, Err: fmt.Errorf("decompressing: %w", err)}
	default:
		return err
	}
}

// decode decodes the chunk that r.unread begins with. It returns the number of
// bytes that it examined.
func (r *Reader) decode() (int, error) {
	whole := r.fill(format.FrameSize)
	head := r.unread[:min(len(r.unread), len(format.Magic))]
	if string(head) != format.Magic[:len(head)] {
		return 0, errors.New("no chunk starts here")
	}
	r.found = true
	if !whole {
		return 0, errCut
	}
	body, err := format.BodySize(r.unread)
	if err != nil {
		return 0, err
	}
	size := format.FrameSize + body
	if !r.fill(size) {
		return 0, errCut
	}
	return size, format.Decode(r.unread[:size], &r.chunk)
}

// seek skips to the next place where a chunk may begin, or to the end.
func (r *Reader) seek() {
	for r.fill(len(format.Magic)) {
		if i := bytes.Index(r.unread, []byte(format.Magic)); i >= 0 {
			r.skip(i)
			r.found = true
			return
		}
		r.skip(len(r.unread) - len(format.Magic) + 1)
	}
	r.skip(len(r.unread))
}

func (r *Reader) skip(n int) {
	r.unread = r.unread[n:]
	r.offset += int64(n)
}

// fill reads until n bytes are unread, and reports whether it could. The buffer
// grows with what arrives, not with what a frame claims.
func (r *Reader) fill(n int) bool {
	const step = 64 << 10
	for len(r.unread) < n && r.end == nil {
		if len(r.unread) == cap(r.unread) {
			r.store = slices.Grow(r.store[:0], 2*len(r.unread)+step)
			r.unread = append(r.store, r.unread...) // it moves to the front of store.
		}
		var got int
		got, r.end = r.src.Read(r.unread[len(r.unread):cap(r.unread)])
		r.unread = r.unread[:len(r.unread)+got]
	}
	return len(r.unread) >= n
}
