package runtime

import "internal/runtime/atomic"

// lcttraceFrozen is set once the program has ended, and only the trace is left to finish.
var lcttraceFrozen atomic.Bool

// lcttraceExits counts the goroutines that have tried to end the program.
var lcttraceExits atomic.Uint32

// lcttraceDie runs before a panic ends the program.
func lcttraceDie() {
	if lcttraceHooks.Exit != nil {
		lcttraceHooks.Exit()
	}
}

// LcttraceFreeze is rt.Freeze. From now on the scheduler runs only the caller, the
// runtime's and the recorder's goroutines, and those that have yet to leave the recorder.
func LcttraceFreeze() {
	if lcttraceExits.Add(1) > 1 {
		gopark(nil, nil, waitReasonPanicWait, traceBlockForever, 1)
	}
	gp := getg()
	gp.lcttrace.depth++
	gp.bubble = nil           // it needs real timers
	memstats.enablegc = false // a frozen goroutine may have the semaphores of the collector
	lcttraceFrozen.Store(true)
	schedEnableUser(false)
	for range 3 { // a request can miss a goroutine that is just being scheduled
		systemstack(func() { preemptall() })
		usleep(20)
	}
}

// lcttraceExcuse lets gp off its share of a collection, which may never finish once
// the program is frozen.
func lcttraceExcuse(gp *g) bool {
	if !lcttraceFrozen.Load() {
		return false
	}
	gp.gcAssistBytes = 1 << 30
	return true
}

// LcttraceAllAsleep is rt.AllAsleep. It follows checkdead.
func LcttraceAllAsleep() bool {
	if iscgo || netpollAnyWaiters() || timeSleepUntil() != maxWhen {
		return false
	}
	asleep := true
	forEachGRace(func(gp *g) {
		switch readgstatus(gp) &^ _Gscan {
		case _Grunnable, _Grunning, _Gsyscall, _Gpreempted:
			asleep = asleep && isSystemGoroutine(gp, false)
		}
	})
	return asleep
}
