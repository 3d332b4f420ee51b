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
	b.Indirect = b.Waiters.owner != nil
	b.Waiters = m.employerOf(b.Waiters)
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

// LeadsTo returns the part of the waiting for the class outer that goes on through the class inner.
func (m *Model) LeadsTo(outer, inner string) float64 {
	return m.leads[[2]string{outer, inner}] / max(m.leads[[2]string{outer, ""}], 1)
}

func (m *Model) addLeads(l *leg) {
	outer := l.firstTurn().class
	if outer == "" {
		return
	}
	m.leads[[2]string{outer, ""}] += l.nanos
	for i, t := range l.turns {
		isSame := func(earlier turn) bool { return earlier.class == t.class }
		if t.class != "" && !slices.ContainsFunc(l.turns[:i], isSame) && i > 0 {
			m.leads[[2]string{outer, t.class}] += l.nanos
		}
	}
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
	flow := m.flowOf(b.Waiters)
	limits := slices.DeleteFunc(slices.Clone(flow), func(g *Group) bool {
		return !g.isStage || g == b.Waiters && !b.Indirect || m.receives(g, class)
	})
	left := 1 - b.Lost // of the time that the flow takes now
	for _, g := range limits {
		if !g.isMuch(m.joins(g, func(*Group) float64 { return 1 })) {
			left = max(left, m.needs(g, b, class)/g.total)
		}
	}
	leftOf := func(other *Group) float64 {
		if slices.Contains(flow, other) {
			return left
		}
		return 1 - other.lostTo(class)
	}
	var most float64
	for _, g := range limits {
		own, joined := m.needs(g, b, class), m.joins(g, leftOf)
		// One that only waits for the flow to finish takes as long as that, and is no further limit.
		if needed := (own + joined) / g.total; needed > most && (g.isMuch(own) || needed > left) {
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
			t := l.firstTurn()
			return t.class == class && t.how == hands && m.byStrand[t.strand] == g
		}
		if sender.waits[g].nanos > 0 && sender.sum(isHanding) > 0 {
			return true
		}
	}
	return false
}

// needs returns the time of g's own that would remain if nobody waited for the class.
func (m *Model) needs(g *Group, b *Bound, class string) float64 {
	isWaiter := g == b.Waiters || g.isMuch(g.sum(func(l *leg) bool { return m.waitsFor(l, class) }))
	// An idle stage is woken by its timer, too. That is no limit unless the waiters wait for it.
	isPaced := b.Waiters.isMuch(b.Waiters.sum(func(l *leg) bool { return m.timerOf(l) == g }))
	return g.sum(func(l *leg) bool {
		if l.ending == timing && len(l.turns) == 0 {
			return isPaced
		}
		first := m.firstWait(l)
		isOwnCall := isWaiter && l.ending == reading && first == wait{}
		return !l.passes(class) && (first.isLock || isOwnCall || g.isNeeded(l, first))
	})
}

// joins returns for how long g would wait for other stages to finish, if each took the part of its time that is left.
func (m *Model) joins(g *Group, left func(*Group) float64) (nanos float64) {
	for _, other := range m.Stages {
		if g.joined[other] > 0 {
			nanos += g.joined[other] * left(other)
		}
	}
	return nanos
}
