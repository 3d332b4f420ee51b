package flow

import "slices"

// A Bound is what the wait graph says of the gain of removing a lock or a queue.
type Bound struct {
	Waiters *Group  // who lose most to it; nil if nobody was seen waiting
	Lost    float64 // the part of their time that passes through it
	// Indirect says that the goroutines that wait for it are short-lived, and work for Waiters.
	Indirect bool

	// Ratio is how many times as much the busiest stage of their flow could do. It is 0 if there is none.
	Ratio float64
	Limit *Group // that stage, or nil if the limit is only that it waits for Waiters to finish
}

// Bound returns that of a class. lost is the part of their time that the class's own events say its waiters lose.
func (m *Model) Bound(class string, lost float64) Bound {
	var b Bound
	var most float64
	for _, g := range m.groups {
		waited := g.sum(func(l *leg) bool { return m.waitsFor(l, class) })
		if waited > most {
			most = waited
			b.Waiters = g
		}
	}
	if b.Waiters == nil {
		return b
	}
	for owners := 0; b.Waiters.owner != nil && owners < len(m.groups); owners++ {
		b.Waiters = b.Waiters.owner
		b.Indirect = true
	}
	b.Lost = b.Waiters.lostTo(class)
	if !b.Indirect {
		b.Lost = max(b.Lost, lost)
	}
	m.limit(&b, class)
	return b
}

// BoundOfRequests returns that of a class, for the requests of one kind. It has no Lost.
func (m *Model) BoundOfRequests(class, kind string) Bound {
	b := Bound{Waiters: m.requests[kind]}
	if b.Waiters != nil {
		m.limit(&b, class)
	}
	return b
}

// waitsFor reports whether l passes through the class before it comes to another stage, or as it does.
func (m *Model) waitsFor(l *leg, class string) bool {
	return l.passes(class) && (m.firstWait(l).stage == nil || l.turns[0].class == class)
}

func (g *Group) lostTo(class string) float64 {
	return g.sum(func(l *leg) bool { return l.passes(class) }) / max(g.total, 1)
}

// limit finds the stage of the waiters' flow that would be full first, if nobody waited for the class.
func (m *Model) limit(b *Bound, class string) {
	var most float64
	for _, g := range m.flowOf(b.Waiters) {
		if !g.isStage || g == b.Waiters && !b.Indirect || m.receives(g, class) {
			continue
		}
		own, joined := m.needs(g, b, class)
		if needed := (own + joined) / g.total; needed > most {
			most = needed
			b.Ratio = 1 / min(needed, 1)
			b.Limit = nil
			if own > joined {
				b.Limit = g
			}
		}
	}
}

// flowOf returns g, the stages that it waits for, in any number of steps, and the stages that follow any of those. What
// these last wait for besides is not in its way.
func (m *Model) flowOf(g *Group) []*Group {
	flow := []*Group{g}
	grow := func(isTied func(member, other *Group) bool) {
		for i := 0; i < len(flow); i++ {
			for _, other := range m.Stages {
				if isTied(flow[i], other) && !slices.Contains(flow, other) {
					flow = append(flow, other)
				}
			}
		}
	}
	grow(func(member, other *Group) bool { return member.waitsFor(other) || member.follows(other) })
	grow(func(member, other *Group) bool { return other.follows(member) })
	return flow
}

// receives reports whether the class is a backlog in front of g. To be rid of that is to make g faster.
func (m *Model) receives(g *Group, class string) bool {
	for _, sender := range m.groups {
		isHanding := func(l *leg) bool {
			return len(l.turns) > 0 && l.turns[0].class == class && l.turns[0].how == hands && m.byStrand[l.turns[0].strand] == g
		}
		if sender.waits[g].nanos > 0 && sender.sum(isHanding) > 0 {
			return true
		}
	}
	return false
}

// needs returns the time of g that would remain if nobody waited for the class: its own, and that in which it waits for
// other stages to finish.
func (m *Model) needs(g *Group, b *Bound, class string) (own, joined float64) {
	isWaiter := g == b.Waiters || g.isMuch(g.sum(func(l *leg) bool { return m.waitsFor(l, class) }))
	// An idle stage is woken by its timer, too. That is no limit unless the waiters wait for it.
	isPaced := b.Waiters.isMuch(b.Waiters.sum(func(l *leg) bool { return m.timerOf(l) == g }))
	own = g.sum(func(l *leg) bool {
		if l.ending == timing && len(l.turns) == 0 {
			return isPaced
		}
		first := m.firstWait(l)
		isOwnCall := isWaiter && l.ending == reading && first == wait{}
		return !l.passes(class) && (first.isLock || isOwnCall || g.isNeeded(l, first))
	})
	for _, other := range m.Stages {
		switch nanos := g.joined[other]; {
		case nanos == 0:
		case other == b.Waiters:
			joined += nanos * (1 - b.Lost)
		default:
			joined += nanos * (1 - other.lostTo(class))
		}
	}
	return own, joined
}
