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
		p.now += p.Next(p.random.Uint64())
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
	running  = Demand{Active: true}
	waiting  = Demand{Active: true, Waits: true}
	thinning = Demand{Active: true, Waits: true, Thinning: true}
)

func isSample(t Tick) bool { return t.Sample > 0 }

func TestThePaceOfTicksAndSamples(t *testing.T) {
	for _, c := range []struct {
		name           string
		before, demand Demand
		after          int     // ticks
		ticks, samples float64 // milliseconds between them
	}{
		{"at first", running, running, 0, 0.65, 0.65},
		{"later", running, running, 256, 5.2, 5.2},
		{"the first waiters, however late", running, waiting, 1000, 0.65, 0.65},
		{"waiters", waiting, waiting, 256, 1.95, 1.95},
		{"thinning keeps the quick pace, but not for samples", thinning, thinning, 256, 0.65, 1.95},
		{"thinning, later", thinning, thinning, 512, 1.95, 1.95},
		{"on request", running, Demand{Active: true, Quick: true}, 1000, 0.65, 0.65},
		{"250 brief spans a tick", Demand{Active: true, Brief: 250}, Demand{Active: true, Brief: 250}, 256, 19.5, 19.5},
		{"any number", Demand{Active: true, Brief: 1e6}, Demand{Active: true, Brief: 1e6}, 256, 41.6, 41.6},
	} {
		p := newPacer()
		p.run(c.after, c.before)
		p.run(1, c.demand)
		ticks := p.run(250, c.demand)
		near(t, c.name+": ticks", meanGap(ticks, func(Tick) bool { return true }), c.ticks, c.ticks/15)
		near(t, c.name+": samples", meanGap(ticks, isSample), c.samples, c.samples/15)
	}
}

func TestSamplesStandForAllTheTime(t *testing.T) {
	p := newPacer()
	p.run(1, running)
	began := p.now
	var sampled int64
	for _, d := range []Demand{thinning, {Active: true, Full: true}, waiting, running} {
		for _, tick := range p.run(600, d) {
			sampled += tick.Sample
			equal(t, "a sample without room for it", d.Full && isSample(tick), false)
		}
	}
	equal(t, "the time of the samples", sampled, p.now-began)
}

func TestTheSamplerRestsAndARestMakesTicksQuickAgain(t *testing.T) {
	for demand, ticks := range map[Demand]int{running: restAfter, waiting: restAfter, thinning: thinningTicks} {
		p := newPacer()
		p.run(1000, demand)
		p.run(ticks-1, Demand{})
		equal(t, "at rest too soon", p.IsAtRest(), false)
		p.run(1, Demand{})
		equal(t, "at rest", p.IsAtRest(), true)
		p.now += 6000 * ms
		p.Resume(p.now)
		near(t, "the gap after a rest", meanGap(p.run(200, running), isSample), 0.65, 0.05)
	}
}

func TestTheSamplerDoesNotRestBetweenTwoSamples(t *testing.T) {
	for phase := range 100 {
		p := newPacer()
		p.run(600+phase, Demand{Active: true, Thinning: true, Brief: 100})
		samples := 0
		for !p.IsAtRest() {
			if isSample(p.run(1, Demand{})[0]) {
				samples++
			}
		}
		equal(t, "quiet samples before the rest", min(samples, restAfter), restAfter)
	}
}

func TestTheRecorderIsToldOfTheEndsOfARun(t *testing.T) {
	p := newPacer()
	var told []bool
	for _, tick := range append(p.run(2, thinning), p.run(thinningTicks+2, waiting)...) {
		if tick.Thin {
			told = append(told, tick.Thinning)
		}
	}
	equal(t, "ticks", told, []bool{false, true, true, true, true, true, true, true, true, false})
}

// A burst of work that wakes the sampler is sampled as if the ticks had never stopped.
func TestTheSamplesOfShortBurstsAddUpToTheirTime(t *testing.T) {
	const length, bursts = 200_000, 20_000
	p := newPacer()
	var sampled int64
	for range bursts {
		p.now += 1000 * ms
		p.Resume(p.now)
		if gap := p.Next(p.random.Uint64()); gap < length {
			p.now += gap
			sampled += p.Tick(p.now, running).Sample
		}
	}
	near(t, "sampled over true time", float64(sampled)/(length*bursts), 1, 0.04)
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

func TestOnlyWhatWasWaitedForAtATickIsWorthReturning(t *testing.T) {
	s := new(Store)
	const queue = 64
	before := s.Latest()
	s.EndWait(queue)
	equal(t, "without a tick", s.WasWaitedFor(queue, before), false)
	s.Tick(1000, 1000)
	equal(t, "without a wait since", s.WasWaitedFor(queue, before), false)
	s.EndWait(queue)
	equal(t, "taken before and after", []bool{s.WasWaitedFor(queue, before), s.WasWaitedFor(queue, s.Latest())},
		[]bool{true, false})
}

func TestOnlyATickAmongWaitersIsDithered(t *testing.T) {
	p := newPacer()
	longest := func() (nanos int64) {
		for range 100 {
			nanos = max(nanos, p.Dither(p.random.Uint32()))
		}
		return nanos
	}
	p.run(10, running)
	if got := longest(); got != 0 {
		t.Errorf("without waiters the sampler spins for up to %d ns", got)
	}
	p.run(1, waiting)
	if got := longest(); got < longestDither/2 || got >= longestDither {
		t.Errorf("among waiters the sampler spins for up to %d ns, want nearly %d", got, longestDither)
	}
}
