package rt

import (
	"sync/atomic"
	"time"
)

// The gaps between ticks are random, so that no workload can keep in step with them.
const (
	shortestGap = 350 * time.Microsecond
	gapSpread   = 600 * time.Microsecond

	// After this many ticks without a rest there are samples enough to give a share
	// to within a point, and the gaps become slowdown times as long.
	enoughTicks = 4096
	slowdown    = 3

	// restAfter ticks that nobody wanted, the ticker's goroutine goes to sleep.
	restAfter = 16
)

// A Ticker publishes the time about 1,500 times a second, for as long as anybody
// wants it. Its goroutine ticks as if from inside one long system call. So it needs
// no P, is on time when they are all busy, and costs the same however many they are.
type Ticker struct {
	_     [CacheLine]byte
	times [8]Ticks // the latest is at count, modulo the length
	count uint32
	_     [CacheLine]byte

	running bool // times has two ticks of this run
	wanted  bool // since the last tick
	stopped bool
	woken   atomic.Bool
	wake    *Signal
	done    chan struct{}
}

// Start gives t its goroutine, which is at rest until [Ticker.Want]. Where
// [CanTick] is false it does nothing.
//
//go:norace
func (t *Ticker) Start() {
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

// Running reports whether the ticks are recent, and a further one will come.
//
//go:norace
func (t *Ticker) Running() bool { return t.running }

// Tick publishes a tick. Tests call it on a Ticker that they have not started.
//
//go:nosplit
//go:norace
func (t *Ticker) Tick(now Ticks, running bool) {
	t.times[(t.count+1)%uint32(len(t.times))] = now
	t.count++
	t.running = running
	endEpoch()
}

// Cell returns the latest tick that is not after time, and the one before that.
// For a time before all that it remembers, it returns the oldest two.
//
//go:norace
func (t *Ticker) Cell(time Ticks) (previous, latest Ticks) {
	const size = uint32(len(t.times))
	i := t.count
	for range size - 3 { // one more is being written, and one is previous
		if t.times[i%size] <= time {
			break
		}
		i--
	}
	return t.times[(i-1)%size], t.times[i%size]
}
