package flow

import (
	"cmp"
	"slices"
)

// An Outcome is what the removal of one limit would do.
type Outcome struct {
	*Effect         // that counts most
	OnMain  *Effect // on the main flow that gains most; nil if none waits for it
	OnOwn   *Effect // likewise, of the flows that are goroutines
	Worth   Worth
	Rank    int // its place among them all

	amount float64 // that orders those of one worth
}

// A Worth says whether a change is worth making. A later one is worth more.
type Worth uint8

const (
	Nothing    Worth = iota
	Background       // only work that no request waits for would gain
	Blocked          // it is waited for, but the next limit is full too
	Something
)

// What it takes to be noticed.
const (
	NoGain         = 1.05 // of throughput
	backgroundGain = 1.2  // of work that no request waits for
	noticedShare   = 0.05 // of a flow's time
	noticedTail    = 0.25 // of the time of its slowest requests

	// A wait is brief under LongWait. Under NoticedWait it may be chance, unless it comes again.
	LongWait    = 10e6
	NoticedWait = 50e6
)

// trifle is a share that decides only where nothing else does.
const trifle = 1e-3

// fullStage is how busy a stage is that cannot do more.
const fullStage = 0.85

// rank works out the outcome of each limit that has been waited for.
func (m *Model) rank() {
	for _, x := range slices.Clone(m.limits) {
		o := &Outcome{
			OnMain: m.greatestEffect(x, func(f *Flow) bool { return f.IsMain }),
			OnOwn:  m.greatestEffect(x, func(f *Flow) bool { return f.Requests == nil }),
		}
		// The time of goroutines that serve requests is told by those.
		other := m.greatestEffect(x, func(f *Flow) bool { return !f.IsMain && !f.Group.serves() })
		for _, e := range []*Effect{o.OnMain, other, o.OnOwn} {
			if e == nil {
				continue
			}
			if worth := m.worthOf(e); o.Effect == nil || worth > o.Worth && !e.Flow.Group.serves() {
				o.Effect, o.Worth, o.amount = e, worth, e.amount(worth)
			}
		}
		if o.Effect != nil {
			m.Outcomes = append(m.Outcomes, o)
		}
		if o.Effect != nil && x.Class != nil {
			m.outcomes[x.Name] = o
		}
	}
	slices.SortStableFunc(m.Outcomes, func(a, b *Outcome) int {
		return cmp.Or(cmp.Compare(b.Worth, a.Worth), cmp.Compare(b.amount, a.amount))
	})
	for i, o := range m.Outcomes {
		o.Rank = i
	}
}

// greatestEffect returns that of x on the flow which would save most, of those that fit; or nil. A stage that waits for
// it only through another goes at the pace of that one, which says more.
func (m *Model) greatestEffect(x *Limit, fits func(*Flow) bool) *Effect {
	var best *Flow
	most := -1.0
	for _, f := range m.flows {
		if !fits(f) || f.tallies[x] == nil && (x.Kind != CPUs || f.Load.Capacity == 0) {
			continue
		}
		t := m.tallyOf(f, x)
		saved := t.saved
		if f.Requests == nil {
			saved = min(saved, t.nearest)
		}
		amount := f.weight * (saved + trifle*t.passes) / f.time
		isUnnoticed := f.IsMain && saved < noticedShare*f.time || x.Kind == Stage && !f.keepsPaceWith(x.Stage)
		if isUnnoticed { // a smaller flow may notice it
			amount *= trifle
		}
		if amount > most {
			best, most = f, amount
		}
	}
	if best == nil {
		return nil
	}
	return m.effect(best, x)
}

func (m *Model) worthOf(e *Effect) Worth {
	f, x := e.Flow, e.Limit
	isBackground := m.served > 0 && !f.IsMain
	switch {
	case !e.isLimiting(), e.isNegligible():
		return Nothing
	case isBackground && x.isHeld() && !e.IsFact() && e.relief >= backgroundGain &&
		e.amount(Something) >= noticedShare*m.served:
		return Background
	case isBackground:
		return Nothing
	case e.relief >= NoGain:
		return Something
	case e.saved >= noticedShare && e.Next != nil:
		return Blocked
	case e.Tail*e.saved > noticedTail*e.Share && !f.Load.IsFull():
		return Something
	default:
		return Nothing
	}
}

