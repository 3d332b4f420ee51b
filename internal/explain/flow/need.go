package flow

import (
	"maps"
	"slices"
)

// This file says how much of each other limit a flow would still need, once one is gone.

// needOfClass returns the share of the time for which the flow of e would still hold the lock or the pool y. What
// others hold it for does not grow with the flow.
func (m *Model) needOfClass(e *Effect, y *Limit) float64 {
	f, x := e.Flow, e.Limit
	if !f.uses(y) && (x.Class == nil || f.Group.Strands != nil && len(y.waits) > 0 || !x.Class.Overlaps(y.Name)) {
		return 0
	}
	need := m.heldBy(f, y, func(l *leg) float64 { return 1 - e.saving(l) })
	// Behind another limit it has few waiters, and so few events. But the stacks show who is inside it.
	if y.Class.IsSingle && x.Kind != CPUs && f.inside[y.Name] < 1+tied {
		need = max(need, f.inside[y.Name])
	}
	return need
}

// needOfItself returns the share of the time that the work inside x would still take. A flow waits for the last of
// many, which has waited longest. But the others have their work to do too, and no more can do that at once than
// have queued.
func (m *Model) needOfItself(f *Flow, x *Limit) float64 {
	if x.Class == nil || x.Class.Waited == 0 {
		return 0
	}
	holding := x.Class.Busy * float64(max(x.Holders, 1))
	return m.heldBy(f, x, func(*leg) float64 { return 1 }) * holding / (holding + x.Class.Waited)
}

// unhindered returns the share of the time for which the lock or the pool of e has been no obstacle, as far as others
// have held it. A job that keeps a lock for half of the time may be nearly all of a request's latency. But the other
// half would serve no more requests without it.
func (m *Model) unhindered(e *Effect) float64 {
	f, class := e.Flow, e.Limit.Class
	behindOthers := f.Group.sum(func(l *leg) bool {
		return l.isSavedBy(e.Limit) && slices.ContainsFunc(l.turns, func(t turn) bool {
			holder := m.byStrand[t.strand]
			return t.class == class.Name && holder != nil && !m.grows(f, holder)
		})
	})
	free := 1 - f.During(class, class.Wall)
	return free * min(behindOthers/(e.saved*f.time), 1)
}

// unseenLimit returns the class that the flow of e is most inside of, if a single lock could not keep up with the gain.
func (m *Model) unseenLimit(e *Effect) (class string) {
	most := backgroundGain / e.Gain
	for _, name := range slices.Sorted(maps.Keys(e.Flow.inside)) {
		l := m.byClass[name]
		isSeen := l != nil && (l == e.Limit || l.Class != nil && (l.Class.IsSingle || l.Class.IsSeveral))
		if need := e.Flow.inside[name]; !isSeen && most < need && need < 1 {
			class, most = name, need
		}
	}
	return class
}

// heldBy returns the share of the time for which f holds the lock or the pool y while somebody waits. Each wait counts
// for a part.
func (m *Model) heldBy(f *Flow, y *Limit, part func(*leg) float64) float64 {
	share := f.During(y.Class, y.Class.Busy)
	var waited, counted float64
	for _, l := range y.waits {
		waited += l.nanos
		if holder := m.byStrand[l.turns[0].strand]; holder == nil || m.grows(f, holder) {
			counted += l.nanos * part(l)
		}
	}
	if waited == 0 {
		return share
	}
	return share * counted / waited
}

// grows reports whether g would have more to do if f did more.
func (m *Model) grows(f *Flow, g *Group) bool {
	employer := m.employerOf(g)
	return slices.Contains(f.members, employer) || f.Requests != nil && employer.serves()
}

// needOfCPUs returns the share of the CPUs that would grow with f, out of what the rest leaves of them. Whatever has
// input from the network may be a client of f's, or serve it.
func (m *Model) needOfCPUs(f *Flow) float64 {
	if f.Load.IsFull() {
		return f.Load.Useful()
	}
	var all, apart float64
	for _, g := range m.groups {
		computed := g.computed * f.period.share(&g.active)
		all += computed
		if !m.grows(f, g) && m.employerOf(g).isApart {
			apart += computed
		}
	}
	useful := f.Load.CPU - f.Load.Overhead
	apart *= min(useful/max(all, 1), 1)
	return (useful - apart) / (f.Load.Available() - apart)
}

// boundByStages finds the stage of the flow that would be full first.
func (m *Model) boundByStages(e *Effect) {
	f, x := e.Flow, e.Limit
	// The goroutines of the requests are as many as the clients that come.
	isNoLimit := func(g *Group) bool {
		return g == x.Stage || g == f.client || f.Requests != nil && g != f.server && g.serves()
	}
	stages := slices.DeleteFunc(slices.Clone(f.members[1:]), isNoLimit)
	left := 1 - e.saved // of the time that the flow takes now
	for _, g := range stages {
		if !g.hasPhases() {
			left = max(left, m.needOfStage(e, g))
		}
	}
	for _, g := range stages {
		own := m.needOfStage(e, g)
		var joined float64 // the share for which it would wait for others to finish
		for _, other := range m.Stages {
			if slices.Contains(f.members, other) {
				joined += g.joined[other] * left / g.total
			} else if g.joined[other] > 0 {
				joined += g.joined[other] * (1 - other.weigh(e.saving)/other.total) / g.total
			}
		}
		// One that only waits for the flow to finish takes as long as that, and is no further limit.
		if g.isMuch(own*g.total) || own+joined > left+tied {
			e.bound(m.stageLimit(g), own+joined)
		}
	}
}

// needOfStage returns the share of its time for which g would still be needed.
func (m *Model) needOfStage(e *Effect, g *Group) float64 {
	sufferers := e.Flow.Group
	isWaiter := g.isMuch(g.sum(func(l *leg) bool { return len(l.through) > 0 && l.through[0] == e.Limit }))
	// An idle stage is woken by its timer, too. That is no limit unless the flow waits for it.
	isPaced := sufferers.isMuch(sufferers.sum(func(l *leg) bool { return m.timerOf(l) == g }))
	needed := g.weigh(func(l *leg) float64 {
		first := m.firstWait(l)
		isNeeded := first.isLock || g.isNeeded(l, first) || isWaiter && l.ending == listening && first == wait{}
		if l.ending == timing && len(l.turns) == 0 {
			isNeeded = isPaced
		}
		if !isNeeded {
			return 0
		}
		return 1 - e.saving(l)
	})
	if g.isMuch(g.backlog) && e.Limit.Kind != CPUs { // each of its goroutines may have a channel of its own
		needed = max(needed, g.size()*g.hardest)
	}
	return e.Flow.shareOf(g, needed)
}

// shareOf returns which part of the time of the stage g so many nanoseconds are, while f has work.
func (f *Flow) shareOf(g *Group, nanos float64) float64 {
	var period float64
	for _, s := range f.period {
		period += float64(max(min(s.end, g.end)-max(s.begin, g.begin), 0))
	}
	if g.hasPhases() || g.IsPaced || period == 0 {
		return min(nanos/g.total, 1)
	}
	return min(nanos*f.period.share(&g.active)/(g.size()*period), 1)
}

// During returns which share of the time in which f has work so many nanoseconds of the class c are.
func (f *Flow) During(c *Class, nanos float64) float64 {
	return nanos * f.period.share(c.Demand) / f.period.length()
}
