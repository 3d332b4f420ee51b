package runtime

import (
	"internal/goarch"
	"internal/runtime/sys"
	"unsafe"
)

// lcttraceCallersOf returns the stack of gp, which has switched to the scheduler's.
func lcttraceCallersOf(gp *g, pcs []uintptr) int {
	var u unwinder
	u.initAt(gp.sched.pc, gp.sched.sp, 0, gp, unwindSilentErrors)
	return tracebackPCs(&u, 1, pcs)
}

// A lcttraceCall is a return address, and the frame pointer of the function that has it.
type lcttraceCall struct{ pc, fp uintptr }

// lcttraceCallersFrame returns the frame pointer before fp, or 0 where there are none.
//
//go:nosplit
func lcttraceCallersFrame(fp uintptr) uintptr {
	if !framepointer_enabled {
		return 0
	}
	return **(**uintptr)(unsafe.Pointer(&fp))
}

// lcttraceCallers returns the caller's own stack.
//
//go:noinline
func lcttraceCallers(pcs []uintptr) (depth int) {
	if !framepointer_enabled {
		return callers(1, pcs)
	}
	mp := acquirem() // the stack must not move
	depth = lcttraceWalk(getg(), sys.GetCallerPC(), lcttraceCallersFrame(getfp()), pcs)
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