// isLimiting reports whether to wait for e's limit is to be kept from work. Whoever waits for a stage or for the CPUs,
// and these are not full, waits for the work itself. Whoever only fills a channel may be ahead of its receiver.
func (e *Effect) isLimiting() bool {
	f, x := e.Flow, e.Limit
	if f.IsPoll() && !x.isHeld() { // it waits for the event itself
		return false
	}
	switch x.Kind {
	case CPUs:
		return f.lacksCPUs()
	case Stage:
		return e.IsFull() && f.keepsPaceWith(x.Stage)
	case Backlog:
		return (f.Requests != nil || f.Group.Strands == nil) && !e.IsFull()
	case Receiver, Peers:
		return 2*e.Share >= 1
	case Lock:
		return x.Class != nil && !x.Class.IsNoOnes
	default:
		return true
	}
}

// keepsPaceWith reports whether f waits for the work of the stage g, and not just for a signal of that.
func (f *Flow) keepsPaceWith(g *Group) bool { return g != f.client && slices.Contains(f.members, g) }

func (f *Flow) lacksCPUs() bool { return f.Load.IsFull() || f.Load.IsCrowded() || f.Load.IsThrottled() }

// isNegligible reports whether the flow seldom waits for e's limit, and never for long.
func (e *Effect) isNegligible() bool {
	c := e.Limit.Class
	isLong := c != nil && (c.Longest >= NoticedWait || c.Longest >= LongWait && c.Busy >= 3*float64(c.Longest))
	return !isLong && e.Share*e.Flow.time < max(noticedShare*e.Flow.period.length(), LongWait)
}

// IsNoticed reports whether the flow waits for e's limit for a share to speak of. That of a briefer time than a long
// wait would rest on a sample or two.
func (e *Effect) IsNoticed() bool { return e.Share >= noticedShare && e.Share*e.Flow.time >= LongWait }

// IsFact reports whether e's limit sets a pace, as something must in a program that runs at its own.
func (e *Effect) IsFact() bool {
	x := e.Limit
	return x.Kind == Stage || x.Kind == Receiver || x.Kind == Peers || x.Setting != nil && x.Setting.IsRate
}

// amount returns the time that e would save, by the weight of its flow. A fact counts for no more than the least gain
// that is worth a change, unless requests suffer, and for less if few wait.
func (e *Effect) amount(w Worth) float64 {
	saved := 1 - 1/max(e.relief, 1)
	if w == Nothing || w == Blocked {
		saved = e.saved
	}
	if e.IsFact() && !e.Flow.IsMain {
		waiters := e.Share * e.Flow.time / e.Flow.period.length()
		saved = min(saved, (1-1/backgroundGain)*waiters/(waiters+1))
	}
	return saved * e.Flow.weight
}

// Best returns what is worth most, or nil if nothing is worth anything. If a lock gains nothing because a stage or the
// CPUs are full, that is those. If it is because of a timer, all is as it should be.
func (m *Model) Best() *Effect {
	for _, o := range m.Outcomes {
		switch {
		case o.Worth == Nothing:
			return nil
		case o.Worth != Blocked || o.Next.isHeld() || o.Limit.Class == nil && o.Limit.Kind != Pool:
			return o.Effect
		case o.Next.Kind == CPUs || !o.Next.Stage.IsPaced:
			return &Effect{Limit: o.Next, Flow: o.Flow}
		}
	}
	return nil
}

// Pacemaker returns a limit that is full though no flow is seen to wait for it, or nil. Requests wait for the CPUs
// before they begin, too.
func (m *Model) Pacemaker() *Effect {
	for _, f := range m.flows {
		if f.IsMain && f.Load.IsFull() && 2*f.Group.computed >= f.time {
			return &Effect{Limit: m.cpus, Flow: f}
		}
	}
	return m.unawaitedStage()
}

// unawaitedStage returns a stage that has others work for it, or has had its items from another, and is full; or
// nil. Its gain is known only if it waits to hand its own goroutines more.
func (m *Model) unawaitedStage() *Effect {
	for _, g := range m.Stages {
		i := slices.IndexFunc(m.flows, func(f *Flow) bool { return f.Group == g })
		if m.served > 0 || i < 0 || !g.HasEmployees() && len(g.waits) == 0 {
			continue
		}
		e := &Effect{Limit: m.stageLimit(g), Flow: m.flows[i]}
		for _, o := range m.Outcomes {
			if o.Limit.Kind == Backlog && o.Limit.Stage == g && o.Flow == e.Flow && o.Gain > max(e.Gain, NoGain) {
				e.Gain, e.Next, e.IsUnsure = o.Gain, o.Next, o.IsUnsure
			}
		}
		if e.IsFull() {
			return e
		}
	}
	return nil
}

// Outcome returns that of the lock or the queue of a class, or nil if no flow was seen to wait for it.
func (m *Model) Outcome(class string) *Outcome { return m.outcomes[class] }

// HasMainFlows reports whether requests are the program's real work.
func (m *Model) HasMainFlows() bool { return m.served > 0 }
