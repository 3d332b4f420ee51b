package record

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The events in this file come only from a patched runtime.

// Queued gives an identity to a queue in which the caller has waited. The span of that wait knows it only by
// its address.
//
//go:norace
func Queued(queue rt.Lock, kind sample.QueueKind) {
	rt.Hide()
	if s := active.Load(); s != nil {
		s.queueMonitor(queue, kind)
	}
	rt.Show()
}

// Returned notes that the caller gives back a part of a pool, which has been taken since that tick.
//
//go:norace
func Returned(queue rt.Lock, kind sample.QueueKind, taken sample.Time) {
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil {
		return
	}
	now := s.clock.Now()
	defer s.charge(now)
	m := s.queueMonitor(queue, kind)
	e := buffer.Entry{Kind: format.Returned, Queue: kind, Time: now, Span: now - max(taken, s.began)}
	opener, stack := rt.Opener()
	if e.Stack = s.sampledStack(stack, sample.Running); e.Stack == 0 {
		e.Stack = s.stack()
	}
	e.Waker = ids.Goroutine(opener)
	s.put(m, &e)
}

//go:norace
func (s *session) queueMonitor(queue rt.Lock, kind sample.QueueKind) *monitor {
	m := s.monitor(queue)
	m.full = false
	if kind == sample.Database && m.name == nil {
		name(queue, "sql.DB")
	}
	return m
}
