package rt

import (
	isync "internal/sync"
	"math"
	"runtime"
	"sync"
)

// In a patched GOROOT this file replaces the one of the same name, which documents it.

const (
	Instrumented = true
	Hosted       = false
)

type Mutex struct{ mu sync.Mutex }

func (m *Mutex) Lock() {
	runtime.LcttraceHold()
	m.mu.Lock()
}

func (m *Mutex) Unlock() {
	m.mu.Unlock()
	runtime.LcttraceLeave()
}

type How = isync.LcttraceHow

func Host() any { return nil }

var sampled = &isync.LcttraceSampled

//go:norace
func shareGate(recording, all bool) {
	gate := &isync.LcttraceGate
	gate.Recording = recording
	if all {
		gate.Free = impossible
		gate.Floor = math.MaxInt32
	} else {
		gate.Free = 0
		gate.Floor = 0
	}
}

func spawn(f func()) { runtime.LcttraceGo(f) }

func Freeze() { runtime.LcttraceFreeze() }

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

func AllAsleep() bool { return runtime.LcttraceAllAsleep() }
