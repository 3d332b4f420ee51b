package contention

import (
	"sync"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A Mutex is a [sync.Mutex] whose contention is recorded.
type Mutex struct{ mu sync.Mutex }

// Lock is [sync.Mutex.Lock].
func (m *Mutex) Lock() {
	if !rt.FastLock(&m.mu) {
		lockSlow(&m.mu)
	}
}

// The slow paths are not methods. To take a field's address is to check for nil by
// reading, which would fetch the lock's cache line from the core that has it.

func lockSlow(mu *sync.Mutex) {
	l := rt.LockOf(mu)
	switch {
	case rt.Hosted:
		mu.Lock()
	case mu.TryLock(): // Lock would begin with the swap that has just failed
		if !rt.IsMarked(l) {
			record.Acquire(l, rt.QueueOf(mu))
		}
	default:
		w := beginWait(l, rt.QueueOf(mu))
		mu.Lock()
		w.end(l, rt.QueueOf(mu))
	}
}

// TryLock is [sync.Mutex.TryLock]. A failure is not contention.
func (m *Mutex) TryLock() bool {
	if !m.mu.TryLock() {
		return false
	}
	if l := rt.LockOf(&m.mu); !rt.IsMarked(l) {
		record.Acquire(l, sample.Trying|rt.QueueOf(&m.mu))
	}
	return true
}

// Unlock is [sync.Mutex.Unlock].
func (m *Mutex) Unlock() {
	if word := rt.FastUnlock(&m.mu); word != rt.Gate.Free {
		unlockSlow(&m.mu, word)
	}
}

func unlockSlow(mu *sync.Mutex, word int32) {
	l := rt.LockOf(mu)
	if !rt.Direct {
		record.Release(l, rt.QueueOf(mu))
		mu.Unlock()
		return
	}
	if !rt.IsMarked(l) {
		record.Release(l, sample.Released|rt.QueueIn(word))
	}
	if rt.FinishUnlock(mu, word) {
		mu.Unlock()
	}
}

// A wait is the recorder's part of one. The zero wait is not being recorded.
type wait struct {
	start  sample.Time
	parked *record.Wait
}

// beginWait begins a wait for l. how says whether others wait already. Only sync knows when
// the caller stops spinning, so the recorder is told at once that it may park.
func beginWait(l rt.Lock, how sample.How) (w wait) {
	w.start = record.Begin()
	if w.start != 0 {
		w.parked = record.Park(l, w.start, how)
	}
	return w
}

func (w wait) end(l rt.Lock, how sample.How) {
	if w.start != 0 {
		record.Enter(l, w.start, w.parked, how)
	}
}
