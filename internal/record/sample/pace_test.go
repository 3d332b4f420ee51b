package sample

import (
	"math/rand/v2"
	"testing"
)

const ms = 1e6

// A pacer runs a Pace as the sampler's thread does.
type pacer struct {
	Pace
	now    int64
	random *rand.Rand
}

func newPacer() *pacer {
	p := &pacer{now: 1000e9, random: rand.New(rand.NewPCG(1, 2))}
	p.Resume(p.now)
	return p
}

// run gives n ticks under one demand.
func (p *pacer) run(n int, d Demand) (ticks []Tick) {
	for range n {
		p.now += p.Next(p.random.Uint64()).Nanos
		ticks = append(ticks, p.Tick(p.now, d))
	}
	return ticks
}

// meanGap returns the milliseconds between those of the ticks that count.
func meanGap(ticks []Tick, counts func(Tick) bool) float64 {
	var nanos, n float64
	for _, t := range ticks {
		nanos += float64(t.Nanos)
		if counts(t) {
			n++
		}
	}
	return nanos / n / ms
}

var (
	waiting  = Demand{Waiters: true, News: true}
	serving  = Demand{Requests: true, Arrivals: true}
	thinning = Demand{Waiters: true, News: true, Thinning: true}
)

func TestThePaceOfTicksAndSamples(t *testing.T) {
	for _, c := range []struct {
		name           string
		demand         Demand
		after          int     // ticks
		ticks, samples float64 // milliseconds between them
	}{
		{"waiters, at first", waiting, 0, 0.65, 0.65},
		{"waiters", waiting, 256, 1.95, 1.95},
		{"thinning keeps the quick pace, but not for samples", thinning, 256, 0.65, 1.95},
		{"thinning, later", thinning, 512, 1.95, 1.95},
		{"requests, at first", serving, 0, 0.65, 0.65},
		{"requests alone", serving, 256, 5.85, 5.85},
		{"requests and waiters", Demand{Waiters: true, Requests: true, Arrivals: true}, 256, 1.95, 1.95},
	} {
		p := newPacer()
		p.run(c.after, c.demand)
		ticks := p.run(250, c.demand)
		near(t, c.name+": ticks", meanGap(ticks, func(Tick) bool { return true }), c.ticks, c.ticks/15)
		near(t, c.name+": samples", meanGap(ticks, func(t Tick) bool { return t.Sample && t.Signal }), c.samples,
			c.samples/15)
	}
}

func TestTheSamplerRestsAndARestMakesTicksQuickAgain(t *testing.T) {
	for _, demand := range []Demand{waiting, serving, thinning} {
		p := newPacer()
		p.run(1000, demand)
		for i, tick := range p.run(restAfter-1, Demand{}) {
			if tick.Signal || p.IsAtRest() || tick.Sample != demand.Requests {
				t.Errorf("%+v: idle tick %d is %+v", demand, i, tick)
			}
		}
		p.run(1, Demand{})
		equal(t, "at rest", p.IsAtRest(), true)
		p.now += 6000 * ms
		p.Resume(p.now)
		near(t, "the gap after a rest", meanGap(p.run(200, waiting), func(Tick) bool { return true }), 0.65, 0.05)
	}
}

func TestAHangOrAStreamCostsEverFewerTicks(t *testing.T) {
	for _, demand := range []Demand{{Waiters: true}, {Requests: true}} {
		p := newPacer()
		began := p.now
		p.run(1000, demand)
		if gap := p.Next(0); !gap.Long || p.now-began < 3600e3*ms {
			t.Errorf("%+v: 1000 ticks last %d ms, and the next gap is %+v", demand, (p.now-began)/ms, gap)
		}
	}
}

func TestTheRecorderIsToldOfTheEndsOfARun(t *testing.T) {
	p := newPacer()
	var told []bool
	for _, tick := range append(p.run(2, thinning), p.run(restAfter+2, waiting)...) {
		if tick.Thin {
			told = append(told, tick.Thinning)
		}
	}
	equal(t, "ticks", told, []bool{false, true, true, true, true, true, true, true, true, false})
}

