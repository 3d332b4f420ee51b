package rt

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// This file is what an ordinary toolchain can do. In a patched GOROOT another takes
// its place, from internal/launch/instrument/_goroot.

// Instrumented reports whether this is the copy of the package that lives in a
// patched GOROOT.
const Instrumented = false

// A Mutex is a lock of lcttrace's own, which is never traced.
type Mutex = sync.Mutex

// A patched sync announces itself with a method that the real one lacks.
type announcer interface{ LcttraceHost() any }

// Hosted reports whether sync is patched, and so has a recorder of its own to
// which this copy must leave the work.
var _, Hosted = any(new(sync.Cond)).(announcer)

// Host returns what the patched GOROOT's recorder has published, or nil.
func Host() any {
	if a, ok := any(new(sync.Cond)).(announcer); ok {
		return a.LcttraceHost()
	}
	return nil
}

func shareGate(_, _ bool) {}

func spawn(f func()) { go f() }

// Freeze keeps the program's goroutines from running again, where that can be done.
func Freeze() {}

// BeginChore comes before one of the recorder's goroutines does some work. Where it can, it keeps
// that work from being taken for the coverage of a fuzzer's input.
func BeginChore() {}

// EndChore comes after that work.
func EndChore() {}

// Runnable returns how long the caller was woken but not running, in the wait that it
// is ending; 0 if that is not known.
func Runnable() sample.Time { return 0 }

// Introduce records the caller's start, unless that has been done, and so will record its end.
func Introduce() {}

// HookTime returns the nanoseconds that the hooks of a patched runtime have taken so far, outside the recorder. Only
// the second would be less with fewer ticks.
func HookTime() (betweenTicks, forTicks int64) { return 0, 0 }

// ProcTime estimates the nanoseconds that Ps have spent, while somebody waited, on the
// program's code, and on spinning for locks or scheduling. It returns 0 if that is not known.
func ProcTime() (working, wasted int64) { return 0, 0 }

// Waiters yields the goroutines that are parked for a lock or in a queue, as far as the runtime knows them.
func Waiters(func(*Goroutine)) {}

// HaveWaitsChanged reports whether a wait may have begun or ended since the last call of [Waiters].
func HaveWaitsChanged() bool { return true }

// maxCensus bounds the goroutines of which Census takes a profile, with 256 bytes for each.
const maxCensus = 200_000

// Census yields every goroutine of the program. Public API gives only their stacks. It stops
// the world twice, for a time that does not depend on their number.
func Census(yield func(*Goroutine)) {
	n := runtime.NumGoroutine()
	if n > maxCensus {
		return
	}
	records := make([]runtime.StackRecord, n+n/8+16)
	n, ok := runtime.GoroutineProfile(records)
	for i := 0; ok && i < n; i++ {
		stack := records[i].Stack()
		whole := len(stack) < len(records[i].Stack0)
		yield(&Goroutine{Goroutine: sample.Goroutine{Stack: stack, Whole: whole, Doing: sample.Unknown}})
	}
}

// Opener returns the goroutine on whose behalf the caller gives back a connection, and where that took
// it. If there is none the ID is 0.
func Opener() (id uint64, stack []uintptr) { return 0, nil }

// Takers yields the calls that have the connections of a database, for which a goroutine waits.
func Takers(Lock, func(sample.Taker)) {}

// Abandoned is [sample.Store.Abandoned].
func Abandoned(uint32) uintptr { return 0 }

// LatestTick returns the time of the latest tick that was a sample.
func LatestTick() sample.Time { return 0 }

// OwnName returns the caller's ID in the wait graph, which is its creator's until it has seen a tick.
func OwnName() uint64 { return 0 }

// Omissions yields what the trace will lack, because the build could not edit a dependency.
func Omissions(func(what, pkg, why string)) {}

// OpenGraph makes room for the rows of the wait graph. It returns false if there is no memory for them.
func OpenGraph() bool { return true }

// StartGraph has the runtime tick, and log the spans that cover a tick. With true, the ticks stay quick.
func StartGraph(bool) {}

// Drain calls read with the rows that have come since the last call.
func Drain(func(sample.Batch)) {}

// Pauses returns the pauses after the one with the given ID, oldest first.
// Public API gives one for each recent collection: its two stops added up,
// placed at the end of the second.
func Pauses(after uint64) []Pause {
	var stats debug.GCStats
	debug.ReadGCStats(&stats)
	wall := time.Now()
	now := Nanotime()
	var pauses []Pause
	for i := len(stats.Pause) - 1; i >= 0; i-- {
		if id := uint64(stats.NumGC) - uint64(i); id > after {
			end := now - int64(wall.Sub(stats.PauseEnd[i]))
			pauses = append(pauses, Pause{id, end - int64(stats.Pause[i]), end, "GC"})
		}
	}
	return pauses
}

// maxInspected bounds the goroutines for which AllAsleep stops the world.
const maxInspected = 1000

// AllAsleep reports whether every goroutine but the caller waits for another, so
// that Go would end the program if the caller did too. Public API shows no timers,
// so here a goroutine that waits for a timer's channel counts as well.
func AllAsleep() bool {
	n := runtime.NumGoroutine()
	if n > maxInspected {
		return false
	}
	dump := make([]byte, (n+8)<<12)
	size := runtime.Stack(dump, true)
	if size == len(dump) {
		return false
	}
	others := bytes.Split(dump[:size], []byte("\n\ngoroutine "))[1:]
	for _, traceback := range others {
		_, state, _ := bytes.Cut(traceback, []byte(" ["))
		if !waitsForAnother(state) {
			return false
		}
	}
	return true
}

func waitsForAnother(state []byte) bool {
	for _, prefix := range []string{"sync.", "semacquire", "chan ", "select", "coroutine", "waiting"} {
		if bytes.HasPrefix(state, []byte(prefix)) {
			return true
		}
	}
	return false
}
