package sample

import "sync/atomic"

// A Store is what all goroutines share. It has no pointers. The zero Store is empty.
type Store struct {
	_ [cacheLine]byte

	// The times of the latest tick that was a sample, and of the tick before it that could have been.
	latest, previous atomic.Int64

	resumed   atomic.Int64 // when the samples that have gone on until now began
	coarse    atomic.Int64 // the latest tick, while that is the clock of queues; or else 0
	following bool         // there have been requests lately
	_         [cacheLine]byte

	// Only the sampler's thread uses these.
	candidate   Time // the latest tick that could have been a sample
	coarseTicks int

	FirstWaits

	queueBudget queueBudget
	queues      [1 << placeBits]queueState
	holds       [1 << placeBits]holdChain
	rings       rings
}

// Latest returns the time of the latest tick that was a sample.
//
//go:nosplit
//go:norace
func (s *Store) Latest() Time { return Time(s.latest.Load()) }

// Resume notes that a run of ticks begins now.
//
//go:norace
func (s *Store) Resume(now Time) { s.candidate = now }

// Tick publishes a tick. Goroutines that are not running see it when they next run.
//
//go:norace
func (s *Store) Tick(now Time, t Tick) {
	if t.Skipped > 0 { // the gap counts as a whole one
		const scale = 256
		s.candidate -= (now - s.candidate) / scale * Time(scale*t.Skipped/max(t.Nanos, 1))
		s.candidate = max(s.candidate, s.Latest())
	}
	if s.following != t.Following {
		s.following = t.Following
	}
	if t.Sample {
		if s.candidate != s.Latest() {
			s.resumed.Store(int64(s.candidate))
		}
		s.previous.Store(int64(s.candidate))
		s.latest.Store(int64(now))
	}
	if t.CanSample {
		s.candidate = now
	}
}

// Span returns the time for which the samples during a request stand. It began at start, when
// the latest tick was tick, and it ends now. If there were none, from is not before to.
//
//go:norace
func (s *Store) Span(tick, start Time) (from, to Time) {
	if s.Latest() == tick {
		return tick, tick
	}
	return max(tick, min(Time(s.resumed.Load()), start)), s.Latest()
}
