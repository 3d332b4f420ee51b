package record

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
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

	// Every wait longer than a cell is kept, so the widest stays under 1 ms.
	widestCell    = 800 * time.Microsecond
	narrowestCell = 2 * time.Microsecond
)

// A budget says how many events each lock may record.
type budget struct {
	base              float64       // events per tick; 0 for no limit
	rate              atomic.Uint64 // bits of a float64: base, or less under pressure
	burst, review     rt.Ticks
	widest, narrowest rt.Ticks
}

func powerOfTwoBelow(t rt.Ticks) rt.Ticks { return 1 << (bits.Len64(uint64(t|1)) - 1) }

//go:norace
func (b *budget) init(perSecond int) {
	b.base = float64(perSecond) / float64(rt.ToTicks(time.Second))
	b.rate.Store(math.Float64bits(b.base))
	b.burst, b.review = rt.ToTicks(burstTime), rt.ToTicks(reviewTime)
	b.widest, b.narrowest = powerOfTwoBelow(rt.ToTicks(widestCell)), rt.ToTicks(narrowestCell)
}

// press lowers every lock's budget while all together record more than one
// lock's budget for each P, and restores it when they stop.
func (b *budget) press(records int, over time.Duration, procs int) {
	load := float64(records) / (b.base * float64(procs) * float64(rt.ToTicks(max(over, time.Microsecond))))
	rate := math.Float64frombits(b.rate.Load()) / min(max(load, 0.5), 8)
	if b.base != 0 {
		b.rate.Store(math.Float64bits(min(max(rate, b.base/64), b.base)))
	}
}

// isFirst reports whether a change of hands now is the first in its cell.
// Without a grid every change is.
//
//go:norace
func (mon *monitor) isFirst(now rt.Ticks) bool { return uint64(now-mon.cell) >= uint64(mon.width) }

// maxSkew is the most that stamp corrects. A clock further behind has been
// reset, or the value was torn by a race on a 32-bit machine.
const maxSkew = 1 << 26

// stamp returns the time to record for an event that happens now.
//
//go:norace
func (mon *monitor) stamp(now rt.Ticks) rt.Ticks {
	earliest := mon.last + 1
	if width := mon.width; width != 0 {
		now, earliest = now&^(width-1), mon.last
	}
	if uint64(earliest-now) < maxSkew {
		return earliest
	}
	return now
}

// advance notes a change of hands that happened now and was recorded at
// stamped. The caller holds the lock exclusively.
//
//go:norace
func (mon *monitor) advance(s *session, now, stamped rt.Ticks) {
	mon.last = stamped
	if mon.lock.Full || s.budget.base == 0 {
		return
	}
	if spent := mon.spent.Add(1); spent >= reviewEvents || now-mon.window >= s.budget.review {
		mon.review(&s.budget, now)
	}
	mon.cell = now &^ (mon.width - 1)
}

// review widens or narrows the grid to fit the budget.
//
//go:norace
func (mon *monitor) review(b *budget, now rt.Ticks) {
	rate := math.Float64frombits(b.rate.Load())
	spent, allowed := float64(mon.spent.Swap(0)), rate*float64(now-mon.window)
	burst := rate * float64(b.burst)
	mon.window, mon.debt = now, min(max(mon.debt+spent-allowed, 0), burst)
	switch width := mon.width; {
	case width == 0 && mon.debt == burst:
		mon.width = min(powerOfTwoBelow(max(rt.Ticks(4/rate), b.narrowest)), b.widest)
	case width == 0:
	case spent > allowed:
		mon.width = min(2*width, b.widest)
	case spent < allowed/16, spent < allowed/4 && width <= b.narrowest:
		mon.width = 0
	case spent < allowed/4:
		mon.width = width / 2
	}
}
