package flow

import "slices"

// An Effect is what the removal of a limit would do for a flow.
type Effect struct {
	Limit *Limit
	Flow  *Flow

	Share float64 // of the flow's time, that which passes through the limit
	Tail  float64 // the same for the slowest of its requests
	IsOwn bool    // most of that is waited by the flow's own goroutines, and not by those that they wait for

	IsWoken bool // for most of it they have been woken, and have no CPU

	Gain     float64 // how many times as much it could do; 0 if the trace cannot say what would be next
	Next     *Limit  // that bounds the gain; nil if that is only the load
	IsUnsure bool    // the CPUs may bound it, and it is not known how much of them was free

	// Unseen is a class of lock that has had hardly any waiters, but would be full first if it has only one
	// instance; or "".
	Unseen string

	saved  float64 // of the flow's time
	relief float64 // how many times as quick its work would be; at least the gain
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
	e.IsWoken = 2*t.woken > t.passes

	if f.Requests != nil && x.Class != nil {
		e.Tail = f.Requests.Tail(x.Name)
	}
	if f.server != nil { // the time for which they queue shrinks as that does
		e.saved = max(e.saved, f.server.weigh(e.saving)/f.server.total)
	}
	e.Gain = speedUp(e.saved)
	if x.Kind == CPUs { // nobody has CPUs without end, but twice as many can be had
		e.Gain = min(e.Gain, max(2, f.Load.Capacity/f.Load.Available()))
	} else if x.isHeld() && !e.IsOwn && f.Group.isStage && f.Group.hasPhases() {
		e.Next = m.stageLimit(f.Group) // the rest of its time is its own work
	}
	e.relief = e.Gain
	if e.Gain < 1+trifle { // there may be thousands such
		return e
	}
	if x.isHeld() && !e.IsOwn && m.groups != nil {
		e.bound(nil, m.needOfItself(f, x))
	}
	for _, other := range m.limits {
		if other != x && other.Class != nil && other.Kind != Backlog && !other.Class.IsNoOnes {
			e.bound(other, m.needOfClass(e, other))
		}
	}
	m.boundByStages(e)
	if x.Kind != CPUs && f.Load.Capacity > 0 {
		e.IsUnsure = e.Gain*f.cpuNeed > 1 && (m.maySpin || f.Load.Unsure && !f.Load.IsFull())
		if !m.maySpin {
			e.bound(m.cpus, f.cpuNeed)
		}
	}
	e.relief = e.Gain
	if x.isHeld() && x.Class != nil {
		e.bound(nil, m.unhindered(e))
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

func (e *Effect) saving(l *leg) float64 { return e.Flow.saving(l, e.Limit) }

// tallyOf returns the time of f at x.
func (m *Model) tallyOf(f *Flow, x *Limit) tally {
	if x.Kind == CPUs {
		saved := f.Group.weigh(func(l *leg) float64 { return f.saving(l, x) })
		others := f.Group.weigh(func(l *leg) float64 {
			if len(l.turns) == 0 || l.turns[0].how != joins {
				return 0
			}
			return f.saving(l, x)
		})
		return tally{passes: saved, saved: saved, nearest: saved, own: saved - others}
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

// busy returns the share of its time for which the stage g is busy while f has work, and that of its busiest goroutine.
func (f *Flow) busy(g *Group) (all, busiest float64) {
	if g.Busy == 0 {
		return 0, 0
	}
	all = f.shareOf(g, g.Busy*g.total)
	return all, max(all, f.shareOf(g, g.size()*g.hardest))
}

// uneven is the share by which one goroutine must be busier than its stage, to be told apart.
const uneven = 0.2

// Busy returns how busy the stage g is while f has work. If one of its goroutines is far busier, it is of that one.
func (f *Flow) Busy(g *Group) (share float64, isOfOne bool) {
	all, busiest := f.busy(g)
	if g.Goroutines() > 1 && busiest > all+uneven {
		return busiest, true
	}
	return all, false
}

// IsFull reports whether the stage of e's limit cannot do more. If others hand it their items, or do not wait for it at
// all, one of its goroutines is enough for that.
func (e *Effect) IsFull() bool {
	g := e.Limit.Stage
	if g == nil || !g.isStage || g.IsPaced {
		return false
	}
	all, busiest := e.Flow.busy(g)
	return all >= fullStage || busiest >= fullStage && (g.isMuch(g.backlog) || e.Flow.Group == g)
}

// IsInput reports whether the flow only waits for the output of the stage that is e's limit, if at all.
func (e *Effect) IsInput() bool {
	return e.Flow.Requests == nil && !e.Limit.Stage.isMuch(e.Limit.Stage.backlog) && !e.Flow.Group.calls(e.Limit.Stage)
}

// IsBeside reports whether those who wait for e's limit work for the flow, and are not the ones that it waits for.
func (e *Effect) IsBeside() bool {
	g := e.Flow.Group
	isBehindFlow := func(l *leg) bool { return slices.Contains(g.Strands, l.turns[0].strand) }
	return g.HasEmployees() && e.Share < noticedShare && !slices.ContainsFunc(e.Limit.waits, isBehindFlow)
}
