package query

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
)

// A Tree adds up time by a list of aspects. It is the one aggregator.
type Tree struct {
	Root    Node
	Aspects []Aspect
	Measure Measure

	// MaxLeaves bounds memory. Beyond it the smaller half are pooled as Other.
	MaxLeaves int

	// MaxBranches, if not 0, bounds the values of the first aspect. Those that
	// come later are pooled as Other, so a value that is in stays in.
	MaxBranches int

	reads  parts
	leaves int
	waits  uint64
	cache  leafCache
	before []int64 // scratch for addSteps
	until  []int64
}

// A Measure says what detail a tree keeps. The zero Measure keeps none.
type Measure struct {
	Wall    bool    // at each node, the time that any of its waits covers
	Lengths bool    // at each leaf, a histogram and the open waits
	Bounds  []int64 // at each leaf, exact counts of the waits up to these lengths
	Steps   *Steps  // at each leaf, the waiting over time
}

func (m *Measure) isSet() bool { return m.Wall || m.Lengths || m.Bounds != nil || m.Steps != nil }

// NewTree returns an empty tree.
func NewTree(aspects []Aspect, m Measure) *Tree {
	t := &Tree{Aspects: aspects, Measure: m, MaxLeaves: 100_000}
	for _, a := range aspects {
		t.reads |= a.reads
	}
	t.Root.Detail = t.newDetail()
	return t
}

func (t *Tree) newDetail() *Detail {
	if t.Measure.isSet() {
		return new(Detail)
	}
	return nil
}

// Observer returns the observer that fills t with waits.
func (t *Tree) Observer() Observer { return Observer{Aspects: t.Aspects, Wait: t.AddWait} }

// QueueObserver returns the observer that fills t with the waits in queues.
func (t *Tree) QueueObserver() Observer { return Observer{Aspects: t.Aspects, Queue: t.AddWait} }

// PathObserver returns the observer that fills t with the steps of requests that are work.
func (t *Tree) PathObserver() Observer { return Observer{Aspects: t.Aspects, Path: t.addPath} }

func (t *Tree) addPath(p *blame.Path) {
	for i := 0; i < len(p.Steps) && !p.Aside; i++ {
		if step := &p.Steps[i]; step.Nanos > 0 {
			t.AddWait(&step.Wait)
		}
	}
}

// A span is the part of one wait, hold or sleep that goes to one leaf.
type span struct {
	start, end int64
	nanos      int64
	length     int64   // of the whole, or of one of those that it stands for
	weight     float64 // how many those are
	count      float64 // weight, times this part of the whole
}

// AddSleep adds a sleep, and those that it stands for.
func (t *Tree) AddSleep(s *blame.Sleep) {
	t.waits++
	subject := OfSleep(s)
	length := max(Round(float64(s.Nanos)/s.Weight), 1)
	t.add(t.leaf(&subject), &span{s.Start, s.End, s.Nanos, length, s.Weight, s.Weight})
	t.prune()
}

// Add adds a hold, or any other stretch of time.
func (t *Tree) Add(s Subject, start, end int64) {
	t.waits++
	length := end - start
	t.add(t.leaf(&s), &span{start, end, length, length, 1, 1})
	t.prune()
}

// AddWait adds each share of w.
func (t *Tree) AddWait(w *blame.Wait) {
	t.waits++
	var s Subject
	s.setWait(w)
	part := &span{w.Start - w.Earlier, w.End, w.Nanos, w.Length, w.Weight, w.Weight}
	if t.reads&ofBlame == 0 {
		t.addShare(t.leaf(&s), part, w)
	} else {
		for _, share := range w.Shares {
			s.Blame = share.Blame
			part.nanos = share.Nanos
			part.count = w.Weight * (float64(share.Nanos) / float64(w.Nanos))
			t.addShare(t.leaf(&s), part, w)
		}
	}
	if t.Measure.Steps != nil {
		t.addSteps(&s, w)
	}
	t.prune()
}

