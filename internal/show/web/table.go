package web

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

const (
	maxBins      = 256
	minBins      = 32
	maxRows      = 4096   // in the model, at each grain
	maxFacts     = 10_000 // while they are collected, at each grain
	maxValues    = 64     // of an instance or a label
	fixedAspects = "lock,holder,holder-line,waiter,waiter-line,root,root-line,mode,package,module,process,phase"
)

// A grain says how much a fact tells apart.
type grain int

const (
	everything  grain = iota
	noInstances       // nor labels
	noCallers
	onlyLocks
)

// A fact is waiting over time.
type fact struct {
	factKey
	grain grain
	total int64
	bins  [maxBins]int64
}

type factKey struct {
	fixed, varied string // the aspects' values, joined
	calls         [3]call
}

const separator = "\x00"

// coarser returns the key of the fact in which k is pooled at grain g.
func (k factKey) coarser(g grain) factKey {
	other := func(values string, keep int) string {
		parts := strings.Split(values, separator)
		return strings.Join(append(parts[:keep], slices.Repeat([]string{blame.Other}, len(parts)-keep)...), separator)
	}
	k.varied = other(k.varied, 0)
	for i := range k.calls {
		k.calls[i].brief = g >= noCallers
	}
	if g == onlyLocks {
		k.fixed, k.calls = other(k.fixed, 1), [3]call{}
	}
	return k
}

// A table is the second pass: waiting by aspect and time.
type table struct {
	start, length int64
	fixed, varied []blame.Aspect
	values        []map[string]bool // that each varied aspect tells apart
	locks         []explain.Lock
	pooled        int // locks
	lengths       map[string]map[[2]int]*tally

	facts []*fact
	byKey map[factKey]*fact
	cache map[shareKey]*fact
}

type tally struct {
	count   float64
	longest int64
}

type shareKey struct {
	lock   *blame.Lock
	waiter *blame.Party
	blame  *blame.Blame
	phase  string
	read   bool
}

func newTable(t *blame.Totals, locks []explain.Lock, s *survey) *table {
	b := &table{
		start: t.Start, length: max(t.End-t.Start, 1), fixed: blame.By(fixedAspects), varied: blame.By("instance"),
		locks: locks[:min(len(locks), maxLocks)], pooled: max(0, len(locks)-maxLocks), values: []map[string]bool{{}},
		lengths: map[string]map[[2]int]*tally{blame.Other: {}}, byKey: map[factKey]*fact{}, cache: map[shareKey]*fact{},
	}
	for _, l := range b.locks {
		b.lengths[l.Name] = map[[2]int]*tally{}
	}
	instances := s.instances.Root.Children()
	for _, n := range instances[:min(len(instances), maxValues)] {
		b.values[0][n.Key] = true
	}
	for _, key := range s.labelKeys {
		for _, side := range []string{"waiter", "holder"} {
			a, _ := blame.ParseAspect(side + "-label:" + key) // the key is not empty
			b.varied, b.values = append(b.varied, a), append(b.values, map[string]bool{})
		}
	}
	return b
}

func (t *table) observer() blame.Observer {
	return blame.Observer{Aspects: slices.Concat(t.fixed, t.varied), Wait: t.wait}
}

func (t *table) bin(time int64) int {
	return min(max(int(float64(time-t.start)/float64(t.length)*maxBins), 0), maxBins-1)
}

func (t *table) class(w *blame.Wait) string {
	if t.lengths[w.Lock.Class.Name] == nil {
		return blame.Other
	}
	return w.Lock.Class.Name
}

// wait spreads each share evenly over the time of the wait.
func (t *table) wait(w *blame.Wait) {
	first, last, length := t.bin(w.Start), t.bin(w.End), min(w.Length, w.Nanos)
	lengths, key := t.lengths[t.class(w)], [2]int{last, bits.Len64(uint64(length))}
	y := lengths[key]
	if y == nil {
		y = new(tally)
		lengths[key] = y
	}
	y.count, y.longest = y.count+w.Weight, max(y.longest, length)
	for _, s := range w.Shares {
		f, given := t.fact(w, s.Blame), int64(0)
		for bin := first; bin < last; bin++ {
			edge := float64(t.start) + float64(t.length)*float64(bin+1)/maxBins
			upTo := min(max(int64(float64(s.Nanos)*(edge-float64(w.Start))/float64(w.End-w.Start)), given), s.Nanos)
			f.bins[bin], given = f.bins[bin]+upTo-given, upTo
		}
		f.bins[last], f.total = f.bins[last]+s.Nanos-given, f.total+s.Nanos
	}
}

func (t *table) fact(w *blame.Wait, b *blame.Blame) *fact {
	share := shareKey{w.Lock, w.Waiter, b, w.Phase, w.Read}
	if f := t.cache[share]; f != nil {
		return f
	}
	key, g := t.key(w, b), everything
	for t.byKey[key] == nil && g < onlyLocks && len(t.facts) >= int(g+1)*maxFacts {
		g++
		key = key.coarser(g)
	}
	if t.byKey[key] == nil {
		t.byKey[key] = &fact{factKey: key, grain: g}
		t.facts = append(t.facts, t.byKey[key])
	}
	if len(t.cache) >= 8*maxFacts {
		clear(t.cache)
	}
	t.cache[share] = t.byKey[key]
	return t.byKey[key]
}

