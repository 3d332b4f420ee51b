package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
)

// A Flow is some of a program's work, as it is seen from the requests or the goroutines that do it.
type Flow struct {
	Name     string
	Group    *Group    // whose time it is; for requests, as if they were one
	Requests *Requests // nil if it is no kind of request
	IsMain   bool      // it is such a kind, and the program is there to serve it
	Load     blame.Load

	offCPU  float64 // the part of its threads' time for which the system had them wait for a CPU
	period  period
	time    float64 // of its goroutines in that
	weight  float64 // nanoseconds for which it is under way; of requests that are main, their time
	tallies map[*Limit]*tally
	server  *Group // to which its requests are handed, if they queue for that; or else nil
	client  *Group // that begins its requests and hands them on, and so is their load; or nil

	// These are set once an effect needs them.
	cpuNeed float64            // see [Model.needOfCPUs]
	members []*Group           // see [Model.membersOf]
	awaited map[*Limit]bool    // by those
	inside  map[string]float64 // the share of the time for which those were inside the locks of each class
}

// Requests is what the recorder has counted of one kind.
type Requests struct {
	Count  int64
	Nanos  int64
	IsPoll bool                       // they are long, and mostly wait for something to happen
	Tail   func(class string) float64 // the part of the time of the slowest that passes through it
}

// A tally is a flow's time at one limit.
type tally struct {
	passes, saved float64
	own           float64 // of the first, that which its own goroutines have waited
	nearest       float64 // and that which has come to no stage before
	woken         float64 // and that for which they had been woken, and had no CPU
}

// addFlows adds those of the requests, and of the goroutines that work for no others.
func (m *Model) addFlows(c *Collector, e *Evidence) {
	for _, name := range slices.Sorted(maps.Keys(e.Requests)) {
		g := &Group{waits: map[*Group]amount{}}
		a := cmp.Or(c.requests[name], new(account)) // the quickest cover no tick
		g.measure(a)
		for i := range g.legs {
			if first := m.firstWait(&g.legs[i]); first.stage != nil {
				g.addWait(first.stage, g.legs[i].amount)
			}
			if carrier := m.carrierOf(&g.legs[i]); carrier != nil {
				g.addWait(carrier, g.legs[i].amount)
			}
		}
		f := m.addFlow(name, g, e.Requests[name])
		f.client = m.byStrand[a.client]
		if server := m.byStrand[a.server]; server != nil && server.isStage && server.serving > (1+tied)*server.total {
			f.server = server
		}
	}
	for i := range e.Sketches {
		s := &e.Sketches[i]
		m.addFlow(s.Name, s.group(), s.Requests)
	}
	byGroup := map[*Group]*Flow{}
	for _, g := range m.groups {
		if g.owner == nil {
			byGroup[g] = m.addFlow(g.Function, g, nil)
		}
	}
	for _, g := range m.groups { // what does not hold up the work that it is a part of gains that nothing
		if f := byGroup[m.employerOf(g)]; f != nil && f.Group != g {
			f.tallyUp(m, g, 0)
		}
	}
	m.findMainFlows()
}

func (m *Model) addFlow(name string, g *Group, requests *Requests) *Flow {
	f := &Flow{Name: name, Group: g, Requests: requests, time: g.total, tallies: map[*Limit]*tally{}}
	f.period = period{{g.begin, g.begin + g.Period()}}
	if !g.hasPhases() {
		f.period = periodOf(&g.active, g.begin, g.end)
	}
	if g.isStage {
		f.time = max(g.total*min(f.period.length()/float64(g.Period()), 1), g.active.Total())
	}
	f.time = max(f.time, 1)
	f.weight = underWay(&g.active)
	f.Load = f.period.load(m.loads)
	f.offCPU = f.Load.Denied()
	if m.onThreads > 0 { // some of that is in system calls that want no CPU
		f.offCPU = min(f.offCPU, max(m.load.RunQueue, m.load.Throttled)/m.onThreads)
	}
	f.tallyUp(m, g, 1)
	m.flows = append(m.flows, f)
	return f
}

