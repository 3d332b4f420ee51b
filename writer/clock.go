package writer

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A clock converts ticks to nanoseconds, at the rate measured over the chunk.
type clock struct {
	source   *buffer.Clock
	origin   int64       // the stream's start, on the clock of rt.Nanotime
	tick     sample.Time // the latest pair of readings
	ns       int64
	lastTick sample.Time // the pair that the rate is measured from
	lastNs   int64
	rate     float64 // nanoseconds per tick
}

// minBaseline is the shortest time, in nanoseconds, that gives a better rate
// than the one already known.
const minBaseline = 1e6

func (c *clock) begin(source *buffer.Clock) {
	c.source = source
	c.tick, c.ns = source.Sync()
	c.origin = c.ns
	c.rate = source.NanosPerUnit
	c.advance()
}

func (c *clock) sync() sample.Time {
	c.tick, c.ns = c.source.Sync()
	if c.ns-c.lastNs >= minBaseline && c.tick > c.lastTick {
		c.rate = float64(c.ns-c.lastNs) / float64(c.tick-c.lastTick)
	}
	return c.tick
}

func (c *clock) advance() {
	c.lastTick = c.tick
	c.lastNs = c.ns
}

// since returns the time from the stream's start to t.
func (c *clock) since(t sample.Time) int64 {
	return c.ns - c.origin + int64(float64(t-c.tick)*c.rate)
}

func (c *clock) length(d sample.Time) int64 { return max(0, int64(float64(d)*c.rate)) }

func (c *clock) tickOf(ns int64) sample.Time { return c.tick + sample.Time(float64(ns-c.ns)/c.rate) }
