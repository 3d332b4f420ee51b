package rt

import (
	"sync"
	"unsafe"
	"weak"
)

// A Weak refers to a lock without keeping it alive.
type Weak struct{ weak.Pointer[sync.Mutex] }

// useHandles is set once, by Calibrate.
var useHandles bool

// MakeWeak returns a reference to m, which must be in memory that Go manages.
func MakeWeak(m *sync.Mutex) Weak { return Weak{weak.Make(m)} }

// Is reports whether w refers to m, and not to a dead lock that had its address.
// Value would park the caller while the collector ends its marking, and so make
// a wait of nanoseconds last milliseconds.
//
//go:norace
func (w Weak) Is(m *sync.Mutex) bool {
	if useHandles {
		return w.handle() == Addr(m)
	}
	return w.Value() == m
}

// handle returns the word that a weak pointer points to: an address, which the
// collector clears before it reuses the memory.
//
//go:norace
//go:nocheckptr
func (w Weak) handle() uintptr { return **(**uintptr)(unsafe.Pointer(&w)) }

func checkHandles() bool {
	m := new(sync.Mutex)
	return unsafe.Sizeof(Weak{}) == unsafe.Sizeof(uintptr(0)) && MakeWeak(m).handle() == Addr(m)
}
