package query

import (
	"cmp"
	"maps"
	"slices"
)

// A Node is the time that has one value for each aspect down to its depth. The
// fields speak of waits, and mean the same in a tree of holds or of sleeps.
type Node struct {
	Key   string
	Nanos int64
	Waits float64 // that touch it
	Count float64 // like Waits, but a wait is divided among the nodes that it touches
	Max   int64   // the most that one wait gave it

	// Example is one of its subjects. It is nil in the root and in an Other node.
	Example *Subject

	*Detail // nil unless the tree has a Measure

	parent   *Node
	children map[string]*Node
	wait     uint64 // the last one to touch it
	given    int64  // by that wait
}

// Detail is what a [Measure] adds to a node.
type Detail struct {
	Lengths   Histogram
	Wall      Cover
	Estimated float64 // of Waits, those that a thinned one stands in for
	Open      OpenWaits
	Bounded   []float64 // for each bound, and then for the rest: the waits up to it
	Steps     []int64   // nanoseconds in each step of time
}

// OpenWaits are those that had not ended when the trace did.
type OpenWaits struct {
	Count         int
	Nanos, Oldest int64
}

// Children returns the nodes below n, largest first.
func (n *Node) Children() []*Node {
	return slices.SortedFunc(maps.Values(n.children), func(a, b *Node) int {
		return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), cmp.Compare(a.Key, b.Key))
	})
}

// Child returns the node below n with that key. If there is none it returns an
// empty node, so that calls can be chained.
func (n *Node) Child(key string) *Node {
	if c := n.children[key]; c != nil {
		return c
	}
	return &Node{Key: key, Detail: new(Detail)}
}

// Parent returns the node above n, or nil for the root.
func (n *Node) Parent() *Node { return n.parent }

// Keys returns the keys on the way from the root to n.
func (n *Node) Keys() []string {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.Keys(), n.Key)
}

// Leaves returns the deepest nodes below n, largest first. They add up to n.
func (n *Node) Leaves() []*Node {
	leaves := n.appendLeaves(nil)
	slices.SortStableFunc(leaves, func(a, b *Node) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return leaves
}

func (n *Node) appendLeaves(leaves []*Node) []*Node {
	for _, c := range n.Children() {
		if len(c.children) == 0 {
			leaves = append(leaves, c)
		} else {
			leaves = c.appendLeaves(leaves)
		}
	}
	return leaves
}

// Absorb adds other's figures to n's. One wait may have touched both, so Waits
// becomes an upper bound, and Max a lower one.
func (n *Node) Absorb(other *Node) {
	n.Nanos += other.Nanos
	n.Waits += other.Waits
	n.Count += other.Count
	n.Max = max(n.Max, other.Max)
	if n.Detail == nil {
		return
	}
	// Only leaves have detail, but for Wall, which cannot be added.
	for _, leaf := range append(other.appendLeaves(nil), other) {
		if leaf.Detail != nil {
			n.absorb(leaf.Detail)
		}
	}
}

// AllLengths returns the histogram of n and all below it.
func (n *Node) AllLengths() *Histogram {
	sum := Node{Detail: new(Detail)}
	sum.Absorb(n)
	return &sum.Lengths
}

func (d *Detail) absorb(other *Detail) {
	d.Lengths.Absorb(&other.Lengths)
	d.Estimated += other.Estimated
	d.Open.Count += other.Open.Count
	d.Open.Nanos += other.Open.Nanos
	d.Open.Oldest = max(d.Open.Oldest, other.Open.Oldest)
	d.Bounded = addEach(d.Bounded, other.Bounded)
	d.Steps = addEach(d.Steps, other.Steps)
}

func addEach[N int64 | float64](sums, more []N) []N {
	if sums == nil {
		return slices.Clone(more)
	}
	for i, n := range more {
		sums[i] += n
	}
	return sums
}
