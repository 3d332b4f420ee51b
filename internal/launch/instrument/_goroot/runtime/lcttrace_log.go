package runtime

import (
	"internal/goarch"
	"internal/runtime/sample"
	"internal/runtime/sys"
	"unsafe"
)

// LcttraceLog returns the caller's log.
func LcttraceLog() *sample.Log { return &getg().lcttrace.log }

// lcttracePlace says that an entry with this stack is logged now, on the thread mp.
// It may run in a signal handler, and without a P.
func lcttracePlace(mp *m, pcs []uintptr) sample.Place {
	at := sample.Place{Now: lcttraceNow(), Stack: pcs}
	if pp := mp.p.ptr(); pp != nil {
		at.Shard = sample.Shard(pp.id)
	}
	return at
}

// lcttraceStop runs as gp leaves its thread.
//
//go:nosplit
func lcttraceStop(gp *g) {
	gp.lcttrace.log.Stop(&LcttraceStore)
	gp.lcttrace.yielded = readgstatus(gp)&^_Gscan == _Gwaiting
	gp.lcttrace.paused = gp.preempt && sched.gcwaiting.Load()
}

// lcttraceReady runs as gp becomes runnable.
//
//go:nosplit
func lcttraceReady(gp *g) { gp.lcttrace.log.Ready(&LcttraceStore) }

// mustLog reports whether the goroutine's next restart has anything to log.
//
//go:nosplit
func (s *lcttraceState) mustLog() bool { return s.log.HasMissedTick(&LcttraceStore) || s.unsampled }

// lcttraceRestart runs on the scheduler's stack as gp is about to run again, if it must log.
func lcttraceRestart(gp *g) {
	if s := &gp.lcttrace; s.log.HasMissedTick(&LcttraceStore) && !s.own && s.depth == 0 {
		lcttraceLogAbsence(gp)
	}
	if gp.lcttrace.unsampled {
		lcttraceLogPlace(gp)
	}
}

// lcttraceLogPlace notes where gp has stopped, in case it is a holder that runs for ever.
func lcttraceLogPlace(gp *g) {
	gp.lcttrace.unsampled = false
	var pcs sample.Stack
	gp.lcttrace.log.Pass(&LcttraceStore, lcttracePlace(gp.m, pcs[:lcttraceStackOf(gp, pcs[:])]))
}

func lcttraceLogAbsence(gp *g) {
	s := &gp.lcttrace
	a := sample.Absence{Before: lcttraceActivityOf(gp.waitreason), After: sample.Runnable}
	if s.paused {
		a.After = sample.WorldStop
	}
	if a.Before == sample.LockWait && s.parked.lock != 0 {
		a.Target.Addr = s.parked.lock
	} else if s.queued.target.Queue != sample.NoQueue {
		a.Target = s.queued.target
		a.ByWaker = !a.Target.Queue.IsPool()
	}
	var pcs sample.Stack
	s.log.Restart(&LcttraceStore, a, lcttracePlace(gp.m, pcs[:lcttraceStackOf(gp, pcs[:])]))
}

// lcttraceSwitch runs as one side of an iter.Pull hands its thread to the other.
//
//go:nosplit
func lcttraceSwitch(from, to *g) { to.lcttrace.log.Continue(&from.lcttrace.log) }

// lcttraceBeforeChange comes before a lock changes hands. A signal takes microseconds to land,
// so one that is on its way is of a tick before the change.
func lcttraceBeforeChange() {
	if gp := getg(); gp.m.lcttrace.signalled.Load() != 0 && !gp.lcttrace.log.HasChangedHands() {
		gp.lcttrace.depth++ // which keeps the signal out of the log
		systemstack(func() { gp.lcttrace.log.Sample(&LcttraceStore, lcttracePlace(gp.m, nil)) })
		gp.lcttrace.depth--
	}
}

// lcttraceLogHold adds the hold that the caller is ending to those of its lock. It works on
// the scheduler's stack, so that the caller's need not grow.
func lcttraceLogHold(lock sample.Addr, how sample.How) {
	gp := getg()
	systemstack(func() {
		var pcs sample.Stack
		at := lcttracePlace(gp.m, pcs[:lcttraceCallersOf(gp, pcs[:])])
		LcttraceStore.LogHold(&gp.lcttrace.log, lock, how, at)
	})
}

// lcttraceCallersOf returns the stack of gp, which has switched to the scheduler's.
func lcttraceCallersOf(gp *g, pcs []uintptr) int {
	var u unwinder
	u.initAt(gp.sched.pc, gp.sched.sp, 0, gp, unwindSilentErrors)
	return tracebackPCs(&u, 1, pcs)
}

// lcttraceCallers returns the caller's own stack.
//
//go:noinline
func lcttraceCallers(pcs []uintptr) (depth int) {
	if !framepointer_enabled {
		return callers(1, pcs)
	}
	mp := acquirem() // the stack must not move
	fp := getfp()
	depth = lcttraceWalk(getg(), sys.GetCallerPC(), **(**uintptr)(unsafe.Pointer(&fp)), pcs)
	releasem(mp)
	return depth
}

// lcttraceStackOf returns the stack of gp, which is not running.
func lcttraceStackOf(gp *g, pcs []uintptr) int {
	if !gp.lcttrace.yielded || gp.syscallsp != 0 { // it may be in a function that has no frame yet
		return gcallers(gp, 0, pcs)
	}
	return lcttraceWalk(gp, gp.sched.pc, gp.sched.bp, pcs)
}

// lcttraceWalk follows the frame pointers of gp as far as they stay on its stack.
//
//go:nosplit
func lcttraceWalk(gp *g, pc, fp uintptr, pcs []uintptr) int {
	if !framepointer_enabled {
		return gcallers(gp, 0, pcs)
	}
	pcs[0] = pc
	depth := 1
	for low := gp.stack.lo; depth < len(pcs) && low <= fp && fp <= gp.stack.hi-2*goarch.PtrSize; depth++ {
		record := *(**[2]uintptr)(unsafe.Pointer(&fp))
		pcs[depth] = record[1]
		low = fp + 1
		fp = record[0]
	}
	return depth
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
	case waitReasonIOWait:
		return sample.Network
	case waitReasonSleep:
		return sample.TimeSleep
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock, waitReasonSemacquire:
		return sample.LockWait
	case waitReasonGCAssistMarking, waitReasonGCAssistWait, waitReasonWaitForGCCycle, waitReasonPreempted,
		waitReasonGarbageCollection, waitReasonGCWeakToStrongWait, waitReasonGCMarkTermination:
		return sample.Collector
	default:
		return sample.Runnable
	}
}
