package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	// longestSpin is more than Go lets a waiter spin before it parks.
	longestSpin = 10 * time.Microsecond

	// longWait is the length from which every wait is kept.
	longWait = time.Millisecond
)

// A Wait is what a goroutine has from [Park] to [Enter]. It is in a pool and not on
// the goroutine's stack, which it would make grow.
type Wait struct {
	buffer.Slot
	stream  *stream
	monitor *monitor
	width   sample.Time // of the lock's grid at the time
}

// waitBatch is how many Waits are made together, since allocating may grow the caller's stack.
const waitBatch = 32

//go:norace
func (s *session) newWait() *Wait {
	p := rt.Pin() // a pinned goroutine is not made to assist a collection, or to wait for one
	batch := new([waitBatch]Wait)
	rt.Unpin(p)
	for i := range batch {
		batch[i].stream = s.stream
		if i > 0 {
			s.waits.Put(&batch[i])
		}
	}
	return &batch[0]
}

//go:norace
func (s *session) park(l rt.Lock, start sample.Time, how sample.How) *Wait {
	w, _ := s.waits.Get().(*Wait)
	if w == nil {
		w = s.newWait()
	}
	e := &w.Entry
	*e = buffer.Entry{Kind: format.Contend, Flags: flagsOf(how), Time: start}
	if s.isUnmonitored(l) {
		s.parkUnmonitored(w, l, how)
	} else {
		s.parkAt(w, s.monitor(l))
	}
	// The stack is taken now. Once the caller has the lock, every nanosecond is
	// someone else's wait.
	e.Stack = s.stack()
	s.identify(e)
	w.Labels = rt.CurrentLabels()
	s.buffers.Open(&w.Slot)
	return w
}

// parkAt gives w, whose entry has its start, the lock of m.
//
//go:norace
func (s *session) parkAt(w *Wait, m *monitor) {
	w.monitor = m
	w.width = m.width
	if !m.contended {
		m.contended = true
	}
	if !rt.Transparent {
		m.waiters.Add(1)
	}
	e := &w.Entry
	if m.width != 0 {
		e.Flags |= format.Thinned
		_, e.Time = s.cell(m, e.Time)
	}
	m.describe(e)
}

//go:norace
func (w *Wait) close() {
	w.Close()
	if !rt.Transparent {
		w.monitor.waiters.Add(-1)
	}
	w.monitor = nil
	w.stream.waits.Put(w)
}

// enter ends a wait, and records it unless it is thinned out or too short.
//
//go:norace
func (s *session) enter(m *monitor, start, now sample.Time, w *Wait, how sample.How) {
	length := max(now-start, 1)
	e := buffer.Entry{Kind: format.Contend, Flags: flagsOf(how), Time: start}
	slept := how&sample.Slept != 0
	if w != nil {
		e.Time = w.Entry.Time
		e.Stack = w.Entry.Stack
		// Package contention parks before it spins, so only the length can tell there.
		slept = slept || length >= s.longestSpin
	}
	if slept {
		e.Value = int64(rt.Runnable())
	}
	unseen := !slept && how&(sample.Queued|sample.Reading) == 0 // by the holder, which saw no queue
	if !unseen || m.full {
		e.Marks = buffer.AwaitsRelease
	}
	keep := true
	first := true
	if m.width == 0 {
		e.End = m.after(max(now, start+1))
	} else {
		keep, first = s.thin(m, &e, start, now, w, how)
	}
	if m.width != 0 || w != nil && w.width != 0 {
		e.Flags |= format.Thinned
		e.Span = length
	}
	if unseen {
		e.Flags |= format.Spin
	}
	exclusive := how&sample.Reading == 0
	changed := max(e.End, m.changed)
	switch {
	case keep && length >= s.minWait:
		if e.Stack == 0 {
			e.Stack = s.stack()
		}
		s.put(m, &e)
		s.spend(m, now, 2)
	case exclusive && first || m.full: // to those still waiting it is a barger
		e = buffer.Entry{
			Kind:  format.Enter,
			Flags: e.Flags &^ format.Weighted,
			Time:  e.End,
			Stack: e.Stack,
			Marks: e.Marks,
		}
		s.put(m, &e)
		s.spend(m, now, 1)
	}
	if exclusive && first {
		m.changed = changed
	}
}

// thin rounds the times of the wait e, and marks it. It reports whether the wait is
// in the sample, and whether its enter is the first change of hands in its cell.
//
//go:norace
func (s *session) thin(
	m *monitor, e *buffer.Entry, start, now sample.Time, w *Wait, how sample.How,
) (keep, first bool) {
	s.choosePoints(m, now)
	previous, point := s.cell(m, now)
	first = point > m.changed
	e.End = max(point, m.changed)
	if w == nil {
		_, e.Time = s.cell(m, start)
		e.Time = min(e.Time, start) // the ticker may have forgotten
	}
	switch reading := e.Flags&format.Read != 0; {
	case reading && first:
		noteWoken(m, point)
		e.Marks |= buffer.NotFirst
	case first:
		m.leaveOpen(now)
	default:
		e.Marks |= buffer.NotFirst
	}
	length := now - start
	switch {
	case s.usesTicks(m) || how&sample.Drawn != 0:
		// Ticks disturb the program: their thread takes a core from it. So waits are
		// more likely at a tick, and to keep those would be biased. A wait is drawn by
		// its length alone, and is given the last cell whose holder is known.
		gap := max(point-previous, 1)
		short := length < min(gap, s.longWait)
		if short || e.Time >= point {
			e.Time = previous
		}
		if short {
			e.Flags |= format.Weighted
			return how&sample.Drawn != 0 || sample.Draw(length, gap, randomAt(now)), first
		}
	case length < 2*m.width && (w == nil || w.width == m.width):
		// Two points are less than two cells apart, so a longer wait is sure of one.
		e.Flags |= format.Weighted
		if floor := s.budget.floor; floor != 0 {
			return dateByMajorPoint(e, start, now, floor), first
		}
		return point > e.Time, first
	}
	return true, first
}

// dateByMajorPoint reports whether the short wait e has had a major point. If so, it stands for
// the cell of that and for those of the minor ones.
//
//go:norace
func dateByMajorPoint(e *buffer.Entry, start, now, width sample.Time) bool {
	cell, found := sample.MajorPoint(start, now, width)
	if !found {
		return false
	}
	if cell != e.End {
		e.Marks |= buffer.NotFirst
	}
	e.Marks |= buffer.OneOfMany
	e.Time = cell - width
	e.End = cell
	return true
}
