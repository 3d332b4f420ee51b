package record

import (
	"sync"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// Lock locks m after rt.FastLock has failed.
func Lock(m *sync.Mutex) {
	switch s := current(); {
	case m.TryLock(): // Lock would begin with the swap that has just failed
		if s != nil {
			s.acquired(m, 0, rt.Queued(m))
		}
	case s == nil:
		m.Lock()
	default:
		s.await(m)
	}
}

// await is apart so that a goroutine that barges in does not pay for its frame.
func (s *session) await(m *sync.Mutex) {
	var w wait
	s.contend(&w, m, 0)
	m.Lock()
	s.enter(&w)
}

// TryLock tries to lock m.
func TryLock(m *sync.Mutex) bool {
	if !m.TryLock() {
		return false
	}
	if s := current(); s != nil {
		s.acquired(m, format.Try, rt.Queued(m))
	}
	return true
}

// Unlock unlocks m after rt.FastUnlock has failed.
func Unlock(m *sync.Mutex) {
	if s := current(); s != nil {
		s.release(m, 0, rt.Queued(m))
	}
	m.Unlock()
}
