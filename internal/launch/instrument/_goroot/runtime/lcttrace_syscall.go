package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
)

// A signal makes some system calls fail with EINTR, so the sampler must never send one to a
// thread that is in a system call. The two agree as follows. The thread announces its call, and
// then reads lcttraceThread.sender. The sampler sets that, and then looks for an
// announcement. So either the sampler sees the call and sends nothing, or the thread sees the
// sampler and waits for the signal before it makes the call.

// lcttraceThread is a field of every thread.
type lcttraceThread struct {
	signalled atomic.Uint32 // the next preemption signal, whoever has sent it, is to take a sample
	sender    atomic.Uint32 // what the sampler has done since the thread's last system call
	inRawCall atomic.Uint32 // it is in a system call of which the scheduler is not told
	isSampler bool
}

// The values of sender, other than 0.
const (
	lcttraceSending = iota + 1
	lcttraceSent
)

// lcttraceIsInCall reports whether gp, on the thread mp, has announced a system call or a call of C.
func lcttraceIsInCall(mp *m, gp *g) bool {
	return readgstatus(gp)&^_Gscan == _Gsyscall || mp.incgo || mp.lcttrace.inRawCall.Load() != 0
}

// lcttraceEnterSyscall runs once gp has announced a system call, usually by its status.
//
//go:nosplit
func lcttraceEnterSyscall(gp *g) {
	gp.lcttrace.hasSent = true
	if gp.m.lcttrace.sender.Load() != 0 {
		lcttraceAwaitSignal(gp.m)
	}
	gp.lcttrace.stop()
}

// lcttraceAwaitSignal returns once the sampler's signal cannot arrive any more.
//
//go:nosplit
func lcttraceAwaitSignal(mp *m) {
	// The sampler may have lost its CPU. The limit is for a thread whose priority keeps it from coming back.
	for i := 0; mp.lcttrace.sender.Load() == lcttraceSending && i < 100_000; i++ {
		osyield()
	}
	if mp.signalPending.Load() != 0 {
		osyield() // the kernel delivers a pending signal as a call returns
	}
	mp.lcttrace.sender.CompareAndSwap(lcttraceSent, 0)
	mp.lcttrace.signalled.Store(0) // in case ours has merged with one that was being handled
}

// lcttraceExitSyscall runs once gp's status says that it is running again.
//
//go:nosplit
func lcttraceExitSyscall(gp *g) {
	if gp.lcttrace.hasMissedTick() {
		systemstack(lcttraceLogSyscall)
	}
	gp.lcttrace.away = false
}

func lcttraceLogSyscall() {
	gp := getg().m.curg
	doing := sample.Syscall
	if f := findfunc(gp.syscallpc); iscgo && f.valid() && funcname(f) == "runtime.cgocall" {
		doing = sample.Cgo
	}
	var pcs sample.Stack
	depth := lcttraceWalk(gp, gp.syscallpc, gp.syscallbp, pcs[:])
	lcttraceLogBusy(gp, doing, pcs[:depth])
}

// LcttraceEnterRawCall comes before a system call such as syscall.RawSyscall makes, which leaves
// the goroutine's status alone. It does nothing for a call that has been announced already. Nor
// does it while m.locks is set, as in the child of a fork, which shares its parent's memory.
//
//go:nosplit
func LcttraceEnterRawCall() {
	gp := getg()
	if LcttraceGate.Recording && gp.syscallsp == 0 && gp.m.locks == 0 && gp == gp.m.curg {
		gp.m.lcttrace.inRawCall.Store(1)
		lcttraceEnterSyscall(gp)
	}
}

// LcttraceExitRawCall comes after that call. The goroutine cannot have been preempted since.
//
//go:nosplit
func LcttraceExitRawCall() {
	gp := getg()
	if gp.m.lcttrace.inRawCall.Load() == 0 {
		return
	}
	if gp.lcttrace.hasMissedTick() {
		systemstack(lcttraceLogRawCall)
	}
	gp.lcttrace.away = false
	gp.m.lcttrace.inRawCall.Store(0)
}

func lcttraceLogRawCall() {
	gp := getg().m.curg
	var pcs sample.Stack
	depth := lcttraceCallersOf(gp, pcs[:])
	lcttraceLogBusy(gp, sample.Syscall, pcs[:depth])
}
