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
	Gain

	class *class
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

type queueCollector struct{ queues, kinds, holders, waiters *query.Tree }

func newQueueCollector() queueCollector {
	return queueCollector{
		queues:  byLock("", query.Measure{Lengths: true, Wall: true}),
		kinds:   byLock(",kind", query.Measure{}),
		holders: byHolder("holder"),
		waiters: byLock(",waiter,waiter-own", query.Measure{}),
	}
}

func (c *queueCollector) wait(w *blame.Wait) {
	c.queues.AddWait(w)
	c.kinds.AddWait(w)
	c.holders.AddWait(w)
	c.waiters.AddWait(w)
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
		q.class = &class{Lock: q.Lock(), open: n.Open, totals: t}
		q.class.addHolders(c.holders.Root.Child(n.Key), c.holders.Aspects[1], new(query.Node))
		q.Holders = q.class.Holders
		if atLeast(c.kinds.Root.Child(n.Key).Child(string(format.Backlog)).Nanos, 0.5, n.Nanos) {
			q.Kind = format.Backlog
		}
		list = append(list, q)
	}
	return list
}

// isSlight reports whether q's waiting is too little to speak of.
func (q *Queue) isSlight(t *query.Totals) bool {
	return !atLeast(q.Wall, negligibleWall, t.Duration()) && q.Waits.Max < negligibleWait
}

func (q *Queue) finding() Finding {
	f := Finding{Kind: FullPool, Lock: q.Name, Nanos: q.Nanos, Title: "Goroutines queue for " + q.Name}
	if q.Kind == format.Backlog {
		f.Kind = FullChannel
		f.Title = "Senders wait for room in " + q.Name
	}
	h := q.class.mainHolder()
	if h == nil {
		f.Evidence = "Nothing was received or given back while they waited, so the trace cannot say who is behind it."
		f.Advice = "See where the other goroutines are blocked."
		return f
	}
	share := spell.Percent(h.Nanos, q.Nanos)
	f.Site = &h.Site
	if q.Kind == format.Backlog {
		f.Claim = "receives from " + q.Name + " more slowly than others send to it"
		f.Evidence = fmt.Sprintf("For %s of that time they waited for %s to receive.", share, mention(h.Site))
		f.Advice = "The receiver sets the pace: make it faster, or run more of it. A larger buffer only absorbs bursts."
	} else {
		f.Claim = "keeps a part of " + q.Name + ", which others queue for"
		f.Evidence = fmt.Sprintf("%s had what they waited for, for %s of that time.", mention(h.Site), share)
		f.Advice = "Give it back sooner there, or enlarge the pool if what is behind it can take more."
		f.addCause(h.ownCauses, h.Nanos)
	}
	if f.Inner = q.class.heldUpBy(); f.Inner != "" {
		f.Evidence += fmt.Sprintf(" Those who were waited for spent %s of the time behind %s.",
			spell.Percent(q.class.inner[f.Inner], q.Nanos), f.Inner)
		f.Advice = "Fix " + f.Inner + " first. More room here would not help."
	}
	f.speakOfCaller(&h.Charge)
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
