package graph

import (
	"sort"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Hold is the time for which a goroutine had a lock, or a part of a pool.
type Hold struct {
	Begin, End int64
	Goroutine  *Goroutine
	Stack      *symbol.Stack // that released it
}

// A draw is one of the holds that an object had at a tick. Of several readers or holders of a pool, each
// has the same chance.
type draw struct {
	*Hold
	of uint64 // so many
}

// offer gives h its chance to be the one at that time.
func (d *draw) offer(h *Hold, time int64) {
	d.of++
	if mix(uint64(time)+d.of)>>32%d.of == 0 {
		d.Hold = h
	}
}

// A hold of more than longHold ticks is kept once, and not in each. Up to mostLongHolds are searched for one tick.
const (
	longHold      = 16
	mostLongHolds = 1 << 10
)

// AddHold adds a hold of the object.
func (t *Table) AddHold(object ids.Object, h Hold) {
	first, limit := t.Ticks(h.Begin, h.End)
	if limit-first > longHold {
		if t.longHolds == nil {
			t.longHolds = map[ids.Object][]*Hold{}
		}
		t.longHolds[object] = append(t.longHolds[object], &h)
		t.size++
		return
	}

	for i := first; i < limit; i++ {
		tick := &t.ticks[i]
		if tick.holds == nil {
			tick.holds = map[ids.Object]draw{}
		}
		d := tick.holds[object]
		if d.of == 0 {
			t.size++
		}
		d.offer(&h, tick.at)
		tick.holds[object] = d
	}
}

// holdAt returns one of the holds that the target of s had at a tick, or nil, and their number.
func (t *Table) holdAt(s *Span, i Tick) (*Hold, int) {
	if s.Target == nil {
		return nil, 0
	}
	time := t.At(i)
	d := t.ticks[i].holds[s.Target.Object]
	long := t.longHolds[s.Target.Object]
	long = long[sort.Search(len(long), func(j int) bool { return long[j].End >= time }):]
	for _, h := range long[:min(len(long), mostLongHolds)] {
		if h.Begin < time && time <= h.End {
			d.offer(h, time)
		}
	}
	return d.Hold, int(d.of)
}

// A Part is what a holder was doing at some ticks that follow one another.
type Part struct {
	End, Length int64 // of the time that they stand for, which may begin before the hold
	Tick        int64 // the middle one
	Doing       format.Doing
	Stack       *symbol.Stack
	IsLate      bool // the hold has ended before the tick's signal could land

	// Of the first part, how much of the hold's beginning is nearer to the tick before the hold. It is negative
	// if there is none. Tail is the same for the last part, and the end.
	Head, Tail int64
}

// longestFlight is more than a signal takes to reach a thread that is running.
const longestFlight = 50e3

// During appends the parts of h, in order. A signal lands some microseconds after its tick, so its stack counts
// only for the hold in which it lands. If the tick was before that hold, the part has no length: it only says where
// such holds begin to compute.
func (t *Table) During(h Hold, parts []Part) []Part {
	g := h.Goroutine
	first, limit := t.Ticks(max(h.Begin, g.born), h.End)
	if first == limit {
		if i := g.after(h.End+1) - 1; i >= 0 && g.spans[i].End > h.Begin && g.spans[i].Doing == format.Running {
			return append(parts, Part{End: h.End, Doing: format.Running, Stack: g.spans[i].Stack})
		}
	}
	for i, begin := first, t.From(first); i < limit; {
		s := t.ownSpanAt(g, t.At(i))
		next := min(max(t.after(s.End), i+1), limit)
		isOver := s.Doing == format.Running && s.End > h.End
		if isOver {
			s.Stack = nil
		}
		p := Part{End: h.End, Tick: t.At((i + next) / 2), Doing: s.Doing, Stack: s.Stack}
		p.IsLate = isOver && h.End-t.At(i) < longestFlight
		if i == first {
			p.Head = t.border(first) - h.Begin
		}
		if next < limit {
			p.End = t.border(next)
		} else if int(limit) < len(t.ticks) {
			p.Tail = h.End - t.border(limit)
		}
		p.Length = p.End - begin
		parts = append(parts, p)
		begin = p.End
		i = next
	}
	return parts
}

// border returns when what a tick has found is taken to have begun. That is as likely to have been early as late.
func (t *Table) border(i Tick) int64 {
	if i == 0 {
		return t.From(i)
	}
	return max(t.From(i), (t.At(i-1)+t.At(i))/2)
}

// ownSpanAt is spanAt, but what a coroutine does counts as its caller's own.
func (t *Table) ownSpanAt(g *Goroutine, time int64) Span {
	s, _ := t.spanAt(g, time)
	for links := 0; s.Doing == format.Coroutine && s.Waker != nil && links < maxLinks; links++ {
		end := s.End
		s, _ = t.spanAt(s.Waker, time)
		s.End = min(s.End, end)
	}
	return s
}
