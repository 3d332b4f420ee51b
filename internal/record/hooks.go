package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A lock's slow path calls these. A caller may skip Acquire, Release and Claim for a
// lock of which rt.IsMarked is true.

// Begin returns the start of a wait that the caller is beginning, or 0 if nothing is
// being recorded. Unless it is 0, [Enter] must follow.
//
//go:norace
func Begin() sample.Time {
	if s := current(); s != nil {
		return s.clock.Now()
	}
	return 0
}

// Park is for a swapped build, which cannot find its waiters. It says that the caller, which has been
// waiting since start, may go to sleep. Its wait shows in the trace from now on. how has sample.Queued
// if others wait already. The result, which may be nil, is for [Enter].
//
//go:norace
func Park(l rt.Lock, start sample.Time, how sample.How) (w *Wait) {
	rt.Hide()
	if s := active.Load(); s != nil {
		began := s.clock.Now()
		w = s.park(l, start, how)
		s.charge(began)
	}
	rt.Show()
	return w
}

// Enter ends the caller's wait. w is nil if it has not called [Park].
//
//go:norace
func Enter(l rt.Lock, start sample.Time, w *Wait, how sample.How) {
	rt.Hide()
	if s := active.Load(); s != nil && start >= s.began {
		now := s.clock.Now()
		switch {
		case s.skips(l, how, start, now):
		case how&sample.Drawn != 0 || !sample.Marked.HasAt(rt.Addr(l), now):
			s.enter(s.monitor(l), start, now, w, how)
		case sample.Marked.Keeps(now-start, randomAt(now)):
			s.enter(s.monitor(l), start, now, w, how|sample.Drawn)
		}
	}
	if w != nil {
		w.close()
	}
	rt.Show()
}

// Acquire notes that the caller has taken l without a wait.
//
//go:norace
func Acquire(l rt.Lock, how sample.How) {
	rt.Hide()
	if s := active.Load(); s != nil && s.mayWant(how) {
		now := s.clock.Now()
		if m := s.interested(l, how, now); m != nil && (m.full || how&sample.Reading == 0) {
			s.change(m, l, format.Enter, now, how)
		}
	}
	rt.Show()
}

// Release notes that the caller is releasing l.
//
//go:norace
func Release(l rt.Lock, how sample.How) { ReleaseSince(l, how, 0) }

// ReleaseSince is [Release] for a patched runtime. If how has sample.Sampled, the hold is a part of the
// wait graph, and others have waited for it since then.
//
//go:norace
func ReleaseSince(l rt.Lock, how sample.How, since sample.Time) {
	rt.Hide()
	if s := active.Load(); s != nil && s.mayWant(how) {
		now := s.clock.Now() // first, since the next holder may be entering already
		if m := s.interested(l, how, now); m != nil {
			date := s.change(m, l, format.Release, now, how)
			if how&sample.Sampled != 0 {
				s.putHeld(m, since, now, date)
			}
		}
	}
	rt.Show()
}

// putHeld records the caller's hold from since until now. date is the time of its release in the trace, or 0
// if that was thinned out. The two get one time, so that no chunk ends between them.
//
//go:norace
//go:noinline
func (s *session) putHeld(m *monitor, since, now, date sample.Time) {
	e := buffer.Entry{Kind: format.Held, Time: min(date, now), Span: now - max(since, s.began), Stack: s.stack()}
	if date == 0 {
		e.Time = now
		e.Flags = format.Weighted
	}
	e.Value = int64(now - e.Time)
	s.put(m, &e)
}

// Claim notes that the caller, a writer, now waits only for readers.
//
//go:norace
func Claim(l rt.Lock) {
	rt.Hide()
	if s := active.Load(); s != nil {
		now := s.clock.Now()
		if m := s.interested(l, sample.Queued, now); m != nil {
			s.change(m, l, format.Claim, now, sample.Queued)
		}
	}
	rt.Show()
}

// mayWant is false for an operation without a wait that cannot be of interest.
//
//go:norace
func (s *session) mayWant(how sample.How) bool {
	return how&sample.Queued != 0 || s.all || !rt.Transparent
}

// interested returns l's monitor, if an operation without a wait is of any interest.
//
//go:norace
func (s *session) interested(l rt.Lock, how sample.How, now sample.Time) *monitor {
	if s.skips(l, how, now, now) {
		return nil
	}
	if how&sample.Queued != 0 {
		return s.monitor(l)
	}
	if s.all && rt.CurrentLabels() != rt.Own {
		if m := s.monitor(l); m.full {
			return m
		}
	}
	if !rt.Transparent { // the caller cannot see a queue
		if m := latestMonitor(l); m != nil && m.waiters.Load() > 0 {
			return s.monitor(l)
		}
	}
	return nil
}

// change records a change of hands that is not the end of a wait, unless it is
// thinned out. It returns the time that it gave the event, or else 0.
//
//go:norace
func (s *session) change(m *monitor, l rt.Lock, kind format.Kind, now sample.Time, how sample.How) sample.Time {
	e := buffer.Entry{Kind: kind, Flags: flagsOf(how)}
	if m.width == 0 {
		e.Time = m.after(now)
	} else if !s.isFirst(m, l, &e, now) {
		return 0
	}
	if how&sample.Queued != 0 && !m.contended {
		m.contended = true
	}
	switch {
	case kind == format.Release && how&sample.Released != 0:
		e.Marks = buffer.AfterTheFact
	case kind == format.Enter:
		e.Marks = buffer.AwaitsRelease
	}
	// Blame goes to the releasing call, and hold times to the acquiring one.
	if kind == format.Release && (m.contended || !m.full) || kind == format.Enter && m.full {
		e.Stack = s.stack()
	}
	s.put(m, &e)
	s.spend(m, now, 1)
	if how&sample.Reading == 0 {
		m.changed = max(m.changed, e.Time)
	}
	return e.Time
}

func flagsOf(how sample.How) (flags format.Flags) {
	if how&sample.Reading != 0 {
		flags |= format.Read
	}
	if how&sample.Trying != 0 {
		flags |= format.Try
	}
	return flags
}
