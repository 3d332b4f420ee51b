package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file tells a pool that is too small from one that a holder hogs.

// A pool is what is known of one beyond its waits.
type pool struct {
	size    int64
	all     loans
	loans   map[string]*loans    // by the function that has given the part back
	callers map[string]*borrower // by each function of the program's above that
}

// A borrower is a function that has had parts of a pool through helpers.
type borrower struct {
	loans
	site  symbol.Site
	depth int // the calls from there to the one that has given a part back
}

// loans are the times for which some holders have had a part of a pool.
type loans struct{ nanos, squares float64 }

func (l *loans) add(length float64) {
	l.nanos += length
	l.squares += length * length
}

func (l loans) without(some loans) loans {
	return loans{l.nanos - some.nanos, l.squares - some.squares}
}

// areFarLonger reports whether l last far longer than the others, which have been seen.
func (l loans) areFarLonger(others loans) bool {
	return others.nanos >= 1 && l.length() >= standingOut*others.length()
}

// length returns that of the loan which has a random moment of their time. Short loans are sampled, and this is
// what the sampling does not change.
func (l loans) length() float64 { return l.squares / max(l.nanos, 1) }

// maxBorrowers bounds the functions that are told apart in one pool.
const maxBorrowers = 256

func (c *queueCollector) pool(class string) *pool {
	p := c.pools[class]
	if p == nil {
		p = &pool{loans: map[string]*loans{}, callers: map[string]*borrower{}}
		if len(c.pools) < maxClasses {
			c.pools[class] = p
		}
	}
	return p
}

func (c *queueCollector) loan(h *blame.Hold) {
	p := c.pool(h.Lock.Class.Name)
	function := symbol.SiteOf(h.Released).Function
	if p.loans[function] == nil && len(p.loans) < maxBorrowers {
		p.loans[function] = new(loans)
	}
	length := float64(h.End - h.Start)
	p.all.add(length)
	if l := p.loans[function]; l != nil {
		l.add(length)
	}
	if h.Released != nil {
		p.addCallers(h.Released.Frames[slices.Index(h.Released.Frames, h.Released.Site)+1:], length)
	}
}

func (p *pool) addCallers(frames []symbol.Frame, length float64) {
	for depth, f := range frames {
		isAlike := func(other symbol.Frame) bool { return other.Name == f.Name }
		if f.Origin != symbol.Main || slices.ContainsFunc(frames[:depth], isAlike) {
			continue
		}
		if p.callers[f.Name] == nil && len(p.callers) < maxBorrowers {
			p.callers[f.Name] = &borrower{site: f.Site(), depth: depth}
		}
		if b := p.callers[f.Name]; b != nil {
			b.add(length)
		}
	}
}

// A holder of a pool stands out if it has a third of the waiting, and keeps its part three times as long as the others.
const standingOut = 3

// outstanding returns the holder of the pool q that stands out, or nil.
func (q *Queue) outstanding() *holder {
	for _, h := range q.class.holders {
		own := *cmp.Or(q.loans[h.Function], new(loans))
		others := q.all.without(own)
		if h.State != blame.Held || standingOut*h.Nanos < q.Nanos || own.nanos == 0 {
			continue
		}
		// Each wait ends in a loan. If most of those were not seen, they were too short to cover a tick.
		areOthersUnseen := own.length() >= flow.LongWait && float64(q.Count) >= standingOut*own.nanos/own.length()
		if own.areFarLonger(others) || others.nanos < 1 && areOthersUnseen {
			return h
		}
	}
	return nil
}

// outstandingCaller returns the innermost that stands out, of those who share a helper such as withTx; or nil.
func (q *Queue) outstandingCaller() (first *borrower) {
	for _, name := range slices.Sorted(maps.Keys(q.callers)) {
		b := q.callers[name]
		standsOut := standingOut*b.nanos >= q.all.nanos && b.areFarLonger(q.all.without(b.loans))
		if standsOut && (first == nil || b.depth < first.depth) {
			first = b
		}
	}
	return first
}

// IsTooSmall reports whether q is a pool whose size is the thing to change. One of a single slot is a lock, and may be
// all that keeps things in order.
func (q *Queue) IsTooSmall() bool {
	return q.Kind == format.Pool && q.Capacity != 1 && q.class.heldUpBy() == "" &&
		q.outstanding() == nil && q.outstandingCaller() == nil
}

// Enlarge advises to enlarge the pool that is the limit of e, which may be nil.
func Enlarge(e *flow.Effect) string {
	if e != nil && e.Limit.Setting != nil {
		return "Raise " + e.Limit.Setting.Name + ", if what is behind it can take more."
	}
	return "Enlarge it, if what is behind it can take more."
}
