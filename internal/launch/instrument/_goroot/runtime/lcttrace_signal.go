//go:build (linux || darwin) && (amd64 || arm64)

package runtime

import "internal/runtime/sample"

// lcttraceMaySignal reports whether the sampler may use the preemption signal. A program
// that subscribes to it could lose other signals in the flood, and one that ignores it would
// keep every sampled system call waiting for it.
func lcttraceMaySignal() bool {
	subscribed := sig.wanted[sigPreempt/32]&(1<<(sigPreempt%32)) != 0
	return preemptMSupported && debug.asyncpreemptoff == 0 && !subscribed && !signal_ignored(sigPreempt)
}

// lcttraceHandleSignal logs where the signal found gp, if the sampler has asked for that.
func lcttraceHandleSignal(gp *g, pc, sp, lr uintptr) {
	mp := getg().m
	if mp.lcttrace.signalled.Swap(0) == 0 || mp.curg == nil || mp.incgo || gp == mp.gsignal {
		return
	}
	s := &mp.curg.lcttrace
	began := lcttraceNow()
	if s.depth > 0 && sample.Marked.IsPending(began) {
		lcttraceChargeDelay()
	}

	if s.depth > 0 || s.away || readgstatus(mp.curg)&^_Gscan == _Gcopystack {
		return
	}

	lcttraceChargeSample(pc)
	var u unwinder

	var pcs sample.Stack
	switch {
	case usesLibcall() && mp.libcallg != 0 && mp.libcallpc != 0 && mp.libcallsp != 0:
		u.initAt(mp.libcallpc, mp.libcallsp, 0, mp.libcallg.ptr(), unwindSilentErrors)
	case mp.vdsoSP != 0:
		u.initAt(mp.vdsoPC, mp.vdsoSP, 0, gp, unwindSilentErrors|unwindJumpStack)
	default:
		u.initAt(pc, sp, lr, gp, unwindSilentErrors|unwindTrap|unwindJumpStack)
	}
	lcttraceLogBusy(mp.curg, sample.Running, pcs[:tracebackPCs(&u, 0, pcs[:])])
	lcttraceChargeTick(began)
}
