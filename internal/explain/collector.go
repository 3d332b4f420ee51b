package explain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
)

// A Collector observes an analysis. The zero Collector has seen nothing.
type Collector struct {
	classes   map[string]*class
	latest    *class
	wall      blame.Cover
	worst     *Wait
	instances int
}

type class struct {
	name             string
	nanos            int64
	waits            blame.Histogram
	wall             blame.Cover
	thinned          bool
	open             int
	oldestOpen       int64
	openNanos        int64
	holders, waiters map[blame.Frame]*site
	chains           map[chain]int64
	instances        map[instance]*int64
}

// A site is what is known of one line that holds or waits.
type site struct {
	Charge
	passed   int64 // of Nanos, passed on to a root
	toRead   int64 // of Nanos, waited by readers
	reads    bool  // it holds for reading
	holds    int64
	heldTime int64
	longest  int64
}

// A chain is a holder that was itself held up.
type chain struct {
	holder, root blame.Frame
	via          *blame.Class
	asleep       string
}

type instance struct {
	process *blame.Process
	object  ids.Object
}

const (
	maxClasses   = 4096    // later ones are pooled
	maxInstances = 1 << 16 // in all classes; then the smaller are forgotten
)

// Observer returns the observer that fills c.
func (c *Collector) Observer() blame.Observer {
	return blame.Observer{Wait: c.wait, Hold: c.hold}
}

func (c *Collector) class(name string) *class {
	if c.latest != nil && c.latest.name == name {
		return c.latest
	}
	if c.classes[name] == nil && len(c.classes) >= maxClasses {
		name = blame.Other
	}
	if c.latest = c.classes[name]; c.latest == nil {
		if c.classes == nil {
			c.classes = map[string]*class{}
		}
		c.latest = &class{
			name: name, holders: map[blame.Frame]*site{}, waiters: map[blame.Frame]*site{},
			chains: map[chain]int64{}, instances: map[instance]*int64{},
		}
		c.classes[name] = c.latest
	}
	return c.latest
}

func siteIn(sites map[blame.Frame]*site, stack *blame.Stack, p *blame.Process) *site {
	s := sites[stack.Site]
	if s == nil {
		s = &site{Charge: Charge{Site: SiteOf(stack), Stack: stack, Process: p}}
		sites[stack.Site] = s
	}
	return s
}

func (c *Collector) wait(w *blame.Wait) {
	k, p := c.class(w.Lock.Class.Name), w.Lock.Process
	k.nanos, k.thinned = k.nanos+w.Nanos, k.thinned || w.Thinned
	k.waits.Add(min(w.Length, w.Nanos), w.Weight)
	k.wall.Add(w.Start, w.End)
	c.wall.Add(w.Start, w.End)
	siteIn(k.waiters, w.Waiter.Stack, p).Nanos += w.Nanos
	for _, share := range w.Shares {
		holder := siteIn(k.holders, share.Holder.Stack, p)
		holder.Nanos += share.Nanos
		if share.Root != share.Holder {
			holder.passed += share.Nanos
			k.chains[chain{share.Holder.Stack.Site, share.Root.Stack.Site, share.Via, share.Root.Asleep}] += share.Nanos
		}
		if w.Read {
			holder.toRead += share.Nanos
		}
	}
	*c.instance(k, instance{p, w.Lock.Object}) += w.Nanos
	if w.Open {
		k.open, k.oldestOpen, k.openNanos = k.open+1, max(k.oldestOpen, w.Age), k.openNanos+w.Nanos
	}
	if length := min(w.Length, w.Nanos); c.worst == nil || length > c.worst.Nanos {
		c.worst = NewWait(w)
	}
}

