package rt

import (
	"runtime"
	"unsafe"
	"weak"
)

// A Life tells whether a lock still exists, without keeping it alive.
//
// It watches the allocation that contains the lock. The runtime keeps weak pointers
// in one list for each span, so one for each lock of a large slice would take
// quadratic time.
type Life struct {
	allocation weak.Pointer[byte]
	offset     uintptr // of the lock
	place      place
}

type place uint8

const (
	outside place = iota // a variable, or memory that Go does not manage
	inHeap
	onStack // so that nobody else can want it, and it may move
)

// Both are set once, by Calibrate.
var useHandles, useAllocations bool

// Watch returns the life of l.
//
//go:norace
//go:nocheckptr
func Watch(l Lock) Life {
	if !useAllocations {
		return watchAlone(l)
	}
	base, span, _ := findObject(uintptr(Addr(l)), 0, 0)
	switch {
	case base != nil:
		life := Life{weak.Make(base), uintptr(Addr(l)) - uintptr(unsafe.Pointer(base)), inHeap}
		runtime.KeepAlive(l)
		return life
	case span != 0:
		return Life{place: onStack}
	default:
		return Life{}
	}
}

// watchAlone is Watch with public API. On memory that Go does not manage weak.Make
// is fatal, but AddCleanup only panics, so it goes first.
//
//go:norace
//go:nocheckptr
func watchAlone(l Lock) (life Life) {
	defer func() { _ = recover() }()
	addr := Addr(l)
	hidden := *(**byte)(unsafe.Pointer(&addr)) // or every lock would escape to the heap
	runtime.AddCleanup(hidden, func(struct{}) {}, struct{}{}).Stop()
	life = Life{allocation: weak.Make(hidden), place: inHeap}
	runtime.KeepAlive(l)
	return life
}

// Lasts reports whether the lock is still the one at its address.
//
//go:norace
func (l *Life) Lasts() bool {
	switch {
	case l.place != inHeap:
		return l.place == outside
	case useHandles:
		// Value would park the caller while the collector ends its marking, and so
		// make a wait of nanoseconds last milliseconds.
		return handle(&l.allocation) != 0
	default:
		return l.allocation.Value() != nil
	}
}

// MayBeHeld is false if the lock is known to be free.
//
//go:norace
//go:nocheckptr
func (l *Life) MayBeHeld() bool {
	if l.place == outside || !Transparent {
		return true
	}
	base := l.allocation.Value()
	return base != nil && *(*int32)(unsafe.Add(unsafe.Pointer(base), l.offset)) != 0
}

// handle returns the word that a weak pointer points to: an address, which the
// collector clears before it reuses the memory.
//
//go:norace
//go:nocheckptr
func handle(p *weak.Pointer[byte]) uintptr { return **(**uintptr)(unsafe.Pointer(p)) }

func checkHandles() bool {
	b := new(byte)
	p := weak.Make(b)
	return unsafe.Sizeof(p) == unsafe.Sizeof(uintptr(0)) && handle(&p) == uintptr(unsafe.Pointer(b))
}

// probe makes its allocation escape to the heap.
var probe *[64]byte

func checkAllocations() bool {
	probe = new([64]byte)
	base, _, _ := findObject(uintptr(unsafe.Pointer(&probe[40])), 0, 0)
	variable, _, _ := findObject(uintptr(unsafe.Pointer(&probe)), 0, 0)
	return base == &probe[0] && variable == nil
}
