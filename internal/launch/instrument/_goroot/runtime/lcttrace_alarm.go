package runtime

import "internal/runtime/atomic"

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
	if a.state.Swap(lcttraceRaised) == lcttraceAwaited {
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
