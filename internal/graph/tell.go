package graph

import (
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Stint is some of a goroutine's time, all of which has one way.
type Stint struct {
	Goroutine  ids.Goroutine // 0 for a crowd
	Strand     *Strand
	Begin, End int64
	Others     int64 // goroutines for which it stands too
	*Way
}

// Nanos returns the time that s stands for.
func (s *Stint) Nanos() int64 {
	return (s.End - s.Begin) * min(1+s.Others, format.MaxTime/(s.End-s.Begin+1)+1)
}

// A Teller goes through the time of every goroutine.
type Teller struct {
	*Strands
	From, To int64        // only this range is told
	Tell     func(*Stint) // its argument is valid only during the call

	way Way
}

const (
	// A long wait is followed at no more than mostLooks ticks. Of the goroutines of one strand, about
	// looksPerTick are followed at each.
	mostLooks    = 256
	looksPerTick = 8
)

func (t *Table) mustTell(g *Goroutine) {
	if !g.isUntold {
		g.isUntold = true
		t.untold = append(t.untold, g)
	}
}

// Tell tells the spans that have ended by the horizon, and have not been told. The later that is done, the more is
// known of how they went on: who else was gathered, who had a pool, and when the next tick came. to may be nil.
func (t *Table) Tell(to *Teller, horizon int64) {
	t.untold = slices.DeleteFunc(t.untold, func(g *Goroutine) bool {
		for i := g.after(g.told + 1); i < len(g.spans) && g.spans[i].End <= horizon; i++ {
			t.tellUntil(to, g, g.spans[i].Begin)
			t.tellUntil(to, g, g.spans[i].End)
		}
		if g.ended <= horizon {
			t.tellUntil(to, g, g.ended)
			t.tellLife(to, g, g.ended)
		}
		g.isUntold = len(g.spans) > 0 && g.spans[len(g.spans)-1].End > horizon || horizon < g.ended && g.ended != never
		return !g.isUntold
	})
}

// tellUntil tells the time of g until end, in all of which it has done one thing.
func (t *Table) tellUntil(to *Teller, g *Goroutine, end int64) {
	first, limit := t.Ticks(g.told, end)
	g.told = max(g.told, end)
	if to == nil || first >= limit {
		return
	}
	stint := Stint{Goroutine: g.ID, Strand: to.Of(g), Way: &to.way}
	s, _ := t.spanAt(g, t.At(first))
	if s.Doing == format.Unknown && s.Stack == nil { // it is lost, or a crowd stands for it
		return
	}
	most := 1
	if s.Waker != nil || s.Target != nil || t.latestStop.end > s.Begin {
		most = int(min(1+float64(limit-first)*looksPerTick/stint.Strand.size(), mostLooks))
	}
	for look := range t.Looks(first, limit, to.From, to.To, most, uint64(g.ID)<<32+uint64(end)) {
		t.Follow(stint.Way, g, look.Tick, 0)
		stint.Begin = look.Begin
		stint.End = look.End
		to.tell(&stint, &s)
	}
}

// tell tells a stint of the goroutine that has the span.
func (to *Teller) tell(stint *Stint, own *Span) {
	to.count(stint, own)
	to.Name(stint.Way)
	to.Tell(stint)
}

func (t *Table) tellLife(to *Teller, g *Goroutine, end int64) {
	if to == nil || len(t.ticks) == 0 {
		return
	}
	to.Of(g).addLives(1, min(end, to.To)-max(t.From(t.after(g.born)), to.From))
}

// TellRest tells all that is left as the trace ends, but for the spans that have not ended.
func (t *Table) TellRest(to *Teller) {
	t.Tell(to, t.now)
	for _, id := range slices.Sorted(maps.Keys(t.goroutines)) {
		if g := t.goroutines[id]; g.ended == never && len(g.spans) > 0 {
			t.tellLife(to, g, t.now)
		}
	}
}

// TellCrowd tells a span that the table does not have, of the goroutine with that ID and of others like it, count
// in all. They have not ended, or are too many to follow, so it is not known whom they have waited for. to may be
// nil.
func (t *Table) TellCrowd(to *Teller, id ids.Goroutine, creator *symbol.Stack, s Span, count int64) {
	if to == nil || max(s.Begin, to.From) >= min(s.End, to.To) {
		return
	}
	stint := Stint{Begin: max(s.Begin, to.From), End: min(s.End, to.To), Others: count - 1}
	stint.Way = &Way{Root: s, IsCut: true}
	if s.Target != nil {
		stint.Way = &Way{Links: []Link{{Span: s}}, Root: Span{Doing: format.Unknown}, IsCut: true}
	}
	if g := t.goroutines[id]; g != nil && g.strand != nil {
		stint.Strand = g.strand
	} else {
		stint.Strand = to.find(&Goroutine{ID: id, Creator: creator}, s.Stack)
	}
	stint.Strand.addLives(count, stint.End-stint.Begin)
	to.tell(&stint, &s)
}
