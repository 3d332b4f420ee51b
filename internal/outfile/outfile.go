// Package outfile writes a command's output file whole or not at all.
package outfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// Write replaces the file called name with what fill writes. If that fails, what
// was there stays. So does its mode.
func Write(name string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	f, err := create(name)
	if err != nil {
		return err
	}
	replaces := f.Name() != name
	if replaces {
		defer temp.Track(f.Name()).Remove()
	}
	w := bufio.NewWriter(f)
	if err := cmp.Or(fill(w), w.Flush(), f.Close()); err != nil || !replaces {
		return err
	}
	return os.Rename(f.Name(), name)
}

// Check reports why Write would fail to begin, before work is spent on it.
func Check(name string) error {
	if info, err := os.Stat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // a pipe's reader would take a close for the end
	}
	f, err := create(name)
	if err != nil {
		return err
	}
	return cmp.Or(f.Close(), os.Remove(f.Name()))
}

// create opens a pipe or a device itself, and for a file one that is to replace it.
func create(name string) (f *os.File, err error) {
	const fresh = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	replacement := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	switch old, missing := os.Stat(name); {
	case missing != nil:
		f, err = os.OpenFile(replacement, fresh, 0o666)
	case old.Mode().IsRegular():
		f, err = os.OpenFile(replacement, fresh, old.Mode().Perm())
		if err == nil {
			_ = f.Chmod(old.Mode().Perm()) // undo the umask, where files have modes
		}
	default:
		f, err = os.OpenFile(name, os.O_WRONLY, 0)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot write %s: %w", name, cause.Err)
	}
	return f, err
}
