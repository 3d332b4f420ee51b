package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// explain records what the caller was doing inside the hold of l that it has just ended.
// released is the time of its release in the trace, or 0 if that was thinned out.
//
//go:norace
//go:noinline
func (s *session) explain(m *monitor, l rt.Lock, released rt.Ticks) {
	var log rt.LogReader
	e := buffer.Entry{Kind: format.Activity}
	if released == 0 {
		e.Flags = format.Weighted
		released = s.clock.Now()
	}
	for log.Open(l); log.Next(); {
		if e.Holder == 0 {
			e.Holder = s.stack()
		}
		entry := log.Entry()
		e.Stack = s.activityStack(log.Stack())
		s.putActivity(m, &e, entry.Before, entry.Start, entry.Woken, released)
		s.putActivity(m, &e, entry.After, entry.Woken, entry.End, released)
	}
}

//go:norace
func (s *session) putActivity(m *monitor, e *buffer.Entry, a rt.Activity, from, to, released rt.Ticks) {
	from = max(from, s.began)
	if from < to {
		e.Sleep = a
		e.Time = min(to, released) // so that it is in no later chunk than its release
		e.Span = to - from
		s.put(m, e)
	}
}

// activityStack returns the ID of pcs, or 0. Samples have any number of stacks, so they
// leave half of the cache to waiters and holders.
//
//go:norace
func (s *session) activityStack(pcs []uintptr) buffer.StackID {
	if len(pcs) == 0 {
		return 0
	}
	e := s.stacks.Get(pcs)
	if e == nil && s.stacks.Stats().Bytes >= stackBytes/2 {
		return 0
	}
	if e == nil {
		e, _ = s.stacks.GetOrAdd(pcs, 0)
	}
	return buffer.StackID(e.ID())
}
