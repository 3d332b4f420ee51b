package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// randomAt returns a number that looks random, for a draw that is made now.
func randomAt(now sample.Time) uint32 { return uint32(sample.Mix(uint64(now)) >> 32) }

// usesTicks reports whether m's points are ticks now, and not those of its grid.
//
//go:norace
func (s *session) usesTicks(m *monitor) bool { return m.ticksUntil != 0 && s.ticker.Running() }

// cell returns the dates of m's latest two points up to now.
//
//go:norace
func (s *session) cell(m *monitor, now sample.Time) (previous, latest sample.Time) {
	if s.usesTicks(m) {
		return s.ticker.Cell(now)
	}
	width := max(m.width, 1) // another goroutine may just have ended the thinning
	latest, _ = sample.GridPoint(now, width)
	return latest - width, latest
}

// lateness is more than a goroutine takes to read the clock after it has released a lock.
const lateness = 2 * time.Microsecond

// isFirst reports whether the change of hands e is the first of a thinned lock since
// its latest point. If so it dates e.
//
// A release is timed after the fact, so the enter that it let in can seem to be first.
// A cell that an enter has opened therefore stays open for one release by another
// goroutine, which gets the same date and is sorted before it.
//
//go:norace
func (s *session) isFirst(m *monitor, l rt.Lock, e *buffer.Entry, now sample.Time) bool {
	s.choosePoints(m, now)
	epoch := sample.Marked.Epoch()
	previous, point := s.cell(m, now)
	e.Time = point
	e.Flags |= format.Thinned
	first := point > m.changed
	releases := e.Kind == format.Release
	switch {
	case releases && e.Flags&format.Read != 0:
		if first && wasWoken(m, point) { // it was not reading yet at the point
			return false
		}
	case first && e.Kind == format.Enter:
		m.leaveOpen(now)
	case releases && m.opener != 0:
		first = first || m.opener != self() && now-m.opened < s.lateness
		m.opener = 0
	}
	ticking := s.usesTicks(m)
	if ticking && releases {
		e.Span = point - previous
	}
	if ticking && !first && m.opener == 0 && !s.ticker.IsPending(now) {
		sample.Marked.Set(rt.Addr(l), epoch)
	}
	return first
}

// leaveOpen notes that the caller's enter is the first change in its cell.
//
//go:norace
func (m *monitor) leaveOpen(now sample.Time) {
	m.opener = self()
	m.opened = now
}

// wokenReaders remembers which readers have ended a wait since their lock's latest
// point. Goroutines that share a place cost each other a sample at most.
var wokenReaders [1024]uint64

//go:norace
func wokenKey(m *monitor, point sample.Time) (place *uint64, key uint64) {
	g := uint64(self())
	return &wokenReaders[g%uint64(len(wokenReaders))], sample.Mix(g+uint64(m.addr)) + uint64(point)
}

//go:norace
func noteWoken(m *monitor, point sample.Time) {
	place, key := wokenKey(m, point)
	*place = key
}

//go:norace
func wasWoken(m *monitor, point sample.Time) bool {
	place, key := wokenKey(m, point)
	return *place == key
}
