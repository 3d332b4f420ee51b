// This file is added to package internal/sync by lcttrace. The edits in edits.go call
// it from Mutex, and the file added to package sync calls it from RWMutex.
//
// Go's own code still does all the locking, in its own frames. So the mutex and
// block profiles are what they would be without lcttrace.

package sync

import (
	"internal/abi"
	"sync/atomic"
	"unsafe"
)

// LcttraceGate holds the operands of the fast paths, as in package rt. Its zero value
// is open. The padding keeps the program's busy variables off its cache line.
var LcttraceGate struct {
	_         [128]byte
	Free      int32
	Floor     int32
	Recording bool
	_         [128]byte
}

// LcttraceSampled is rt's table of the locks that have nothing to record for now.
var LcttraceSampled struct {
	_     [128]byte
	Epoch uintptr
	_     [128]byte
	Marks [256]uintptr
	_     [128]byte
}

// A LcttraceHow is an rt.How.
type LcttraceHow uint8

const (
	LcttraceReading LcttraceHow = 1 << iota
	LcttraceTrying
	LcttraceQueued
	LcttraceReleased
)

// LcttraceHooks are the functions of package record. They are set before any recording.
var LcttraceHooks struct {
	Begin   func(lock *int32) (start int64)
	Park    func(lock *int32, start int64, how LcttraceHow) (parked unsafe.Pointer)
	Enter   func(lock *int32, start int64, parked unsafe.Pointer, how LcttraceHow)
	Acquire func(lock *int32, how LcttraceHow)
	Release func(lock *int32, how LcttraceHow)
	Claim   func(lock *int32)
}

// LcttraceWanted reports whether the recorder wants to hear of a change of hands.
func (m *Mutex) LcttraceWanted() bool {
	addr := uintptr(unsafe.Pointer(m))
	return LcttraceGate.Recording &&
		LcttraceSampled.Marks[uint32(addr)*0x9e3779b1>>24] != addr+LcttraceSampled.Epoch
}

// LcttraceFastLock is the fast path of Lock.
func (m *Mutex) LcttraceFastLock() bool {
	return atomic.CompareAndSwapInt32(&m.state, LcttraceGate.Free, mutexLocked)
}

// LcttraceIsAlone reports whether nobody has queued behind m's holder, and the gate is open.
func (m *Mutex) LcttraceIsAlone() bool { return m.state == LcttraceGate.Free+mutexLocked }

// LcttraceQueue returns LcttraceQueued if anyone has queued for m, which the caller holds.
func (m *Mutex) LcttraceQueue() LcttraceHow {
	if m.state > mutexLocked {
		return LcttraceQueued
	}
	return 0
}

// TryLock takes the place of Go's, which is now LcttraceTryLock.
func (m *Mutex) TryLock() bool {
	if !m.LcttraceTryLock() {
		return false
	}
	if !m.LcttraceIsAlone() {
		m.LcttraceAcquire(LcttraceTrying | m.LcttraceQueue())
	}
	return true
}

// LcttraceAcquire notes that the caller has taken m without a wait. It does not make m
// escape to the heap, since Go's TryLock does not.
func (m *Mutex) LcttraceAcquire(how LcttraceHow) {
	if m.LcttraceWanted() {
		LcttraceHooks.Acquire((*int32)(abi.NoEscape(unsafe.Pointer(&m.state))), how)
	}
}

// LcttraceRelease notes that the caller is releasing m, if that is wanted.
func (m *Mutex) LcttraceRelease(how LcttraceHow) { LcttraceHooks.Release(&m.state, how) }

// lcttraceUnlocked is LcttraceRelease for a caller that has left word in m.
func (m *Mutex) lcttraceUnlocked(word int32) {
	how := LcttraceReleased
	if word != 0 {
		how |= LcttraceQueued
	}
	m.LcttraceRelease(how)
}

// LcttraceClaim notes that the caller, a writer, now waits only for readers.
func (m *Mutex) LcttraceClaim() {
	if m.LcttraceWanted() {
		LcttraceHooks.Claim(&m.state)
	}
}

// A LcttraceWait is the recorder's part of a wait. The zero one has not begun.
type LcttraceWait struct {
	start  int64
	parked unsafe.Pointer
}

// Begin notes that the caller has to wait for m, unless it has said so already.
func (w *LcttraceWait) Begin(m *Mutex) {
	if w.start == 0 && LcttraceGate.Recording {
		w.start = LcttraceHooks.Begin(&m.state)
	}
}

// Park notes that the caller is about to sleep.
func (w *LcttraceWait) Park(m *Mutex, how LcttraceHow) {
	if w.start != 0 && w.parked == nil {
		w.parked = LcttraceHooks.Park(&m.state, w.start, how)
	}
}

// End notes that the caller has m, whether or not it had to wait.
func (w *LcttraceWait) End(m *Mutex, how LcttraceHow) {
	if w.start != 0 {
		LcttraceHooks.Enter(&m.state, w.start, w.parked, how)
	} else {
		m.LcttraceAcquire(how)
	}
}
