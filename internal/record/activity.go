package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// explainHold records what the caller was doing inside the hold of l that it has just ended.
// released is the time of its release in the trace, or 0 if that was thinned out.
//
//go:norace
//go:noinline
func (s *session) explainHold(m *monitor, l rt.Lock, released sample.Time) {
	e := buffer.Entry{Kind: format.Activity}
	if released == 0 {
		e.Flags = format.Weighted
		released = s.clock.Now()
	}
	var log sample.Reader
	rt.ReadHold(&log, l)
	s.putActivities(m, &e, &log, s.began, released)
}

// putActivities records the entries of log as events like e, for a hold that began no
// earlier than taken and has ended at released.
//
//go:norace
func (s *session) putActivities(m *monitor, e *buffer.Entry, log *sample.Reader, taken, released sample.Time) {
	for log.Next() {
		if log.End <= taken && !log.IsLate() {
			continue
		}
		if e.Holder == 0 {
			e.Holder = s.stack()
		}
		e.Stack = s.sampledStack(log.Stack())
		if log.IsLate() {
			s.putPlace(m, *e, released)
		}
		s.putActivity(m, e, log.Before, max(log.Start, taken), log.Woken, released)
		s.putActivity(m, e, log.After, max(log.Woken, taken), log.End, released)
	}
}

//go:norace
func (s *session) putActivity(m *monitor, e *buffer.Entry, a sample.Activity, from, to, released sample.Time) {
	if from < to {
		e.Doing = a
		e.Time = min(to, released) // so that it is in no later chunk than its release
		e.Span = to - from
		s.put(m, e)
	}
}

// putPlace records the stack of e as a place where its holder computes.
//
//go:norace
func (s *session) putPlace(m *monitor, e buffer.Entry, released sample.Time) {
	e.Flags = format.Weighted
	e.Doing = sample.Running
	e.Time = released
	e.Span = 0
	s.put(m, &e)
}

// sampledStack returns the ID of pcs, or 0. Samples have any number of stacks, so they
// leave half of the cache to waiters and holders.
//
//go:norace
func (s *session) sampledStack(pcs []uintptr) buffer.StackID {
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
