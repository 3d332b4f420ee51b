package rt

import (
	"math"
	"os"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// useCounter is set once, by Calibrate.
var useCounter bool

// Now reads the clock. [Calibrate] must have been called.
//
//go:nosplit
//go:norace
func Now() sample.Time {
	if hasCounter && useCounter {
		return sample.Time(rdtsc())
	}
	return sample.Time(Nanotime())
}

// Sync reads both clocks at as nearly the same moment as a few tries allow.
func Sync() (t sample.Time, ns int64) {
	best := sample.Time(math.MaxInt64)
	for range 4 {
		before := Now()
		between := Nanotime()
		gap := Now() - before
		if gap < best {
			best = gap
			t = before + gap/2
			ns = between
		}
	}
	return t, ns
}

// chooseClock returns the nanoseconds per tick. The CPU's counter is used only
// where the kernel has found it steady and equal on all cores.
//
//go:norace
func chooseClock() float64 {
	if !hasCounter {
		return 1
	}
	source, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	if string(source) != "tsc\n" {
		return 1
	}
	useCounter = true
	// Good to about 0.1%. The writer measures the rate anew for every chunk.
	const span = 50 * time.Microsecond
	t0, ns0 := Sync()
	for {
		if t, ns := Sync(); ns-ns0 >= int64(span) {
			return float64(ns-ns0) / float64(t-t0)
		}
	}
}

// InBubble reports whether the caller is inside a testing/synctest bubble.
func InBubble() bool { return isFake(time.Now()) }

// isFake tells a bubble's time by its lack of a monotonic reading.
func isFake(now time.Time) bool {
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore the reading.
}
