package flow

import (
	"cmp"
	"maps"
	"slices"
)

// A Node is a part of a model's picture. It is a flow, or else a limit that is no stage.
type Node struct {
	Flow  *Flow
	Limit *Limit
}

// An Edge says that one node waits for another. A lock or a queue waits for its holder or its receiver.
type Edge struct {
	From, To Node
	Share    float64 // of the flow's time, or of the waiting for the limit
	IsInput  bool    // most of it is for the other's next item or answer
}

// A Picture says who waits for whom.
type Picture struct {
	Nodes []Node // the most important first
	Edges []Edge
}

// nodeOf returns the node of x.
func (m *Model) nodeOf(x *Limit) Node {
	if i := slices.IndexFunc(m.flows, func(f *Flow) bool { return f.Group == x.Stage }); x.Kind == Stage && i >= 0 {
		return Node{Flow: m.flows[i]}
	}
	return Node{Limit: x}
}

// ClassLimit returns the limit of a lock or a queue, or nil.
func (m *Model) ClassLimit(name string) *Limit { return m.byClass[name] }

// Picture returns the flows that have had work, and all that they wait for. limit, which may be nil, comes first, and
// then whatever is joined to it, and then the main flows. Beside those, goroutines count only if they are joined
// to one.
func (m *Model) Picture(limit *Limit) *Picture {
	d := drawing{Model: m, flowOf: map[*Group]*Flow{}, amounts: map[Node]map[Node]*waiting{}, order: map[Node]int{}}
	var longest float64
	for _, f := range m.flows {
		longest = max(longest, underWay(&f.Group.active))
		if !f.Group.serves() || m.isServer(f.Group) { // or its requests stand for it
			d.flowOf[f.Group] = f
		}
	}
	var busy []*Flow
	for _, f := range m.flows {
		hasWork := underWay(&f.Group.active) >= noticedShare*longest
		if d.flowOf[f.Group] != nil && (hasWork || f.Requests != nil || f.Group.Awaited != nil) {
			d.addWaits(f)
			busy = append(busy, f)
		}
	}
	slices.SortStableFunc(busy, func(a, b *Flow) int { return cmp.Compare(b.weight, a.weight) })
	p := &Picture{Edges: d.edges()}
	if limit != nil {
		p.spread(m.nodeOf(limit))
	}
	for _, f := range busy {
		if f.IsMain {
			p.spread(Node{Flow: f})
		}
	}
	for _, f := range busy {
		waits := slices.ContainsFunc(p.Edges, func(e Edge) bool { return e.From.Flow == f })
		if f.Requests != nil || m.served == 0 && (waits || f.Group.Busy >= noticedShare) {
			p.spread(Node{Flow: f})
		}
	}
	return p
}

// isServer reports whether requests queue for the stage g.
func (m *Model) isServer(g *Group) bool {
	return slices.ContainsFunc(m.flows, func(f *Flow) bool { return f.server == g })
}

// spread adds n, and then all that is joined to it, the nearest first.
func (p *Picture) spread(n Node) {
	next := len(p.Nodes)
	for p.add(n); next < len(p.Nodes); next++ {
		for _, e := range p.Edges {
			if e.To == p.Nodes[next] {
				p.add(e.From)
			} else if e.From == p.Nodes[next] {
				p.add(e.To)
			}
		}
	}
}

// mostNodes bounds a picture.
const mostNodes = 256

func (p *Picture) add(n Node) {
	if len(p.Nodes) < mostNodes && !slices.Contains(p.Nodes, n) {
		p.Nodes = append(p.Nodes, n)
	}
}

// A drawing adds up who has waited for whom.
type drawing struct {
	*Model
	flowOf  map[*Group]*Flow
	amounts map[Node]map[Node]*waiting // by waiter; the zero Node has the time for which that has waited for none
	order   map[Node]int               // in which they came
}

type waiting struct{ nanos, forInput float64 }

func (d *drawing) add(from, to Node, nanos float64, isInput bool) {
	for _, n := range [...]Node{from, to} {
		if _, known := d.order[n]; !known {
			d.order[n] = len(d.order)
			d.amounts[n] = map[Node]*waiting{}
		}
	}
	if d.amounts[from][to] == nil {
		d.amounts[from][to] = new(waiting)
	}
	d.amounts[from][to].nanos += nanos
	if isInput {
		d.amounts[from][to].forInput += nanos
	}
}

// addWaits adds the first thing that each leg of f has waited for, and who had that.
func (d *drawing) addWaits(f *Flow) {
	for i := range f.Group.legs {
		l := &f.Group.legs[i]
		to, t := d.awaited(f, l)
		d.add(Node{Flow: f}, to, l.nanos, t.how == takes && to.Flow != nil)
		if t.class == "" {
			continue
		}
		var holder Node
		if other := d.flowAt(t); other != f {
			holder.Flow = other
		}
		d.add(to, holder, l.nanos, false)
	}
}

// awaited returns the first on the route of l that does not work for f, and the turn that leads to it. It returns the
// zero Node if there is none.
func (d *drawing) awaited(f *Flow, l *leg) (Node, turn) {
	if carrier := d.flowAt(turn{strand: l.carrier}); carrier != nil && carrier.Group.isStage {
		return Node{Flow: carrier}, turn{how: carries}
	}
	for _, t := range l.turns {
		switch other := d.flowAt(t); {
		case t.class != "":
			return Node{Limit: d.byClass[t.class]}, t
		case other != nil && other != f && (other.Group.isStage || f.Requests == nil):
			return Node{Flow: other}, t
		}
	}
	if l.ending == starving && f.lacksCPUs() {
		return Node{Limit: d.cpus}, turn{}
	}
	return Node{}, turn{}
}

// flowAt returns the flow of the goroutine that t has waited for, or nil.
func (d *drawing) flowAt(t turn) *Flow {
	if g := d.byStrand[t.strand]; g != nil {
		return d.flowOf[d.employerOf(g)]
	}
	return nil
}

// edges returns those that are worth drawing, the largest first.
func (d *drawing) edges() (edges []Edge) {
	inOrder := func(a, b Node) int { return cmp.Compare(d.order[a], d.order[b]) }
	for _, from := range slices.SortedFunc(maps.Keys(d.amounts), inOrder) {
		targets := slices.SortedFunc(maps.Keys(d.amounts[from]), inOrder)
		var total float64
		for _, to := range targets {
			total += d.amounts[from][to].nanos
		}
		if from.Flow != nil {
			total = from.Flow.time
		}
		for _, to := range targets {
			if w := d.amounts[from][to]; to != (Node{}) && w.nanos >= noticedShare*total {
				edges = append(edges, Edge{from, to, min(w.nanos/total, 1), 2*w.forInput > w.nanos})
			}
		}
	}
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Share, a.Share) })
	return edges
}
