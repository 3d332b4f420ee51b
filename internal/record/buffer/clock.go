package buffer

import (
	"math"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// A Clock is the time of one stream: the machine's, or that of a test.
type Clock struct {
	NanosPerTick float64 // roughly; the writer measures it anew for each chunk

	fake func() rt.Ticks
}

func newClock(fake func() rt.Ticks) Clock {
	nanosPerTick := rt.Calibrate().NanosPerTick
	if fake != nil {
		nanosPerTick = 1
	}
	return Clock{nanosPerTick, fake}
}

// Now reads the clock.
//
//go:norace
func (c *Clock) Now() rt.Ticks {
	if c.fake != nil {
		return c.fake()
	}
	return rt.Now()
}

// Sync reads the clock and rt.Nanotime at one moment.
func (c *Clock) Sync() (t rt.Ticks, nanos int64) {
	if c.fake != nil {
		t = c.fake()
		return t, int64(t)
	}
	return rt.Sync()
}

// Ticks converts a duration.
//
//go:norace
func (c *Clock) Ticks(d time.Duration) rt.Ticks {
	return rt.Ticks(min(float64(d)/c.NanosPerTick, math.MaxInt64/4))
}

// Pauses is rt.Pauses. A test's time has none.
func (c *Clock) Pauses(after uint64) []rt.Pause {
	if c.fake != nil {
		return nil
	}
	return rt.Pauses(after)
}
