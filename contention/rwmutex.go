package contention

import (
	"sync"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// An RWMutex is a [sync.RWMutex] whose contention is recorded.
type RWMutex struct{ mu sync.RWMutex }

func (rw *RWMutex) id() rt.Lock { return rt.LockOf(rt.Inner(&rw.mu)) }

// Lock is [sync.RWMutex.Lock].
func (rw *RWMutex) Lock() {
	if !rt.FastLock(rt.Inner(&rw.mu)) {
		rw.lockSlow()
	} else if readers := rt.Claim(&rw.mu); readers != 0 {
		rw.outwait(readers, wait{})
	}
}

// lockSlow takes the two steps of a write lock one at a time, so as to see when it
// stops waiting for writers and starts waiting for readers.
func (rw *RWMutex) lockSlow() {
	if !rt.Direct {
		rw.lockThroughSync()
		return
	}
	writers := rt.Inner(&rw.mu)
	var w wait
	if !writers.TryLock() {
		w = beginWait(rw.id(), rt.QueueBehindWriter(&rw.mu))
		writers.Lock()
	}
	switch readers := rt.Claim(&rw.mu); {
	case readers != 0:
		rw.outwait(readers, w)
	case w.start != 0:
		w.end(rw.id(), rt.QueueOf(writers))
	case !rt.IsMarked(rw.id()):
		record.Acquire(rw.id(), rt.QueueOf(writers))
	}
}

// outwait waits for the readers that a claim found. w is the writer's wait, if it
// has begun one already.
func (rw *RWMutex) outwait(readers int32, w wait) {
	if w.start == 0 {
		w = beginWait(rw.id(), rt.QueueOf(rt.Inner(&rw.mu)))
	}
	if !rt.IsMarked(rw.id()) {
		record.Claim(rw.id())
	}
	rt.AwaitReaders(&rw.mu, readers)
	w.end(rw.id(), sample.Queued) // the readers saw the claim
}

func (rw *RWMutex) lockThroughSync() {
	if record.IsActive() && rw.mu.TryLock() {
		record.Acquire(rw.id(), rt.QueueBehindWriter(&rw.mu))
		return
	}
	w := beginWait(rw.id(), rt.QueueBehindWriter(&rw.mu))
	rw.mu.Lock()
	w.end(rw.id(), rt.QueueBehindWriter(&rw.mu))
}

// TryLock is [sync.RWMutex.TryLock]. A failure is not contention.
func (rw *RWMutex) TryLock() bool {
	if !rw.mu.TryLock() {
		return false
	}
	record.Acquire(rw.id(), sample.Trying|rt.QueueBehindWriter(&rw.mu))
	return true
}

// Unlock is [sync.RWMutex.Unlock].
func (rw *RWMutex) Unlock() {
	if rt.FastUnclaim(&rw.mu) {
		rt.Inner(&rw.mu).Unlock()
		return
	}
	if !rt.IsMarked(rw.id()) {
		record.Release(rw.id(), rt.QueueBehindWriter(&rw.mu))
	}
	rw.mu.Unlock()
}

// RLock is [sync.RWMutex.RLock].
func (rw *RWMutex) RLock() {
	if n := rt.AddReader(&rw.mu); n < rt.Gate.Floor {
		rw.rLockSlow(n)
	}
}

func (rw *RWMutex) rLockSlow(count int32) {
	if rt.Direct && count >= 0 || !rt.Direct && record.IsActive() && rw.mu.TryRLock() {
		record.Acquire(rw.id(), sample.Reading)
		return
	}
	w := beginWait(rw.id(), sample.Reading|rt.QueueBeforeReader(&rw.mu, count))
	if rt.Direct {
		rt.AwaitWriter(&rw.mu)
	} else {
		rw.mu.RLock()
	}
	w.end(rw.id(), sample.Reading)
}

// TryRLock is [sync.RWMutex.TryRLock]. A failure is not contention.
func (rw *RWMutex) TryRLock() bool {
	if !rw.mu.TryRLock() {
		return false
	}
	record.Acquire(rw.id(), sample.Reading|sample.Trying)
	return true
}

// RUnlock is [sync.RWMutex.RUnlock].
func (rw *RWMutex) RUnlock() {
	if n := rt.DropReader(&rw.mu); n < rt.Gate.Floor {
		rw.rUnlockSlow(n)
	}
}

func (rw *RWMutex) rUnlockSlow(count int32) {
	switch {
	case !rt.Direct:
		record.Release(rw.id(), sample.Reading|rt.QueueBehindReader(&rw.mu))
		rw.mu.RUnlock()
	case count >= 0: // in mode all
		record.Release(rw.id(), sample.Reading|sample.Released)
	default:
		if !rt.IsMarked(rw.id()) {
			record.Release(rw.id(), sample.Reading|sample.Queued)
		}
		rt.Depart(&rw.mu, count)
	}
}

// RLocker is [sync.RWMutex.RLocker].
func (rw *RWMutex) RLocker() Locker { return (*readSide)(rw) }

type readSide RWMutex

func (r *readSide) Lock()   { (*RWMutex)(r).RLock() }
func (r *readSide) Unlock() { (*RWMutex)(r).RUnlock() }
