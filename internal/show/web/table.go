package web

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxBins   = 256
	minBins   = 32
	maxRows   = 4096   // in the model, at each grain
	maxLeaves = 30_000 // while they are collected
)

// The aspects of a row, in the order in which a small row keeps them.
var (
	lockAspect  = query.By("lock")
	siteAspects = query.By("holder,holder-line,waiter,waiter-line,root,root-line," +
		"cause,cause-func,cause-line,waiter-own,holder-own,request,holder-request," +
		"mode,package,module,process,phase,via,chain")
	stackAspects = query.By("waiter-stack,holder-stack,root-stack,cause-stack")
)

// A grain says how much a fact tells apart.
type grain int

const (
	everything  grain = iota
	noInstances       // nor the labels of waiters
	noLabels
	noCallers
	onlyLocks
)

// leftOut says what each grain lacks.
var leftOut = [...]string{
	noInstances: "instances and the labels of waiters",
	noLabels:    "instances and labels",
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
	tree      *query.Tree     // with a level for each grain
	holders   []query.Aspect  // their labels
	varied    []query.Aspect  // the instance, and the labels of waiters
	locks     map[string]bool // those that are not pooled, like instances
	instances map[instance]bool
	pooled    map[*blame.Class]*blame.Lock // that stands for the other instances
}

func newTable(steps *query.Steps, first *firstPass, waiters, holders []query.Aspect) *table {
	t := &table{
		holders:   holders,
		varied:    append(query.By("instance"), waiters...),
		locks:     map[string]bool{},
		instances: setOf(first.survey.instances.worst(maxValues, compareInstances)),
		pooled:    map[*blame.Class]*blame.Lock{},
	}
	for _, l := range first.locks {
		t.locks[l.Name] = true
	}
	levels := []query.Aspect{
		lockAspect[0],
		query.Joined(siteAspects),
		query.Joined(stackAspects),
		query.Joined(t.holders),
		query.Joined(t.varied),
	}
	t.tree = query.NewTree(levels, query.Measure{Steps: steps})
	t.tree.MaxLeaves = maxLeaves
	return t
}

func (t *table) observer() query.Observer {
	aspects := slices.Concat(t.varied, t.holders, siteAspects)
	return query.Observer{Aspects: aspects, Wait: t.add, Queue: t.add}
}

func (t *table) add(w *blame.Wait) {
	l := w.Lock
	if !t.instances[instanceOf(l)] {
		if p := t.pooled[l.Class]; p == nil || p.Process != l.Process {
			t.pooled[l.Class] = &blame.Lock{Class: l.Class, Process: l.Process}
		}
		w.Lock = t.pooled[l.Class]
	}
	t.tree.AddWait(w)
	w.Lock = l
}

// facts returns the leaves of the tree.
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
	return facts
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
	for _, a := range t.holders {
		value := query.Other
		if g < noLabels {
			value = a.Value(f.example)
		}
		values = append(values, value)
	}
	for _, a := range t.varied {
		value := query.Other
		if g == everything && (a.Form == query.Label || t.instances[instanceOf(f.example.Lock)]) {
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
			calls[i] = call{stack: caller.Stack, asleep: caller.Asleep, brief: g >= noCallers}
		}
	}
	return calls
}

// merge returns facts at the grain g or coarser. Those that it cannot tell apart
// become one.
func (t *table) merge(facts []*fact, g grain) (merged []*fact) {
	type key struct {
		values symbol.Hash
		calls  [4]call
	}
	byKey := map[key]*fact{}
	for _, f := range facts {
		coarser := max(f.grain, g)
		k := key{calls: calls(f, coarser)}
		for _, value := range t.values(f, coarser) {
			k.values = k.values.Text(value)
		}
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
	for _, a := range slices.Concat(lockAspect, siteAspects, t.holders, t.varied) {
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
