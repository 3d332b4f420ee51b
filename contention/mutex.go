package contention

import (
	"sync"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// A Mutex is a [sync.Mutex] whose contention is recorded.
type Mutex struct{ mu sync.Mutex }

// Lock is [sync.Mutex.Lock].
func (m *Mutex) Lock() {
	if !rt.FastLock(&m.mu) {
		record.Lock(&m.mu)
	}
}

// TryLock is [sync.Mutex.TryLock]. A failure is not contention.
func (m *Mutex) TryLock() bool { return record.TryLock(&m.mu) }

// Unlock is [sync.Mutex.Unlock].
func (m *Mutex) Unlock() {
	if !rt.FastUnlock(&m.mu) {
		record.Unlock(&m.mu)
	}
}

// An RWMutex is a [sync.RWMutex] whose contention is recorded.
type RWMutex struct{ mu sync.RWMutex }

// Lock is [sync.RWMutex.Lock].
func (rw *RWMutex) Lock() { record.WriteLock(&rw.mu) }

// TryLock is [sync.RWMutex.TryLock]. A failure is not contention.
func (rw *RWMutex) TryLock() bool { return record.TryWriteLock(&rw.mu) }

// Unlock is [sync.RWMutex.Unlock].
func (rw *RWMutex) Unlock() { record.WriteUnlock(&rw.mu) }

// RLock is [sync.RWMutex.RLock].
func (rw *RWMutex) RLock() {
	if n := rt.AddReader(&rw.mu); n < rt.Floor {
		record.ReadLock(&rw.mu, n)
	}
}

// TryRLock is [sync.RWMutex.TryRLock]. A failure is not contention.
func (rw *RWMutex) TryRLock() bool { return record.TryReadLock(&rw.mu) }

// RUnlock is [sync.RWMutex.RUnlock].
func (rw *RWMutex) RUnlock() {
	if n := rt.DropReader(&rw.mu); n < rt.Floor {
		record.ReadUnlock(&rw.mu, n)
	}
}

// RLocker is [sync.RWMutex.RLocker].
func (rw *RWMutex) RLocker() Locker { return (*readSide)(rw) }

type readSide RWMutex

func (r *readSide) Lock()   { (*RWMutex)(r).RLock() }
func (r *readSide) Unlock() { (*RWMutex)(r).RUnlock() }
