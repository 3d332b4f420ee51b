package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// mix turns x into bits that look random.
func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x ^= x >> 32
	x *= 0xd6e8feb86659fd93
	return x ^ x>>32
}

// randomAt returns a number that looks random, for a draw that is made now.
func randomAt(now sample.Time) uint32 { return uint32(mix(uint64(now)) >> 32) }

// The grid cuts time into cells of a lock's width, and has one point at a random
// place in each. A sample is dated by the start of its point's cell, so that each
// stands for the same time.

// gridPoint returns the start of the cell of the latest point up to now, and how long
// ago that point was.
func gridPoint(now, width sample.Time) (cell, ago sample.Time) {
	cell = now &^ (width - 1)
	point := cell + sample.Time(mix(uint64(cell)))&(width-1)
	if point > now {
		cell -= width
		point = cell + sample.Time(mix(uint64(cell)))&(width-1)
	}
	return cell, now - point
}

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
	latest, _ = gridPoint(now, width)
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
	return &wokenReaders[g%uint64(len(wokenReaders))], mix(g+uint64(m.addr)) + uint64(point)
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
