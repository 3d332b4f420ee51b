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
)

// Write replaces the file called name with what fill writes. If that fails, what
// was there stays.
func Write(name string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	f, temporary, err := create(name)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = cmp.Or(fill(w), w.Flush(), f.Close()); !temporary {
		return err
	}
	if err == nil {
		err = os.Rename(f.Name(), name)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}

// Check reports why Write would fail to begin, before work is spent on it.
func Check(name string) error {
	if info, err := os.Stat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // a pipe's reader would take a close for the end
	}
	f, _, err := create(name)
	if err != nil {
		return err
	}
	return cmp.Or(f.Close(), os.Remove(f.Name()))
}

func create(name string) (f *os.File, temporary bool, err error) {
	path, flags := name, os.O_WRONLY
	if info, err := os.Stat(name); err != nil || info.Mode().IsRegular() {
		path, flags = fmt.Sprintf("%s.%d.tmp", name, os.Getpid()), flags|os.O_CREATE|os.O_TRUNC
	}
	f, err = os.OpenFile(path, flags, 0o666)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot write %s: %w", name, cause.Err)
	}
	return f, path != name, err
}
