package ids

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/goid"
)

// An Object identifies one lock for its lifetime. A new lock at a reused
// address gets a new Object.
type Object uint64

// A Stack identifies one call stack in a stack cache.
type Stack uint64

// A Goroutine is the number that a panic prints.
type Goroutine uint64

// CurrentGoroutine returns the ID of the calling goroutine.
func CurrentGoroutine() Goroutine { return Goroutine(goid.Current()) }

// A Monitor identifies one use of the side record that a lock has while it is
// contended. Records are recycled, so it combines a slot with a generation.
type Monitor uint64

const slotBits = 16

// NewMonitor returns the ID of a slot's use. Generations count from 1.
func NewMonitor(slot uint16, generation uint64) Monitor {
	return Monitor(generation<<slotBits | uint64(slot))
}

// Slot returns the record's position in its pool.
func (m Monitor) Slot() uint16 { return uint16(m) }

// Generation returns how many times the record had been used, this time included.
func (m Monitor) Generation() uint64 { return uint64(m >> slotBits) }

// A Stream identifies one recording.
type Stream uint64

// NewStream returns a random ID, so that traces merge without coordination.
func NewStream() Stream { return Stream(rand.Uint64() | 1) }

// String returns 16 hexadecimal digits.
func (s Stream) String() string { return fmt.Sprintf("%016x", uint64(s)) }

// An Allocator counts IDs up from 1. Its zero value is ready, and it is safe
// for concurrent use.
type Allocator[ID ~uint64] struct{ last atomic.Uint64 }

// Next returns an ID that it has not returned before.
func (a *Allocator[ID]) Next() ID { return ID(a.last.Add(1)) }
