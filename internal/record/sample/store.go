package sample

import "sync/atomic"

// A Store is what all goroutines share. The zero Store is empty.
type Store struct {
	_                [cacheLine]byte
	latest, previous atomic.Int64 // ticks that were samples
	_                [cacheLine]byte

	Log Log
	_   [cacheLine]byte

	FirstWaits
	queues [1 << placeBits]queueState
}

// margin is added to the time of a tick where that is noted as the start of a span. Otherwise the
// span could seem to cover that tick, once both times have been rounded.
const margin = 256

// Latest returns the time of the latest tick that was a sample.
//
//go:nosplit
//go:norace
func (s *Store) Latest() Time { return Time(s.latest.Load()) }

// IsBrief reports whether a span from begin until now covers no more than one tick.
//
//go:norace
func (s *Store) IsBrief(begin Time) bool { return begin >= Time(s.previous.Load()) }

// Tick publishes a sample that stands for so much time before now, and returns its row. Goroutines
// that are not running see it when they next run.
//
//go:norace
func (s *Store) Tick(now, span Time) Row {
	begin := max(now-span, s.Latest())
	s.previous.Store(s.latest.Load())
	s.latest.Store(int64(now + margin))
	return Row{Kind: TickRow, Begin: begin, End: now}
}
