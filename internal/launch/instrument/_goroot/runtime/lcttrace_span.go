package runtime

import (
	"internal/runtime/sample"
	"internal/runtime/sys"
	"unsafe"
)

// This file has the scheduler's hooks for the wait graph. Each compares a word of the goroutine's
// with the latest tick. Only if there has been a tick does it read the clock, or take a stack.

// lcttraceStop runs as gp leaves its thread.
//
//go:nosplit
func lcttraceStop(gp *g) {
	s := &gp.lcttrace
	s.stop()
	s.yielded = readgstatus(gp)&^_Gscan == _Gwaiting
	if s.yielded {
		s.arrived = 0
	}
	s.paused = gp.preempt && sched.gcwaiting.Load()
}

//go:nosplit
func (s *lcttraceState) stop() {
	s.away = true
	if s.track.MustTimeStop(LcttraceStore.Latest()) && LcttraceGate.Recording {
		s.track.Stop(lcttraceNow())
	}
}

// LcttraceCountSleep comes with each sleep on a channel, a Cond or a WaitGroup.
//
//go:nosplit
func LcttraceCountSleep() { getg().lcttrace.sleeps.Add() }

// hasMissedTick reports whether there has been a tick since the goroutine stopped.
//
//go:nosplit
func (s *lcttraceState) hasMissedTick() bool {
	return LcttraceGate.Recording && s.track.HasMissedTick(LcttraceStore.Latest())
}

// timesReady reports whether lcttraceReady is to run, as the goroutine becomes runnable.
//
//go:nosplit
func (s *lcttraceState) timesReady() bool { return s.hasMissedTick() || s.watched }

//go:nosplit
func lcttraceReady(gp *g) { gp.lcttrace.track.Ready(lcttraceNow()) }

// lcttraceWake runs on the goroutine that is about to make gp runnable, if gp has missed a tick.
//
//go:nosplit
//go:noinline
func lcttraceWake(gp *g) {
	if waker := getg(); waker == waker.m.curg { // timers run on the scheduler's stack
		call := lcttraceCall{sys.GetCallerPC(), lcttraceCallersFrame(getfp())}
		systemstack(func() { lcttraceNoteWaker(gp, waker, call) })
	}
}

func lcttraceNoteWaker(gp, waker *g, call lcttraceCall) {
	if !lcttraceHasRows(gp) || !lcttraceHasRows(waker) {
		return
	}
	began := lcttraceNow()
	wasAway := waker.lcttrace.away
	waker.lcttrace.away = true // so that it is not sampled here
	var stack sample.Ref
	if lcttraceActivityOf(gp.waitreason).IsSleep() {
		var pcs sample.Stack
		stack = LcttraceStore.Log.Intern(pcs[:lcttraceWalk(waker, call.pc, call.fp, pcs[:])])
	}
	gp.lcttrace.track.WakeBy(lcttraceName(waker), stack)
	waker.lcttrace.away = wasAway
	lcttraceChargeTick(began)
}

//go:nosplit
func lcttraceName(gp *g) uint64 { return gp.lcttrace.track.Name(gp.goid, LcttraceStore.Latest()) }

// LcttraceOwnName returns the goroutine whose spans tell of the caller's past.
func LcttraceOwnName() uint64 { return lcttraceName(getg()) }

// lcttraceSwitch runs as one side of an iter.Pull hands its thread to the other, which passes none of the
// other hooks.
//
//go:nosplit
func lcttraceSwitch(from, to *g) {
	from.lcttrace.stop()
	from.lcttrace.yielded = true
	if to.lcttrace.hasMissedTick() {
		to.lcttrace.track.WakeBy(lcttraceName(from), 0)
		lcttraceReady(to)
	}
}

// restart runs on the scheduler's stack as the goroutine is about to run again. It reports whether
// lcttraceLogRestart must follow.
//
//go:nosplit
func (s *lcttraceState) restart() (mustLog bool) {
	s.away = s.hasMissedTick() || s.unsampled
	return s.away
}

func lcttraceLogRestart(gp *g) {
	began := lcttraceNow()
	lcttraceLogReturn(gp)
	lcttraceChargeTick(began)
	gp.lcttrace.away = false
}

