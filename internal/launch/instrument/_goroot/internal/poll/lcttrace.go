// This file is added to package internal/poll by lcttrace. The edits in edits.go call it.
//
// Only a descriptor's lock for writing is traced. Goroutines that queue to read or to
// accept are waiting for input, as idle workers do.

package poll

import (
	"internal/runtime/sample"
	"runtime"
	"unsafe"
)

type lcttraceWait = runtime.LcttraceWait

func (mu *fdMutex) lcttraceID() *int32 { return (*int32)(unsafe.Pointer(&mu.wsema)) }

func lcttraceQueue(state uint64) sample.How {
	if state&mutexWMask != 0 {
		return sample.Queued
	}
	return 0
}

// lcttracePark is for a writer that has found state, and is about to sleep.
func (mu *fdMutex) lcttracePark(wait *lcttraceWait, state uint64) {
	wait.Begin(mu.lcttraceID())
	if lcttraceQueue(state) == 0 {
		wait.Lead(mu.lcttraceID())
	}
	wait.Park(mu.lcttraceID(), 0)
}

// lcttraceLocked is for a writer that has the lock, or has found the descriptor closed.
func (mu *fdMutex) lcttraceLocked(wait *lcttraceWait, state uint64) {
	closed := state&mutexClosed != 0
	if wait.Begun() || !closed && (lcttraceQueue(state) != 0 || runtime.LcttraceGate.Free != 0) {
		wait.Retry()
		if !wait.EndUnseen(mu.lcttraceID()) {
			wait.End(mu.lcttraceID(), lcttraceQueue(state))
		}
		if closed {
			mu.lcttraceUnlocked(state)
		}
	}
}

// lcttraceUnlocked is for a writer that has released the lock, which was in state.
func (mu *fdMutex) lcttraceUnlocked(state uint64) {
	how := lcttraceQueue(state)
	if (how != 0 || runtime.LcttraceGate.Free != 0) && runtime.LcttraceWanted(mu.lcttraceID()) {
		runtime.LcttraceRelease(mu.lcttraceID(), sample.Released|how)
	}
}
