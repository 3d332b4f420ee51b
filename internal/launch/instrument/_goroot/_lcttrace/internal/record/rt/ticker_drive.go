package rt

import (
	"internal/runtime/sample"
	"runtime"
)

// In a patched GOROOT this file replaces the one of the same name. The runtime's
// sampler gives the ticks.

type driver struct{ started bool }

// driven is the ticker of the latest recording. The collector does not see the stack of
// the sampler's thread, so the one before it is kept alive too.
var driven, retired *Ticker

//go:norace
func (t *Ticker) Start(d Durations) {
	t.Durations = d
	t.started = true
	retired = driven
	driven = t
}

func (t *Ticker) Stop() {}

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
