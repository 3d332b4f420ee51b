package record

import (
	"sync"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// ReadLock finishes locking rw for reading. count is from rt.AddReader.
func ReadLock(rw *sync.RWMutex, count int32) {
	s := current()
	free := count >= 0
	if !rt.Direct {
		free = rw.TryRLock()
	}
	if free {
		if s != nil {
			s.acquired(rt.Inner(rw), format.Read, false)
		}
		return
	}
	var w wait
	if s != nil {
		s.contend(&w, rt.Inner(rw), format.Read)
	}
	if rt.Direct {
		rt.AwaitWriter(rw)
	} else {
		rw.RLock()
	}
	if s != nil {
		s.enter(&w)
	}
}

// TryReadLock tries to lock rw for reading.
func TryReadLock(rw *sync.RWMutex) bool {
	if !rw.TryRLock() {
		return false
	}
	if s := current(); s != nil {
		s.acquired(rt.Inner(rw), format.Read|format.Try, false)
	}
	return true
}

// ReadUnlock finishes unlocking rw for reading. count is from rt.DropReader.
func ReadUnlock(rw *sync.RWMutex, count int32) {
	if s := current(); s != nil {
		s.release(rt.Inner(rw), format.Read, rt.Direct && count < 0 || !rt.Direct && rt.QueuedBehindReader(rw))
	}
	if !rt.Direct {
		rw.RUnlock()
	} else if count < 0 {
		rt.Depart(rw, count)
	}
}

// WriteLock locks rw for writing.
func WriteLock(rw *sync.RWMutex) {
	if !rt.FastLock(rt.Inner(rw)) {
		queueAsWriter(rw)
	} else if readers := rt.Claim(rw); readers != 0 {
		outwaitReaders(current(), rw, readers, nil)
	}
}

// queueAsWriter takes the two steps of a write lock one at a time, so as to see
// when it stops waiting for writers and starts waiting for readers.
func queueAsWriter(rw *sync.RWMutex) {
	s, m := current(), rt.Inner(rw)
	switch {
	case s == nil:
		rw.Lock()
	case !rt.Direct && rw.TryLock():
		s.acquired(m, 0, rt.QueuedBehindWriter(rw))
	case !rt.Direct:
		var w wait
		s.contend(&w, m, 0)
		rw.Lock()
		s.enter(&w)
	case m.TryLock():
		if readers := rt.Claim(rw); readers != 0 {
			outwaitReaders(s, rw, readers, nil)
		} else {
			s.acquired(m, 0, rt.Queued(m))
		}
	default:
		var w wait
		s.contend(&w, m, 0)
		m.Lock()
		if readers := rt.Claim(rw); readers != 0 {
			outwaitReaders(s, rw, readers, &w)
		} else {
			s.enter(&w)
		}
	}
}

// outwaitReaders waits for the readers that a claim found. w is the writer's
// wait, if it has begun one already.
func outwaitReaders(s *session, rw *sync.RWMutex, readers int32, w *wait) {
	if s == nil {
		rt.AwaitReaders(rw, readers)
		return
	}
	waited := w != nil
	if !waited {
		w = new(wait)
		s.contend(w, rt.Inner(rw), 0)
	}
	if waited || rt.Queued(rt.Inner(rw)) {
		s.claim(w)
	}
	w.parked = true
	rt.AwaitReaders(rw, readers)
	s.enter(w)
}

// TryWriteLock tries to lock rw for writing.
func TryWriteLock(rw *sync.RWMutex) bool {
	if !rw.TryLock() {
		return false
	}
	if s := current(); s != nil {
		s.acquired(rt.Inner(rw), format.Try, rt.QueuedBehindWriter(rw))
	}
	return true
}

// WriteUnlock unlocks rw for writing.
func WriteUnlock(rw *sync.RWMutex) {
	if rt.FastUnclaim(rw) {
		rt.Inner(rw).Unlock()
		return
	}
	if s := current(); s != nil {
		s.release(rt.Inner(rw), 0, rt.QueuedBehindWriter(rw))
	}
	rw.Unlock()
}
