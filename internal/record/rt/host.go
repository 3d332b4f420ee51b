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

// Introduce returns the caller's age in nanoseconds the first time it is called
// on a goroutine, and asks to be told of its end. Otherwise it returns 0.
func Introduce() int64 { return 0 }

// ProcTime estimates the nanoseconds that Ps have spent, while somebody waited, on the
// program's code, and on spinning for locks or scheduling. It returns 0 if that is not known.
func ProcTime() (working, wasted int64) { return 0, 0 }

// Unlisted yields the goroutines that are parked for a lock or in a queue, and have not told the recorder.
func Unlisted(func(*Goroutine)) {}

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

// ReadHold opens r on what the caller was doing inside the hold of l that it is ending.
func ReadHold(*sample.Reader, Lock) {}

// ReadReturn opens r on what the holder of a part of a pool has done since it got the stamp.
// If the caller gives that back on another's behalf, it returns the other's stack.
func ReadReturn(*sample.Reader, sample.Time) []uintptr { return nil }

// LatestTick returns the time of the latest tick that was a sample.
func LatestTick() sample.Time { return 0 }

// AddRequests counts requests that begin or end, so that there are ticks while any runs.
func AddRequests(int32) {}

// Sampled is sample.Store.Span.
func Sampled(_, _ sample.Time) (from, to sample.Time) { return 0, 0 }

// Follow runs w over the caller's time between two ticks.
func Follow(_ *sample.Walk, _, _ sample.Time) {}

// Omissions yields what the trace will lack, because the build could not edit a dependency.
func Omissions(func(what, pkg, why string)) {}

// WatchSleeps turns the reporting of sleeps on or off.
func WatchSleeps(bool) {}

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