// tallyUp adds a part of the time of g to the limits that it passes through.
func (f *Flow) tallyUp(m *Model, g *Group, part float64) {
	isSender := g.isMuch(g.sum(func(l *leg) bool { return l.firstTurn().how == sends }))
	for i := range g.legs {
		l := &g.legs[i]
		l.isSender = isSender
		m.findLimits(l)
		first := m.firstWait(l)
		isNearest := first.stage == nil || first.how != joins
		for j, limit := range l.through {
			if f.tallies[limit] == nil {
				f.tallies[limit] = new(tally)
			}
			if !slices.Contains(l.through[:j], limit) {
				f.tallies[limit].add(l, part*l.nanos, limit, isNearest)
			}
			isNearest = isNearest && limit.Kind != Stage
		}
	}
}

func (t *tally) add(l *leg, nanos float64, limit *Limit, isNearest bool) {
	t.passes += nanos
	if l.isSavedBy(limit) {
		t.saved += nanos
	}
	if isNearest {
		t.nearest += nanos
	}
	first := l.firstTurn()
	if first.class == limit.Name || first.how == locks {
		t.own += nanos
	}
	if first.how == contends && l.ending == starving {
		t.woken += nanos
	}
}

// requestWeight is the least time that one request counts for, however quick it is.
const requestWeight = 10e6

// findMainFlows finds the kinds of request that are the program's real work. Those are under way, or keep coming, for
// half of the time in which anything is. Scrapes and probes are too few for that. Nor are idle requests work.
func (m *Model) findMainFlows() {
	var longest, requests float64
	isWork := func(f *Flow) bool { return f.Requests != nil && !f.isIdle() }
	for _, f := range m.flows {
		longest = max(longest, f.weight)
		if isWork(f) {
			f.weight = max(f.weight, requestWeight*float64(f.Requests.Count))
			requests += f.weight
		} else if f.Requests != nil {
			f.weight = 0
		}
	}
	for _, f := range m.flows {
		if isWork(f) && 2*requests >= longest {
			f.IsMain = true
			f.weight = f.time
			m.served = longest
		}
	}
}

// IsPoll reports whether the requests of f are long polls, which come no faster than what they wait for.
func (f *Flow) IsPoll() bool { return f.Requests != nil && f.Requests.IsPoll }

// ShortestPoll is less than a long poll lasts.
const ShortestPoll = 200e6

// isIdle reports whether the requests of f are long, and hardly anything holds them up. What a long poll waits to
// happen holds it up no more than a sleep would, whoever is working on that.
func (f *Flow) isIdle() bool {
	isHeldUp := func(l *leg) bool {
		first := l.firstTurn()
		switch {
		case slices.ContainsFunc(l.through, (*Limit).isHeld):
			return true
		case f.Requests.IsPoll:
			return len(l.turns) == 0 && l.ending <= calling
		default:
			return l.ending <= calling || first.how == hands || first.isAsked && l.ending == napping
		}
	}
	isLong := f.Requests.Nanos >= ShortestPoll*f.Requests.Count
	return isLong && f.client == nil && f.Group.sum(isHeldUp) < noticedShare*f.time
}

// uses reports whether the work of f has needed the limit.
func (f *Flow) uses(l *Limit) bool {
	return f.tallies[l] != nil || f.inside[l.Name] > 0 || f.awaited[l]
}

func (m *Model) findMembers(f *Flow) {
	f.members = m.membersOf(f.Group)
	f.cpuNeed = m.needOfCPUs(f)
	f.inside = map[string]float64{}
	f.awaited = map[*Limit]bool{}
	for _, member := range f.members {
		for _, l := range member.legs {
			if class := l.firstTurn().class; class != "" {
				f.awaited[m.byClass[class]] = true
			}
		}
		for _, g := range append([]*Group{member}, member.employees...) {
			part := f.period.share(&g.active) / f.period.length()
			for class, nanos := range g.inside {
				f.inside[class] += part * nanos
			}
		}
	}
}

// membersOf returns g, the stages that it waits for, in any number of steps, and the stages that follow any of those.
// What these last wait for besides is not in its way.
func (m *Model) membersOf(g *Group) []*Group {
	members := []*Group{g}
	grow := func(isTied func(member, other *Group) bool) {
		for i := 0; i < len(members); i++ {
			for _, other := range m.Stages {
				if isTied(members[i], other) && !slices.Contains(members, other) {
					members = append(members, other)
				}
			}
		}
	}
	grow(func(member, other *Group) bool { return member.waitsFor(other) || member.follows(other) })
	grow(func(member, other *Group) bool { return other.follows(member) })
	return members
}
