package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

const (
	// costShare is the part of the process's CPU time that recording may take, or of one core
	// if the process uses less.
	costShare = 0.02

	// costBurst is what recording may take beyond that, all at once.
	costBurst = 12 * time.Millisecond

	// The governor acts only after a flush, so a burst can go well beyond that. Up to mostDebt of it must
	// be made up for before a restraint is dropped. Otherwise a program that needs the restraint
	// would pay for a new burst every second.
	mostDebt = 5 * costBurst

	// With fewer than manyEntries in a second, the cost is not in the events, and thinning would not help.
	manyEntries = 5000
	// Snapshots can end chunks microseconds apart, and one entry in such a chunk is not many.
	shortestPeriod = 100 * time.Millisecond
)

// A restraint is how far recording holds back, to keep within its share.
type restraint struct {
	stretch int64 // of the ticks
	thinAll bool  // every lock is on the widest grid
}

// restraints are taken up in this order.
var restraints = []restraint{{1, false}, {2, false}, {sample.MaxStretch, false}, {sample.MaxStretch, true}}

// A governor chooses the restraint.
type governor struct {
	level     int
	debt      time.Duration
	own, used time.Duration // of CPU, by the recorder and by the process, at the last review
}

// review takes the CPU time so far of the recorder and of the process, after a further period in
// which so many entries came.
func (g *governor) review(own, used, period time.Duration, entries int) restraint {
	spent := own - g.own
	allowed := time.Duration(costShare * float64(max(used-g.used, period)))
	g.own = own
	g.used = used
	g.debt = min(max(g.debt+spent-allowed, 0), mostDebt)
	isOver := g.debt >= costBurst && spent > allowed
	top := len(restraints) - 1
	if float64(entries) < manyEntries*max(period, shortestPeriod).Seconds() {
		top = max(top-1, g.level)
	}
	switch {
	case isOver && spent > 2*allowed:
		g.level = top
	case isOver:
		g.level = min(g.level+1, top)
	case restraints[g.level].thinAll && entries > int(manyEntries*period.Seconds())/sample.MajorEvery:
		// Without thinning they would be many again.
	case g.debt == 0 && spent < allowed/2:
		g.level = max(g.level-1, 0)
	}
	return restraints[g.level]
}

// govern runs after each flush. Mode all, or a rate without a limit, asks for everything.
//
//go:norace
func (s *session) govern(entries int, period time.Duration) {
	s.spendHooks()
	// To hold back would not make the hooks any cheaper between ticks.
	own := time.Duration(s.buffers.Spent() - s.betweenTicks)
	r := s.governor.review(own, time.Duration(rt.CPUTime()), period, entries)
	if s.all || s.budget.base == 0 || s.isFake {
		r = restraints[0]
	}
	s.ticker.Stretch(r.stretch)
	s.budget.floor = 0
	if r.thinAll {
		s.budget.floor = s.budget.widest
	}
}

// spendHooks counts what the ticker and the runtime's hooks have taken since the last call.
//
//go:norace
func (s *stream) spendHooks() {
	betweenTicks, forTicks := rt.HookTime()
	now := hookTime{betweenTicks, forTicks + s.ticker.CPUTime()}
	s.betweenTicks += now.betweenTicks - s.counted.betweenTicks
	s.buffers.Spend(now.betweenTicks - s.counted.betweenTicks + max(now.forTicks-s.counted.forTicks, 0))
	s.counted = now
}

// A hookTime is nanoseconds, as in [rt.HookTime].
type hookTime struct{ betweenTicks, forTicks int64 }

const (
	// One in timeEvery of the events that goroutines record is timed.
	timeEvery = 32

	// A goroutine that takes longer than longestEvent has lost its CPU.
	longestEvent = 20 * time.Microsecond
)

// charge counts the cost of an event that the caller began to record at the given time.
//
//go:norace
func (s *stream) charge(began sample.Time) {
	if randomAt(began)%timeEvery == 0 && !s.isFake {
		s.buffers.Spend(timeEvery * int64(min(s.clock.Duration(s.clock.Now()-began), longestEvent)))
	}
}
