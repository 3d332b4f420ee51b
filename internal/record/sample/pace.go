package sample

// This file alone says when ticks come. Its times are nanoseconds.

const (
	// The gaps are random, so that no workload can keep in step with them. A gap is a whole number
	// of steps, and a step is from shortestStep to that plus stepSpread.
	shortestStep = 350_000
	stepSpread   = 600_000
	meanStep     = shortestStep + stepSpread/2

	// The steps between two samples. A hold is shorter than most spans, so locks need more samples.
	quickSteps     = 1
	contendedSteps = 3
	usualSteps     = 8
	mostSteps      = 64

	// The first ticks of a recording are quick, and so are the first with waiters for a lock, so that a
	// short trace has samples enough. Each refill of rest, or without waiters, makes one more quick again.
	quickForSamples  = 256
	quickForThinning = 512
	refill           = 10_000_000

	// The pace for locks goes on for so many ticks after the last waiter, since one that followed each
	// wait would favour the waiting.
	contendedTicks = 32
	// Thinning has ticks for so many after it last asked.
	thinningTicks = 8
	// After this many samples at which nothing had changed, the sampler rests. Other ticks do not count: only a
	// goroutine that has missed a sample says that it runs.
	restAfter = 3

	// Samples are at least spanCost apart for each span that covers just one of them. That keeps those
	// spans to 12,500 a second. Fewer samples would not spare a longer span its row.
	spanCost = 80_000
)

// LongestGap is the most that comes between two samples, unless the process is stopped.
const LongestGap = mostSteps * (shortestStep + stepSpread)

// MaxStretch bounds [Demand.Stretch].
const MaxStretch = 3

// A Demand says what has happened since the last tick.
type Demand struct {
	Active   bool  // a goroutine has run
	Waits    bool  // one has parked for a lock
	Thinning bool  // the recorder has asked for more ticks
	Brief    int64 // so many spans have ended that covered just one sample
	Full     bool  // there is no room for the spans of another

	Quick bool // the user wants every tick to be quick
	// Stretch is how many times as long the slow gaps are to be, to keep within a budget. It
	// is taken as at least 1, and at most [MaxStretch].
	Stretch int64
}

// A Tick says what the sampler has to do now.
type Tick struct {
	Nanos     int64 // since the last, or since the resumption
	Sample    int64 // if it is a sample of every goroutine, the nanoseconds that this stands for; or else 0
	Contended bool  // there have been waiters lately

	Thin     bool // the recorder is to be told of it
	Thinning bool // and the recorder was told of the last, and will be of the next
}

// A Pace is the state of a sampler's thread. It must be resumed before its first gap.
type Pace struct {
	// The quick ticks that have been used, in nanoseconds of refill: by all ticks, and by those for locks.
	spent, spentOnLocks int64

	// These count ticks down.
	active, thinning, contended int

	demand Demand
	brief  int64 // a running mean, times briefWeight
	latest int64 // tick, or resumption

	steps, nanos int64 // since the last sample
	resumed      bool  // the next gap is the first
}

const briefWeight = 3

// IsAtRest reports whether nobody needs a further tick. The sampler then sleeps until there
// is a new demand, and calls [Pace.Resume].
//
//go:nosplit
//go:norace
func (p *Pace) IsAtRest() bool { return p.active == 0 && p.thinning == 0 }

// Resume begins a run of ticks.
//
//go:nosplit
//go:norace
func (p *Pace) Resume(now int64) {
	p.spent = max(0, p.spent-(now-p.latest))
	p.spentOnLocks = max(0, p.spentOnLocks-(now-p.latest))
	p.active = restAfter
	p.latest = now
	p.steps = 0
	p.nanos = 0
	p.resumed = true
}

// sampleSteps returns the steps from one sample to the next.
//
//go:nosplit
//go:norace
func (p *Pace) sampleSteps() int64 {
	steps := p.slow(usualSteps)
	switch {
	case p.demand.Quick, p.spent < quickForSamples*refill:
		steps = quickSteps
	case p.contended > 0 && p.spentOnLocks < quickForSamples*refill:
		steps = quickSteps
	case p.contended > 0:
		steps = p.slow(contendedSteps)
	}
	return min(max(steps, p.brief*spanCost/(briefWeight*meanStep)), mostSteps)
}

//go:nosplit
//go:norace
func (p *Pace) slow(steps int64) int64 { return steps * min(max(p.demand.Stretch, 1), MaxStretch) }

// Next returns the gap before the next tick. The first of a run is a random part of a gap, and stands
// for all of it, as if the ticks had never stopped. Otherwise a short burst would never be sampled.
//
//go:nosplit
//go:norace
func (p *Pace) Next(random uint64) (nanos int64) {
	var steps int64
	switch {
	case p.thinning == 0:
		steps = p.sampleSteps()
	case p.spentOnLocks < quickForThinning*refill:
		steps = quickSteps
	default:
		steps = p.slow(contendedSteps)
	}
	p.steps += steps
	nanos = steps * (shortestStep + int64(uint32(random)%stepSpread))
	if p.resumed {
		p.resumed = false
		p.nanos = nanos * int64(random>>32) >> 32
		return nanos - p.nanos
	}
	return nanos
}

// Tick ends a gap.
//
//go:nosplit
//go:norace
func (p *Pace) Tick(now int64, d Demand) Tick {
	t := Tick{Nanos: now - p.latest}
	p.latest = now
	p.nanos += t.Nanos
	p.brief += d.Brief
	if (p.thinning == 0 || p.steps >= p.sampleSteps()) && !d.Full {
		t.Sample = max(p.nanos, 1)
		p.steps = 0
		p.nanos = 0
		p.brief -= p.brief / (briefWeight + 1)
	}
	p.demand = d

	wasThinning := p.thinning > 0
	p.thinning = countDown(p.thinning, d.Thinning, thinningTicks)
	t.Thin = wasThinning || p.thinning > 0
	t.Thinning = wasThinning && p.thinning > 0
	p.contended = countDown(p.contended, d.Waits || d.Thinning, contendedTicks)
	t.Contended = p.contended > contendedTicks-thinningTicks
	if isActive := d.Active || d.Waits || d.Full; isActive || t.Sample > 0 {
		p.active = countDown(p.active, isActive, restAfter)
	}

	p.spent = min(p.spent+refill, quickForThinning*refill)
	if p.contended > 0 {
		p.spentOnLocks = min(p.spentOnLocks+refill, quickForThinning*refill)
	} else {
		p.spentOnLocks = max(p.spentOnLocks-t.Nanos, 0)
	}
	return t
}

// longestDither is more than a thread takes to find that it has nothing to do.
const longestDither = 32_000

// Dither returns for how long the sampler is to spin before a tick, if that keeps no goroutine from running. The
// system may have given it a CPU only when another thread was done, which an Unlock had woken. Without this it would
// then look at the same moment of the next hold, each time.
//
//go:nosplit
//go:norace
func (p *Pace) Dither(random uint32) (nanos int64) {
	if p.contended == 0 {
		return 0
	}
	return int64(random % longestDither)
}

// countDown returns from if restart is set, and otherwise one less than n, down to 0.
//
//go:nosplit
//go:norace
func countDown(n int, restart bool, from int) int {
	if restart {
		return from
	}
	return max(n-1, 0)
}
