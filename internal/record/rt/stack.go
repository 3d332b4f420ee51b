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
	if n := Walk(pcs); n >= 0 {
		return n
	}
	return runtime.Callers(2, pcs)
}

// WalkFrames is how many addresses at the start of a [Walk] lie in that function and
// its caller. It is set once, by Calibrate: some compilers put a wrapper between.
var WalkFrames int

// Walk is [Callers] by frame pointers alone, so that it may be called while pinned.
// It returns -1 where those cannot be used.
//
//go:norace
//go:noinline
func Walk(pcs []uintptr) int {
	if !hasAssembly || !usePointers {
		return -1
	}
	return walk(unsafe.SliceData(pcs), len(pcs))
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
	n := rawWalk(got[:])
	m := runtime.Callers(2, want[:])
	WalkFrames = n - m
	return n >= m && slices.Equal(got[n-m:n], want[:m])
}

// rawWalk is Walk without its check, and has as many frames.
//
//go:noinline
func rawWalk(pcs []uintptr) int { return walk(unsafe.SliceData(pcs), len(pcs)) }

// Bytes returns the memory of pcs.
//
//go:norace
func Bytes(pcs []uintptr) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pcs))), len(pcs)*int(unsafe.Sizeof(pcs[0])))
}

// CacheLine is the distance that keeps two words from sharing a line, or a
// pair of lines that the CPU fetches together.
const CacheLine = 128
