package blame

import (
	"cmp"
	"maps"
	"slices"
)

// A Node is the waiting that has one value for each aspect down to its depth.
type Node struct {
	Key   string
	Nanos int64
	Waits float64 // that touch it
	Count float64 // like Waits, but a wait is divided among the nodes that it touches
	Max   int64   // the most that one wait gave it

	// One share that it holds; nil in the root and in an Other node.
	Example *Example

	parent   *Node
	children map[string]*Node
	wait     uint64 // the last one to touch it
	given    int64  // by that wait
}

// An Example is a share of a wait, with only the wait's identity filled in.
type Example struct {
	Wait  *Wait
	Blame *Blame
}

// Children returns the nodes below n, largest first.
func (n *Node) Children() []*Node {
	return slices.SortedFunc(maps.Values(n.children), largestFirst)
}

// Child returns the node below n with that key, or nil.
func (n *Node) Child(key string) *Node { return n.children[key] }

func largestFirst(a, b *Node) int {
	return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), cmp.Compare(a.Key, b.Key))
}

// Keys returns the keys on the way from the root to n.
func (n *Node) Keys() []string {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.Keys(), n.Key)
}

// Keys returns a value for each of t's aspects, even if leaf was pooled higher up.
func (t *Tree) Keys(leaf *Node) []string {
	keys := leaf.Keys()
	return append(keys, slices.Repeat([]string{Other}, len(t.Aspects)-len(keys))...)
}

// Absorb adds other's figures to n's. One wait may have touched both, so Waits
// becomes an upper bound, and Max a lower one.
func (n *Node) Absorb(other *Node) {
	n.Nanos, n.Waits, n.Count, n.Max = n.Nanos+other.Nanos, n.Waits+other.Waits, n.Count+other.Count, max(n.Max, other.Max)
}

// A Tree groups waiting by a list of aspects.
type Tree struct {
	Root    Node
	Aspects []Aspect

	// MaxLeaves bounds memory. Beyond it the smaller half are pooled as Other.
	MaxLeaves int

	needs  needs
	leaves int
	waits  uint64
	cache  map[leafKey]*Node
}

// A leafKey holds what the aspects can depend on.
type leafKey struct {
	class   *Class
	process *Process
	lock    *Lock
	waiter  *Party
	blame   *Blame
	phase   string
	read    bool
}

// NewTree returns an empty tree.
func NewTree(aspects []Aspect) *Tree {
	t := &Tree{Aspects: aspects, MaxLeaves: 100_000, cache: map[leafKey]*Node{}}
	for _, a := range aspects {
		t.needs |= a.needs
	}
	return t
}

// Observer returns the observer that fills t.
func (t *Tree) Observer() Observer { return Observer{Aspects: t.Aspects, Wait: t.Add} }

// Add adds a wait.
func (t *Tree) Add(w *Wait) {
	t.waits++
	key := leafKey{class: w.Lock.Class, process: w.Lock.Process, read: w.Read}
	if t.needs&needInstance != 0 {
		key.lock = w.Lock
	}
	if t.needs&needWaiter != 0 {
		key.waiter = w.Waiter
	}
	if t.needs&needPhase != 0 {
		key.phase = w.Phase
	}
	shares := w.Shares
	if t.needs&needBlame == 0 {
		shares = []Share{{nil, w.Nanos}}
	}
	for _, s := range shares {
		key.blame = s.Blame
		n := t.cache[key]
		if n == nil {
			n = t.leaf(w, s.Blame)
			t.cache[key] = n
		}
		count := w.Weight
		if s.Nanos < w.Nanos {
			count *= float64(s.Nanos) / float64(w.Nanos)
		}
		for ; n != nil; n = n.parent {
			if n.wait != t.waits {
				n.wait, n.given, n.Waits = t.waits, 0, n.Waits+w.Weight
			}
			n.Nanos, n.given, n.Count = n.Nanos+s.Nanos, n.given+s.Nanos, n.Count+count
			n.Max = max(n.Max, min(n.given, w.Length))
		}
	}
	if t.leaves > t.MaxLeaves {
		t.prune()
	}
	if len(t.cache) > maxInterned/2 {
		clear(t.cache)
	}
}

func (t *Tree) leaf(w *Wait, b *Blame) *Node {
	var example *Example
	n := &t.Root
	for _, a := range t.Aspects {
		var fresh bool
		if n, fresh = n.child(a.value(w, b)); fresh {
			if example == nil {
				example = &Example{&Wait{Lock: w.Lock, Waiter: w.Waiter, Phase: w.Phase, Read: w.Read}, b}
				t.leaves++
			}
			n.Example = example
		}
	}
	return n
}

func (n *Node) child(key string) (c *Node, fresh bool) {
	if c = n.children[key]; c != nil {
		return c, false
	}
	if n.children == nil {
		n.children = map[string]*Node{}
	}
	c = &Node{Key: key, parent: n}
	n.children[key] = c
	return c, true
}

// Leaves returns the deepest nodes, largest first. They add up to the root.
func (t *Tree) Leaves() []*Node {
	var leaves []*Node
	var visit func(*Node)
	visit = func(n *Node) {
		if n.parent != nil && len(n.children) == 0 {
			leaves = append(leaves, n)
		}
		for _, c := range n.Children() {
			visit(c)
		}
	}
	visit(&t.Root)
	slices.SortStableFunc(leaves, func(a, b *Node) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return leaves
}

// prune pools the smaller half of the leaves. A branch that has nothing else
// left goes the same way.
func (t *Tree) prune() {
	leaves := t.Leaves()
	for _, n := range leaves[len(leaves)/2:] {
		for n.Key != Other || len(n.parent.children) == 1 && n.parent.parent != nil {
			if n.Key == Other {
				n = n.parent
			}
			delete(n.parent.children, n.Key)
			other, _ := n.parent.child(Other)
			other.Absorb(n)
			other.Waits, other.Example = min(other.Waits, n.parent.Waits), nil
			n = other
		}
	}
	t.leaves = len(leaves) / 2
	clear(t.cache)
}
