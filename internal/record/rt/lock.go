package rt

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A Lock is the first word of a sync.Mutex or sync.RWMutex. Its address is the
// lock's identity.
type Lock = *int32

// LockOf returns the identity of m.
func LockOf(m *sync.Mutex) Lock { return (*int32)(unsafe.Pointer(m)) }

// Addr returns the address of l.
func Addr(l Lock) sample.Addr { return sample.Addr(uintptr(unsafe.Pointer(l))) }

// IsMarked reports whether l has nothing more to record until the next tick.
func IsMarked(l Lock) bool { return sample.Marked.Has(Addr(l)) || isStillMarked(l) }

func isStillMarked(l Lock) bool {
	until := sample.Marked.HasUntil(Addr(l))
	return until != 0 && Now() < until
}

// Identify returns the identity of a *sync.Mutex or *sync.RWMutex, or nil.
func Identify(l sync.Locker) Lock {
	switch l := l.(type) {
	case *sync.Mutex:
		return LockOf(l)
	case *sync.RWMutex:
		return LockOf(Inner(l))
	}
	return nil
}

// The first word of a Mutex has these bits, and counts its waiters above them.
const (
	locked   = 1
	woken    = 2 // a waiter is on its way, so an unlock need wake nobody
	starving = 4 // an unlock hands the lock straight to the first waiter
)

// impossible is a value that no lock's word ever has.
const impossible = math.MinInt32

// Gate holds the operands of the fast paths. A shut gate holds values that
// no lock ever has, so every operation takes the slow path, and an open one
// costs no branch. Its reads race with [SetGate] harmlessly: either value leads
// to a correct lock operation. Functions in place of the exported fields would put
// their callers over the inlining budget.
var Gate = gate{Free: impossible, Floor: math.MaxInt32}

type gate struct {
	_ [CacheLine]byte // keeps the program's busy variables off this line

	// Free is the word of a lock that needs no slow path, before Lock or after Unlock.
	Free int32

	// Floor is the smallest result of [AddReader] and [DropReader] that needs none.
	Floor int32

	// What the fast paths add to a word: 0 unless Direct.
	plusOne, minusOne int32

	_ [CacheLine]byte
}

var (
	// Transparent reports whether the words of a lock may be read.
	Transparent = linked && !Hosted && checkLocks()

	// Direct reports whether they may be written too. The race detector needs
	// the annotations in sync's own methods.
	Direct = Transparent && !Race
)

func init() {
	if Direct {
		Gate.plusOne = 1
		Gate.minusOne = -1
		SetGate(false, false)
	}
}

// SetGate says whether anything is being recorded, and whether every lock operation
// must take the slow path.
func SetGate(recording, all bool) {
	shareGate(recording, all)
	sample.Marked.Clear()
	switch {
	case !Direct:
	case all:
		Gate.Free = impossible
		Gate.Floor = math.MaxInt32
	default:
		Gate.Free = 0
		Gate.Floor = 0
	}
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
	ok := *state == [2]int32{locked, 0}
	m.Unlock()
	rw.RLock()
	ok = ok && *words(&rw) == rwWords{readers: 1}
	rw.RUnlock()
	rw.Lock()
	ok = ok && *words(&rw) == rwWords{state: locked, readers: -writerBias}
	rw.Unlock()
	ok = ok && *state == [2]int32{} && *words(&rw) == rwWords{}

	// Of the two other bits, only starving keeps a newcomer out.
	state[0] = starving
	ok = ok && !m.TryLock()
	state[0] = woken
	return ok && m.TryLock()
}

// FastLock locks m if it is free, nobody is queued and the gate is open.
func FastLock(m *sync.Mutex) bool {
	return linked && !Race && atomic.CompareAndSwapInt32((*int32)(unsafe.Pointer(m)), Gate.Free, locked)
}

// FastUnlock unlocks m, if Direct, and returns its word. If that is not Gate.Free,
// the caller must call [FinishUnlock].
func FastUnlock(m *sync.Mutex) int32 {
	if !linked || Race {
		return 0
	}
	return atomic.AddInt32((*int32)(unsafe.Pointer(m)), Gate.minusOne)
}

// FinishUnlock sees to the waiters that [FastUnlock] found in word. Only sync can
// wake one. So if that is needed, m is locked again, the result is true, and the
// caller must unlock it through sync.
func FinishUnlock(m *sync.Mutex, word int32) (relocked bool) {
	switch {
	case word&(starving|locked) != 0:
		// Nobody can have taken a starving lock. And if it was not locked at all,
		// sync must find it so, and die with its own message.
		atomic.AddInt32(LockOf(m), locked)
		return true
	case word == 0 || word&woken != 0:
		return false
	default:
		return m.TryLock() // or else whoever has taken it will wake a waiter
	}
}

// QueueOf returns sample.Queued if anyone has queued for m, which the caller holds. It
// and the functions like it are hints, and give 0 unless Transparent.
//
//go:norace
func QueueOf(m *sync.Mutex) sample.How { return queuedIf(Transparent && *LockOf(m) > locked) }

// QueueIn is [QueueOf] for the result of [FastUnlock].
func QueueIn(word int32) sample.How { return queuedIf(word != 0) }

func queuedIf(queued bool) sample.How {
	if queued {
		return sample.Queued
	}
	return 0
}
