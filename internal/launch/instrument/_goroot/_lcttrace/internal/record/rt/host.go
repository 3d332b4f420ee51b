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

func Introduce() int64 { return runtime.LcttraceIntroduce() }

func WatchSleeps(on bool) { runtime.LcttraceWatchSleeps(on) }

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

//go:norace
func Unlisted(yield func(*Goroutine)) {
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
	*g = Goroutine{found.Goroutine, labelsAt(found.Labels), (*Request)(found.Request).live(), found.Lock}
}

//go:norace
func ReadHold(r *sample.Reader, l Lock) {
	r.Open(&runtime.LcttraceStore, runtime.LcttraceLog(), Addr(l))
}

//go:norace
func ReadReturn(r *sample.Reader, stamp sample.Time) []uintptr {
	log, stack := runtime.LcttraceHolder()
	r.OpenSince(&runtime.LcttraceStore, log, runtime.LcttraceLog(), stamp)
	return stack
}

func LatestTick() sample.Time { return runtime.LcttraceStore.Latest() }

func AddRequests(n int32) { runtime.LcttraceAddRequests(n) }

func Sampled(tick, start sample.Time) (from, to sample.Time) {
	return runtime.LcttraceStore.Span(tick, start)
}

func Follow(w *sample.Walk, from, to sample.Time) {
	w.Run(&runtime.LcttraceStore, runtime.LcttraceLog(), from, to)
}
