// Package top keeps the latest seconds of a trace that is still being written.
package top

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/input"
	"github.com/lcttrace/lcttrace/reader"
)

// A Window follows a file or a URL.
type Window struct {
	Target string
	Length time.Duration
	Namer  names.Namer

	chunks []chunk
	file   os.FileInfo
	offset int64 // in file, of the first chunk that is not yet read
}

type chunk struct {
	format.Header
	data []byte
}

// Update takes in what is new.
func (w *Window) Update() error {
	if input.IsURL(w.Target) {
		body, err := input.Fetch(w.Target, "snapshot")
		if err != nil {
			return err
		}
		defer body.Close()
		_, err = w.read(body)
		return err
	}
	f, err := os.Open(w.Target)
	if errors.Is(err, os.ErrNotExist) && w.file != nil {
		return nil // it is being rotated
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(info, w.file) || info.Size() < w.offset {
		w.offset = 0
	}
	w.file = info
	rest := info.Size() - w.offset
	cut, err := w.read(io.NewSectionReader(f, w.offset, rest))
	if err == nil {
		w.offset += rest - min(cut, rest)
	} else if w.offset > 0 && errors.Is(err, reader.ErrNotTrace) {
		return nil // the rest of a damaged chunk
	}
	return err
}

// read adds src's chunks. It returns the length of any unfinished one at the end.
func (w *Window) read(src io.Reader) (cut int64, err error) {
	for r := reader.NewReader(src); ; {
		c, err := r.Next()
		damage, skipped := errors.AsType[*reader.DamageError](err)
		switch {
		case skipped:
			cut = damage.Length
		case errors.Is(err, io.EOF), errors.Is(err, reader.ErrEmpty):
			return cut, nil
		case err != nil:
			return 0, fmt.Errorf("%s: %w", w.Target, err)
		default:
			cut = 0
			w.add(c)
		}
	}
}

func (w *Window) add(c *format.Chunk) {
	if n := len(w.chunks); c.Marker && input.IsURL(w.Target) || n > 0 && c.Stream == w.chunks[n-1].Stream && c.Index <= w.chunks[n-1].Index && !c.Marker {
		return // snapshots overlap, and each has an end of its own
	}
	w.Namer.Live(c)
	w.chunks = slices.DeleteFunc(append(w.chunks, chunk{c.Header, format.Append(nil, c)}), func(old chunk) bool {
		return time.Duration(c.Epoch+c.End-old.Epoch-old.End) > w.Length
	})
}

// Age returns how long ago the window ends. A program in which nothing happens
// writes nothing.
func (w *Window) Age() time.Duration {
	if len(w.chunks) == 0 {
		return 0
	}
	last := w.chunks[len(w.chunks)-1]
	return time.Since(time.Unix(0, last.Epoch+last.End))
}

// Analyze analyses the window.
func (w *Window) Analyze(f blame.Filter, observers ...blame.Observer) (*blame.Totals, error) {
	if len(w.chunks) == 0 {
		return nil, fmt.Errorf("%s: %w", w.Target, reader.ErrEmpty)
	}
	first, last := w.chunks[0], w.chunks[len(w.chunks)-1]
	origin := first.Epoch + first.Start
	f.From = max(0, last.Epoch+last.End-int64(w.Length)-origin)
	a := blame.New(blame.Query{Filter: f, Origin: origin}, observers...)
	var c format.Chunk
	for _, stored := range w.chunks {
		if err := format.Decode(stored.data, &c); err != nil {
			return nil, err
		}
		a.Add(&c)
	}
	return a.Cut(), nil
}
