package explain

import (
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxClasses   = 4096    // later ones are pooled
	maxInstances = 1 << 16 // in all classes; then the smaller are pooled
)

// A Collector gathers what an [Overview] is made from.
type Collector struct {
	Holds *HoldCollector // if set, gains heed the locks that mode all saw and nobody waited for

	census                                    census
	locks, waiters, holders, instances, holds *query.Tree

	queues queueCollector
	worst  *Wait
}

// NewCollector returns a Collector that has seen nothing.
func NewCollector() *Collector {
	chains := query.Joined(query.By("mode,via,root-line,holder-own,cause,cause-stack"))
	c := &Collector{
		locks:     byLock("", query.Measure{Lengths: true, Wall: true}),
		waiters:   byLock(",waiter-line,waiter-own", query.Measure{}),
		holders:   query.NewTree(append(query.By("lock,holder-line"), chains), query.Measure{}),
		instances: byLock(",process,instance", query.Measure{}),
		holds:     byLock(",holder-line,mode", query.Measure{}),
		queues:    newQueueCollector(),
	}
	c.census.classes = map[string]*users{}
	c.holders.MaxBranches = maxClasses
	c.instances.MaxLeaves = maxInstances
	return c
}

// byLock returns a tree by class, and then by further aspects.
func byLock(further string, m query.Measure) *query.Tree {
	t := query.NewTree(query.By("lock"+further), m)
	t.MaxBranches = maxClasses
	return t
}

// Observer returns the observer that fills c.
func (c *Collector) Observer() query.Observer {
	return query.Observer{Aspects: c.holders.Aspects, Wait: c.wait, Queue: c.queue, Hold: c.hold, Note: c.census.Note}
}

func (c *Collector) queue(w *blame.Wait) {
	c.queues.wait(w)
	c.census.wait(w)
}

func (c *Collector) wait(w *blame.Wait) {
	c.census.wait(w)
	c.locks.AddWait(w)
	c.waiters.AddWait(w)
	c.holders.AddWait(w)
	c.instances.AddWait(w)
	if c.worst == nil || w.Longest() > c.worst.Nanos && !IsHarness(w.Lock.Class.Name) {
		c.worst = NewWait(w)
	}
}

func (c *Collector) hold(h *blame.Hold) {
	c.census.hold(h)
	if h.Stack() == nil {
		return
	}
	end := h.End
	if h.End-h.Start < h.Blur { // all that is known is that it was short
		end = h.Start
	}
	c.holds.Add(query.OfHold(h, h.Holder()), h.Start, end)
}

// Overview sums up what c has seen.
func (c *Collector) Overview(t *query.Totals) *Overview {
	o := &Overview{Wall: min(c.locks.Root.Wall.Nanos(), t.Duration()), Locks: []Lock{}, Worst: c.worst}
	if o.Worst != nil && t.Origin > firstDate {
		o.Worst.Time = time.Unix(0, t.Origin+o.Worst.Start).UTC()
	}
	o.Queues = c.queues.list()
	var classes []*class
	for _, n := range c.locks.Root.Children() {
		k := c.class(n, t)
		k.Wall = min(k.Wall, o.Wall)
		classes = append(classes, k)
		o.Locks = append(o.Locks, k.Lock)
	}
	c.estimate(o, t, classes)
	o.Findings = find(o, t, classes)
	return o
}

// charges returns the children of n, which are the lines of the aspect a.
func charges(n *query.Node, a query.Aspect) []Charge {
	list := []Charge{}
	for _, line := range n.Children() {
		if line.Nanos > 0 {
			list = append(list, chargeOf(line, a))
		}
	}
	sortCharges(list)
	return list
}

func chargeOf(line *query.Node, a query.Aspect) Charge {
	if line.Example == nil {
		return Charge{Site: symbol.Site{Function: line.Key}, Nanos: line.Nanos, State: blame.Unknown}
	}
	c := newCharge(a.Caller(line.Example), line.Example.Process, line.Nanos)
	c.Via = viaOf(line.Children(), a)
	return c
}

// IsHarness reports whether a class is one of package testing's own, which no user can fix.
func IsHarness(class string) bool { return strings.HasPrefix(class, "testing.") }
