//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package writer

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// A named pipe without a reader is an error, not a hang.
const openFlags = syscall.O_NONBLOCK

// lockFile marks f as being written, until it is closed. It returns false if
// someone else has done so.
func lockFile(f *os.File) bool {
	conn, err := f.SyscallConn()
	if err == nil {
		_ = conn.Control(func(fd uintptr) { err = syscall.Flock(int(fd), syscall.LOCK_EX|syscall.LOCK_NB) })
	}
	return !errors.Is(err, syscall.EWOULDBLOCK)
}

// closeAndRename renames f first, while its lock keeps other processes from doing the same.
func closeAndRename(f *os.File, name string) error {
	return cmp.Or(os.Rename(f.Name(), name), f.Close())
}
