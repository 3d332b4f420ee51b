// This file is added to package sync by lcttrace. The edits in edits.go call it.
//
// An RWMutex has the identity of the Mutex on which its writers queue. While RWMutex
// speaks for that Mutex, the goroutine is muted, or each event would come twice.

package sync

import (
	isync "internal/sync"
	"runtime"
	"unsafe"
)

type lcttraceWait = isync.LcttraceWait

// lcttraceQueue takes the writers' lock if that is free. If not, the caller's wait
// begins, and it must lock and then call lcttraceUnmute.
func (rw *RWMutex) lcttraceQueue(wait *lcttraceWait) (mustLock bool) {
	if rw.w.mu.LcttraceTryLock() {
		return false
	}
	wait.Begin(&rw.w.mu)
	wait.Park(&rw.w.mu, 0)
	lcttraceMute()
	return true
}

// lcttraceClaim is for a writer that has found readers inside.
func (rw *RWMutex) lcttraceClaim(wait *lcttraceWait) {
	rw.w.mu.LcttraceClaim()
	wait.Begin(&rw.w.mu)
	wait.Park(&rw.w.mu, 0)
}

// lcttraceLocked ends the slow path of a writer that found so many readers.
func (rw *RWMutex) lcttraceLocked(wait *lcttraceWait, readers int32) {
	how := rw.w.mu.LcttraceQueue()
	if readers != 0 { // they saw the claim
		how = isync.LcttraceQueued
	}
	wait.End(&rw.w.mu, how)
}

// lcttraceUnlocked is for a writer that has so many readers to wake. It mutes the caller.
func (rw *RWMutex) lcttraceUnlocked(readers int32) {
	if rw.w.mu.LcttraceWanted() {
		how := isync.LcttraceReleased | rw.w.mu.LcttraceQueue()
		if readers != 0 {
			how |= isync.LcttraceQueued
		}
		rw.w.mu.LcttraceRelease(how)
	}
	lcttraceMute()
}

// lcttraceTried follows a TryLock that has succeeded.
func (rw *RWMutex) lcttraceTried() {
	if !rw.w.mu.LcttraceIsAlone() {
		rw.w.mu.LcttraceAcquire(isync.LcttraceTrying | rw.w.mu.LcttraceQueue())
	}
}

// lcttraceTriedReading follows a TryRLock that has succeeded.
func (rw *RWMutex) lcttraceTriedReading() {
	if isync.LcttraceGate.Floor != 0 {
		rw.w.mu.LcttraceAcquire(isync.LcttraceTrying | isync.LcttraceReading)
	}
}

// lcttraceRLock is the slow path of a reader that has counted itself in.
func (rw *RWMutex) lcttraceRLock(count int32) {
	var wait lcttraceWait
	if count < 0 {
		wait.Begin(&rw.w.mu)
		wait.Park(&rw.w.mu, isync.LcttraceReading)
		runtime_SemacquireRWMutexR(&rw.readerSem, false, 1)
	}
	wait.End(&rw.w.mu, isync.LcttraceReading)
}

// lcttraceRUnlocked is for a reader that has counted itself out. It reports whether a
// writer waits, as one always does unless the gate is shut.
func (rw *RWMutex) lcttraceRUnlocked(count int32) (writerWaits bool) {
	if rw.w.mu.LcttraceWanted() {
		how := isync.LcttraceReleased
		if count < 0 {
			how = isync.LcttraceQueued
		}
		rw.w.mu.LcttraceRelease(isync.LcttraceReading | how)
	}
	return count < 0
}

// The edited files do not import the runtime.
const (
	lcttraceCond      = runtime.LcttraceCond
	lcttraceWaitGroup = runtime.LcttraceWaitGroup
)

func lcttraceMute()                                   { runtime.LcttraceMute() }
func lcttraceUnmute()                                 { runtime.LcttraceUnmute() }
func lcttraceBeginSleep()                             { runtime.LcttraceBeginSleep() }
func lcttraceEndSleep(kind runtime.LcttraceSleepKind) { runtime.LcttraceEndSleep(kind) }

// LcttracePoolsLock returns the lock that is never traced: the recorder uses a Pool.
func LcttracePoolsLock() *int32 { return (*int32)(unsafe.Pointer(&allPoolsMu)) }

// LcttraceRecorder is the record.Control of this GOROOT's recorder.
var LcttraceRecorder any

// LcttraceHost is how a swapped program's copy of the recorder finds this one.
// Unlike a function, a method can be looked for in a sync that lacks it.
func (*Cond) LcttraceHost() any { return LcttraceRecorder }
