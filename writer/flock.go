//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package writer

import (
	"errors"
	"os"
	"syscall"
)

// A named pipe without a reader is an error, not a hang.
const openFlags = syscall.O_NONBLOCK

// claim marks f as being written, until it is closed. It returns false if
// someone else has done so.
func claim(f *os.File) bool {
	conn, err := f.SyscallConn()
	if err == nil {
		_ = conn.Control(func(fd uintptr) { err = syscall.Flock(int(fd), syscall.LOCK_EX|syscall.LOCK_NB) })
	}
	return !errors.Is(err, syscall.EWOULDBLOCK)
}

func inUse(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return !claim(f)
}
