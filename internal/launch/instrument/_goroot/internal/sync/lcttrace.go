// This file is added to package internal/sync by lcttrace. The edits in edits.go call
// it from Mutex, and the file added to package sync calls it from RWMutex.
//
// Go's own code still does all the locking, in its own frames. So the mutex and
// block profiles are what they would be without lcttrace.

package sync

import (
	"internal/runtime/sample"
	"runtime"
	"unsafe"
)

// LcttraceID returns m's identity, which is its address. To write &m.state would check m for
// nil by reading it, and so fetch the cache line from the core that has just taken the lock.
func (m *Mutex) LcttraceID() *int32 { return (*int32)(unsafe.Pointer(m)) }

// LcttraceIsAlone reports whether nobody has queued behind m's holder, and the gate is open.
func (m *Mutex) LcttraceIsAlone() bool { return m.state == runtime.LcttraceGate.Free+mutexLocked }

// LcttraceQueue returns sample.Queued if anyone has queued for m, which is locked.
func (m *Mutex) LcttraceQueue() sample.How {
	if m.state > mutexLocked {
		return sample.Queued
	}
	return 0
}

// TryLock takes the place of Go's, which is now LcttraceTryLock.
func (m *Mutex) TryLock() bool {
	if !m.LcttraceTryLock() {
		return false
	}
	m.LcttraceTried()
	return true
}

// LcttraceTried follows a TryLock that has succeeded.
func (m *Mutex) LcttraceTried() {
	if !m.LcttraceIsAlone() && runtime.LcttraceWanted(m.LcttraceID()) {
		runtime.LcttraceAcquire(m.LcttraceID(), sample.Trying|m.LcttraceQueue())
	}
}

// lcttraceLocked ends the slow path of Lock.
func (m *Mutex) lcttraceLocked(wait *runtime.LcttraceWait) {
	if !wait.EndUnseen(m.LcttraceID()) {
		wait.End(m.LcttraceID(), m.LcttraceQueue())
	}
}

// lcttraceUnlocked is for a caller that has left word in m.
func (m *Mutex) lcttraceUnlocked(word int32) {
	how := sample.Released
	if word != 0 {
		how |= sample.Queued
	}
	if word == 1<<mutexWaiterShift {
		how |= runtime.LcttraceForming(&m.sema)
	}
	runtime.LcttraceRelease(m.LcttraceID(), how)
}
