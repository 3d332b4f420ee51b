package graph

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
)

// The bounds of a table's detail. With a detail of d it keeps about d ticks for each doubling of their age.
const (
	mostDetail  = 1 << 12
	leastDetail = 1 << 2
)

// Forget drops old ticks, if the table has passed its limit, and what covers no other. Everything after
// recent stays. The longer a wait has been, the further apart are the ticks that are left of its start. So it can
// still be followed, whatever else the program has done meanwhile.
func (t *Table) Forget(recent int64) {
	if t.size < max(t.Limit, t.forgetAt) {
		return
	}
	t.detail = min(2*cmp.Or(t.detail, mostDetail), mostDetail)
	for t.thin(recent); t.size > t.Limit/2 && t.detail > leastDetail; t.thin(recent) {
		t.detail /= 2
	}
	t.dropMentions()
	t.forgetAt = 2*t.size + len(t.goroutines)
}

func (t *Table) thin(recent int64) {
	t.size = 0
	kept := t.ticks[:0]
	for i, tick := range t.ticks {
		// A tick stays if its time has a point of a grid. So the more time it stands for, the likelier that is.
		shift := bits.Len64(uint64(max(recent-tick.at, 0) / t.detail))
		if i == 0 || tick.at >= recent || (tick.from-1)>>shift != (t.From(Tick(i+1))-1)>>shift {
			kept = append(kept, tick)
			t.size += 1 + len(tick.holds)
		}
	}

	clear(t.ticks[len(kept):])
	t.ticks = kept
	for id, g := range t.goroutines {
		if g.ended < recent && !t.hasTick(g.born, g.ended) {
			g.isForgotten = true
			g.spans = nil
			delete(t.goroutines, id)
		}
	}
	for _, g := range t.goroutines {
		t.thinSpans(g, recent)
	}
	for object, holds := range t.longHolds {
		holds = slices.DeleteFunc(holds, func(h *Hold) bool { return h.End < recent && !t.hasTick(h.Begin, h.End) })
		t.longHolds[object] = holds
		t.size += len(holds)
		if len(holds) == 0 {
			delete(t.longHolds, object)
		}
	}
}

func (t *Table) hasTick(begin, end int64) bool {
	first := t.after(begin)
	return int(first) < len(t.ticks) && t.At(first) <= end
}

func (t *Table) thinSpans(g *Goroutine, recent int64) {
	g.spans = slices.DeleteFunc(g.spans, func(s Span) bool { return s.End < recent && !t.hasTick(s.Begin, s.End) })
	if len(g.spans) < cap(g.spans)/4 {
		g.spans = slices.Clone(g.spans)
	}
	t.size += len(g.spans)
	if g.ended != never {
		t.size++
	}
	g.skipForgottenParents()
}

// skipForgottenParents gives g, and those between, the nearest ancestor that is kept as their parent. Each of a long
// line of goroutines may have started the next, and would otherwise keep all those before it alive.
func (g *Goroutine) skipForgottenParents() {
	kept := g.parent
	for links := 0; kept != nil && kept.isForgotten; links++ {
		if kept = kept.parent; links == maxLine {
			kept = nil
		}
	}
	for g != nil && g.parent != kept {
		g.parent, g = kept, g.parent
	}
}

// dropMentions drops the goroutines that are known only as another's waker or creator, if they are many. Most of
// those have ended, and were forgotten before they were mentioned.
func (t *Table) dropMentions() {
	isMention := func(_ ids.Goroutine, g *Goroutine) bool { return g.told == always && !g.isUntold }
	mentions := 0
	for id, g := range t.goroutines {
		if isMention(id, g) {
			mentions++
		}
	}
	if mentions > t.Limit/8 {
		maps.DeleteFunc(t.goroutines, isMention)
	}
}

// maxLine only guards against a trace in which goroutines are their own ancestors.
const maxLine = 1 << 20
