package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
)

// A Model has the flows of a trace, and their limits.
type Model struct {
	Stages   []*Group   // busiest first
	Outcomes []*Outcome // the most worth having first

	groups   []*Group
	byStrand map[*graph.Strand]*Group
	flows    []*Flow
	served   float64 // nanoseconds in which there was work, if there are main flows; or else 0

	limits      []*Limit
	byClass     map[string]*Limit
	outcomes    map[string]*Outcome // by class
	cpus, peers *Limit
	load        blame.Load // of the whole trace
	onThreads   float64    // nanoseconds for which goroutines were running, or in system calls
	loads       blame.Loads
	maySpin     bool
}

// Evidence is what a trace has beside the wait graph.
type Evidence struct {
	Duration int64
	Loads    blame.Loads
	MaySpin  bool // some of the CPU time may be spinning that is not known as such
	Classes  []*Class
	Requests map[string]*Requests // the kinds that are work of their own, by name, if it has the wait graph
	Sketches []Sketch             // if it has none
}

// Model sorts out what c has seen.
func (c *Collector) Model(e *Evidence) *Model {
	m := &Model{
		groups:   groupsOf(c.strands),
		byStrand: map[*graph.Strand]*Group{},
		byClass:  map[string]*Limit{},
		outcomes: map[string]*Outcome{},
		cpus:     &Limit{Kind: CPUs},
		peers:    &Limit{Kind: Peers},
		loads:    e.Loads,
		load:     e.Loads.During(math.MinInt64/2, math.MaxInt64/2),
		maySpin:  e.MaySpin,
	}
	m.limits = []*Limit{m.cpus, m.peers}
	for _, class := range e.Classes {
		m.classLimit(class.Name, class.Kind).Class = class
	}
	m.sortGroups(c, float64(e.Duration))
	m.addFlows(c, e)
	for class, use := range c.pools {
		if l := m.byClass[class]; l != nil {
			m.describePool(l, use)
		}
	}
	m.rank()
	return m
}

// sortGroups finds the stages, and who waits for whom.
func (m *Model) sortGroups(c *Collector, duration float64) {
	for _, g := range m.groups {
		g.measureStrands(c.byStrand)
		m.onThreads += g.computed + g.sum(func(l *leg) bool { return len(l.turns) == 0 && l.ending == calling })
		for _, s := range g.Strands {
			m.byStrand[s] = g
		}
	}
	m.findStages(duration)
	for _, g := range m.groups {
		m.tie(g)
		if employer := m.employerOf(g); employer != g {
			employer.employees = append(employer.employees, g)
		}
	}
	for _, g := range m.Stages {
		m.findInput(g)
	}
	for _, g := range m.Stages {
		m.describe(g)
	}
	slices.SortStableFunc(m.Stages, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Busy, a.Busy), cmp.Compare(a.Function, b.Function), a.Creator.Compare(b.Creator))
	})
}

// findStages tells the standing goroutines from the short-lived. Those that live for half of the trace are standing.
// So are those that are started once, for a good part of it, if nobody waits for them to finish.
func (m *Model) findStages(duration float64) {
	for _, g := range m.groups {
		isLong := g.life >= duration/2 || g.Creator == graph.MainSite
		if !isLong {
			g.owner = m.ownerOf(g, duration)
		}
		g.isStage = isLong || g.owner == nil && g.life >= float64(g.Period())/2 && g.life >= 2*tied*duration
		g.isStage = g.isStage && g.Function != "" && g.total > 0
		if g.isStage {
			m.Stages = append(m.Stages, g)
		}
	}
}

// ownerOf returns the group that has started the goroutines of g, if it waits for them to finish; or else nil. Of
// several that are gathered only the last is seen to be waited for, so it is enough that it waits for short-lived
// descendants of its own meanwhile.
func (m *Model) ownerOf(g *Group, duration float64) *Group {
	parent := m.parentOf(g)
	if parent == nil {
		return nil
	}
	var joined amount
	for _, l := range parent.legs {
		t := l.firstTurn()
		if t.how != joins && t.how != borrows || l.end < g.begin || g.end < l.begin {
			continue
		}
		if other := m.byStrand[t.strand]; other != nil && other.life < duration/2 && m.descends(other, parent) {
			joined.add(l.amount)
		}
	}
	if parent.lasts(joined, g.Period()) {
		return parent
	}
	return nil
}

func (m *Model) parentOf(g *Group) *Group {
	for _, s := range g.Strands {
		if parent := m.byStrand[s.Parent()]; parent != nil && parent != g {
			return parent
		}
	}
	return nil
}

// ancestorOf returns the nearest that fits, of g and the groups from which its goroutines descend; or nil.
func (m *Model) ancestorOf(g *Group, fits func(*Group) bool) *Group {
	for parents := 0; g != nil && !fits(g) && parents < len(m.groups); parents++ {
		g = m.parentOf(g)
	}
	return g
}

// descends reports whether g is the ancestor, or has been started by it in any number of steps.
func (m *Model) descends(g, ancestor *Group) bool {
	return m.ancestorOf(g, func(other *Group) bool { return other == ancestor }) == ancestor
}

// carrierOf returns the stage that has had the task in the leg l, or nil.
func (m *Model) carrierOf(l *leg) *Group {
	if g := m.byStrand[l.carrier]; g != nil && g.isStage {
		return g
	}
	return nil
}

// employerOf returns the group that g works for in the end, which is g if it has no owner.
func (m *Model) employerOf(g *Group) *Group {
	for owners := 0; g.owner != nil && owners < len(m.groups); owners++ {
		g = g.owner
	}
	return g
}