func (t *table) key(w *blame.Wait, b *blame.Blame) factKey {
	fixed, via := []string{term.Clean(t.class(w))}, blame.None
	for _, a := range t.fixed[1:] {
		fixed = append(fixed, term.Clean(a.Value(w, b)))
	}
	if b.Via != nil {
		via = term.Clean(b.Via.Name)
	}
	var varied []string
	for i, a := range t.varied {
		value := a.Value(w, b)
		if i > 0 && len(t.values[i]) < maxValues {
			t.values[i][value] = true
		} else if !t.values[i][value] {
			value = blame.Other
		}
		varied = append(varied, term.Clean(value))
	}
	return factKey{
		strings.Join(append(fixed, via), separator), strings.Join(varied, separator),
		[3]call{{stack: w.Waiter.Stack}, {stack: b.Holder.Stack}, {stack: b.Root.Stack, asleep: b.Root.Asleep}},
	}
}

// pool returns the facts, with all but the largest few of each grain pooled in
// coarser ones.
func (t *table) pool(few int) (kept []*fact) {
	rest := t.facts
	for g := everything; len(rest) > 0; g++ {
		slices.SortStableFunc(rest, func(a, b *fact) int { return cmp.Compare(b.total, a.total) })
		if g == onlyLocks || len(rest) <= few {
			return append(kept, rest...)
		}
		small, byKey := rest[few:], map[factKey]*fact{}
		kept, rest = append(kept, rest[:few]...), nil
		for _, f := range small {
			to := max(f.grain, g+1)
			key := f.coarser(to)
			if byKey[key] == nil {
				byKey[key] = &fact{factKey: key, grain: to}
				rest = append(rest, byKey[key])
			}
			into := byKey[key]
			into.total += f.total
			for i, nanos := range f.bins {
				into.bins[i] += nanos
			}
		}
	}
	return kept
}

// export adds the table to m. Each step of detail halves the bins and the rows.
func (t *table) export(m *model, n *names, detail int) {
	m.Bins, m.Rows, m.Locks = max(minBins, maxBins>>detail), []row{}, []lock{}
	width := maxBins / m.Bins
	m.Aspects = append(strings.Split(fixedAspects, ","), "via")
	for _, a := range t.varied {
		m.Aspects = append(m.Aspects, term.Clean(a.Name))
	}
	var lost [onlyLocks + 1]int64
	for _, f := range t.pool(maxRows >> max(0, detail-1)) {
		r := row{Cells: [][2]int64{}}
		for value := range strings.SplitSeq(f.fixed+separator+f.varied, separator) {
			r.Keys = append(r.Keys, n.text(value))
		}
		for i, c := range f.calls {
			r.Stacks[i] = n.stack(c)
		}
		for i, nanos := range f.bins {
			if bin, last := int64(i/width), len(r.Cells)-1; last >= 0 && r.Cells[last][0] == bin {
				r.Cells[last][1] += nanos
			} else if nanos > 0 {
				r.Cells = append(r.Cells, [2]int64{bin, nanos})
			}
		}
		m.Rows, lost[f.grain] = append(m.Rows, r), lost[f.grain]+f.total
	}
	for g, what := range []string{noInstances: "instances and labels", noCallers: "instances, labels and callers", onlyLocks: "all but the lock"} {
		if what != "" && lost[g] > 0 {
			m.Omitted = append(m.Omitted, fmt.Sprintf("For the smallest %s of the waiting, %s are left out.", term.Percent(lost[g], m.Nanos), what))
		}
	}
	for _, l := range t.locks {
		m.Locks = append(m.Locks, lock{term.Clean(l.Name), l.Waits, l.Instances, waits(t.lengths[l.Name], width)})
	}
	if t.pooled > 0 {
		m.Locks = append(m.Locks, lock{Name: blame.Other, Waits: waits(t.lengths[blame.Other], width)})
		m.Omitted = append(m.Omitted, fmt.Sprintf("%s with least waiting are pooled as %s.", term.Plural(t.pooled, "lock"), blame.Other))
	}
}

// waits lists the tallies in bins of the given width. It rounds their counts as
// they accumulate, so that the total is right.
func waits(lengths map[[2]int]*tally, width int) [][4]int64 {
	list, count := [][4]int64{}, 0.0
	for bin := range maxBins / width {
		for size := range 64 {
			before, longest := count, int64(0)
			for i := range width {
				if y := lengths[[2]int{bin*width + i, size}]; y != nil {
					count, longest = count+y.count, max(longest, y.longest)
				}
			}
			if count > before {
				list = append(list, [4]int64{int64(bin), int64(size), explain.Round(count) - explain.Round(before), longest})
			}
		}
	}
	return list
}
