package sample

// A queue is something other than a lock for which goroutines line up. A wait in one is a span like
// any other. The holders of a pool are known only as they give their parts back, so each such hold
// is recorded too, if it has covered a tick at which somebody waited.

// A queueState is what is known of a queue that has had waiters lately. Two that share a
// place cost each other some precision, as do races.
type queueState struct {
	waited    Time // the latest tick when a wait last ended
	queue     Addr
	abandoned Loan
	_         [32]byte // fills a cache line
}

// EndWait notes that a wait in queue ends now.
//
//go:norace
func (s *Store) EndWait(queue Addr) {
	if q := &s.queues[queue.place()]; q.waited != s.Latest() || q.queue != queue {
		q.queue = queue
		q.waited = s.Latest()
	}
}

// LatestWait returns the latest tick when a wait in queue last ended, or one in a queue that shares its place.
//
//go:norace
func (s *Store) LatestWait(queue Addr) Time { return s.queues[queue.place()].waited }

// WasWaitedFor reports whether there has been a tick since stamp, and a wait in queue has ended since that.
//
//go:norace
func (s *Store) WasWaitedFor(queue Addr, stamp Time) bool {
	return s.queues[queue.place()].queue == queue && s.LatestWait(queue) > stamp
}
