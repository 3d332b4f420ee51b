package rt

import (
	"internal/runtime/sample"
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
	runtime.LcttraceEnter()
	m.mu.Lock()
}

func (m *Mutex) Unlock() {
	m.mu.Unlock()
	runtime.LcttraceLeave()
}

func Host() any { return nil }

//go:norace
func shareGate(recording, all bool) {
	gate := &runtime.LcttraceGate
	if recording {
		runtime.LcttraceNanosPerUnit = Calibrate().NanosPerUnit
		runtime.LcttraceCounter = hasCounter && useCounter
	}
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

func BeginChore() { runtime.LcttraceBeginChore() }

func EndChore() { runtime.LcttraceEndChore() }

func Runnable() sample.Time { return runtime.LcttraceRunnable() }

func Introduce() { runtime.LcttraceIntroduce() }

func OpenGraph() bool { return runtime.LcttraceOpenLog() }

func StartGraph(quick bool) { runtime.LcttraceStartSampler(quick) }

func Drain(read func(sample.Batch)) { runtime.LcttraceDrain(read) }

func Pauses(after uint64) []Pause {
	var pauses []Pause
	runtime.LcttracePauses(after, func(id uint64, start, end int64, reason string) {
		pauses = append(pauses, Pause{id, start, end, reason})
	})
	return pauses
}

func Omissions(yield func(what, pkg, why string)) { runtime.LcttraceOmissions(yield) }

func AllAsleep() bool { return runtime.LcttraceAllAsleep() }

func ProcTime() (working, wasted int64) { return runtime.LcttraceProcTime() }

func HookTime() (betweenTicks, forTicks int64) { return runtime.LcttraceHookTime() }

func HaveWaitsChanged() bool { return runtime.LcttraceHaveWaitsChanged() }

//go:norace
func Waiters(yield func(*Goroutine)) {
	var g Goroutine
	runtime.LcttraceScan(func(found *runtime.LcttraceGoroutine) {
		g.set(found)
		yield(&g)
		g.Lock = nil // which must not outlast the scan
	})
}

//go:norace
func Census(yield func(*Goroutine)) {
	var g Goroutine
	runtime.LcttraceCensus(func(found *runtime.LcttraceGoroutine) {
		g.set(found)
		yield(&g)
	})
}

//go:norace
func (g *Goroutine) set(found *runtime.LcttraceGoroutine) {
	*g = Goroutine{found.Goroutine, labelsAt(found.Labels), (*Request)(found.Request).Live(), found.Lock}
}

func Opener() (id uint64, stack []uintptr) { return runtime.LcttraceOpenerOfCaller() }

func Takers(database Lock, yield func(sample.Taker)) { runtime.LcttraceTakers(database, yield) }

func Abandoned(key uint32) uintptr { return runtime.LcttraceStore.Abandoned(key) }

func LatestTick() sample.Time { return runtime.LcttraceStore.Latest() }

func OwnName() uint64 { return runtime.LcttraceOwnName() }
