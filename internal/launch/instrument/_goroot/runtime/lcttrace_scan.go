package runtime

import "unsafe"

// A LcttraceGoroutine is an rt.Goroutine.
type LcttraceGoroutine struct {
	ID      uint64
	Creator uintptr
	Labels  unsafe.Pointer
	Stack   []uintptr

	Lock  *int32
	Start int64
	How   LcttraceHow
}

// LcttraceScan is rt.Unlisted. It does not stop the world.
func LcttraceScan(yield func(*LcttraceGoroutine)) {
	if !lcttraceAnyUnlisted.Load() {
		return
	}
	lcttraceAnyUnlisted.Store(false)
	found := new(LcttraceGoroutine)
	pcs := make([]uintptr, lcttraceMaxDepth)
	forEachGRace(func(gp *g) {
		wait := gp.lcttrace.unlisted
		if wait.lock == nil {
			return
		}
		found.describe(gp, pcs)
		if wait == gp.lcttrace.unlisted { // or it has ended meanwhile
			found.Lock = wait.lock
			found.Start = wait.start
			found.How = wait.how
			lcttraceAnyUnlisted.Store(true)
			yield(found)
		}
	})
}

// describe sets all but the wait. A goroutine that is running gets no stack.
func (found *LcttraceGoroutine) describe(gp *g, pcs []uintptr) {
	depth := 0
	systemstack(func() {
		// The scan bit keeps gp off a CPU, and its stack in place. The collector may have it.
		for range 100 {
			status := readgstatus(gp) &^ _Gscan
			if status != _Gwaiting && status != _Grunnable && status != _Gsyscall {
				return
			}
			if castogscanstatus(gp, status, status|_Gscan) {
				depth = gcallers(gp, 0, pcs)
				casfrom_Gscanstatus(gp, status|_Gscan, status)
				return
			}
			osyield()
		}
	})
	*found = LcttraceGoroutine{ID: gp.goid, Creator: gp.gopc, Labels: gp.labels, Stack: pcs[:depth]}
}