func lcttraceLogReturn(gp *g) {
	s := &gp.lcttrace
	if !LcttraceGate.Recording || !lcttraceHasRows(gp) {
		return
	}
	var pcs sample.Stack
	row := lcttraceSpan(gp, pcs[:lcttraceStackOf(gp, pcs[:])])
	if s.hasMissedTick() {
		lcttraceLogAbsence(gp, row)
	}
	if s.unsampled { // say where it has stopped, in case it is a holder that runs for ever
		s.unsampled = false
		row.Doing = sample.Running
		row.Begin = row.End
		lcttraceLog(gp, &row)
	}
}

// lcttraceLogAbsence logs why gp was off its thread. Both spans begin as copies of row.
func lcttraceLogAbsence(gp *g, row sample.Row) {
	s := &gp.lcttrace
	asleep, runnable := row, row
	asleep.Doing = lcttraceActivityOf(gp.waitreason)
	runnable.Doing = sample.Runnable
	if s.paused {
		runnable.Doing = sample.WorldStop
	}
	wasAsleep, wasRunnable := s.track.Restart(&asleep, &runnable, LcttraceStore.Latest(), row.End)
	if wasAsleep {
		lcttraceDescribeSleep(gp, &asleep)
		if wasRunnable && LcttraceStore.Log.IsCrowded() { // no row of its own will say when it ended
			asleep.End = runnable.Begin
		}
		lcttraceLog(gp, &asleep)
	}
	if wasRunnable {
		lcttraceLog(gp, &runnable)
	}
}

// lcttraceDescribeSleep adds to row what gp has waited for, and on whose behalf.
func lcttraceDescribeSleep(gp *g, row *sample.Row) {
	s := &gp.lcttrace
	if !row.Doing.IsSleep() {
		return
	}
	isBrief := LcttraceStore.IsBrief(row.Begin)
	row.Waits = s.sleeps.Take(isBrief)
	row.IsAsking = s.asking
	if s.queued.describe(row) {
		s.queueWaits.Add()
		row.Waits = s.queueWaits.Take(isBrief)
	}
	if gp.labels != nil || s.request != nil {
		var labels sample.Stack
		var size int
		room := (*sample.Stack)(noescape(unsafe.Pointer(&labels)))
		row.Request, size = lcttraceHooks.Describe(s.request, gp.labels, room)
		row.Labels = LcttraceStore.Log.Intern(labels[:size])
	}
}

// lcttraceLogBusy logs that gp has been doing that since it stopped or, if it is running, since its last
// row. It may run in a signal handler, and without a P.
func lcttraceLogBusy(gp *g, doing sample.Activity, pcs []uintptr) {
	track := &gp.lcttrace.track
	if !LcttraceGate.Recording || !lcttraceHasRows(gp) {
		return
	}
	row := lcttraceSpan(gp, pcs)
	row.Doing = doing
	row.Begin = track.Left()
	if doing == sample.Running {
		row.Begin = track.RunningSince()
	}
	track.Return(row.End)
	lcttraceLog(gp, &row)
}

func lcttraceActivityOf(reason waitReason) sample.Activity {
	switch reason {
	case waitReasonChanSend, waitReasonChanSendNilChan, waitReasonSynctestChanSend:
		return sample.ChanSend
	case waitReasonChanReceive, waitReasonChanReceiveNilChan, waitReasonSynctestChanReceive:
		return sample.ChanReceive
	case waitReasonSelect, waitReasonSelectNoCases, waitReasonSynctestSelect:
		return sample.Select
	case waitReasonSyncCondWait:
		return sample.Cond
	case waitReasonSyncWaitGroupWait, waitReasonSynctestWaitGroupWait:
		return sample.WaitGroup
	case waitReasonCoroutine:
		return sample.Coroutine
	case waitReasonIOWait:
		return sample.Network
	case waitReasonSleep:
		return sample.TimeSleep
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock, waitReasonSemacquire:
		return sample.LockWait
	case waitReasonGCAssistMarking, waitReasonGCAssistWait, waitReasonWaitForGCCycle, waitReasonPreempted,
		waitReasonGarbageCollection, waitReasonGCWeakToStrongWait, waitReasonGCMarkTermination:
		return sample.Collector
	default: // such as the wait of an idle finalizer
		return sample.Unknown
	}
}
