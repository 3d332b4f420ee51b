package explain

import (
	"cmp"
	"slices"
	"strings"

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
	census                                    census
	locks, waiters, holders, instances, holds *query.Tree

	queues   queueCollector
	requests *RequestCollector
	stages   stageCollector
	usage    *HoldCollector
	worst    *Wait

	// unfiltered is for the gains, if a filter leaves something out.
	unfiltered *Collector
}

// NewCollector returns a Collector that has seen nothing.
func NewCollector() *Collector {
	c := &Collector{
		locks:     byLock("", query.Measure{Lengths: true, Wall: true}),
		waiters:   byLock(",waiter-line,waiter-own", query.Measure{}),
		holders:   byHolder("holder-line"),
		instances: byLock(",process,instance", query.Measure{}),
		holds:     byLock(",holder-line,mode", query.Measure{}),
		queues:    newQueueCollector(),
		requests:  NewRequestCollector(),
		stages:    newStageCollector(),
		usage:     NewHoldCollector(),
	}
	c.census.byClass = map[string]*users{}
	c.instances.MaxLeaves = maxInstances
	return c
}

// byLock returns a tree by class, and then by further aspects.
func byLock(further string, m query.Measure) *query.Tree {
	t := query.NewTree(query.By("lock"+further), m)
	t.MaxBranches = maxClasses
	return t
}

// byHolder returns a tree by class and holder, whose leaves tell roots and causes apart.
func byHolder(holder string) *query.Tree {
	chains := query.Joined(query.By("mode,via,root-line,holder-stack,cause,cause-stack"))
	t := query.NewTree(append(query.By("lock,"+holder), chains), query.Measure{})
	t.MaxBranches = maxClasses
	return t
}

// Observer returns the observer that fills c.
func (c *Collector) Observer() query.Observer {
	return query.Observer{
		Aspects:    c.holders.Aspects,
		Wait:       c.wait,
		Queue:      c.queue,
		Hold:       c.hold,
		Loan:       c.queues.loan,
		Note:       c.requests.note,
		Path:       c.requests.path,
		Unfiltered: c.observeAll,
	}
}

func (c *Collector) observeAll(m *query.Matcher) blame.Observer {
	if !m.Selects() {
		return blame.Observer{Stint: c.stages.stint}
	}
	c.unfiltered = NewCollector()
	o := c.unfiltered.Observer()
	return blame.Observer{Wait: o.Wait, Queue: o.Queue, Hold: o.Hold, Note: o.Note, Path: o.Path, Stint: c.stages.stint}
}

func (c *Collector) queue(w *blame.Wait) {
	c.queues.wait(w)
	c.census.wait(w)
	c.requests.own.wait(w)
}

func (c *Collector) wait(w *blame.Wait) {
	c.census.wait(w)
	c.requests.own.wait(w)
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
	c.usage.hold(h)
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
	o, classes := c.gather(t)
	whole, wholeClasses := o, classes
	if c.unfiltered != nil {
		whole, wholeClasses = c.unfiltered.gather(t)
	}
	e := cmp.Or(c.unfiltered, c).newEstimator(whole, t, wholeClasses, &c.stages.flows)
	// A semaphore has a lock inside, which goes by the same name.
	isInQueue := func(k *class) bool { return e.classes[k.Name] != nil && e.classes[k.Name].Queue != "" }
	o.Model = e.model
	o.hasFigures = hasFigures(t)
	o.Stages = c.stages.stages(e.model)
	o.Computing = c.stages.computing(&t.Load)
	for _, k := range classes {
		k.Gain = e.gain(k.Name)
		if isInQueue(k) {
			k.Gain = Gain{isHarmless: true}
		}
		o.Locks = append(o.Locks, k.Lock)
	}
	for i := range o.Queues {
		o.Queues[i].setGain(e.gain(o.Queues[i].Name))
	}
	o.Findings = find(o, t, slices.DeleteFunc(classes, isInQueue))
	return o
}

// gather returns an overview without its locks, gains and findings, and the classes of the locks.
func (c *Collector) gather(t *query.Totals) (o *Overview, classes []*class) {
	o = &Overview{
		Wall:     min(c.locks.Root.Wall.Nanos(), t.Duration()),
		Locks:    []Lock{},
		Queues:   c.queues.list(t),
		Worst:    c.worst,
		Holds:    c.usage.Locks(t),
		Requests: c.requests.Requests(t),
	}
	if o.Worst != nil {
		o.Worst.Time = dateOf(t.Origin, o.Worst.Start)
	}
	for _, n := range c.locks.Root.Children() {
		k := c.class(n, t)
		k.Wall = min(k.Wall, o.Wall)
		classes = append(classes, k)
	}
	return o, classes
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
	c.findCallers(line.Children(), a)
	return c
}

// IsHarness reports whether a class is one of package testing's own, which no user can fix.
func IsHarness(class string) bool { return strings.HasPrefix(class, "testing.") }
