// Package input reads what a command is given (files, directories, URLs and
// standard input) as one trace.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/temp"
	"github.com/lcttrace/lcttrace/reader"
)

// Options say how to read.
type Options struct {
	Stdin    io.Reader
	Warn     func(string)          // told of each damaged stretch, once
	Progress func(done, all int64) // bytes of the pass in hand; may be nil
}

// A Trace can be read any number of times.
type Trace struct {
	Size    int64 // in bytes
	Origin  int64 // when its first chunk begins, in Unix nanoseconds
	End     int64 // when its last one ends
	Streams int
	Damaged bool

	options Options
	files   []*file
}

// A file is one input. Its size is fixed at the start, so that every pass reads
// the same from a file that is growing.
type file struct {
	name  string // as the user gave it
	path  string
	kept  *os.File   // open throughout, or nil
	spool *temp.File // if kept is a temporary copy
	size  int64
	start int64 // in Unix nanoseconds
}

// Open checks the inputs, and shows each chunk to survey. The caller must close
// the result.
func Open(args []string, o Options, survey func(*format.Chunk)) (*Trace, error) {
	t := &Trace{options: o, Origin: math.MaxInt64}
	if err := t.open(args, survey); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Trace) open(args []string, survey func(*format.Chunk)) error {
	for _, arg := range args {
		if err := t.gather(arg); err != nil {
			return err
		}
	}
	streams := map[ids.Stream]bool{}
	err := t.read(true, func(f *file, c *format.Chunk) error {
		f.start = min(f.start, c.Epoch+c.Start)
		t.Origin = min(t.Origin, f.start)
		t.End = max(t.End, c.Epoch+c.End)
		streams[c.Stream] = true
		survey(c)
		return nil
	})
	t.Streams = len(streams)
	slices.SortStableFunc(t.files, func(a, b *file) int { return cmp.Compare(a.start, b.start) })
	return err
}

// Close closes the files, and removes the temporary copies.
func (t *Trace) Close() {
	for _, f := range t.files {
		if f.kept != nil {
			f.kept.Close()
		}
		if f.spool != nil {
			f.spool.Remove()
		}
	}
}

// Each passes each chunk to visit as it is stored.
func (t *Trace) Each(visit func(*format.Chunk) error) error {
	return t.read(false, func(_ *file, c *format.Chunk) error { return visit(c) })
}

func (t *Trace) read(first bool, visit func(*file, *format.Chunk) error) error {
	var done int64
	for _, f := range t.files {
		if err := t.readFile(f, first, done, visit); err != nil {
			return err
		}
		done += f.size
	}
	return nil
}

// maxWarnings of damage are given for one file.
const maxWarnings = 10

func (t *Trace) readFile(f *file, first bool, before int64, visit func(*file, *format.Chunk) error) (err error) {
	handle := f.kept
	if handle == nil {
		handle, err = os.Open(f.path)
		if err != nil {
			return err
		}
		defer handle.Close()
	}
	var damage []error
	chunks := 0
	for got := range readAhead(io.NewSectionReader(handle, 0, f.size)) {
		err := got.err
		if _, skipped := errors.AsType[*reader.DamageError](err); skipped {
			if len(damage) <= maxWarnings {
				damage = append(damage, err)
			}
			continue
		}
		switch {
		case errors.Is(err, io.EOF) && chunks == 0 && len(damage) > 0 && len(t.files) == 1:
			return fmt.Errorf("%s: no chunk is intact: %w", f.name, damage[0])
		case errors.Is(err, io.EOF):
			if first {
				t.warn(f, damage)
			}
			return nil
		case errors.Is(err, reader.ErrNotTrace):
			return fmt.Errorf("%s: %w", f.name, identify(io.NewSectionReader(handle, 0, f.size), err))
		case err != nil:
			return fmt.Errorf("%s: %w", f.name, err)
		}
		chunks++
		if t.options.Progress != nil {
			t.options.Progress(before+got.offset, t.Size)
		}
		if err := visit(f, &got.chunk); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trace) warn(f *file, damage []error) {
	for i, err := range damage {
		t.Damaged = true
		if i == maxWarnings {
			err = errors.New("there is more damage")
		}
		t.options.Warn(fmt.Sprintf("%s: %v", f.name, err))
	}
}
