package record

import (
	"sync"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/stackcache"
	"github.com/lcttrace/lcttrace/writer"
)

// maxDepth is how many physical frames are kept, innermost first.
const maxDepth = 64

// A wait lives on the waiter's stack, from contend to enter.
type wait struct {
	record  writer.Record
	start   rt.Ticks // not rounded
	width   rt.Ticks // of the grid when it began
	monitor *monitor
	pending *writer.Pending
	lock    *sync.Mutex
	parked  bool // it is known to have slept
}

// contend begins a wait. The stack is taken now: the caller would only be
// spinning, and once it has the lock every nanosecond is someone else's wait.
//
//go:norace
func (s *session) contend(w *wait, m *sync.Mutex, flags format.Flags) {
	rt.Hide()
	w.start = rt.Now()
	mon := s.monitors.confirm(s, m)
	if !rt.Transparent {
		mon.waiters.Add(1)
	}
	if mon.lock.Full {
		mon.wanted = true
	}
	w.lock, w.monitor, w.width = m, mon, mon.width
	r := &w.record
	r.Kind, r.Flags, r.Lock, r.Time = format.Contend, flags, &mon.lock, w.start
	if w.width != 0 {
		r.Flags |= format.Thinned
		r.Time &^= w.width - 1
	}
	r.Stack = s.stack()
	identify(r)
	if w.width == 0 { // otherwise the wait may be thinned out
		s.introduce(r)
	}
	w.pending = s.writer.Begin(r)
	rt.WatchRunnable()
	rt.Show()
}

// enter ends a wait, and writes it unless it is thinned out or too short.
//
//go:norace
func (s *session) enter(w *wait) {
	rt.Hide()
	now, mon, r := rt.Now(), w.monitor, &w.record
	r.Value = int64(rt.Runnable())
	length, width := max(now-w.start, 1), mon.width
	exclusive := r.Flags&format.Read == 0
	first := mon.isFirst(now)
	r.End = mon.stamp(max(now, w.start+1))
	keep := length >= s.minWait
	if r.Flags &^= format.Thinned; width != 0 || w.width != 0 {
		r.Flags |= format.Thinned
		r.Span, r.Late = length, !first || !exclusive
		if exclusive && !w.parked && r.Value == 0 && length < s.longestSpin && !rt.Queued(w.lock) {
			r.Flags |= format.Spin
		}
		if width == w.width && length < width {
			r.Flags |= format.Weighted
			keep = keep && now&^(width-1) > r.Time
		}
	}
	switch {
	case keep:
		s.introduce(r)
		s.writer.Put(r)
		mon.spent.Add(2)
	case exclusive && first || mon.lock.Full: // to those still waiting it is a barger
		r.Kind, r.Flags = format.Enter, r.Flags&^format.Weighted
		r.Time, r.End, r.Span, r.Value = r.End, 0, 0, 0
		s.writer.Put(r)
	}
	w.pending.End()
	if exclusive && first {
		mon.advance(s, now, max(r.Time, r.End))
	}
	if !rt.Transparent {
		mon.waiters.Add(-1)
	}
	rt.Show()
}

// acquired notes an acquisition without a wait. queued says that others are
// waiting, in which case the caller has barged in.
//
//go:norace
func (s *session) acquired(m *sync.Mutex, flags format.Flags, queued bool) {
	rt.Hide()
	if s.all && (queued || rt.CurrentLabels() != rt.Own) {
		if mon := s.monitors.confirm(s, m); mon.lock.Full || queued {
			s.change(mon, format.Enter, flags, rt.Now())
		}
	} else if queued || !rt.Transparent && flags&format.Read == 0 {
		if mon := s.monitors.find(rt.Addr(m)); mon != nil && (queued || mon.waiters.Load() > 0) {
			if now := rt.Now(); mon.isFirst(now) {
				s.change(mon, format.Enter, flags, now)
			}
		}
	}
	rt.Show()
}

// release notes that the caller is about to release m.
//
//go:norace
func (s *session) release(m *sync.Mutex, flags format.Flags, queued bool) {
	if !queued && !s.all && rt.Transparent {
		return
	}
	rt.Hide()
	mon := s.monitors.find(rt.Addr(m))
	if mon == nil && (queued || s.all && rt.CurrentLabels() != rt.Own) && !rt.Pinned() {
		mon = s.monitors.inflate(s, m)
	}
	if mon != nil && (queued || mon.waiters.Load() > 0 || mon.lock.Full && rt.CurrentLabels() != rt.Own) {
		if mon.lock.Full && queued {
			mon.wanted = true
		}
		if now := rt.Now(); mon.isFirst(now) {
			s.change(mon, format.Release, flags, now)
		}
	}
	rt.Show()
}

// claim notes that the writer who waits in w now waits only for readers.
//
//go:norace
func (s *session) claim(w *wait) {
	rt.Hide()
	if now := rt.Now(); w.monitor.isFirst(now) {
		s.change(w.monitor, format.Claim, 0, now)
	}
	rt.Show()
}

// change writes an event of the caller's that is not a wait.
//
//go:norace
func (s *session) change(mon *monitor, kind format.Kind, flags format.Flags, now rt.Ticks) {
	r := writer.Record{Kind: kind, Flags: flags, Lock: &mon.lock, Time: mon.stamp(now)}
	if mon.width != 0 {
		r.Flags |= format.Thinned
	}
	// Blame goes to the releasing call, and hold times to the acquiring one.
	if kind == format.Release && (!mon.lock.Full || mon.wanted) || kind == format.Enter && mon.lock.Full {
		r.Stack = s.stack()
	}
	identify(&r)
	s.introduce(&r)
	s.writer.Put(&r)
	if flags&format.Read == 0 {
		mon.advance(s, now, r.Time)
	} else if !mon.lock.Full {
		mon.spent.Add(1)
	}
}

//go:norace
func (s *session) stack() *stackcache.Entry {
	var pcs [maxDepth]uintptr
	e, _ := s.stacks.GetOrAdd(pcs[:rt.Callers(pcs[:])], 0)
	return e
}

// identify fills in the calling goroutine.
//
//go:norace
func identify(r *writer.Record) {
	id, creator := rt.Self()
	r.Goroutine, r.Creator, r.Labels = ids.Goroutine(id), creator, rt.CurrentLabels()
}