// A wait is the first on a route that is not for a short-lived goroutine, unless that works for another stage.
// The zero wait is none: the time is the waiter's own.
type wait struct {
	isLock  bool // or a pool that standing goroutines share
	isInput bool // from a short-lived goroutine that another stage has started
	stage   *Group
	how     how
}

func (m *Model) firstWait(l *leg) wait {
	for _, t := range l.turns {
		switch other := m.byStrand[t.strand]; {
		case t.how == locks, t.how == borrows && (other == nil || other.isStage):
			return wait{isLock: true}
		case other != nil && other.isStage:
			return wait{stage: other, how: t.how}
		case other != nil && l.of != nil:
			if stage := m.employerOf(other); stage.isStage && stage != m.employerOf(l.of) {
				return wait{stage: stage, how: takes}
			}
		}
	}
	return wait{isInput: l.isInput}
}

// findInput marks the legs in which the stage g has waited for its senders, or for short-lived goroutines that do not
// work for it. Behind a backlog those may have been started to answer it, unless they serve requests.
func (m *Model) findInput(g *Group) {
	for i := range g.legs {
		t := g.legs[i].firstTurn()
		other := m.byStrand[t.strand]
		leadsTo := func(sender *Group) bool { return m.descends(sender, other) }
		switch {
		case other == nil || t.how != takes && t.how != joins:
		case other.isStage:
			g.legs[i].isInput = !t.isAsked && slices.ContainsFunc(g.senders, leadsTo)
		case !g.isMuch(g.backlog) || other.serves():
			starter := m.ancestorOf(other, func(a *Group) bool { return a.isStage })
			g.legs[i].isInput = starter != nil && starter != g
		}
	}
}

// tie notes which stages g waits for.
func (m *Model) tie(g *Group) {
	for i := range g.legs {
		l := &g.legs[i]
		m.chargeSleeper(l)
		first := m.firstWait(l)
		if first.stage == nil || first.stage == g {
			continue
		}
		g.addWait(first.stage, l.amount)
		switch first.how {
		case joins:
			g.joined[first.stage] += l.nanos
		case hands:
			first.stage.backlog += l.nanos
			if !slices.Contains(first.stage.senders, g) {
				first.stage.senders = append(first.stage.senders, g)
			}
		}
		if root := m.timerOf(l); root != nil && first.how != joins {
			root.forTimers += l.nanos
		}
	}
}

// chargeSleeper notes if l has waited for a lock or a pool whose holder was asleep. Many may wait for one sleep.
func (m *Model) chargeSleeper(l *leg) {
	if len(l.turns) != 1 || l.ending != napping && l.ending != resting {
		return
	}
	x, holder := m.byClass[l.turns[0].class], m.byStrand[l.turns[0].strand]
	if holder != nil && x != nil && x.isHeld() && x.Class != nil {
		holder.dozed += l.nanos * x.Class.Wall / max(x.Class.Waited, 1)
	}
}

// timerOf returns the group whose timer l has waited for, or nil if it is no other's.
func (m *Model) timerOf(l *leg) *Group {
	if l.ending != timing || len(l.turns) == 0 {
		return nil
	}
	return m.byStrand[l.turns[len(l.turns)-1].strand]
}

// isWork reports whether the leg l, which has had no wait, is time for which g is needed. A timer is so only if
// others wait for it, since it is then their input. A reader that is idle on the network looks like one that is the
// limit, so the network is so only if others wait to hand g more.
func (g *Group) isWork(l *leg) bool {
	switch l.ending {
	case timing:
		return len(l.turns) > 0 || g.isMuch(g.forTimers)
	case listening:
		return g.isMuch(g.backlog)
	case resting:
		return g.hasPhases() || g.isMuch(g.backlog) && g.active.Total() < tied*g.total // it has no other work
	default:
		return l.ending != idling
	}
}

// isNeeded reports whether the leg l of g, whose first wait is given, is its own work. Behind a backlog that includes
// waiting for a stage that reads its answers from the network.
func (g *Group) isNeeded(l *leg, first wait) bool {
	isRemote := first.stage != nil && first.how != joins && l.ending == listening && !l.isInput &&
		!slices.ContainsFunc(l.turns, func(t turn) bool { return t.how == locks })
	return (first == wait{} || isRemote) && g.isWork(l)
}

// describe sets what is told of the stage g.
func (m *Model) describe(g *Group) {
	// A goroutine that does nothing but sleep, and has to do with no other, is idle. One that has been woken by
	// another, and then sleeps again and again, may be behind with its items.
	var naps amount
	for _, l := range g.legs {
		if l.ending == napping && len(l.turns) == 0 {
			naps.add(l.amount)
		}
	}
	isAlone := !g.isMuch(g.sum(func(l *leg) bool { return len(l.turns) > 0 && m.firstWait(l).stage == nil })) &&
		(len(g.waits) == 0 || !g.recurs(naps))
	for _, other := range m.groups {
		isAlone = isAlone && !other.waitsFor(g) && !g.waitsFor(other) && !g.follows(other)
		if g.waitsFor(other) && g.waits[other].nanos > g.waits[g.Awaited].nanos {
			g.Awaited = other
		}
	}
	isBusy := func(l *leg) bool {
		return g.isNeeded(l, m.firstWait(l)) && (l.ending != napping || len(l.turns) > 0 || !isAlone)
	}
	g.isApart = g.computed > 0 && !slices.ContainsFunc(m.membersOf(g), func(member *Group) bool {
		return member.serves() || member.isMuch(member.sum(func(l *leg) bool { return l.ending == listening }))
	})
	busy := max(g.sum(isBusy), g.dozed)
	g.Busy = math.Round(1000*busy/max(g.total, 1)) / 1000
	g.IsPaced = 2*g.sum(func(l *leg) bool { return l.ending == timing && len(l.turns) == 0 && isBusy(l) }) > busy
}
