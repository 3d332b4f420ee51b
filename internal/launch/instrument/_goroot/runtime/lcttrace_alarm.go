package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The writer waits for these, and the sampler and the scheduler raise them. There is one writer at a time.
var (
	LcttraceNews    LcttraceBell
	LcttraceFilling LcttraceAlarm
)

// A LcttraceAlarm is an rt.Alarm. Its goroutine waits on a thread, and not for a timer: while
// a P has a timer pending, it reads the clock each time that it looks for work.
type LcttraceAlarm struct {
	state atomic.Uint32
	note  note
}

const (
	lcttraceLowered = iota
	lcttraceRaised
	lcttraceAwaited // whoever changes this must wake the note, unless it is the waiter
)

// Raise is rt.Alarm.Raise.
func (a *LcttraceAlarm) Raise() {
	if a.state.Load() != lcttraceRaised && a.state.Swap(lcttraceRaised) == lcttraceAwaited {
		notewakeup(&a.note)
	}
}

// Wait is rt.Alarm.Wait.
func (a *LcttraceAlarm) Wait(nanos int64) (raised bool) {
	noteclear(&a.note)
	if a.state.CompareAndSwap(lcttraceLowered, lcttraceAwaited) && !notetsleepg(&a.note, nanos) {
		if a.state.CompareAndSwap(lcttraceAwaited, lcttraceLowered) {
			return false
		}
		notetsleepg(&a.note, -1) // a wake-up is on its way
	}
	a.state.Store(lcttraceLowered)
	return true
}

// A LcttraceBell is an rt.Signal that a thread without a P can raise. Its goroutine is parked, so
// Go can see that all goroutines are asleep.
type LcttraceBell struct {
	state atomic.Uintptr // lcttraceLowered, lcttraceRaised, or the goroutine that waits
}

// Raise is rt.Signal.Raise.
func (b *LcttraceBell) Raise() {
	if b.state.Load() == lcttraceRaised {
		return
	}
	if waiter := guintptr(b.state.Swap(lcttraceRaised)); waiter > lcttraceRaised {
		systemstack(func() {
			var list gList
			list.push(waiter.ptr())
			injectglist(&list)
		})
	}
}

// Wait is rt.Signal.Wait.
func (b *LcttraceBell) Wait() {
	for !b.state.CompareAndSwap(lcttraceRaised, lcttraceLowered) {
		gopark(lcttraceCommitWait, unsafe.Pointer(b), waitReasonZero, traceBlockSystemGoroutine, 1)
	}
}

// lcttraceCommitWait runs once gp can be woken. If it returns false, gp runs on.
func lcttraceCommitWait(gp *g, bell unsafe.Pointer) bool {
	return (*LcttraceBell)(bell).state.CompareAndSwap(lcttraceLowered, uintptr(unsafe.Pointer(gp)))
}
