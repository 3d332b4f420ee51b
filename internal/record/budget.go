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
// from when a third of its points have a prompt change after them, and until hardly any have.
const (
	promptSamples = 24
	manyPrompt    = promptSamples / 3
	fewPrompt     = promptSamples / 12
)

// promptChange returns how soon that is. A patched runtime has ticks in any case.
func promptChange() time.Duration {
	if rt.Instrumented {
		return 5 * time.Microsecond
	}
	return time.Microsecond
}

// A budget says how many events each lock may record.
type budget struct {
	base              float64       // events per unit of the clock; 0 for no limit
	rate              atomic.Uint64 // bits of a float64: base, or less under pressure
	burst, review     sample.Time
	widest, narrowest sample.Time
	prompt            sample.Time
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
	b.prompt = clock.Span(promptChange())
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
		if m.width != 0 {
			s.choosePoints(m, now)
		}
		if m.spent >= reviewEvents || now-m.reviewed >= s.budget.review {
			m.review(&s.budget, now, s.usesTicks(m))
		}
	}
}

// choosePoints moves m between the grid and the ticker.
//
//go:norace
func (s *session) choosePoints(m *monitor, now sample.Time) {
	if m.wantsTicks {
		s.ticker.Want()
	}
	point, ago := sample.GridPoint(now, max(m.width, 1))
	if s.usesTicks(m) {
		_, point = s.ticker.Cell(now)
		ago = now - point
	}
	if point <= m.changed {
		return
	}
	m.samples++
	if ago < s.budget.prompt {
		m.prompt++
	}
	if m.prompt >= manyPrompt || m.samples >= promptSamples {
		m.wantsTicks = m.prompt >= manyPrompt || m.wantsTicks && m.prompt > fewPrompt
		m.samples = 0
		m.prompt = 0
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
		m.wantsTicks = false
	case spent < allowed/4:
		m.width = width / 2
	}
	m.width = max(m.width, b.floor)
}
