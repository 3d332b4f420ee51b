//go:build gc && !go1.28 && !lcttrace_portable

package rt

import "unsafe"

const linked = true

// Nanotime reads the real monotonic clock, also inside a synctest bubble.
//
//go:linkname Nanotime runtime.nanotime
func Nanotime() int64

// Pin returns a small index that no other goroutine has until [Unpin].
// The caller must not block in between.
//
//go:linkname Pin runtime.procPin
func Pin() int

// Unpin gives up the index that [Pin] returned.
func Unpin(int) { procUnpin() }

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// findObject returns the start of the heap allocation that contains addr. Elsewhere
// base is nil, and span is 0 unless addr is on a stack.
//
//go:linkname findObject runtime.findObject
func findObject(addr, _, _ uintptr) (base *byte, span, index uintptr)

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(unsafe.Pointer)

//go:linkname sleepAsReader sync.runtime_SemacquireRWMutexR
func sleepAsReader(sema *uint32, lifo bool, skip int)

//go:linkname sleepAsWriter sync.runtime_SemacquireRWMutex
func sleepAsWriter(sema *uint32, lifo bool, skip int)

//go:linkname wake sync.runtime_Semrelease
func wake(sema *uint32, handoff bool, skip int)
