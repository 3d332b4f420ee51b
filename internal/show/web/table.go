package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

const (
	maxBins   = 256
	minBins   = 32
	maxRows   = 4096   // in the model, at each grain
	maxLeaves = 30_000 // while they are collected
	maxValues = 64     // of an instance or a label
)

// The aspects of a row, in the order in which a small row keeps them.
var (
	lockAspect  = query.By("lock")
	siteAspects = query.By("holder,holder-line,waiter,waiter-line,root,root-line," +
		"cause,cause-func,cause-line,waiter-own,holder-own,request,holder-request," +
		"mode,package,module,process,phase,via")
	stackAspects = query.By("waiter-stack,holder-stack,root-stack,cause-stack")
)

// A grain says how much a fact tells apart.
type grain int

const (
	everything  grain = iota
	noInstances       // nor labels
	noCallers
	onlyLocks
)

// leftOut says what each grain lacks.
var leftOut = [...]string{
	noInstances: "instances and labels",
	noCallers:   "instances, labels and callers",
	onlyLocks:   "all but the lock",
}

// A fact is waiting over time: a leaf of the tree, or several that are pooled.
type fact struct {
	lock    string
	example *query.Subject // for the aspects that its grain keeps
	grain   grain
	sum     query.Node
}

// A table is the second pass: waiting by aspect and time.
type table struct {
	tree     *query.Tree // with a level for each grain
	varied   []query.Aspect
	locks    map[string]bool   // those that are not pooled
	distinct []map[string]bool // the values of each varied aspect that are not pooled

	pooledValues bool
}

func newTable(steps *query.Steps, locks []explain.Lock, labelKeys []string) *table {
	t := &table{varied: query.By("instance"), locks: map[string]bool{}}
	for _, l := range locks {
		t.locks[l.Name] = true
	}
	for _, key := range labelKeys {
		t.varied = append(t.varied, query.By("waiter-label:"+key+",holder-label:"+key)...)
	}
	levels := []query.Aspect{
		lockAspect[0],
		query.Joined(siteAspects),
		query.Joined(stackAspects),
		query.Joined(t.varied),
	}
	t.tree = query.NewTree(levels, query.Measure{Steps: steps})
	t.tree.MaxLeaves = maxLeaves
	return t
}

func (t *table) observer() query.Observer {
	aspects := slices.Concat(t.varied, siteAspects)
	return query.Observer{Aspects: aspects, Wait: t.tree.AddWait, Queue: t.tree.AddWait}
}

// facts returns the leaves of the tree, and chooses the values to tell apart.
func (t *table) facts() (facts []*fact) {
	for _, leaf := range t.tree.Root.Leaves() {
		keys := leaf.Keys()
		f := &fact{lock: query.Other, example: leaf.Example, sum: *leaf}
		if t.locks[keys[0]] {
			f.lock = keys[0]
		} else if leaf.Example != nil && leaf.Example.Queue != "" {
			continue // or it would count as waiting for a lock
		}
		if leaf.Example == nil { // the tree has pooled it at its depth
			f.example = leaf.Parent().Example
			f.grain = min(grain(len(t.tree.Aspects)-len(keys)+1), onlyLocks)
		}
		facts = append(facts, f)
	}
	t.distinct = nil
	for _, a := range t.varied {
		worst := worstValues(facts, a)
		t.distinct = append(t.distinct, worst)
		t.pooledValues = t.pooledValues || len(worst) == maxValues
	}
	return facts
}

// worstValues returns the values of a that have the most waiting.
func worstValues(facts []*fact, a query.Aspect) map[string]bool {
	tree := query.NewTree([]query.Aspect{a}, query.Measure{})
	for _, f := range facts {
		if f.grain == everything {
			tree.Add(*f.example, 0, f.sum.Nanos)
		}
	}
	values := tree.Root.Children()
	worst := map[string]bool{}
	for _, n := range values[:min(len(values), maxValues)] {
		worst[n.Key] = true
	}
	return worst
}

