package rt

import (
	"math/bits"
	"runtime"
	"sync"
	"unsafe"

	"github.com/lcttrace/lcttrace/internal/goid"
)

// Abilities says which fast paths passed their checks.
type Abilities struct {
	GoroutineID   bool
	FramePointers bool
	NanosPerUnit  float64
}

// Offsets into the runtime's goroutine record; 0 when not found.
var idOffset, creatorOffset uintptr

// Calibrate runs the self-checks, once. Before it, everything in this file
// takes the portable path.
var Calibrate = sync.OnceValue(calibrate)

//go:norace
func calibrate() Abilities {
	if hasAssembly {
		idOffset, creatorOffset = findOffsets()
		usePointers = checkWalk()
	}
	useHandles = linked && checkHandles()
	useAllocations = linked && checkAllocations()
	useLabels = linked && checkLabels()
	return Abilities{idOffset != 0, usePointers, chooseClock()}
}

func init() {
	goid.Current = func() uint64 {
		Calibrate()
		id, _ := Self()
		return id
	}
}

// Self returns the calling goroutine's ID and, if known, the return address of
// the go statement that created it.
//
//go:norace
//go:nocheckptr
func Self() (id uint64, creator uintptr) {
	if !hasAssembly || idOffset == 0 {
		return goid.Printed(), 0
	}
	g := getg()
	if creatorOffset != 0 {
		creator = *(*uintptr)(unsafe.Add(g, creatorOffset))
	}
	return *(*uint64)(unsafe.Add(g, idOffset)), creator
}

// scanned is how many words of a goroutine record are searched. The record has
// been longer than this in every Go release that this module supports.
const scanned = 44

// findOffsets looks for the fields instead of assuming where they are. An
// offset counts only if it alone held the right value in several goroutines.
//
//go:noinline
func findOffsets() (id, creator uintptr) {
	pc, _, _, _ := runtime.Caller(0)
	here := runtime.FuncForPC(pc).Entry()
	var ids, creators uint64 = 1<<scanned - 1, 1<<scanned - 1
	for range 3 {
		done := make(chan struct{})
		go func() {
			defer close(done)
			want := goid.Printed()
			for i, word := range snapshot() {
				if uint64(word) != want {
					ids &^= 1 << i
				}
				if f := runtime.FuncForPC(word); f == nil || f.Entry() != here {
					creators &^= 1 << i
				}
			}
		}()
		<-done
	}
	return soleOffset(ids), soleOffset(creators)
}

//go:norace
//go:nocheckptr
func snapshot() [scanned]uintptr { return *(*[scanned]uintptr)(getg()) }

func soleOffset(candidates uint64) uintptr {
	if bits.OnesCount64(candidates) != 1 {
		return 0
	}
	return uintptr(bits.TrailingZeros64(candidates)) * unsafe.Sizeof(uintptr(0))
}
