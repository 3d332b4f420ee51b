package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// A Table is the recent past of one process. The zero Table is empty. Its times are nanoseconds, and
// things must be added in the order in which they end.
type Table struct {
	// Limit is about how many spans it keeps.
	Limit int

	ticks  []tick
	finger finger // in those

	goroutines map[ids.Goroutine]*Goroutine
	longHolds  map[ids.Object][]*Hold // the others are in their ticks
	losses     []interval
	latestStop interval

	now int64

	untold []*Goroutine // that have spans which [Table.Tell] has yet to tell

	size, forgetAt int   // ticks, spans, holds and goroutines that have ended
	detail         int64 // see [Table.Forget]
}

type interval struct{ begin, end int64 }

// A Goroutine is one, with its spans.
type Goroutine struct {
	ID      ids.Goroutine
	Creator *symbol.Stack // its go statement, or nil

	parent      *Goroutine // nil if a timer has started it, or that is not known
	born, ended int64
	spans       []Span
	finger      finger // in those

	strand      *Strand
	told        int64 // its time until then has been told
	isUntold    bool  // it is in Table.untold
	isForgotten bool  // it has ended, and was alive at none of the ticks that are kept
}

const (
	always = math.MinInt64 // the birth of a goroutine that is older than the trace
	never  = math.MaxInt64
)

// A Span is one state of one goroutine. It covers the ticks after Begin, up to End.
type Span struct {
	Begin, End int64
	Doing      format.Doing
	Stack      *symbol.Stack // may be nil
	Waker      *Goroutine    // nil if none has ended it
	Target     *Target       // nil if it has waited for none
	IsAsking   bool          // it is a sleep on a channel that its goroutine has made for an answer
}

// A Target is a lock or a queue.
type Target struct {
	metadata.Lock
	Queue format.QueueKind
}

// Goroutine returns the goroutine with that ID, which it adds if it is new, or nil for 0. creator may be nil.
func (t *Table) Goroutine(id ids.Goroutine, creator *symbol.Stack) *Goroutine {
	if id == 0 {
		return nil
	}
	g := t.goroutines[id]
	if g == nil {
		if t.goroutines == nil {
			t.goroutines = map[ids.Goroutine]*Goroutine{}
		}
		g = &Goroutine{ID: id, born: always, ended: never, told: always}
		t.goroutines[id] = g
	}
	g.Creator = cmp.Or(g.Creator, creator)
	return g
}

// Start notes that parent, which may be nil, has created g.
func (t *Table) Start(g, parent *Goroutine, born int64) {
	g.born = born
	g.told = max(g.told, born)
	if parent != g {
		g.parent = parent
	}
}

// End notes that g has ended.
func (t *Table) End(g *Goroutine, time int64) {
	g.ended = time
	t.size++
	t.mustTell(g)
}

// Add adds a span of g's. If it ends with the one before, it takes the place of that one's end: a
// goroutine says only when it runs again how long it has slept, and how long it was runnable.
func (t *Table) Add(g *Goroutine, s Span) {
	if last := len(g.spans) - 1; last >= 0 && g.spans[last].End == s.End {
		g.spans[last].End = max(s.Begin, g.spans[last].Begin)
	}
	g.spans = append(g.spans, s)
	t.size++
	t.mustTell(g)
}

// maxLosses bounds those that are told apart. The oldest become one.
const maxLosses = 64

// Lose notes that spans which ended in that time are missing.
func (t *Table) Lose(begin, end int64) {
	if slices.Contains(t.losses, interval{begin, end}) {
		return
	}
	if len(t.losses) == maxLosses {
		t.losses[1].begin = t.losses[0].begin
		t.losses = slices.Delete(t.losses, 0, 1)
	}
	t.losses = append(t.losses, interval{begin, end})
}

// Advance notes that everything until now has been added.
func (t *Table) Advance(now int64) { t.now = now }

// after returns the index of the first span that ends at time or later.
func (g *Goroutine) after(time int64) int {
	return g.finger.search(len(g.spans), func(i int) bool { return g.spans[i].End >= time })
}

// spanAt returns what g was doing at the time of a tick, and the index of its first span that had not ended by
// then. Between two spans it was running, at no known stack.
func (t *Table) spanAt(g *Goroutine, time int64) (Span, int) {
	i := g.after(time)
	if i < len(g.spans) && g.spans[i].Begin < time {
		return g.spans[i], i
	}
	gap := Span{Begin: g.born, End: min(g.ended, t.now), Doing: format.Running}
	if i > 0 {
		gap.Begin = g.spans[i-1].End
	}
	if i < len(g.spans) {
		gap.End = g.spans[i].Begin
	}
	if slices.ContainsFunc(t.losses, func(l interval) bool { return l.begin <= gap.End && gap.Begin <= l.end }) {
		gap.Doing = format.Unknown
	}
	return gap, i
}

// nearby is how many spans to either side are searched for a sample.
const nearby = 16

// sampleNear returns the stack of the sample of g that is nearest to its span with index i, or nil.
func (g *Goroutine) sampleNear(i int) *symbol.Stack {
	for distance := range nearby {
		for _, j := range [...]int{i + distance, i - distance - 1} {
			if 0 <= j && j < len(g.spans) && g.spans[j].Doing == format.Running && g.spans[j].Stack != nil {
				return g.spans[j].Stack
			}
		}
	}
	return nil
}

// LatestSample returns where the goroutine with that ID was last seen running before time, or nil.
func (t *Table) LatestSample(id ids.Goroutine, time int64) *symbol.Stack {
	g := t.goroutines[id]
	if g == nil {
		return nil
	}
	return g.sampleNear(g.after(time))
}
