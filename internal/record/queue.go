package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The events in this file come only from a patched runtime.

// Queued notes the caller's wait in a queue. If it is thinned, it stands for so many waits.
//
//go:norace
func Queued(queue rt.Lock, kind sample.QueueKind, start, end sample.Time, waits uint32) {
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil || end-start < s.minWait || end <= s.began {
		return
	}
	defer s.charge(s.clock.Now())
	e := buffer.Entry{Kind: format.Queued, Queue: kind, Time: end, Span: end - max(start, s.began)}
	if waits > 0 {
		e.Flags = format.Thinned
		e.Value = int64(waits)
	}
	e.Stack = s.stack()
	s.put(s.queueMonitor(queue, kind), &e)
}

// Returned notes that the caller gives back what it has had since taken, or later. For a
// pool it also records what the holder did meanwhile.
//
//go:norace
func Returned(queue rt.Lock, kind sample.QueueKind, taken, now sample.Time) {
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil || now <= max(taken, s.began) {
		return
	}
	defer s.charge(s.clock.Now())
	m := s.queueMonitor(queue, kind)
	e := buffer.Entry{Kind: format.Returned, Queue: kind, Time: now, Span: now - max(taken, s.began)}
	var log sample.Reader
	if kind.IsPool() {
		e.Stack = s.sampledStack(rt.ReadReturn(&log, taken))
	}
	if e.Stack == 0 {
		e.Stack = s.stack()
	}
	s.putActivities(m, &buffer.Entry{Kind: format.Activity, Holder: e.Stack}, &log, now-e.Span, now)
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

// Touch asks for a flush, which will find the wait that the caller is about to begin.
func Touch() {
	rt.Hide()
	if s := active.Load(); s != nil {
		s.buffers.Touch()
	}
	rt.Show()
}
