package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Queue is the waiting on one class of pool or backlog.
type Queue struct {
	Name      string           `json:"name"`
	Kind      format.QueueKind `json:"kind"`
	Nanos     int64            `json:"wait_ns"`
	Count     int64            `json:"waits"`
	Waits     Spread           `json:"wait"`
	Wall      int64            `json:"wall_ns"` // with at least one waiter
	OpenWaits int              `json:"open_waits"`
	Holders   []Charge         `json:"holders"` // by function, largest first, like Waiters
	Waiters   []Charge         `json:"waiters"`
	Capacity  int64            `json:"capacity,omitempty"` // of a pool, if that is known
	Gain

	class *class
	pool  // zero for a backlog
}

// Lock returns q in the shape of a lock.
func (q *Queue) Lock() Lock {
	return Lock{
		Name:      q.Name,
		Queue:     q.Kind,
		Nanos:     q.Nanos,
		Wall:      q.Wall,
		Waits:     q.Waits,
		OpenWaits: q.OpenWaits,
		Holders:   q.Holders,
		Waiters:   q.Waiters,
		Gain:      q.Gain,
	}
}

type queueCollector struct {
	queues, kinds, holders, waiters *query.Tree

	pools map[string]*pool
}

func newQueueCollector() queueCollector {
	return queueCollector{
		queues:  byLock("", query.Measure{Lengths: true, Wall: true}),
		kinds:   byLock(",kind", query.Measure{}),
		holders: byHolder("holder"),
		waiters: byLock(",waiter,waiter-own", query.Measure{}),
		pools:   map[string]*pool{},
	}
}

func (c *queueCollector) wait(w *blame.Wait) {
	c.queues.AddWait(w)
	c.kinds.AddWait(w)
	c.holders.AddWait(w)
	c.waiters.AddWait(w)
	p := c.pool(w.Lock.Class.Name)
	p.size = max(p.size, w.Size)
}

func (c *queueCollector) list(t *query.Totals) []Queue {
	list := []Queue{}
	for _, n := range c.queues.Root.Children() {
		q := Queue{
			Name:      n.Key,
			Kind:      format.Pool,
			Nanos:     n.Nanos,
			Count:     query.Round(n.Waits),
			Waits:     NewSpread(&n.Lengths),
			Wall:      n.Wall.Nanos(),
			OpenWaits: n.Open.Count,
			Waiters:   charges(c.waiters.Root.Child(n.Key), c.waiters.Aspects[1]),
		}

		if atLeast(c.kinds.Root.Child(n.Key).Child(string(format.Backlog)).Nanos, 0.5, n.Nanos) {
			q.Kind = format.Backlog
		} else {
			q.pool = *c.pool(n.Key)
			q.Capacity = q.size
		}
		q.class = &class{Lock: q.Lock(), open: n.Open, totals: t}
		q.class.addHolders(c.holders.Root.Child(n.Key), c.holders.Aspects[1], new(query.Node))
		q.Holders = q.class.Holders
		list = append(list, q)
	}
	return list
}

func (q *Queue) setGain(g Gain) {
	q.Gain = g
	q.class.Gain = g
	if p := g.Prospect(); p.Effect != nil && q.Kind == format.Pool && q.Capacity == 0 {
		q.Capacity = int64(p.Limit.Holders)
	}
}

func (q *Queue) finding() Finding {
	f := Finding{Kind: FullPool, Lock: q.Name, Nanos: q.Nanos, Title: "Goroutines queue for " + q.Name}
	if q.Kind == format.Backlog {
		f.Kind = FullChannel
		f.Title = "Senders wait for room in " + q.Name
	}
	h := cmp.Or(q.outstanding(), q.class.mainHolder())
	switch {
	case h == nil:
		f.Evidence = "Nothing was received or given back while they waited, so the trace cannot say who is behind it."
		f.Advice = "See where the other goroutines are blocked."
		return f
	case q.IsTooSmall():
		f.Evidence = "No holder keeps its part for much longer than the others."
		f.addCause(q.class.ownCauses())
		f.Advice = Enlarge(q.Prospect().Effect)
		return f
	}
	share := spell.Percent(h.Nanos, q.Nanos)
	f.Site = &h.Site
	f.Evidence = fmt.Sprintf("%s had what they waited for, for %s of that time.", mention(h.Site), share)
	switch {
	case q.Kind == format.Backlog:
		f.Claim = "receives from " + q.Name + " more slowly than others send to it"
		f.Evidence = fmt.Sprintf("For %s of that time they waited for %s to receive.", share, mention(h.Site))
		f.Advice = "Make the receiver faster. A larger buffer only absorbs bursts."
	case q.Capacity == 1:
		f.Claim = "keeps the one slot of " + q.Name + ", which is a lock"
		f.Advice = "Shorten that step. A second slot would let two in at once, which may be wrong."
		f.addCause(h.ownCauses, h.Nanos)
	default:
		f.Claim = "keeps its part of " + q.Name + " for far longer than the others"
		f.Advice = "Shorten that step, or give the part back before it if it is not needed there."
		f.addCause(h.ownCauses, h.Nanos)
	}
	if f.Inner = q.class.heldUpBy(); f.Inner != "" {
		f.Evidence += fmt.Sprintf(" Those who were waited for spent %s of the time behind %s.",
			spell.Percent(q.class.inner[f.Inner], q.Nanos), f.Inner)
		f.Advice = "Fix " + f.Inner + " first. More room here would not help."
	}
	if b := q.outstandingCaller(); b != nil && q.outstanding() == nil && q.Capacity != 1 {
		f.leadFrom(&b.site, int64(b.nanos), int64(q.all.nanos))
	} else {
		f.speakOfCaller(&h.Charge)
	}
	return f
}

// All returns the locks and the queues, in order of their waiting.
func (o *Overview) All() []Lock {
	all := slices.Clone(o.Locks)
	for _, q := range o.Queues {
		all = append(all, q.Lock())
	}
	slices.SortStableFunc(all, func(a, b Lock) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return all
}
