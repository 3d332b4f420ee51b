package hang

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
)

// Bounds on a graph and its search. Passing one makes the result incomplete.
const (
	maxEdges    = 1 << 17
	maxVariants = 8 // of one edge
	maxLength   = 8 // of a cycle
	maxVisits   = 1 << 22
)

// A graph has an edge from each lock to those that were taken while it was held.
// K says what counts as one lock.
type graph[K comparable] struct {
	nodes      []*node[K]
	index      map[K]*node[K]
	edges      map[[2]K]*edge[K]
	visits     int
	incomplete bool
}

type node[K comparable] struct {
	serial  int
	out     []*edge[K]
	in      int // edges from nodes that may lie on a cycle
	visited bool
}

type edge[K comparable] struct {
	to       *node[K]
	variants []variant[K]
	reported bool
}

// A variant is one way in which an edge was taken.
type variant[K comparable] struct {
	held, wanted blame.Hold
	guards       []guard[K] // the other locks that were held
	matches      bool       // the filter
}

type guard[K comparable] struct {
	lock K
	read bool
}

func (g *graph[K]) node(key K) *node[K] {
	if g.index[key] == nil {
		g.index[key] = &node[K]{serial: len(g.nodes)}
		g.nodes = append(g.nodes, g.index[key])
	}
	return g.index[key]
}

func (g *graph[K]) add(key func(*blame.Lock) K, held, wanted *blame.Hold, all []*blame.Hold, matches bool) {
	ends := [2]K{key(held.Lock), key(wanted.Lock)}
	e := g.edges[ends]
	if e == nil {
		if len(g.edges) >= maxEdges {
			g.incomplete = true
			return
		}
		if g.edges == nil {
			g.edges = map[[2]K]*edge[K]{}
			g.index = map[K]*node[K]{}
		}
		from := g.node(ends[0])
		e = &edge[K]{to: g.node(ends[1])}
		g.edges[ends] = e
		from.out = append(from.out, e)
	}
	var room [4]guard[K]
	guards := room[:0]
	for _, h := range all {
		if k := key(h.Lock); k != ends[0] && k != ends[1] {
			guards = append(guards, guard[K]{k, h.Read})
		}
	}
	// A variant with these modes and no more guards finds whatever this would.
	for _, v := range e.variants {
		sameModes := v.held.Read == held.Read && v.wanted.Read == wanted.Read
		moreGuards := slices.ContainsFunc(v.guards, func(x guard[K]) bool { return !slices.Contains(guards, x) })
		if sameModes && !moreGuards && (v.matches || !matches) {
			return
		}
	}
	if len(e.variants) == maxVariants {
		e.variants = e.variants[:maxVariants-1]
	}
	e.variants = append(e.variants, variant[K]{*held, *wanted, append([]guard[K](nil), guards...), matches})
}

// excludes reports whether a common guard keeps v and w from happening at once.
func (v *variant[K]) excludes(w *variant[K]) bool {
	for _, a := range v.guards {
		for _, b := range w.guards {
			if a.lock == b.lock && (!a.read || !b.read) {
				return true
			}
		}
	}
	return false
}

// blockedBy reports whether what v wants can be kept from it by what next holds.
func (v *variant[K]) blockedBy(next *variant[K], written map[string]bool) bool {
	return !v.wanted.Read || !next.held.Read || written[classOf(v.wanted.Lock)]
}

// cycles returns cycles that could deadlock and that match the filter, the
// shortest first. No two of them share an edge.
func (g *graph[K]) cycles(written map[string]bool) (found [][]Step) {
	g.peel()
	for length := 2; length <= maxLength; length++ {
		for _, start := range g.nodes {
			for {
				w := walk[K]{graph: g, start: start, written: written}
				if !w.extend(start, length) {
					break
				}
				found = append(found, w.steps())
			}
		}
	}
	return found
}

// A walk looks for one cycle through its start.
type walk[K comparable] struct {
	*graph[K]
	start   *node[K]
	written map[string]bool
	path    []*variant[K]
}

// extend reports whether so many more edges lead from n to a deadlock at the start.
func (w *walk[K]) extend(n *node[K], left int) bool {
	if left == 0 {
		matches := slices.ContainsFunc(w.path, func(v *variant[K]) bool { return v.matches })
		return n == w.start && matches && w.follows(w.path[0])
	}
	if n.visited || n.in == 0 || n.serial < w.start.serial {
		return false
	}
	n.visited = true
	defer func() { n.visited = false }()
	for _, e := range n.out {
		for i := range e.variants {
			w.visits++
			if w.visits > maxVisits {
				w.incomplete = true
				return false
			}
			v := &e.variants[i]
			if e.reported || slices.ContainsFunc(w.path, v.excludes) || !w.follows(v) {
				continue
			}
			w.path = append(w.path, v)
			if w.extend(e.to, left-1) {
				e.reported = true
				return true
			}
			w.path = w.path[:len(w.path)-1]
		}
	}
	return false
}

// follows reports whether next can hold up the end of the path.
func (w *walk[K]) follows(next *variant[K]) bool {
	return len(w.path) == 0 || w.path[len(w.path)-1].blockedBy(next, w.written)
}

func (w *walk[K]) steps() (steps []Step) {
	for _, v := range w.path {
		steps = append(steps, newStep(&v.held, &v.wanted))
	}
	return steps
}

// peel leaves a count of incoming edges only on the nodes that a cycle reaches.
// In a program with a consistent order that is none.
func (g *graph[K]) peel() {
	for _, e := range g.edges {
		e.to.in++
	}
	free := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node[K]) bool { return n.in > 0 })
	for i := 0; i < len(free); i++ {
		for _, e := range free[i].out {
			e.to.in--
			if e.to.in == 0 {
				free = append(free, e.to)
			}
		}
	}
}
