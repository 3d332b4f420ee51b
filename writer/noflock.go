//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package writer

import (
	"cmp"
	"os"
)

const openFlags = 0

// These systems have no flock. Windows refuses to rename or remove a file that is open,
// which protects another process's as well.

func lockFile(*os.File) bool { return true }

func closeAndRename(f *os.File, name string) error {
	return cmp.Or(f.Close(), os.Rename(f.Name(), name))
}
