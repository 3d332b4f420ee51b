// Package temp removes a command's temporary files, even if it is interrupted.
package temp

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

// A File is a temporary file or directory.
type File struct{ path string }

var (
	tracked  sync.Map // of *File
	deferred atomic.Bool
)

// Track has path removed if the command is interrupted before [File.Remove].
func Track(path string) *File {
	f := &File{path}
	tracked.Store(f, true)
	return f
}

// Remove removes the file, if it is still there.
func (f *File) Remove() {
	_ = os.RemoveAll(f.path) // there is nothing more to try
	tracked.Delete(f)
}

// Guard makes a signal that would end the process first remove the tracked files.
// It then calls die.
func Guard(die func(syscall.Signal)) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		for s := range signals {
			if deferred.Load() {
				continue
			}
			for f := range tracked.Range {
				f.(*File).Remove()
			}
			die(s.(syscall.Signal))
		}
	}()
}

// Defer leaves signals to the caller, or gives them back to [Guard].
func Defer(toCaller bool) { deferred.Store(toCaller) }
