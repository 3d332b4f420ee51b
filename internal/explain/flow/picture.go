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
	IsCut bool // it has had no room for some nodes

	room int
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

// Picture returns the flows that have had work, and all that they wait for, up to so many nodes. limit, which may be
// nil, comes first, and then whatever is joined to it, and then the main flows. Beside those, goroutines count only if
// they are joined to one.
func (m *Model) Picture(limit *Limit, room int) *Picture {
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
		if d.flowOf[f.Group] == nil {
			continue
		}
		d.addWaits(f)
		if f.Requests != nil || m.works(f.Group, longest) {
			busy = append(busy, f)
		}
	}
	slices.SortStableFunc(busy, func(a, b *Flow) int { return cmp.Compare(b.weight, a.weight) })
	var first []Node
	if limit != nil {
		first = append(first, m.nodeOf(limit))
	}
	p := &Picture{Edges: d.edges(first, busy), room: room}
	for _, f := range busy {
		if f.IsMain {
			first = append(first, Node{Flow: f})
		}
	}
	for _, n := range first {
		p.spread(n)
	}
	for _, f := range busy {
		waits := slices.ContainsFunc(p.Edges, func(e Edge) bool { return e.From.Flow == f })
		if f.Requests != nil || m.served == 0 && (waits || f.Group.Busy >= noticedShare) {
			p.spread(Node{Flow: f})
		}
	}
	p.Edges = slices.DeleteFunc(p.Edges, func(e Edge) bool {
		return !slices.Contains(p.Nodes, e.From) || !slices.Contains(p.Nodes, e.To)
	})
	return p
}

// works reports whether g has a part in work that has gone on for so long. A stage that only waits to be stopped has
// none. Nor has one that only takes note of requests.
func (m *Model) works(g *Group, nanos float64) bool {
	if !g.isStage {
		return underWay(&g.active) >= noticedShare*nanos
	}
	heldUp := g.sum(func(l *leg) bool { return l.firstTurn().how == hands || l.firstTurn().class != "" })
	return g.Busy*g.total+heldUp >= noticedShare*nanos || m.served == 0 && g.Awaited != nil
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

func (p *Picture) add(n Node) {
	switch {
	case slices.Contains(p.Nodes, n):
	case len(p.Nodes) < p.room:
		p.Nodes = append(p.Nodes, n)
	default:
		p.IsCut = true
	}
}

// A drawing adds up who has waited for whom.
type drawing struct {
	*Model
	flowOf  map[*Group]*Flow
	amounts map[Node]map[Node]*waiting // by waiter; the zero Node has the time for which that has waited for none
	order   map[Node]int               // in which they came
}

type waiting struct {
	amount
	forInput float64
}

func (w *waiting) isForInput() bool { return 2*w.forInput > w.nanos }

func (d *drawing) add(from, to Node, a amount, isInput bool) {
	for _, n := range [...]Node{from, to} {
		if _, known := d.order[n]; !known {
			d.order[n] = len(d.order)
			d.amounts[n] = map[Node]*waiting{}
		}
	}
	if d.amounts[from][to] == nil {
		d.amounts[from][to] = new(waiting)
	}
	d.amounts[from][to].add(a)
	if isInput {
		d.amounts[from][to].forInput += a.nanos
	}
}

// addWaits adds the first thing that each leg of f has waited for, and who had that.
func (d *drawing) addWaits(f *Flow) {
	idlePart := f.idlePart()
	for i := range f.Group.legs {
		l := &f.Group.legs[i]
		to, t := d.awaited(f, l)
		a := l.amount
		if l.isIdle() {
			a.nanos *= idlePart
			a.squares *= idlePart
		}
		d.add(Node{Flow: f}, to, a, t.how == takes && to.Flow != nil)
		if t.class == "" {
			continue
		}
		var holder Node
		if other := d.flowAt(t); other != f {
			holder.Flow = other
		}
		d.add(to, holder, l.amount, false)
	}
}

// idlePart returns which part of the idle time of f's goroutines has come while f had work.
func (f *Flow) idlePart() float64 {
	if f.time >= f.Group.total {
		return 1
	}
	active := f.Group.active.Total()
	return (f.time - active) / (f.Group.total - active)
}

// isIdle reports whether l is no work, and has waited for nothing but input.
func (l *leg) isIdle() bool {
	return l.ending > napping && !slices.ContainsFunc(l.turns, func(t turn) bool { return t.how != takes })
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

// edges returns those that lead on from the nodes or the flows, in any number of steps, the largest first.
func (d *drawing) edges(nodes []Node, flows []*Flow) (edges []Edge) {
	reached := map[Node]bool{}
	var visit func(Node)
	visit = func(n Node) {
		if reached[n] {
			return
		}
		reached[n] = true
		for _, e := range d.edgesFrom(n) {
			edges = append(edges, e)
			visit(e.To)
		}
	}
	for _, n := range nodes {
		visit(n)
	}
	for _, f := range flows {
		visit(Node{Flow: f})
	}
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Share, a.Share) })
	return edges
}

// edgesFrom returns those of a node that are worth drawing. A stage's one wait for a signal is not.
func (d *drawing) edgesFrom(from Node) (edges []Edge) {
	inOrder := func(a, b Node) int { return cmp.Compare(d.order[a], d.order[b]) }
	targets := slices.SortedFunc(maps.Keys(d.amounts[from]), inOrder)
	var total float64
	for _, to := range targets {
		total += d.amounts[from][to].nanos
	}
	if from.Flow != nil {
		total = from.Flow.time
	}
	for _, to := range targets {
		w := d.amounts[from][to]
		isSignal := w.isForInput() && from.Flow.Group.isStage && !from.Flow.Group.recurs(w.amount)
		if to != (Node{}) && w.nanos >= noticedShare*total && !isSignal {
			edges = append(edges, Edge{from, to, min(w.nanos/total, 1), w.isForInput()})
		}
	}
	return edges
}
