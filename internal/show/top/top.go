// Package top keeps the latest seconds of a trace that is still being written.
package top

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/input"
	"github.com/lcttrace/lcttrace/reader"
)

// A Window follows a file or a URL. It is a query.Source.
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
		return w.finishRotated()
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if w.file != nil && !os.SameFile(info, w.file) {
		if err := w.finishRotated(); err != nil {
			return err
		}
	}
	return w.follow(f, info)
}

// finishRotated reads the rest of the file that has been set aside, and the files
// that have come and gone at the target's name since.
func (w *Window) finishRotated() error {
	ext := filepath.Ext(w.Target)
	dir, stem := filepath.Split(strings.TrimSuffix(w.Target, ext))
	entries, _ := os.ReadDir(filepath.Clean(dir)) // sorted by name, and so by time
	reached := false
	for _, entry := range entries {
		info, err := entry.Info()
		isRotated := strings.HasPrefix(entry.Name(), stem+".") && strings.HasSuffix(entry.Name(), "Z"+ext)
		if err != nil || !isRotated {
			continue
		}
		reached = reached || os.SameFile(info, w.file)
		if !reached {
			continue
		}
		f, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil { // retention has just removed it
			continue
		}
		if err := cmp.Or(w.follow(f, info), f.Close()); err != nil {
			return err
		}
	}
	if !reached { // retention has removed what the window would go on from
		w.chunks = nil
	}
	return nil
}

// follow reads what f has gained, or all of it if it is not the file read last.
func (w *Window) follow(f *os.File, info os.FileInfo) error {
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
	if !w.isNew(c) {
		return
	}
	w.Namer.Live(c)
	w.chunks = append(w.chunks, chunk{c.Header, format.Append(nil, c)})
	w.chunks = slices.DeleteFunc(w.chunks, func(old chunk) bool {
		return time.Duration(c.Epoch+c.End-old.Epoch-old.End) > w.Length
	})
}

// isNew is false for what snapshots repeat, and for the end that each of them has.
func (w *Window) isNew(c *format.Chunk) bool {
	if c.Marker {
		return !input.IsURL(w.Target)
	}
	if len(w.chunks) == 0 {
		return true
	}
	last := w.chunks[len(w.chunks)-1]
	return c.Stream != last.Stream || c.Index > last.Index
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

// Analyze analyses the window, which is its own time range.
func (w *Window) Analyze(f query.Filter, observers ...query.Observer) (*query.Totals, error) {
	if f.From != 0 || f.To != 0 {
		return nil, errors.New("--from and --to cannot be used here: --window chooses the time")
	}
	if len(w.chunks) == 0 {
		return nil, fmt.Errorf("%s: %w", w.Target, reader.ErrEmpty)
	}
	first := w.chunks[0]
	last := w.chunks[len(w.chunks)-1]
	origin := first.Epoch + first.Start
	f.From = max(0, last.Epoch+last.End-int64(w.Length)-origin)
	a := query.New(query.Options{Filter: f, Origin: origin}, observers...)
	var c format.Chunk
	for _, stored := range w.chunks {
		if err := format.Decode(stored.data, &c); err != nil {
			return nil, err
		}
		a.Add(&c)
	}
	a.Cut()
	return a.Totals(), nil
}