func (t *Tree) addShare(leaf *Node, part *span, w *blame.Wait) {
	t.add(leaf, part)
	if leaf.Detail == nil {
		return
	}
	leaf.Estimated += max(part.count-1, 0)
	if w.Open {
		leaf.Open.Count += w.Goroutines()
		leaf.Open.Nanos += part.nanos
		leaf.Open.Oldest = max(leaf.Open.Oldest, w.Age)
	}
}

func (t *Tree) add(leaf *Node, part *span) {
	m := &t.Measure
	for n := leaf; n != nil; n = n.parent {
		if n.wait != t.waits {
			n.wait = t.waits
			n.given = 0
			n.Waits += part.weight
			if m.Wall {
				n.Wall.Add(part.start, part.end)
			}
		}
		n.Nanos += part.nanos
		n.Count += part.count
		n.given += part.nanos
		n.Max = max(n.Max, min(n.given, part.length))
	}
	length := min(part.length, part.nanos)
	if m.Lengths {
		leaf.Lengths.Add(length, part.weight)
	}
	if m.Bounds != nil {
		if leaf.Bounded == nil {
			leaf.Bounded = make([]float64, len(m.Bounds)+1)
		}
		i, _ := slices.BinarySearch(m.Bounds, length)
		leaf.Bounded[i] += part.weight
	}
}

// Leaf returns the leaf to which s belongs, which it adds if there is none.
func (t *Tree) Leaf(s Subject) *Node { return t.leaf(&s) }

func (t *Tree) leaf(s *Subject) *Node {
	var key leafKey
	key.set(s, t.reads)
	recent := t.cache.slot(&key)
	if recent.leaf == nil || recent.key != key {
		recent.key = key
		t.cache.all.Limit = t.MaxLeaves / 2
		recent.leaf = t.cache.all.Get(key, func() *Node { return t.descend(*s) })
	}
	return recent.leaf
}

// descend finds the leaf of s by the values of its aspects.
func (t *Tree) descend(s Subject) *Node {
	n := &t.Root
	grew := false
	for _, a := range t.Aspects {
		key := a.Value(&s)
		example := &s
		if n == &t.Root && n.children[key] == nil && t.MaxBranches > 0 && len(n.children) >= t.MaxBranches {
			key = Other
			example = nil
		}
		if n.children[key] == nil {
			t.child(n, key).Example = example
			grew = true
		}
		n = n.children[key]
	}
	if grew {
		t.leaves++
	}
	return n
}

// child returns the node below parent with that key, which it adds if there is none.
func (t *Tree) child(parent *Node, key string) *Node {
	if parent.children == nil {
		parent.children = map[string]*Node{}
	}
	if parent.children[key] == nil {
		parent.children[key] = &Node{Key: key, Detail: t.newDetail(), parent: parent}
	}
	return parent.children[key]
}

// Keys returns a value for each of t's aspects, even if leaf was pooled higher up.
func (t *Tree) Keys(leaf *Node) []string {
	keys := leaf.Keys()
	return append(keys, slices.Repeat([]string{Other}, len(t.Aspects)-len(keys))...)
}

// prune pools the smaller half of the leaves, if there are too many.
func (t *Tree) prune() {
	if t.leaves <= t.MaxLeaves {
		return
	}
	leaves := t.Root.Leaves()
	for _, n := range leaves[len(leaves)/2:] {
		t.pool(n)
	}
	t.leaves = len(leaves) / 2
	t.cache = leafCache{}
}

// pool moves n into the Other node beside it. A branch that has nothing else left
// goes the same way.
func (t *Tree) pool(n *Node) {
	for {
		if n.Key == Other {
			isAlone := len(n.parent.children) == 1 && n.parent != &t.Root
			if !isAlone || n.parent.Key == Other {
				return
			}
			n = n.parent
		}
		delete(n.parent.children, n.Key)
		other := t.child(n.parent, Other)
		other.Absorb(n)
		other.Waits = min(other.Waits, n.parent.Waits)
		other.Example = nil
		n = other
	}
}
