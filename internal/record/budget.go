package record

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

const (
	// defaultRate is the events a second that one lock may record without
	// being thinned.
	defaultRate = 20_000

	// burstTime at the budgeted rate is what a lock may spend all at once.
	burstTime = 100 * time.Millisecond

	// The grid is reconsidered after this many events, or this long.
	reviewEvents = 256
	reviewTime   = 50 * time.Millisecond

	// A wait of two cells is sure to be kept, and every one over 1 ms must be.
	widestCell    = longWait / 2
	narrowestCell = 2 * time.Microsecond
)

// A lock is sampled by ticks if it changes hands so often that reading the clock each time would show. That is so
// if busyChanges of them come within busyTime. Only one in countEvery is counted, since all cores share the count.
const (
	busyChanges = 256
	countEvery  = 16

	// tickingTime later it is looked at again, on the grid.
	tickingTime = 500 * time.Millisecond
)

// busyTime is longer for a patched runtime, which has ticks in any case.
func busyTime() time.Duration {
	if rt.Instrumented {
		return busyChanges * 10 * time.Microsecond
	}
	return busyChanges * 2 * time.Microsecond
}

// A budget says how many events each lock may record.
type budget struct {
	base              float64       // events per unit of the clock; 0 for no limit
	rate              atomic.Uint64 // bits of a float64: base, or less under pressure
	burst, review     sample.Time
	widest, narrowest sample.Time
	busy, ticking     sample.Time
	floor             sample.Time // the narrowest grid that the governor allows; 0 for none
}

func powerOfTwoBelow(t sample.Time) sample.Time { return 1 << (bits.Len64(uint64(t|1)) - 1) }

//go:norace
func (b *budget) init(perSecond int, clock *buffer.Clock) {
	b.base = float64(perSecond) / float64(clock.Span(time.Second))
	b.rate.Store(math.Float64bits(b.base))
	b.burst = clock.Span(burstTime)
	b.review = clock.Span(reviewTime)
	b.widest = powerOfTwoBelow(clock.Span(widestCell))
	b.narrowest = clock.Span(narrowestCell)
	b.busy = clock.Span(busyTime())
	b.ticking = clock.Span(tickingTime)
}

// press lowers every lock's budget while all together record more than one
// lock's budget for each P, and restores it when they stop.
func (b *budget) press(entries int, over sample.Time, procs int) {
	if b.base == 0 {
		return
	}
	load := float64(entries) / (b.base * float64(procs) * float64(max(over, 1)))
	rate := math.Float64frombits(b.rate.Load()) / min(max(load, 0.5), 8)
	b.rate.Store(math.Float64bits(min(max(rate, b.base/64), b.base)))
}

// spend counts events that m has recorded, and now and then reviews how it is sampled.
// The caller has yet to note its change of hands in m.changed.
//
//go:norace
func (s *session) spend(m *monitor, now sample.Time, events int32) {
	s.charge(now)
	m.spent += events
	switch {
	case m.full:
		if m.spent >= shedEvents {
			s.considerShedding(m, now)
		}
	case s.budget.base != 0:
		if m.spent >= reviewEvents || now-m.reviewed >= s.budget.review {
			m.review(&s.budget, now, s.usesTicks(m))
		}
	}
}

// choosePoints comes with each change of hands of a thinned lock, and moves it between the grid and the ticker.
//
//go:norace
func (s *session) choosePoints(m *monitor, now sample.Time) {
	if m.ticksUntil != 0 && now > m.ticksUntil {
		m.ticksUntil = 0
	}
	if m.ticksUntil == 0 && randomAt(now)%countEvery == 0 {
		if now-m.counted > s.budget.busy {
			m.counted = now
			m.changes = 0
		}
		if m.changes += countEvery; m.changes > busyChanges {
			m.ticksUntil = now + s.budget.ticking
		}
	}
	if m.ticksUntil != 0 {
		s.ticker.Want()
	}
}

// review widens or narrows the grid to fit the budget.
//
//go:norace
func (m *monitor) review(b *budget, now sample.Time, ticking bool) {
	rate := math.Float64frombits(b.rate.Load())
	spent := float64(m.spent)
	allowed := rate * float64(now-m.reviewed)
	burst := rate * float64(b.burst)
	debt := min(max(float64(m.debt)+spent-allowed, 0), burst)
	m.spent = 0
	m.reviewed = now
	m.debt = float32(debt)
	switch width := m.width; {
	case width == 0 && debt == burst:
		m.width = min(powerOfTwoBelow(max(sample.Time(4/rate), b.narrowest)), b.widest)
	case width == 0, ticking: // what ticks record says nothing of the grid
	case spent > allowed:
		m.width = min(2*width, b.widest)
	case spent < allowed/16, spent < allowed/4 && width <= b.narrowest:
		m.width = 0
		m.ticksUntil = 0
	case spent < allowed/4:
		m.width = width / 2
	}
	m.width = max(m.width, b.floor)
}
