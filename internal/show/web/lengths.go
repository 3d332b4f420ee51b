package web

import (
	"math/bits"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A lock is the waits on one class.
type lock struct {
	Name      string         `json:"name"`
	Spread    explain.Spread `json:"spread"`
	Instances int            `json:"instances"`
	Waits     [][4]int64     `json:"waits"` // bin, log2 of the length, count, longest
}

// lengths is a part of the second pass: the page's histograms. It sorts each
// lock's waits by when they ended and by how long they were.
type lengths struct {
	steps  *query.Steps
	locks  []explain.Lock
	pooled int // further locks
	byLock map[string]map[bucket]*tally
}

type bucket struct{ step, log2 int }

type tally struct {
	count   float64
	longest int64
}

func newLengths(steps *query.Steps, locks []explain.Lock, pooled int) *lengths {
	l := &lengths{steps, locks, pooled, map[string]map[bucket]*tally{query.Other: {}}}
	for _, lock := range locks {
		l.byLock[lock.Name] = map[bucket]*tally{}
	}
	return l
}

func (l *lengths) observer() query.Observer { return query.Observer{Wait: l.wait} }

func (l *lengths) wait(w *blame.Wait) {
	buckets := l.byLock[w.Lock.Class.Name]
	if buckets == nil {
		buckets = l.byLock[query.Other]
	}
	b := bucket{l.steps.At(w.End), bits.Len64(uint64(w.Longest()))}
	t := buckets[b]
	if t == nil {
		t = new(tally)
		buckets[b] = t
	}
	t.count += w.Weight
	t.longest = max(t.longest, w.Longest())
}

func (l *lengths) export(m *model) {
	width := maxBins / m.Bins
	m.Locks = []lock{}
	for _, k := range l.locks {
		m.Locks = append(m.Locks, lock{spell.Clean(k.Name), k.Waits, k.Instances, l.list(k.Name, width)})
	}
	if l.pooled > 0 {
		m.Locks = append(m.Locks, lock{Name: query.Other, Waits: l.list(query.Other, width)})
		m.omit("%s with least waiting are pooled as %s.", spell.Plural(l.pooled, "lock"), query.Other)
	}
}

// list lists a lock's tallies in bins so many steps wide. It rounds their counts
// as they accumulate, so that the total is right.
func (l *lengths) list(name string, width int) [][4]int64 {
	list := [][4]int64{}
	var count float64
	for bin := range maxBins / width {
		for log2 := range 64 {
			before := count
			var longest int64
			for i := range width {
				if t := l.byLock[name][bucket{bin*width + i, log2}]; t != nil {
					count += t.count
					longest = max(longest, t.longest)
				}
			}
			if count > before {
				waits := query.Round(count) - query.Round(before)
				list = append(list, [4]int64{int64(bin), int64(log2), waits, longest})
			}
		}
	}
	return list
}
