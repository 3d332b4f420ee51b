package explain

import (
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file tells a pool that is too small from one that a holder hogs.

// A pool is what is known of one beyond its waits.
type pool struct {
	size  int64
	loans map[string]*loans
}

// loans are the times for which some holders have had a part of a pool.
type loans struct{ nanos, squares float64 }

// length returns that of the loan which has a random moment of their time. Short loans are sampled, and this is
// what the sampling does not change.
func (l loans) length() float64 { return l.squares / max(l.nanos, 1) }

// maxBorrowers bounds the functions that are told apart in one pool.
const maxBorrowers = 256

func (c *queueCollector) pool(class string) *pool {
	p := c.pools[class]
	if p == nil {
		p = &pool{loans: map[string]*loans{}}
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
	if l, length := p.loans[function], float64(h.End-h.Start); l != nil {
		l.nanos += length
		l.squares += length * length
	}
}

// A holder of a pool stands out if it has a third of the waiting, and keeps its part three times as long as the others.
const standingOut = 3

// outstanding returns the holder of the pool q that stands out, or nil.
func (q *Queue) outstanding() *holder {
	for _, h := range q.class.holders {
		var own, others loans
		for function, l := range q.loans {
			sum := &others
			if function == h.Function {
				sum = &own
			}
			sum.nanos += l.nanos
			sum.squares += l.squares
		}
		if h.State != blame.Held || standingOut*h.Nanos < q.Nanos || own.nanos == 0 {
			continue
		}
		// Each wait ends in a loan. If most of those were not seen, they were too short to cover a tick.
		areOthersUnseen := own.length() >= flow.LongWait && float64(q.Count) >= standingOut*own.nanos/own.length()
		if others.nanos > 0 && own.length() >= standingOut*others.length() || others.nanos == 0 && areOthersUnseen {
			return h
		}
	}
	return nil
}

// IsTooSmall reports whether q is a pool whose size is the thing to change. One of a single slot is a lock, and may be
// all that keeps things in order.
func (q *Queue) IsTooSmall() bool {
	return q.Kind == format.Pool && q.Capacity != 1 && q.outstanding() == nil && q.class.heldUpBy() == ""
}

// Enlarge advises to enlarge the pool that is the limit of e, which may be nil.
func Enlarge(e *flow.Effect) string {
	if e != nil && e.Limit.Setting != nil {
		return "Raise " + e.Limit.Setting.Name + ", if what is behind it can take more."
	}
	return "Enlarge it, if what is behind it can take more."
}
