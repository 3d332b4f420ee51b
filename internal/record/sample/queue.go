package sample

import "sync/atomic"

// A queue is something other than a lock for which goroutines line up. A wait in one is
// recorded when it ends. So is each return of what was waited for.

// A queueState is what is known of a queue that has had waiters lately. Two that share a
// place cost each other some precision, as do races.
type queueState struct {
	waited atomic.Int64 // the end of the latest wait
	queue  Addr
	waits  uint32   // since the last one that was recorded
	_      [44]byte // fills a cache line
}

// EndWait notes that a wait in queue ends now.
//
//go:norace
func (s *Store) EndWait(queue Addr, now Time) {
	q := &s.queues[queue.place()]
	if Time(q.waited.Load()) != now || q.queue != queue {
		q.queue = queue
		q.waited.Store(int64(now))
	}
}

// Stamp returns the time to note for something that is taken from queue now. It costs no
// reading of the clock, and no wait has ended between then and now. While ticks are the clock
// it is no earlier than the latest, so a hold that spans none is not taken for a long one.
//
//go:norace
func (s *Store) Stamp(queue Addr) Time { return max(s.LatestWait(queue), s.Coarse()) }

// LatestWait returns when the latest wait in queue ended, or one in a queue that shares its place.
//
//go:norace
func (s *Store) LatestWait(queue Addr) Time { return Time(s.queues[queue.place()].waited.Load()) }

// WasWaitedFor reports whether a wait in queue has ended since something got that stamp.
//
//go:norace
func (s *Store) WasWaitedFor(queue Addr, stamp Time) bool {
	return s.queues[queue.place()].queue == queue && s.LatestWait(queue) > stamp
}

// CountWait counts a wait in queue. If it is to be recorded, CountWait returns for how many
// waits it stands, or 0 if every wait is being recorded.
//
//go:norace
func (s *Store) CountWait(queue Addr, recorded bool) (waits uint32) {
	q := &s.queues[queue.place()]
	q.waits++
	if !recorded {
		return 0
	}
	waits = q.waits
	q.waits = 0
	if s.Coarse() == 0 {
		return 0
	}
	return waits
}

const (
	// So many records within burstNanos are too many. The latest tick is then the clock of
	// all queues, so that only what spans a tick has a length and is kept.
	burstRecords = 128
	burstNanos   = 6_400_000

	// After this many ticks as their clock, queues try the real one again.
	coarseTicks = 128
)

type queueBudget struct {
	records atomic.Int32
	since   atomic.Int64 // when the burst began, in nanoseconds
}

// Coarse returns the time for queues while ticks are their clock, and otherwise 0.
//
//go:norace
func (s *Store) Coarse() Time { return Time(s.coarse.Load()) }

// CountRecord counts an event on a queue. If it returns true, [Store.Review] must follow.
//
//go:norace
func (s *Store) CountRecord() bool { return s.queueBudget.records.Add(1)%burstRecords == 0 }

// Review makes ticks the clock of queues if those record too much, and reports whether it has.
// nanos is the same moment as now.
//
//go:norace
func (s *Store) Review(now Time, nanos int64) bool {
	tooMany := nanos-s.queueBudget.since.Swap(nanos) < burstNanos
	return tooMany && s.coarse.CompareAndSwap(0, int64(now))
}

// TickQueues reports whether ticks are the clock of queues, which it then advances.
//
//go:norace
func (s *Store) TickQueues(now Time) bool {
	if s.Coarse() == 0 {
		return false
	}
	s.coarseTicks++
	if s.coarseTicks%coarseTicks == 0 {
		now = 0
	}
	s.coarse.Store(int64(now))
	return true
}
