//go:build gc && !go1.28 && !lcttrace_portable && !race

package rt

import (
	"sync/atomic"
	"unsafe"
)

// A Signal wakes the one goroutine that waits on it. It is a channel with room
// for one, but for leaving no entry in the program's block profile.
type Signal struct {
	state atomic.Uintptr // lowered, raised, or the goroutine that waits
}

const lowered, raised = 0, 1

// NewSignal returns a signal that is not raised.
func NewSignal() *Signal { return new(Signal) }

// Raise ends the current Wait, or else the next. It never blocks.
func (s *Signal) Raise() {
	if old := s.state.Swap(raised); old > raised {
		goready(old, 0)
	}
}

// Wait returns once the signal is raised, and lowers it.
func (s *Signal) Wait() {
	for !s.state.CompareAndSwap(raised, lowered) {
		gopark(commitWait, unsafe.Pointer(s), 0, 0, 0)
	}
}

// commitWait runs on the scheduler's stack, once g can be woken. If it returns
// false, g runs on.
func commitWait(g uintptr, signal unsafe.Pointer) bool {
	return (*Signal)(signal).state.CompareAndSwap(lowered, g)
}

//go:linkname gopark runtime.gopark
func gopark(commit func(uintptr, unsafe.Pointer) bool, arg unsafe.Pointer, reason, traceReason uint8, skip int)

//go:linkname goready runtime.goready
func goready(g uintptr, skip int)
