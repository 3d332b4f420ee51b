package rt

import (
	"runtime"
	"slices"
	"unsafe"
)

// usePointers is set once, by Calibrate.
var usePointers bool

// Callers fills pcs with the calling goroutine's return addresses, innermost
// first, and returns their number. The first few lie in lcttrace itself.
// runtime.CallersFrames can expand the result, if a zero is appended to it.
//
//go:norace
func Callers(pcs []uintptr) int {
	if hasAssembly && usePointers {
		if n := walk(unsafe.SliceData(pcs), len(pcs)); n >= 0 {
			return n
		}
	}
	return runtime.Callers(2, pcs)
}

// checkWalk compares walk with the runtime's unwinder on a known stack.
func checkWalk() bool {
	result := make(chan bool)
	go func() { result <- compareWalks(3) }()
	return <-result
}

//go:noinline
func compareWalks(depth int) bool {
	if depth > 0 {
		return compareWalks(depth - 1)
	}
	var got, want [16]uintptr
	n, m := walk(&got[0], len(got)), runtime.Callers(2, want[:])
	return n >= m && slices.Equal(got[n-m:n], want[:m])
}

// Bytes returns the memory of pcs, for hashing.
func Bytes(pcs []uintptr) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pcs))), len(pcs)*int(unsafe.Sizeof(pcs[0])))
}

// CacheLine is the distance that keeps two words from sharing a line, or a
// pair of lines that the CPU fetches together.
const CacheLine = 128