// values returns the value of each aspect in f, at the grain g.
func (t *table) values(f *fact, g grain) []string {
	values := []string{f.lock}
	for _, a := range siteAspects {
		value := query.Other
		if g < onlyLocks {
			value = a.Value(f.example)
		}
		values = append(values, value)
	}
	for i, a := range t.varied {
		value := query.Other
		if g == everything && t.distinct[i][a.Value(f.example)] {
			value = a.Value(f.example)
		}
		values = append(values, value)
	}
	return values
}

// calls returns the waiter, holder, root and cause of f, at the grain g.
func calls(f *fact, g grain) (calls [4]call) {
	if g < onlyLocks {
		for i, a := range stackAspects {
			caller := a.Caller(f.example)
			calls[i] = call{caller.Stack, caller.Asleep, g >= noCallers}
		}
	}
	return calls
}

// merge returns facts at the grain g or coarser. Those that it cannot tell apart
// become one.
func (t *table) merge(facts []*fact, g grain) (merged []*fact) {
	type key struct {
		values string
		calls  [4]call
	}
	byKey := map[key]*fact{}
	for _, f := range facts {
		coarser := max(f.grain, g)
		k := key{fmt.Sprintf("%q", t.values(f, coarser)), calls(f, coarser)}
		if coarser >= noCallers { // the values have the lines
			k.calls = [4]call{}
		}
		if byKey[k] == nil {
			byKey[k] = &fact{f.lock, f.example, coarser, query.Node{Detail: new(query.Detail)}}
			merged = append(merged, byKey[k])
		}
		byKey[k].sum.Absorb(&f.sum)
	}
	slices.SortStableFunc(merged, func(a, b *fact) int { return cmp.Compare(b.sum.Nanos, a.sum.Nanos) })
	return merged
}

// pool returns the facts, with all but the largest few of each grain pooled in
// coarser ones.
func (t *table) pool(few int) (kept []*fact) {
	rest := t.facts()
	for g := everything; ; g++ {
		rest = t.merge(rest, g)
		if g == onlyLocks || len(rest) <= few {
			return append(kept, rest...)
		}
		kept = append(kept, rest[:few]...)
		rest = rest[few:]
	}
}

// export adds the table to m. Each step of detail halves the rows.
func (t *table) export(m *model, n *catalog, detail int) {
	for _, a := range slices.Concat(lockAspect, siteAspects, t.varied) {
		m.Aspects = append(m.Aspects, spell.Clean(a.Name))
	}
	m.Rows = []row{}
	var byGrain [onlyLocks + 1]int64
	for _, f := range t.pool(maxRows >> max(0, detail-1)) {
		r := row{Cells: cells(f.sum.Steps, maxBins/m.Bins)}
		for _, value := range t.values(f, f.grain) {
			r.Keys = append(r.Keys, n.text(value))
		}
		for i, c := range calls(f, f.grain) {
			r.Stacks[i] = n.stack(c)
		}
		m.Rows = append(m.Rows, r)
		byGrain[f.grain] += f.sum.Nanos
	}
	if t.pooledValues {
		m.omit("Of instances and of each label, all but the %d worst values are %s.", maxValues, query.Other)
	}
	for g := noInstances; g <= onlyLocks; g++ {
		if byGrain[g] > 0 {
			m.omit("For the smallest %s of the waiting, %s are left out.",
				spell.Percent(byGrain[g], m.Nanos+m.Queued), leftOut[g])
		}
	}
}

// cells lists the bins that have waiting, each so many steps wide.
func cells(steps []int64, width int) [][2]int64 {
	list := [][2]int64{}
	for bin := range len(steps) / width {
		var nanos int64
		for _, n := range steps[bin*width:][:width] {
			nanos += n
		}
		if nanos > 0 {
			list = append(list, [2]int64{int64(bin), nanos})
		}
	}
	return list
}
