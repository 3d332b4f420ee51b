//go:build !lcttrace_goroot

package rt

import (
	"runtime/debug"
	"sync"
	"time"
)

// Instrumented reports whether this is the copy of the package that lives in a
// patched GOROOT. host_goroot.go has that copy's half of this file.
const Instrumented = false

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

// Identify returns the identity of a *sync.Mutex or *sync.RWMutex, or nil.
func Identify(l sync.Locker) *sync.Mutex {
	switch l := l.(type) {
	case *sync.Mutex:
		return l
	case *sync.RWMutex:
		return Inner(l)
	}
	return nil
}

func shareGate(_, _, _ int32) {}

func spawn(f func()) { go f() }

// Pinned reports whether the caller is known to be unable to block.
func Pinned() bool { return false }

// WatchRunnable starts a count of the caller's time spent woken but not running.
func WatchRunnable() {}

// Runnable ends that count and returns it in ticks; 0 if it is not known.
func Runnable() Ticks { return 0 }

// Introduce returns the caller's age in nanoseconds the first time it is called
// on a goroutine, and asks to be told of its end. Otherwise it returns 0.
func Introduce() int64 { return 0 }

// WatchSleeps turns the reporting of sleeps on or off.
func WatchSleeps(bool) {}

// Pauses returns the pauses after the one with the given ID, oldest first.
// Public API gives one for each recent collection: its two stops added up,
// placed at the end of the second.
func Pauses(after uint64) []Pause {
	var stats debug.GCStats
	debug.ReadGCStats(&stats)
	wall, now := time.Now(), Nanotime()
	var pauses []Pause
	for i := len(stats.Pause) - 1; i >= 0; i-- {
		if id := uint64(stats.NumGC) - uint64(i); id > after {
			end := now - int64(wall.Sub(stats.PauseEnd[i]))
			pauses = append(pauses, Pause{id, end - int64(stats.Pause[i]), end, "GC"})
		}
	}
	return pauses
}
