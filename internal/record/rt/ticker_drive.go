package rt

import (
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// This file drives a Ticker from a goroutine. In a patched GOROOT another takes its place.

// A driver's goroutine ticks as if from inside one long system call. So it needs no P,
// is on time when they are all busy, and costs the same however many they are.
type driver struct {
	pace    sample.Pace
	wanted  bool // since the last tick
	stopped bool
	stretch int32
	spent   int64
	woken   atomic.Bool
	wake    *Signal
	done    chan struct{}
}

// Start gives t its goroutine, which is at rest until [Ticker.Want]. Where
// [CanTick] is false it does nothing.
//
//go:norace
func (t *Ticker) Start(d Durations) {
	t.Durations = d
	if !CanTick {
		return
	}
	t.wake = NewSignal()
	t.done = make(chan struct{})
	Go(func() {
		defer close(t.done)
		for t.wake.Wait(); !t.isStopped(); t.wake.Wait() {
			t.tickUntilRest(uint64(Now()))
			t.woken.Store(false)
		}
	})
}

//go:norace
func (t *Ticker) isStopped() bool { return t.stopped }

// Stop ends the ticker's goroutine.
//
//go:norace
func (t *Ticker) Stop() {
	if t.wake == nil {
		return
	}
	t.stopped = true
	t.wake.Raise()
	<-t.done
}

// Stretch makes the slow ticks n times as far apart.
//
//go:norace
func (t *Ticker) Stretch(n int64) { t.stretch = int32(n) }

// CPUTime returns the nanoseconds that ticking has taken, as far as the system says.
//
//go:norace
func (t *Ticker) CPUTime() int64 { return t.spent }

// Want keeps the ticker going, or wakes it. Call it at least once in a tick.
//
//go:norace
func (t *Ticker) Want() {
	if !t.wanted {
		t.wanted = true
	}
	if t.wake != nil && !t.running && !t.woken.Swap(true) {
		t.wake.Raise()
	}
}
