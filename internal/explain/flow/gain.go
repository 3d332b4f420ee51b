package flow

import (
	"maps"
	"slices"
)

// An Effect is what the removal of a limit would do for a flow.
type Effect struct {
	Limit *Limit
	Flow  *Flow

	Share float64 // of the flow's time, that which passes through the limit
	Tail  float64 // the same for the slowest of its requests
	IsOwn bool    // most of that is waited by the flow's own goroutines, and not by those that they wait for

	Gain     float64 // how many times as much it could do; 0 if the trace cannot say what would be next
	Next     *Limit  // that bounds the gain; nil if that is only the load
	IsUnsure bool    // the CPUs may bound it, and it is not known how much of them was free

	// Unseen is a class of lock that has had hardly any waiters, but would be full first if it has only one
	// instance; or "".
	Unseen string

	saved float64 // of the flow's time
}

// MaxGain bounds every gain.
const MaxGain = 1000

func speedUp(saved float64) float64 { return 1 / max(1-saved, 1.0/MaxGain) }

// effect works out that of x on f.
func (m *Model) effect(f *Flow, x *Limit) *Effect {
	if f.members == nil {
		m.findMembers(f)
	}
	t := m.tallyOf(f, x)
	e := &Effect{Limit: x, Flow: f, Share: min(t.passes/f.time, 1), saved: min(t.saved/f.time, 1)}
	e.IsOwn = t.own > 0 && 2*t.own >= t.passes
	if f.Requests != nil && x.Class != nil {
		e.Tail = f.Requests.Tail(x.Name)
	}
	if f.server != nil { // the time for which they queue shrinks as that does
		e.saved = max(e.saved, f.server.weigh(e.saving)/f.server.total)
	}
	e.Gain = speedUp(e.saved)
	if x.Kind == CPUs { // nobody has CPUs without end, but twice as many can be had
		e.Gain = min(e.Gain, max(2, f.Load.Capacity/f.Load.Available()))
	} else if x.isHeld() && !e.IsOwn && f.Group.hasPhases() {
		e.Next = m.stageLimit(f.Group) // the rest of its time is its own work
	}
	// A flow waits for the last of many, who has waited longest. The others still have their work inside to do, and no
	// more of them can do that at once than have queued.
	if class := x.Class; x.isHeld() && !e.IsOwn && m.groups != nil && class != nil && class.Waited > 0 {
		holding := class.Busy * float64(max(x.Holders, 1))
		e.bound(nil, m.heldBy(f, x, func(*leg) float64 { return 1 })*holding/(holding+class.Waited))
	}
	for _, other := range m.limits {
		if other != x && other.Class != nil && other.Kind != Backlog && !other.Class.IsNoOnes {
			e.bound(other, m.needOfClass(e, other))
		}
	}
	m.boundByStages(e)
	if x.Kind != CPUs && f.Load.Capacity > 0 {
		need := m.needOfCPUs(f)
		e.IsUnsure = e.Gain*need > 1 && (m.maySpin || f.Load.Unsure && !f.Load.IsFull())
		if !m.maySpin {
			e.bound(m.cpus, need)
		}
	}
	e.Unseen = m.unseenLimit(e)
	return e
}

// bound lowers the gain of e to what a limit allows, which would be needed for that share of the time.
func (e *Effect) bound(by *Limit, need float64) {
	if gain := speedUp(1 - min(need, 1)); gain < e.Gain {
		e.Gain = gain
		e.Next = by
	}
}

// tallyOf returns the time of f at x.
func (m *Model) tallyOf(f *Flow, x *Limit) tally {
	if x.Kind == CPUs {
		saved := f.Group.weigh(func(l *leg) float64 { return f.saving(l, x) })
		return tally{passes: saved, saved: saved, nearest: saved}
	}
	t := *f.tallies[x]
	// A caller of a stage waits for its own item too, however many goroutines that has.
	if x.Kind == Stage && (f.Requests != nil || f.Group.calls(x.Stage)) {
		answers := f.Group.sum(func(l *leg) bool { return l.isSavedBy(x) && m.firstWait(l).how == takes })
		t.saved -= min(answers, x.Stage.Busy*x.Stage.total)
	}
	return t
}

// saving returns the part of l that would be gone without x.
func (f *Flow) saving(l *leg, x *Limit) float64 {
	switch {
	case x.Kind == CPUs && l.ending == starving, l.isSavedBy(x):
		return 1
	case x.Kind == CPUs && l.ending <= calling:
		return f.offCPU
	default:
		return 0
	}
}

// needOfClass returns the share of the time for which the flow of e would still hold the lock or the pool y. What
// others hold it for does not grow with the flow.
func (m *Model) needOfClass(e *Effect, y *Limit) float64 {
	f, x := e.Flow, e.Limit
	if !f.uses(y) && (x.Class == nil || f.Group.Strands != nil && len(y.waits) > 0 || !x.Class.Overlaps(y.Name)) {
		return 0
	}
	need := m.heldBy(f, y, func(l *leg) float64 { return 1 - e.saving(l) })
	// Behind another limit it has few waiters, and so few events. But the stacks show who is inside it.
	if y.Class.IsSingle && x.Kind != CPUs {
		need = max(need, f.inside[y.Name])
	}
	return need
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
	share := y.Class.Busy * f.period.share(y.Class.Demand) / f.period.length()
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
	stages := slices.DeleteFunc(slices.Clone(f.members[1:]), func(g *Group) bool { return g == x.Stage })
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

func (e *Effect) saving(l *leg) float64 { return e.Flow.saving(l, e.Limit) }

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

// Busy returns the share of its time for which the stage of e's limit is busy, while the flow has work; and that of its
// busiest goroutine.
func (e *Effect) Busy() (all, busiest float64) {
	g := e.Limit.Stage
	all = e.Flow.shareOf(g, g.Busy*g.total)
	if g.Busy == 0 {
		return 0, 0
	}
	return all, max(all, e.Flow.shareOf(g, g.size()*g.hardest))
}

// IsFull reports whether the stage of e's limit cannot do more. If others hand it their items, or do not wait for it at
// all, one of its goroutines is enough for that.
func (e *Effect) IsFull() bool {
	g := e.Limit.Stage
	if g == nil || !g.isStage || g.IsPaced {
		return false
	}
	all, busiest := e.Busy()
	return all >= fullStage || busiest >= fullStage && (g.isMuch(g.backlog) || e.Flow.Group == g)
}

// IsInput reports whether the flow only waits for the output of the stage that is e's limit, if at all.
func (e *Effect) IsInput() bool {
	return e.Flow.Requests == nil && !e.Limit.Stage.isMuch(e.Limit.Stage.backlog) && !e.Flow.Group.calls(e.Limit.Stage)
}
