// This file is added to package sync by lcttrace. The edits in edits.go call it.
//
// An RWMutex has the identity of the Mutex on which its writers queue, and a writer's wait goes on from that
// Mutex's. While RWMutex speaks for a release, the goroutine is muted, or the event would come twice.

package sync

import (
	"internal/runtime/sample"
	"runtime"
	"unsafe"
)

func (rw *RWMutex) lcttraceID() *int32 { return (*int32)(unsafe.Pointer(rw)) }

// lcttraceQueue takes the writers' lock if that is free. If not, the caller must lock it.
func (rw *RWMutex) lcttraceQueue() (mustLock bool) {
	if rw.w.mu.LcttraceTryLock() {
		return false
	}
	readers := rw.readerCount.Load() // not negative while the holder is on its way in or out
	runtime.LcttraceQueueAsWriter(-rwmutexMaxReaders < readers && readers < 0)
	return true
}

// lcttraceClaim is for a writer that has found readers inside.
func (rw *RWMutex) lcttraceClaim() { runtime.LcttraceWriting().Claim(rw.lcttraceID()) }

// lcttraceLocked ends the slow path of a writer that found so many readers.
func (rw *RWMutex) lcttraceLocked(readers int32) {
	wait := runtime.LcttraceWriting()
	if readers != 0 {
		wait.Retry()
	}
	if !wait.EndUnseen(rw.lcttraceID()) {
		how := rw.w.mu.LcttraceQueue()
		if readers != 0 { // they saw the claim
			how = sample.Queued
		}
		wait.End(rw.lcttraceID(), how)
	}
	*wait = runtime.LcttraceWait{}
}

// lcttraceUnlocked is for a writer that has readers to wake. It mutes the caller. Without
// any, the Mutex speaks for itself.
func (rw *RWMutex) lcttraceUnlocked() {
	if runtime.LcttraceWanted(rw.lcttraceID()) {
		how := sample.Released | sample.Queued
		if rw.w.mu.LcttraceQueue() == 0 {
			how |= runtime.LcttraceForming(&rw.readerSem)
		}
		runtime.LcttraceRelease(rw.lcttraceID(), how)
	}
	lcttraceMute()
}

// lcttraceTriedReading follows a TryRLock that has succeeded.
func (rw *RWMutex) lcttraceTriedReading() {
	if runtime.LcttraceGate.Floor != 0 {
		runtime.LcttraceAcquire(rw.lcttraceID(), sample.Trying|sample.Reading)
	}
}

// lcttraceRLock is the slow path of a reader that has counted itself in.
func (rw *RWMutex) lcttraceRLock(count int32) {
	var wait runtime.LcttraceWait
	if count < 0 {
		wait.Begin(rw.lcttraceID())
		if count == 1-rwmutexMaxReaders && rw.w.mu.LcttraceQueue() == 0 {
			wait.Lead(rw.lcttraceID())
		}
		wait.Park(rw.lcttraceID(), sample.Reading)
		runtime_SemacquireRWMutexR(&rw.readerSem, false, 1)
		wait.Retry()
	}
	if !wait.EndUnseen(rw.lcttraceID()) {
		wait.End(rw.lcttraceID(), sample.Reading)
	}
}

// lcttraceRUnlocked is for a reader that has counted itself out. It reports whether a
// writer waits, as one always does unless the gate is shut.
func (rw *RWMutex) lcttraceRUnlocked(count int32) (writerWaits bool) {
	if runtime.LcttraceWanted(rw.lcttraceID()) {
		how := sample.Released
		if count < 0 {
			how = sample.Queued | runtime.LcttraceForming(&rw.writerSem)
		}
		runtime.LcttraceRelease(rw.lcttraceID(), sample.Reading|how)
	}
	return count < 0
}

// The edited files do not import the runtime.

func lcttraceMute()       { runtime.LcttraceMute() }
func lcttraceUnmute()     { runtime.LcttraceUnmute() }
func lcttraceCountSleep() { runtime.LcttraceCountSleep() }

// LcttracePoolsLock returns the lock that is never traced: the recorder uses a Pool.
func LcttracePoolsLock() *int32 { return (*int32)(unsafe.Pointer(&allPoolsMu)) }

// lcttraceUnsparePinned is runtime.LcttraceUnspare for a caller that is pinned, and so cannot be preempted.
func lcttraceUnsparePinned() {
	if runtime.LcttraceUnspare() {
		runtime_procUnpin()
		runtime.LcttraceHalt()
	}
}

// LcttraceRecorder is the record.Control of this GOROOT's recorder.
var LcttraceRecorder any

// LcttraceHost is how a swapped program's copy of the recorder finds this one.
// Unlike a function, a method can be looked for in a sync that lacks it.
func (*Cond) LcttraceHost() any { return LcttraceRecorder }