// NewWait describes w.
func NewWait(w *blame.Wait) *Wait {
	holders := map[blame.Frame]*site{}
	length := min(w.Length, w.Nanos)
	for _, s := range w.Shares {
		siteIn(holders, s.Holder.Stack, w.Lock.Process).Nanos += Round(float64(s.Nanos) * (float64(length) / float64(w.Nanos)))
	}
	return &Wait{
		Lock: w.Lock.Class.Name, Instance: w.Lock.String(), Mode: blame.ModeName(w.Read), Goroutine: uint64(w.Goroutine.ID),
		Start: w.Start, Nanos: length, Open: w.Open, Waiter: SiteOf(w.Waiter.Stack), Holders: charges(holders),
	}
}

func (c *Collector) instance(k *class, in instance) *int64 {
	if nanos := k.instances[in]; nanos != nil {
		return nanos
	}
	if c.instances++; c.instances > maxInstances {
		c.instances = 0
		for _, k := range c.classes {
			keys := slices.SortedFunc(maps.Keys(k.instances), func(a, b instance) int { return cmp.Compare(*k.instances[a], *k.instances[b]) })
			for _, key := range keys[:len(keys)/2] {
				delete(k.instances, key)
			}
			c.instances += len(k.instances)
		}
	}
	k.instances[in] = new(int64)
	return k.instances[in]
}

func (c *Collector) hold(h *blame.Hold) {
	if h.Stack() == nil {
		return
	}
	s, length := siteIn(c.class(h.Lock.Class.Name).holders, h.Stack(), h.Lock.Process), h.End-h.Start
	if h.Thinned && length < int64(time.Millisecond) { // all that is known is that it was short
		length = 0
	}
	s.reads, s.holds, s.heldTime, s.longest = s.reads || h.Read, s.holds+1, s.heldTime+length, max(s.longest, length)
}

// merged returns one site for each line that has waiting, largest first. Builds
// that differ give one line several frames.
func merged(sites map[blame.Frame]*site) []*site {
	byLine := map[Site]*site{}
	for _, s := range sites {
		if into := byLine[s.Site]; into == nil {
			byLine[s.Site] = new(*s)
		} else {
			into.Nanos, into.passed, into.toRead = into.Nanos+s.Nanos, into.passed+s.passed, into.toRead+s.toRead
			into.holds, into.heldTime = into.holds+s.holds, into.heldTime+s.heldTime
			into.reads, into.longest = into.reads || s.reads, max(into.longest, s.longest)
		}
	}
	maps.DeleteFunc(byLine, func(_ Site, s *site) bool { return s.Nanos == 0 })
	return slices.SortedFunc(maps.Values(byLine), func(a, b *site) int {
		return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), CompareSites(a.Site, b.Site))
	})
}

// CompareSites orders sites by name.
func CompareSites(a, b Site) int {
	return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

func charges(sites map[blame.Frame]*site) []Charge {
	list := []Charge{}
	for _, s := range merged(sites) {
		list = append(list, s.Charge)
	}
	return list
}

// Overview sums up what c has seen.
func (c *Collector) Overview(t *blame.Totals) *Overview {
	o := &Overview{Wall: min(c.wall.Nanos(), t.Duration()), Locks: []Lock{}, Worst: c.worst}
	classes := slices.SortedFunc(maps.Values(c.classes), func(a, b *class) int {
		return cmp.Or(cmp.Compare(b.nanos, a.nanos), cmp.Compare(a.name, b.name))
	})
	classes = slices.DeleteFunc(classes, func(k *class) bool { return k.waits.Count == 0 })
	for _, k := range classes {
		if t.Imported { // each wait has a lock of its own
			clear(k.instances)
		}
		o.Locks = append(o.Locks, Lock{
			Name: k.name, Nanos: k.nanos, Wall: min(k.wall.Nanos(), o.Wall), Waits: NewSpread(&k.waits), OpenWaits: k.open,
			Instances: len(k.instances), Holders: charges(k.holders), Waiters: charges(k.waiters), Histogram: &k.waits,
		})
	}
	o.Findings = find(o, t, classes)
	return o
}
