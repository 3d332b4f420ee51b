//go:build !gc || go1.28 || lcttrace_portable

package rt

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

const linked = false

var (
	epoch    = time.Now()
	lastReal atomic.Int64
)

// Nanotime reads the monotonic clock. Public API has no real clock inside a
// synctest bubble, so there it stands still rather than report fake time.
func Nanotime() int64 {
	Hide()
	defer Show()
	now := time.Now()
	if isFake(now) {
		return lastReal.Load()
	}
	ns := int64(now.Sub(epoch))
	lastReal.Store(ns)
	return ns
}

// pins stand in for Ps.
var pins [16]struct {
	sync.Mutex
	_ [CacheLine - 8]byte
}

// Pin returns a small index that no other goroutine has until [Unpin].
func Pin() int {
	i := rand.IntN(len(pins))
	pins[i].Lock()
	return i
}

// Unpin gives up the index that [Pin] returned.
func Unpin(i int) { pins[i].Unlock() }

// Public API cannot find an allocation from an address within it.
func findObject(_, _, _ uintptr) (base *byte, span, index uintptr) { return nil, 0, 0 }

// Nor can it read a goroutine's labels.
func getLabels() unsafe.Pointer { return nil }
func setLabels(unsafe.Pointer)  {}

// Only the Direct paths sleep and wake, and they need linknames.
const notDirect = "lcttrace: semaphore used on the portable path"

func sleepAsReader(*uint32, bool, int) { panic(notDirect) }
func sleepAsWriter(*uint32, bool, int) { panic(notDirect) }
func wake(*uint32, bool, int)          { panic(notDirect) }
