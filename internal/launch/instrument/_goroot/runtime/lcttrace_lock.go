package runtime

import "unsafe"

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
	_       [128]byte
	Epoch   uintptr
	Gap     uint32 // between the latest two ticks
	Certain uint32 // a wait of this length is always kept
	_       [128]byte
	Marks   [256]uintptr
	_       [128]byte
}

// A LcttraceHow is an rt.How.
type LcttraceHow uint8

const (
	LcttraceReading LcttraceHow = 1 << iota
	LcttraceTrying
	LcttraceQueued
	LcttraceReleased
	LcttraceSlept
	LcttraceDrawn
	LcttraceLogged
)

// LcttraceUntraced is the lock that is never traced: that of the pools, which the recorder uses.
var LcttraceUntraced *int32

// lcttracePlace returns a lock's place in a table of 256.
func lcttracePlace(lock *int32) uint32 {
	return uint32(uintptr(unsafe.Pointer(lock))) * 0x9e3779b1 >> 24
}

func lcttraceIsSampled(lock *int32) bool {
	return LcttraceSampled.Marks[lcttracePlace(lock)] == uintptr(unsafe.Pointer(lock))+LcttraceSampled.Epoch
}

// LcttraceWanted reports whether anything has to be noted as lock changes hands.
func LcttraceWanted(lock *int32) bool {
	return LcttraceGate.Recording &&
		(!lcttraceIsSampled(lock) || getg().lcttrace.log.settled != uintptr(unsafe.Pointer(lock)))
}

// lcttraceMayRecord reports whether the caller may tell the recorder about lock.
func lcttraceMayRecord(lock *int32) bool { return lock != LcttraceUntraced && lcttraceMayEnter() }

// LcttraceAcquire notes that the caller has taken lock without a wait. It does not make
// the lock escape to the heap, since Go's TryLock does not.
func LcttraceAcquire(lock *int32, how LcttraceHow) {
	if !lcttraceMayRecord(lock) {
		return
	}
	getg().lcttrace.log.settle(lock)
	if !lcttraceIsSampled(lock) {
		LcttraceHold()
		lcttraceHooks.Acquire((*int32)(noescape(unsafe.Pointer(lock))), how)
		LcttraceLeave()
	}
}

// LcttraceRelease notes that the caller is releasing lock.
func LcttraceRelease(lock *int32, how LcttraceHow) {
	if !lcttraceMayRecord(lock) {
		return
	}
	log := &getg().lcttrace.log
	if log.hold(lock).count != log.count {
		how |= LcttraceLogged
	}
	if how&LcttraceLogged != 0 || !lcttraceIsSampled(lock) {
		LcttraceHold()
		lcttraceHooks.Release(lock, how)
		LcttraceLeave()
	}
	log.settle(lock)
}

// LcttraceClaim notes that the caller, a writer, now waits only for readers.
func LcttraceClaim(lock *int32) {
	if LcttraceGate.Recording && !lcttraceIsSampled(lock) && LcttraceEnter() {
		lcttraceHooks.Claim(lock)
		LcttraceLeave()
	}
}
