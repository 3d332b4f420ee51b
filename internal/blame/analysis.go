package blame

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Options say what to analyse. The zero Options take everything, and count time
// from the first chunk.
type Options struct {
	From, To int64 // everything is cut to this range; a To of 0 is the end
	Origin   int64 // time zero, in Unix nanoseconds
	Fleet    bool  // there are several processes, whose IDs must be told apart

	// Callers are told apart by their stacks, and by these.
	Goroutines  bool
	Requests    bool // by name
	LabelKeys   []string
	LabelValues map[string]map[string]bool // for a key, the only ones to tell apart; nil for all
	Chains      bool

	Causes bool // pieces are cut by what their roots were doing
	Prompt bool // paths and the waits in queues are told after each chunk, though more holders may come
}

// An Analysis turns chunks into waits and holds, and tells its observer.
type Analysis struct {
	options  Options
	from, to int64
	observer Observer
	coverage Coverage
	symbols  symbol.Table
	callers  callers
	recents  symbol.Interned[recentKey, recent]
	strands  graph.Strands
	sources  map[ids.Stream]*source
	order    []*source
	labels   map[string]int // how many processes have had each

	// Scratch.
	wait      Wait
	hold      Hold
	ending    ownership // of the hold that is being emitted
	sums      sums
	edges     []edge
	stretches []stretch
	spare     []*wait
	samples   []sample // of holds that have no release, in the order of their events
	parts     []graph.Part
	steps     []Step
	way       graph.Way
}

// New returns an analysis that has seen nothing.
func New(o Options, observer Observer) *Analysis {
	a := &Analysis{
		options:  o,
		from:     cmp.Or(o.From, math.MinInt64),
		to:       cmp.Or(o.To, math.MaxInt64),
		observer: observer,
		coverage: Coverage{Start: math.MaxInt64, End: math.MinInt64, Samples: map[symbol.Site]int64{}},
		sources:  map[ids.Stream]*source{},
		labels:   map[string]int{},
	}
	a.callers.init(&o)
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
	src.process.Process = c.Process
	a.cover(c, src.base)
	a.noteOmissions(c.Omissions)
	if c.Marker {
		src.now = src.base + c.End
		src.table.Advance(src.now)
	} else {
		src.play(c)
	}
}

// cover adds c to the coverage.
func (a *Analysis) cover(c *format.Chunk, base int64) {
	sum := &a.coverage
	start, end := a.clip(base+c.Start, base+c.End)
	if start <= end {
		sum.Start = min(sum.Start, start)
		sum.End = max(sum.End, end)
		sum.Recorded += end - start
		if c.All {
			sum.RecordedAll += end - start
		}
		if c.Causes {
			sum.RecordedCauses += end - start
		}
		if c.Paths {
			sum.RecordedPaths += end - start
		}
		if c.Graph {
			sum.RecordedGraph += end - start
		}
		sum.Load.Add(loadOf(c, end-start), 1)
		sum.Loads.add(c, base, start, end)
		part := float64(end-start) / float64(max(c.End-c.Start, 1))
		sum.OwnCPU += int64(part * float64(c.Usage.Own))
		sum.CPU += int64(part * float64(c.Usage.CPU))
	}
	for _, class := range c.Classes {
		if sum.Classes == nil {
			sum.Classes = map[string]bool{}
		}
		sum.Classes[class] = true
	}
	sum.Events += int64(len(c.Events))
	sum.Skipped.Events += c.Skipped.Events
	sum.Skipped.Fields += c.Skipped.Fields
	sum.Skipped.Tables += c.Skipped.Tables
	sum.MinWait = max(sum.MinWait, c.MinWait)
	sum.Imported = sum.Imported || c.Imported
}

// maxOmissions is far more than the dependencies that have edits, in all the builds of a fleet.
const maxOmissions = 256

func (a *Analysis) noteOmissions(omissions format.Omissions) {
	for _, o := range omissions {
		if !slices.Contains(a.coverage.Omissions, o) && len(a.coverage.Omissions) < maxOmissions {
			a.coverage.Omissions = append(a.coverage.Omissions, o)
		}
	}
}

// clip cuts an interval to the options' range. If nothing is left, from > to.
func (a *Analysis) clip(start, end int64) (from, to int64) {
	return max(start, a.from), min(end, a.to)
}

// overlap returns how much of an interval lies in the options' range.
func (a *Analysis) overlap(start, end int64) int64 {
	from, to := a.clip(start, end)
	return max(to-from, 0)
}

func (a *Analysis) open(c *format.Chunk) *source {
	if len(a.order) == 0 && a.options.Origin == 0 {
		a.options.Origin = c.Epoch + c.Start
	}
	p := &Process{Label: a.label(c.Process)}
	if a.options.Fleet {
		p.Qualifier = " in " + p.Label
	}
	const furthest = 16 * format.MaxTime // so that sums of times cannot overflow
	base := min(max(c.Epoch-a.options.Origin, -furthest), furthest)
	src := &source{stream: a.newStream(p, base, base+c.Start)}
	a.sources[c.Stream] = src
	a.order = append(a.order, src)
	a.coverage.Processes = append(a.coverage.Processes, p)
	return src
}

// label returns a name that no other process of the analysis has.
func (a *Analysis) label(p format.Process) string {
	label := cmp.Or(p.Name, symbol.Unknown)
	if p.PID != 0 {
		label += fmt.Sprintf("[%d]", p.PID)
	}
	if p.Host != "" {
		label += "@" + p.Host
	}
	a.labels[label]++
	if n := a.labels[label]; n > 1 { // a container that restarted, say
		label += fmt.Sprintf("/%d", n)
	}
	return label
}

func (a *Analysis) emitNote(n Note) {
	n.Start, n.End = a.clip(n.Start, n.End)
	if a.observer.Note != nil && n.Start <= n.End {
		a.observer.Note(&n)
	}
}

// Coverage returns the coverage so far.
func (a *Analysis) Coverage() Coverage {
	c := a.coverage
	c.Origin = a.options.Origin
	for _, src := range a.order {
		src.addGaps(&c)
	}
	if c.Start > c.End {
		c.Start = 0
		c.End = 0
	}
	return c
}

// Waiting yields each lock that has waiters now, and their number.
func (a *Analysis) Waiting() iter.Seq2[*Lock, int] {
	return func(yield func(*Lock, int) bool) {
		for _, src := range a.order {
			for _, l := range src.locks {
				if l.waiters > 0 && !src.final && !yield(l.Lock, l.waiters+src.crowdAt(l.Lock)) {
					return
				}
			}
		}
	}
}

// Queueing yields each queue that has waiters now, and their number.
func (a *Analysis) Queueing() iter.Seq2[*Lock, int] {
	return func(yield func(*Lock, int) bool) {
		for _, src := range a.order {
			for _, q := range src.queues {
				if len(q.open) > 0 && !src.final && !yield(q.Lock, len(q.open)+src.crowdAt(q.Lock)) {
					return
				}
			}
		}
	}
}

// Cut is [Analysis.Finish] for streams that go on, and so are not truncated.
func (a *Analysis) Cut() {
	for _, src := range a.order {
		src.final = true
	}
	a.Finish()
}

// Finish counts what is still open up to the end of its stream. Nothing may be
// added after it.
func (a *Analysis) Finish() {
	for _, src := range a.order {
		src.close()
	}
}
