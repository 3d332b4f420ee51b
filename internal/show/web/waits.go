package web

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxWaits = 32_000

	// The longest waits are kept whatever becomes of the others.
	keptLongest = maxWaits / 8
)

// A listedWait is one wait, from which the page works out the counts and lengths of any range.
type listedWait struct {
	lock, instance string
	goroutine      ids.Goroutine
	start, end     int64
	length, uncut  int64
	isOpen         bool
	weight         float64
	weighted       bool // a part of it stands for fewer waits, and not for shorter ones
	sampled        int  // it stands for so many that the list has dropped
	waiter, holder *symbol.Stack
}

func (w *listedWait) worth() int64 { return worthOf(w.length, w.isOpen) }

// A waitList has every wait or, if they are too many, the longest and a sample of the rest.
type waitList struct {
	locks  map[string]bool // that are not pooled
	waits  []listedWait
	every  int   // one in so many of the short ones is kept
	cutoff int64 // those shorter than this are short
	random *rand.Rand
	names  symbol.Interned[*blame.Lock, string]
}

func newWaitList(locks []explain.Lock) *waitList {
	l := &waitList{locks: map[string]bool{}, every: 1, random: rand.New(rand.NewPCG(1, 1))}
	for _, lock := range locks {
		l.locks[lock.Name] = true
	}
	return l
}

func (l *waitList) observer() query.Observer { return query.Observer{Wait: l.add, Queue: l.add} }

func (l *waitList) add(w *blame.Wait) {
	listed := listedWait{length: w.Longest(), uncut: w.Uncut(), isOpen: w.Open, sampled: 1}
	if listed.worth() < l.cutoff {
		if l.random.IntN(l.every) != 0 {
			return
		}
		listed.sampled = l.every
	}
	listed.lock = query.Other
	if l.locks[w.Lock.Class.Name] {
		listed.lock = w.Lock.Class.Name
	}
	listed.instance = *l.names.Get(w.Lock, func() *string { return new(w.Lock.String()) })
	listed.goroutine = w.Goroutine.ID
	listed.start = w.Start
	listed.end = w.End
	listed.weight = w.Weight
	listed.weighted = w.Weight != 1
	listed.waiter = w.Waiter.Stack
	if holders := explain.HoldersOf(w); len(holders) > 0 {
		listed.holder = holders[0].Stack
	}
	l.waits = append(l.waits, listed)
	if len(l.waits) > maxWaits {
		l.halve()
	}
}

// halve drops about half of the short waits.
func (l *waitList) halve() {
	slices.SortStableFunc(l.waits, func(a, b listedWait) int { return cmp.Compare(b.worth(), a.worth()) })
	longest := min(len(l.waits)/8, keptLongest)
	l.cutoff = max(l.cutoff, l.waits[longest].worth()+1)
	l.every *= 2
	kept := l.waits[:0]
	for _, w := range l.waits {
		if w.worth() >= l.cutoff {
			kept = append(kept, w)
		} else if l.random.IntN(l.every) < w.sampled {
			w.sampled = l.every
			kept = append(kept, w)
		}
	}
	l.waits = kept
}

// export adds the list to m. Each step of detail halves it.
func (l *waitList) export(m *model, n *catalog, detail int) {
	for len(l.waits) > max(maxWaits>>detail, 8) {
		l.halve()
	}
	m.Waits = [][]float64{}
	m.Sampled = l.every > 1
	for _, w := range l.waits {
		weight := math.Round(w.weight*float64(w.sampled)*1e4) / 1e4
		if w.weighted {
			weight = -weight
		}
		var open float64
		if w.isOpen {
			open = 1
		}
		m.Waits = append(m.Waits, []float64{
			float64(n.text(w.lock)), float64(n.text(w.instance)), float64(w.goroutine),
			float64(w.start), float64(w.end - w.start), float64(w.length), weight,
			float64(n.frame(symbol.SiteOf(w.waiter))), float64(n.frame(symbol.SiteOf(w.holder))),
			float64(w.uncut), open,
		})
	}
}
