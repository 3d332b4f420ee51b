package sample

// This file alone says when ticks come. Its times are nanoseconds.

const (
	// The gaps are random, so that no workload can keep in step with them.
	shortestGap = 350_000
	gapSpread   = 600_000

	// The first ticks are quick, so that a short trace has samples enough. After those the
	// gaps are slowdown times as long. Each refill of rest makes one more tick quick again.
	quickForSamples  = 256
	quickForThinning = 512
	slowdown         = 3
	refill           = 10_000_000

	// Requests alone need fewer ticks than holders do. Their pace sets in only so many ticks
	// after the last waiter, since one that followed each wait would favour the waiting.
	requestSlowdown = 3
	contendedTicks  = 32

	// After this many ticks that nobody needed, the sampler rests.
	restAfter = 8

	// While the same goroutines go on waiting, or the same requests go on running, a gap is
	// at least this part of that time.
	backOff = 64
)

// MaxStretch bounds [Demand.Stretch]. So ticks are at most 9 ms apart, while anything happens.
const MaxStretch = requestSlowdown

// A Demand says who needs a tick.
type Demand struct {
	Waiters  bool // a goroutine is parked for a lock or a pool
	News     bool // since the last tick one has begun to wait, or queues have used ticks as their clock
	Requests bool // one is running
	Arrivals bool // since the last tick one has begun
	Thinning bool // since the last tick the recorder has asked for more

	// Stretch is how many times as long the slow gaps are to be, to keep within a budget. It
	// is taken as at least 1, and at most [MaxStretch].
	Stretch int64
}

// A Gap is the sampler's sleep before a tick.
type Gap struct {
	Nanos int64

	// Long says that the sleep must end early on any new demand. The
	// sampler then calls [Pace.Resume], and does not tick.
	Long bool
}

// A Tick says what the sampler has to do now.
type Tick struct {
	Nanos   int64 // since the last, or since the resumption
	Skipped int64 // of its gap, before that

	CanSample bool // it is one of those that may be a sample
	Sample    bool // it is a sample of every goroutine
	Signal    bool // and those that are running have to be asked where they are

	Contended bool // there have been waiters lately
	Following bool // there have been requests lately

	Thin     bool // the recorder is to be told of it
	Thinning bool // and the recorder was told of the last, and will be of the next
}

// A Pace is the state of a sampler's thread. It must be resumed before its first gap.
type Pace struct {
	spent     int64 // quick ticks, less those that were refilled
	needed    int   // ticks until it may rest
	thinning  int   // ticks until the recorder is told no more
	contended int   // ticks until the pace is that for requests alone
	following int   // ticks until only waiters make a tick a sample
	stretch   int64
	lastNews  int64
	latest    int64 // tick, or resumption
	resumed   bool  // the next gap is the first
	skipped   int64 // of the current gap
}

// IsAtRest reports whether nobody needs a further tick. The sampler then sleeps until there
// is a new demand, and calls [Pace.Resume].
//
//go:nosplit
//go:norace
func (p *Pace) IsAtRest() bool { return p.needed == 0 && p.thinning == 0 }

// Resume begins a run of ticks.
//
//go:nosplit
//go:norace
func (p *Pace) Resume(now int64) {
	p.spent = max(0, min(p.spent, quickForThinning)-(now-p.latest)/refill)
	p.needed = restAfter
	p.lastNews = now
	p.latest = now
	p.resumed = true
}

//go:nosplit
//go:norace
func (p *Pace) isQuick() bool {
	return p.spent < quickForSamples || p.spent < quickForThinning && p.thinning > 0
}

// Next returns the gap before the next tick. The first of a run is a random part of a gap, as
// if the ticks had never stopped. Otherwise the start of a request would never be sampled.
//
//go:nosplit
//go:norace
func (p *Pace) Next(random uint64) Gap {
	nanos := shortestGap + int64(uint32(random)%gapSpread)
	if !p.isQuick() {
		stretch := min(max(p.stretch, 1), MaxStretch)
		if p.following > 0 && p.contended == 0 && p.thinning == 0 {
			stretch = requestSlowdown
		}
		nanos *= slowdown * stretch
	}
	if p.resumed {
		p.resumed = false
		p.skipped = nanos * int64(random>>32) >> 32
		return Gap{Nanos: nanos - p.skipped}
	}
	if long := (p.latest - p.lastNews) / backOff; p.thinning == 0 && long > nanos {
		return Gap{long, true}
	}
	return Gap{Nanos: nanos}
}

// Tick ends a gap.
//
//go:nosplit
//go:norace
func (p *Pace) Tick(now int64, d Demand) Tick {
	t := Tick{Nanos: now - p.latest, Skipped: p.skipped}
	p.skipped = 0
	p.latest = now
	p.spent++
	p.stretch = d.Stretch

	wasThinning := p.thinning > 0
	p.thinning = countDown(p.thinning, d.Thinning, restAfter)
	t.Thin = wasThinning || p.thinning > 0
	t.Thinning = wasThinning && p.thinning > 0

	p.contended = countDown(p.contended, d.Waiters || d.News || d.Thinning, contendedTicks)
	p.following = countDown(p.following, d.Requests || d.Arrivals, restAfter+1)
	p.needed = countDown(p.needed, d.Waiters || d.News || d.Requests || d.Arrivals, restAfter)
	t.Contended = p.contended > contendedTicks-restAfter
	t.Following = p.following > 0
	if d.News || d.Arrivals {
		p.lastNews = now
	}

	// Samples keep the slower pace, even while thinning has the quicker one.
	t.CanSample = p.spent < quickForSamples || !p.isQuick() || p.spent%slowdown == 0
	t.Sample = t.CanSample && (d.Waiters || t.Following)
	t.Signal = t.CanSample && (d.Waiters || d.Requests)
	return t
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
