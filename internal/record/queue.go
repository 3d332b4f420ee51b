package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The events in this file come only from a patched runtime.

// Queued notes the caller's wait in a queue. If it is thinned, it stands for so many waits.
//
//go:norace
func Queued(queue rt.Lock, kind rt.QueueKind, start, end rt.Ticks, waits int64) {
	rt.Hide()
	if s := active.Load(); s != nil && end-start >= s.minWait {
		e := buffer.Entry{Kind: format.Queued, Queue: kind, Time: end, Span: end - max(start, s.began), Value: waits}
		if waits > 0 {
			e.Flags = format.Thinned
		}
		s.putQueued(queue, &e)
	}
	rt.Show()
}

// Returned notes that the caller gives back what it has had since taken, or later.
//
//go:norace
func Returned(queue rt.Lock, kind rt.QueueKind, taken, now rt.Ticks) {
	rt.Hide()
	if s := active.Load(); s != nil {
		e := buffer.Entry{Kind: format.Returned, Queue: kind, Time: now, Span: now - max(taken, s.began)}
		s.putQueued(queue, &e)
	}
	rt.Show()
}

//go:norace
func (s *session) putQueued(queue rt.Lock, e *buffer.Entry) {
	if e.Span > 0 {
		e.Stack = s.stack()
		s.put(s.queueMonitor(queue, e.Queue), e)
	}
}

//go:norace
func (s *session) queueMonitor(queue rt.Lock, kind rt.QueueKind) *monitor {
	m := s.monitor(queue)
	m.full = false
	if kind == rt.Database && m.name == nil {
		name(queue, "sql.DB")
	}
	return m
}

// Touch asks for a flush, which will find the wait that the caller is about to begin.
func Touch() {
	rt.Hide()
	if s := active.Load(); s != nil {
		s.buffers.Touch()
	}
	rt.Show()
}
