package blame

import (
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A crowd is open waits that a chunk only counts. The oldest on their lock or queue have events
// of their own, so its timeline covers these too.
type crowd struct {
	queued
	lock  *lock // or else
	queue *queue
	count int64
	read  bool
}

func (s *stream) addCrowd(e *event, entry *metadata.Lock, kind format.QueueKind) {
	c := crowd{count: max(e.Value, 1), read: e.is(format.Read)}
	c.queued = queued{who: e.by.Goroutine, stack: e.stack, began: e.time - e.Span}
	c.phase = s.phaseAt(c.began)
	switch {
	case kind == "":
		c.lock = s.locks[entry.Object]
	case s.observer.Queue != nil:
		c.queue = s.queues[entry.Object]
		c.stack = c.stack.Outside()
	}
	if c.lock != nil && c.lock.waiters > 0 || c.queue != nil {
		s.crowds = append(s.crowds, c)
	}
}

// emitCrowds comes after the open waits that are listed.
func (s *stream) emitCrowds() {
	for _, c := range s.crowds {
		if c.queue != nil {
			c.end = s.now
			c.others = c.count - 1
			s.emitQueued(c.queue, c.queued, true)
			continue
		}
		w := wait{lock: c.lock, who: c.who, stack: c.stack, phase: c.phase, read: c.read, count: c.count}
		w.began = c.began
		w.start = max(c.began, s.start)
		w.paused = s.paused
		s.emitWait(&w, nil, s.now, s.now, s.callers.unknown)
	}
}

// crowdAt returns the waiters of l that are only counted.
func (s *stream) crowdAt(l *Lock) (count int) {
	for _, c := range s.crowds {
		if c.lock != nil && c.lock.Object == l.Object || c.queue != nil && c.queue.Object == l.Object {
			count += int(c.count)
		}
	}
	return count
}

// multiply makes w stand for so many times as much.
func (w *Wait) multiply(count int64) {
	count = min(count, format.MaxTime/max(w.Nanos, 1)+1)
	w.Weight *= float64(count)
	w.Runnable *= count
	w.Nanos *= count
}

// Goroutines returns how many are in the open wait w.
func (w *Wait) Goroutines() int { return max(int(w.Weight), 1) }
