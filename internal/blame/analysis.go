package blame

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Query says what to analyse. The zero Query takes everything, and counts time
// from the first chunk.
type Query struct {
	Filter
	Origin int64 // time zero, in Unix nanoseconds
	Fleet  bool  // there are several processes, whose IDs must be told apart
}

// An Analysis turns chunks into waits and holds, and tells its observers.
type Analysis struct {
	query      Query
	filter     filter
	observers  []Observer
	wantsHolds bool
	totals     Totals
	symbols    Symbols
	cast       cast
	sources    map[ids.Stream]*source
	order      []*source
	labels     map[string]int

	// Scratch.
	wait   Wait
	hold   Hold
	ledger ledger
	edges  []edge
	spare  []*wait
}

// A source puts the chunks of one stream in line.
type source struct {
	*stream
	seen   [][2]uint64 // the latest runs of indexes, each from first to last
	before uint64      // events up to the end of the last chunk
	final  bool
}

// New returns an analysis that has seen nothing.
func New(q Query, observers ...Observer) *Analysis {
	a := &Analysis{query: q, observers: observers, sources: map[ids.Stream]*source{}, labels: map[string]int{}}
	a.filter.init(q.Filter)
	var aspects []Aspect
	for _, c := range q.Where {
		aspects = append(aspects, c.Aspect)
	}
	for _, o := range observers {
		aspects = append(aspects, o.Aspects...)
		a.wantsHolds = a.wantsHolds || o.Hold != nil
	}
	a.cast.init(aspects)
	a.totals.Start, a.totals.End = math.MaxInt64, math.MinInt64
	return a
}

// Add analyses a valid chunk. The chunks of each stream should come in order; one
// that has come before is ignored.
func (a *Analysis) Add(c *format.Chunk) {
	src := a.sources[c.Stream]
	if src == nil {
		src = a.open(c)
	}
	if !src.admit(c) {
		return
	}
	s := src.stream
	s.process.Process = c.Process
	if c.Marker {
		s.now = s.base + c.End
	} else {
		s.play(c)
	}
	t := &a.totals
	start, end := max(s.base+c.Start, a.filter.from), min(s.base+c.End, a.filter.to)
	if start <= end {
		t.Start, t.End, t.Recorded = min(t.Start, start), max(t.End, end), t.Recorded+end-start
		if c.All {
			t.RecordedAll += end - start
		}
	}
	t.Events += int64(len(c.Events))
	t.MinWait, t.Imported = max(t.MinWait, c.MinWait), t.Imported || c.Imported
}

func (a *Analysis) open(c *format.Chunk) *source {
	if len(a.order) == 0 && a.query.Origin == 0 {
		a.query.Origin = c.Epoch + c.Start
	}
	p := &Process{Label: cmp.Or(c.Process.Name, Unknown)}
	if c.Process.PID != 0 {
		p.Label += fmt.Sprintf("[%d]", c.Process.PID)
	}
	if c.Process.Host != "" {
		p.Label += "@" + c.Process.Host
	}
	if a.labels[p.Label]++; a.labels[p.Label] > 1 { // a container that restarted, say
		p.Label += fmt.Sprintf("/%d", a.labels[p.Label])
	}
	if a.query.Fleet {
		p.qualifier = " in " + p.Label
	}
	base := min(max(c.Epoch-a.query.Origin, -16*format.MaxTime), 16*format.MaxTime)
	src := &source{stream: a.newStream(p, base, base+c.Start)}
	a.sources[c.Stream], a.order = src, append(a.order, src)
	a.totals.Processes = append(a.totals.Processes, p)
	return src
}

// admit reports whether c is new, and deals with any break before it.
func (src *source) admit(c *format.Chunk) bool {
	const maxRuns = 64
	start := src.base + c.Start
	if n := len(src.seen); n == 0 {
		src.seen = append(src.seen, [2]uint64{c.Index, c.Index})
	} else if last := &src.seen[n-1][1]; start == src.now && (c.Marker && c.Index == *last || !c.Marker && c.Index == *last+1) {
		*last = c.Index
	} else if slices.ContainsFunc(src.seen, func(run [2]uint64) bool { return run[0] <= c.Index && c.Index <= run[1] }) {
		return false
	} else {
		if !src.final && c.Index > *last && start >= src.now {
			lost := int64(c.Before - min(src.before, c.Before))
			src.blind, src.totals.Truncated, src.totals.Lost = max(src.blind, start), true, src.totals.Lost+lost
			src.emitNote(&Note{Kind: format.Lost, Process: src.process, Value: lost, Start: src.now, End: start})
		} else { // another dump of a flight recorder, or files out of order
			src.close()
			src.stream = src.newStream(src.process, src.base, start)
		}
		src.seen = append(src.seen[max(0, n-maxRuns):], [2]uint64{c.Index, c.Index})
	}
	src.before, src.final = c.Before+uint64(len(c.Events)), c.Final
	return true
}

func (src *source) close() {
	src.finish()
	src.totals.Truncated = src.totals.Truncated || !src.final
}

func (a *Analysis) emitNote(n *Note) {
	for _, o := range a.observers {
		if o.Note != nil && n.End >= a.filter.from && n.Start <= a.filter.to {
			o.Note(n)
		}
	}
}

// Totals returns the totals so far, which leave out the waits that are open.
func (a *Analysis) Totals() *Totals {
	t := a.totals
	if t.Origin = a.query.Origin; t.Start > t.End {
		t.Start, t.End = 0, 0
	}
	return &t
}

// Waiting yields each lock that has waiters now, and their number.
func (a *Analysis) Waiting() iter.Seq2[*Lock, int] {
	return func(yield func(*Lock, int) bool) {
		for _, src := range a.order {
			for _, l := range src.locks {
				if l.waiters > 0 && !src.final && !yield(l.Lock, l.waiters) {
					return
				}
			}
		}
	}
}

// Cut is [Analysis.Finish] for streams that go on, and so are not truncated.
func (a *Analysis) Cut() *Totals {
	for _, src := range a.order {
		src.final = true
	}
	return a.Finish()
}

// Finish counts what is still open up to the end of its stream, and returns the
// totals. Nothing may be added after it.
func (a *Analysis) Finish() *Totals {
	for _, src := range a.order {
		src.close()
	}
	return a.Totals()
}
