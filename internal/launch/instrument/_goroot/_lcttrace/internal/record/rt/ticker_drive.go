package rt

import (
	"internal/runtime/sample"
	"runtime"
)

// In a patched GOROOT this file replaces the one of the same name. The runtime's
// sampler gives the ticks.

type driver struct {
	started bool
	before  int64 // the sampler's time in earlier recordings
}

// driven is the ticker of the latest recording. The collector does not see the stack of
// the sampler's thread, so the one before it is kept alive too.
var driven, retired *Ticker

//go:norace
func (t *Ticker) Start(d Durations) {
	t.Durations = d
	t.started = true
	t.before = t.CPUTime()
	t.Stretch(1)
	retired = driven
	driven = t
}

func (t *Ticker) Stop() {}

func (t *Ticker) Stretch(n int64) { runtime.LcttraceStretchTicks(n) }

//go:norace
func (t *Ticker) CPUTime() int64 {
	if thread := runtime.LcttraceSamplerThread(); thread != 0 && t.started {
		return max(threadTime(int(thread))-t.before, 0)
	}
	return 0
}

//go:norace
func (t *Ticker) Want() {
	if t.started {
		runtime.LcttraceWantTicks()
	}
}

// OnTick runs on the sampler's thread.
//
//go:norace
func OnTick(now sample.Time, running bool) {
	if t := driven; t != nil {
		t.Tick(now, running && t.count > 0)
	}
}
