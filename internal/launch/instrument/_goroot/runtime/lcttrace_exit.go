package runtime

import "internal/runtime/atomic"

// Untraced, a program's goroutines stop when it exits. Traced, the trace has yet to be finished,
// so they are frozen: the scheduler passes them over. A frozen goroutine never releases what it
// holds. So one that holds or waits for something that the recorder needs too, such as the
// collector's semaphores, is spared until it has released that.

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

// lcttraceExitAtOnce runs in syscall.Exit, which skips the exit hooks. os.Exit comes here after those.
func lcttraceExitAtOnce() {
	if lcttraceMayEnter() && !lcttraceFrozen.Load() {
		lcttraceDie()
	}
}

// lcttraceBeforeExec runs before the program tries to replace itself with another.
func lcttraceBeforeExec() {
	if lcttraceHooks.Sync != nil && lcttraceIsUser() && lcttraceMayEnter() {
		lcttraceHooks.Sync()
	}
}

// LcttraceFreeze is rt.Freeze. From now on the scheduler runs only the caller, the
// runtime's and the recorder's goroutines, and those that are spared.
func LcttraceFreeze() {
	if lcttraceExits.Add(1) > 1 {
		LcttraceHalt()
	}
	gp := getg()
	gp.lcttrace.depth++
	gp.bubble = nil           // it needs real timers
	memstats.enablegc = false // a collection would only delay the exit
	lcttraceFrozen.Store(true)
	schedEnableUser(false)
	gcWakeAllAssists() // the recorder's goroutines may be among them
	for range 3 {      // a request can miss a goroutine that is just being scheduled
		systemstack(func() { preemptall() })
		usleep(20)
	}
}

// LcttraceHalt parks the caller for good, once the program has ended.
func LcttraceHalt() { gopark(nil, nil, waitReasonPanicWait, traceBlockForever, 1) }

// lcttraceIsSpared reports whether gp is to run although the program is frozen.
func lcttraceIsSpared(gp *g) bool {
	return lcttraceFrozen.Load() && (gp.lcttrace.depth > 0 || gp.lcttrace.spared > 0)
}

// LcttraceSpare comes before the caller asks for something that the recorder needs too.
func LcttraceSpare() { getg().lcttrace.spared++ }

// LcttraceUnspare comes once it has released that, and reports whether the caller is now to be
// frozen. It may be unable to yield just here, so that is done by preemption.
func LcttraceUnspare() (freezes bool) {
	gp := getg()
	gp.lcttrace.spared--
	if !lcttraceFrozen.Load() || lcttraceIsSpared(gp) || isSystemGoroutine(gp, true) {
		return false
	}
	gp.preempt = true
	gp.stackguard0 = stackPreempt
	return true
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
	if iscgo || lcttraceIsTicking() || netpollAnyWaiters() || timeSleepUntil() != maxWhen {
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
