// Package park lets a test or a test program wait until a goroutine is asleep.
// It imports only the standard library, so that a program stays unswapped.
package park

import (
	"bytes"
	"runtime"
	"sync"
)

// A Group is a set of goroutines. The zero Group is empty.
type Group struct{ sync.WaitGroup }

// Park runs f on a new goroutine, and returns once that is parked on a lock.
func (g *Group) Park(f func()) { g.ParkOn("sync.", f) }

// ParkOn is Park for a state as a traceback spells it, or its beginning.
func (g *Group) ParkOn(state string, f func()) {
	header := make(chan []byte)
	g.Go(func() {
		buf := make([]byte, 64)
		name, _, _ := bytes.Cut(buf[:runtime.Stack(buf, false)], []byte("["))
		header <- append(name, "["+state...)
		f()
	})
	Until(<-header)
}

// Until returns once the traceback of all goroutines has text in it.
func Until(text []byte) {
	for buf := make([]byte, 1<<16); ; runtime.Gosched() {
		n := runtime.Stack(buf, true)
		if bytes.Contains(buf[:n], text) {
			return
		} else if n == len(buf) {
			buf = make([]byte, 4*n)
		}
	}
}

// Contend makes one goroutine wait in lock, which must block until release is
// called, and lets it finish.
func Contend(lock, release func()) {
	var g Group
	g.Park(lock)
	release()
	g.Wait()
}
