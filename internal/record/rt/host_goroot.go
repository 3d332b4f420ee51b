//go:build lcttrace_goroot

package rt

import (
	"runtime"
	"sync"
)

// This file replaces host_plain.go, which documents it, in a patched GOROOT.
// internal/instrument/patches has the other side of each call.

const (
	Instrumented = true
	Hosted       = false
)

func Host() any { return nil }

func Identify(l sync.Locker) *sync.Mutex { return sync.LcttraceIdentify(l) }

func shareGate(free, held, floor int32) { sync.LcttraceGate(free, held, floor) }

func spawn(f func()) { runtime.LcttraceGo(f) }

func Pinned() bool { return runtime.LcttracePinned() }

//go:norace
func WatchRunnable() { runtime.LcttraceWatch(hasCounter && useCounter) }

func Runnable() Ticks { return Ticks(runtime.LcttraceRunnable()) }

func Introduce() int64 { return runtime.LcttraceIntroduce() }

func WatchSleeps(on bool) { runtime.LcttraceWatchSleeps(on) }

func Pauses(after uint64) []Pause {
	var pauses []Pause
	runtime.LcttracePauses(after, func(id uint64, start, end int64, reason string) {
		pauses = append(pauses, Pause{id, start, end, reason})
	})
	return pauses
}
