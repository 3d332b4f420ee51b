package rt

import (
	"math"
	"runtime"
	"sync"
	"time"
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

type How = runtime.LcttraceHow

func Host() any { return nil }

var sampled = &runtime.LcttraceSampled

//go:norace
func shareGate(recording, all bool) {
	gate := &runtime.LcttraceGate
	runtime.LcttraceCounter = hasCounter && useCounter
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

func ProcTime() (working, wasted int64) { return runtime.LcttraceProcTime() }

//go:norace
func Unlisted(yield func(*Goroutine)) {
	var g Goroutine
	runtime.LcttraceScan(func(found *runtime.LcttraceGoroutine) {
		g.set(found)
		yield(&g)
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
	*g = Goroutine{
		ID:      found.ID,
		Creator: found.Creator,
		Labels:  labelsAt(found.Labels),
		Request: (*Request)(found.Request).live(),
		Stack:   found.Stack,
		Lock:    found.Lock,
		Start:   Ticks(found.Start),
		How:     found.How,
		Queue:   QueueKind(found.Queue),
		Seen:    found.Seen,
		Asleep:  time.Duration(found.Asleep),
		Sleep:   Activity(found.Sleep),
		Took:    found.Took,
	}
}

type LogReader struct{ runtime.LcttraceLogReader }

//go:norace
func (r *LogReader) Entry() Logged {
	return Logged{Ticks(r.Start), Ticks(r.Woken), Ticks(r.End), Activity(r.Before), Activity(r.After)}
}
