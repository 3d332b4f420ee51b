package buffer

import (
	"math"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A Clock is the time of one stream: the machine's, or that of a test.
type Clock struct {
	NanosPerUnit float64 // roughly; the writer measures it anew for each chunk

	fake func() sample.Time
}

func newClock(fake func() sample.Time) Clock {
	nanosPerUnit := rt.Calibrate().NanosPerUnit
	if fake != nil {
		nanosPerUnit = 1
	}
	return Clock{nanosPerUnit, fake}
}

// Now reads the clock.
//
//go:norace
func (c *Clock) Now() sample.Time {
	if c.fake != nil {
		return c.fake()
	}
	return rt.Now()
}

// Sync reads the clock and rt.Nanotime at one moment.
func (c *Clock) Sync() (t sample.Time, nanos int64) {
	if c.fake != nil {
		t = c.fake()
		return t, int64(t)
	}
	return rt.Sync()
}

// Span converts a duration.
//
//go:norace
func (c *Clock) Span(d time.Duration) sample.Time {
	return sample.Time(min(float64(d)/c.NanosPerUnit, math.MaxInt64/4))
}

// Duration undoes [Clock.Span].
//
//go:norace
func (c *Clock) Duration(span sample.Time) time.Duration {
	return time.Duration(float64(span) * c.NanosPerUnit)
}

// Pauses is rt.Pauses. A test's time has none.
func (c *Clock) Pauses(after uint64) []rt.Pause {
	if c.fake != nil {
		return nil
	}
	return rt.Pauses(after)
}