// A request that wakes the sampler is sampled as if the ticks had never stopped.
func TestTheSamplesOfShortRequestsAddUpToTheirTime(t *testing.T) {
	const length, requests = 200_000, 20_000
	p := newPacer()
	s := new(Store)
	var sampled Time
	for range requests {
		p.now += 1000 * ms
		start, tick := p.now, s.Latest()
		p.Resume(p.now)
		s.Resume(Time(p.now))
		if gap := p.Next(p.random.Uint64()); gap.Nanos < length {
			p.now += gap.Nanos
			s.Tick(Time(p.now), p.Tick(p.now, serving))
		}
		from, to := s.Span(tick, Time(start))
		sampled += to - from
	}
	near(t, "sampled over true time", float64(sampled)/(length*requests), 1, 0.04)
}

func TestDrawnWaitsAddUpToThemAll(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var m Marks
	m.Tick(2000, 1000, 0)
	for length, want := range map[Time]float64{0: 0, 20: 0.01, 500: 0.25, 1000: 1} {
		var kept float64
		for range 100_000 {
			if m.Keeps(length, random.Uint32()) {
				kept++
			}
		}
		near(t, "the share that is kept", kept/100_000, want, 0.005)
	}
}

func TestAMarkLastsUntilTheNextTick(t *testing.T) {
	var m Marks
	const lock, neighbour = 0x1000, 0x1008
	epoch := m.Epoch()
	m.Set(lock, epoch)
	equal(t, "marked", []bool{m.Has(lock), m.Has(neighbour)}, []bool{true, false})
	m.Tick(1, 1, 0)
	equal(t, "after a tick", m.Has(lock), false)
	m.Set(lock, epoch)
	equal(t, "marked for an epoch that is over", m.Has(lock), false)
}

func TestBusyQueuesAreTimedByTicksForAWhile(t *testing.T) {
	s := new(Store)
	record := func(n int, apart int64, from int64) (coarse bool) {
		for i := range int64(n) {
			coarse = s.CountRecord() && s.Review(77, from+i*apart) || coarse
		}
		return coarse
	}
	equal(t, "10,000 a second", record(1000, 100_000, 1e12), false)
	equal(t, "waits that are all recorded", []uint32{s.CountWait(8, false), s.CountWait(8, true)}, []uint32{0, 0})
	equal(t, "a tick", s.TickQueues(50), false)
	equal(t, "100,000 a second", record(1000, 10_000, 2e12), true)
	equal(t, "waits that stand for others", []uint32{s.CountWait(8, false), s.CountWait(8, true)}, []uint32{0, 2})
	for i := Time(1); i < coarseTicks; i++ {
		s.TickQueues(100 + i)
		equal(t, "the clock", s.Coarse(), 100+i)
	}
	s.TickQueues(1000)
	equal(t, "the clock at last", s.Coarse(), 0)
}

func TestOnlyWhatWasWaitedForIsWorthReturning(t *testing.T) {
	s := new(Store)
	const queue = 64
	before := s.Stamp(queue)
	equal(t, "without a wait", s.WasWaitedFor(queue, before), false)
	s.EndWait(queue, 10)
	equal(t, "taken before and after", []bool{s.WasWaitedFor(queue, before), s.WasWaitedFor(queue, s.Stamp(queue))},
		[]bool{true, false})
}

func TestTheChanceOfAWalk(t *testing.T) {
	for c, want := range map[Candidate]float64{
		{Nanos: 5 * ms, Peak: 100, Alike: 1000}:                               0.02,
		{Nanos: 5 * ms, Peak: 100, Alike: 4}:                                  0.5,
		{Nanos: 5 * ms, Peak: 100, Alike: 1000, Slowest: true}:                1,
		{Nanos: 900 * ms, Peak: 100, Alike: 1000}:                             1,
		{Nanos: 900 * ms, Peak: 100, Alike: 1000, Walks: 2 * walksPerChunk}:   0.25,
		{Nanos: 900 * ms, Peak: 1, Alike: 1, Slowest: true, Walks: mostWalks}: 0,
	} {
		near(t, "the chance", c.Chance(), want, 1e-9)
	}
}
