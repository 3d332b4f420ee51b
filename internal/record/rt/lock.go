package rt

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"
)

// rwWords is the layout of sync.RWMutex. A sync.Mutex starts with its state,
// which is 0 when free, 1 when held, and larger when anyone is queued.
type rwWords struct {
	state     int32
	_         uint32
	writerSem uint32
	readerSem uint32
	readers   int32 // minus writerBias from a writer's claim to its release
	departing int32 // readers that the claiming writer still waits for
}

const writerBias = 1 << 30

// The gate holds the operands of the fast paths. A shut gate holds values that
// no lock ever has, so every operation takes the slow path, and an open one
// costs no branch. Its reads race with [Divert] harmlessly: either value leads
// to a correct lock operation.
var (
	gateFree int32 = -1
	gateHeld int32 = -1

	// Floor is the smallest result of [AddReader] and [DropReader] that needs
	// no slow path. A function would put their callers over the inlining budget.
	Floor int32 = math.MaxInt32

	// What a reader adds on the way in and out: 0 unless Direct.
	gateIn, gateOut int32
)

var (
	// Transparent reports whether the words of a lock may be read.
	Transparent = linked && !Hosted && checkLocks()

	// Direct reports whether they may be written too. The race detector needs
	// the annotations in sync's own methods.
	Direct = Transparent && !Race
)

func init() {
	if Direct {
		gateIn, gateOut = 1, -1
		Divert(false)
	}
}

// Divert sends every lock operation down the slow path, or stops doing so.
func Divert(all bool) {
	if !Direct {
		return
	}
	if all {
		gateFree, gateHeld, Floor = -1, -1, math.MaxInt32
	} else {
		gateFree, gateHeld, Floor = 0, 1, 0
	}
	shareGate(gateFree, gateHeld, Floor)
}

// checkLocks takes real locks through their states and compares the words.
func checkLocks() bool {
	var rw sync.RWMutex
	var m sync.Mutex
	if unsafe.Sizeof(rw) != unsafe.Sizeof(rwWords{}) || unsafe.Sizeof(m) != 8 {
		return false
	}
	state := (*[2]int32)(unsafe.Pointer(&m))
	m.Lock()
	ok := *state == [2]int32{1, 0}
	m.Unlock()
	rw.RLock()
	ok = ok && *words(&rw) == rwWords{readers: 1}
	rw.RUnlock()
	rw.Lock()
	ok = ok && *words(&rw) == rwWords{state: 1, readers: -writerBias}
	rw.Unlock()
	return ok && *state == [2]int32{} && *words(&rw) == rwWords{}
}

func words(rw *sync.RWMutex) *rwWords { return (*rwWords)(unsafe.Pointer(rw)) }

// Inner returns the mutex on which rw's writers queue. It has rw's address and
// so serves as rw's identity; it may be locked only if Direct.
func Inner(rw *sync.RWMutex) *sync.Mutex { return (*sync.Mutex)(unsafe.Pointer(rw)) }

// Addr returns the address of m.
func Addr(m *sync.Mutex) uintptr { return uintptr(unsafe.Pointer(m)) }

// FastLock locks m if it is free, nobody is queued and the gate is open.
func FastLock(m *sync.Mutex) bool {
	return linked && !Race && atomic.CompareAndSwapInt32((*int32)(unsafe.Pointer(m)), gateFree, 1)
}

// FastUnlock unlocks m if nobody is queued and the gate is open.
func FastUnlock(m *sync.Mutex) bool {
	return linked && !Race && atomic.CompareAndSwapInt32((*int32)(unsafe.Pointer(m)), gateHeld, 0)
}

// AddReader counts a reader in, if Direct, and returns the new count. If that
// is negative, the caller must call [AwaitWriter].
func AddReader(rw *sync.RWMutex) int32 {
	if !linked || Race {
		return 0
	}
	return atomic.AddInt32(&(*rwWords)(unsafe.Pointer(rw)).readers, gateIn)
}

// DropReader counts a reader out, if Direct, and returns the new count. If
// that is negative, the caller must call [Depart].
func DropReader(rw *sync.RWMutex) int32 {
	if !linked || Race {
		return 0
	}
	return atomic.AddInt32(&(*rwWords)(unsafe.Pointer(rw)).readers, gateOut)
}

// AwaitWriter sleeps until the writer in a counted reader's way has released.
func AwaitWriter(rw *sync.RWMutex) { sleepAsReader(&words(rw).readerSem, false, 1) }

// Depart tells the claiming writer that one of its readers has left. Until
// then the writer cannot enter. count is the result of [DropReader].
func Depart(rw *sync.RWMutex, count int32) {
	w := words(rw)
	if count == -1 || count == -1-writerBias {
		// There was no reader. Undo, so that sync dies with its own message.
		atomic.AddInt32(&w.readers, 1)
		rw.RUnlock()
		return
	}
	if atomic.AddInt32(&w.departing, -1) == 0 {
		wake(&w.writerSem, false, 2)
	}
}

// Claim shuts out new readers and returns how many are still inside. The
// caller holds Inner(rw), and must pass a nonzero result to [AwaitReaders].
func Claim(rw *sync.RWMutex) int32 {
	return atomic.AddInt32(&words(rw).readers, -writerBias) + writerBias
}

// AwaitReaders sleeps until the n readers that [Claim] found have left.
func AwaitReaders(rw *sync.RWMutex, n int32) {
	if w := words(rw); atomic.AddInt32(&w.departing, n) != 0 {
		sleepAsWriter(&w.writerSem, false, 1)
	}
}

// FastUnclaim undoes [Claim] if nobody is queued and the gate is open. The
// caller must then unlock Inner(rw).
func FastUnclaim(rw *sync.RWMutex) bool {
	w := words(rw)
	return linked && !Race && w.state == gateHeld && atomic.CompareAndSwapInt32(&w.readers, -writerBias, 0)
}

// Busy reports whether m is held or wanted. It and the functions below are hints,
// and false unless Transparent.
//
//go:norace
func Busy(m *sync.Mutex) bool { return Transparent && *(*int32)(unsafe.Pointer(m)) != 0 }

// Queued reports whether anyone has queued for m, which the caller holds.
//
//go:norace
func Queued(m *sync.Mutex) bool { return Transparent && *(*int32)(unsafe.Pointer(m)) > 1 }

// QueuedBehindWriter is [Queued] for a caller that holds rw for writing.
//
//go:norace
func QueuedBehindWriter(rw *sync.RWMutex) bool {
	return Transparent && (words(rw).state > 1 || words(rw).readers > -writerBias)
}

// QueuedBehindReader is [Queued] for a caller that holds rw for reading.
//
//go:norace
func QueuedBehindReader(rw *sync.RWMutex) bool { return Transparent && words(rw).readers < 0 }
