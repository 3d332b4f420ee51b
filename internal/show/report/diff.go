package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Diff compares two traces. It matches locks and holders by name, not by line.
type Diff struct {
	Old        explain.Totals  `json:"old"`
	New        explain.Totals  `json:"new"`
	OldVerdict verdict.Verdict `json:"old_verdict"`
	NewVerdict verdict.Verdict `json:"new_verdict"`
	Change
	Work      *Work        `json:"work,omitempty"`       // if both have requests
	WorkRatio float64      `json:"work_ratio,omitempty"` // the new requests a second, over the old
	Pace      *Pace        `json:"pace,omitempty"`       // if their work is no requests, and always queues
	Locks     []LockChange `json:"locks"`                // largest change first
	Queues    []LockChange `json:"queues"`               // likewise

	limit int
}

// A Work compares the requests of two traces.
type Work struct {
	Rate    Comparison   `json:"requests_per_s"`
	Waiting *Comparison  `json:"wait_ns_per_request,omitempty"` // nil if a trace lacks some pools
	Latency [2]int64     `json:"mean_latency_ns"`
	Kinds   []KindChange `json:"kinds"` // largest change first
}

// A KindChange compares the mean latency of one kind of request.
type KindChange struct {
	Name    string     `json:"name"`
	Latency Comparison `json:"mean_latency_ns"`

	added float64 // to the time of all those in the new trace
}

// A Comparison is one figure of two traces, and the difference that chance could make.
type Comparison struct {
	Before float64 `json:"old"`
	After  float64 `json:"new"`
	Noise  float64 `json:"noise"`
}

func compare(sides [2]*side, figure func(*side) explain.Estimate) Comparison {
	before := figure(sides[0])
	after := figure(sides[1])
	return Comparison{before.Value, after.Value, explain.Noise(before, after)}
}

func (c Comparison) isNoise() bool { return math.Abs(c.After-c.Before) <= c.Noise }

// A Change is nanoseconds of waiting in each second of the two traces.
type Change struct {
	Before int64 `json:"old_wait_ns_per_s"`
	After  int64 `json:"new_wait_ns_per_s"`
	Noise  int64 `json:"noise_ns_per_s"` // a difference up to this may be chance

	shown Comparison // the same, or for each request if there are requests
}

// A LockChange is the Change of one class.
type LockChange struct {
	Lock string `json:"lock"`
	Change
	Holders []HolderChange `json:"holders"`
}

// A HolderChange is the Change of one function that holds a lock.
type HolderChange struct {
	Holder string `json:"holder"`
	Change
}

func (c Change) size() float64 { return math.Abs(c.shown.After - c.shown.Before) }

// isTrifling reports whether c is under a thousandth of the whole that it is part of.
func (c Change) isTrifling(whole Change) bool {
	return max(c.shown.Before, c.shown.After) < max(whole.shown.Before, whole.shown.After)/1000
}

// NewDiff analyses both traces. limit is the number of locks to print.
func NewDiff(before, after query.Source, f query.Filter, limit int) (*Diff, error) {
	sides, err := newSides(before, after, f)
	if err != nil {
		return nil, err
	}
	d := &Diff{Old: explain.NewTotals(sides[0].totals), New: explain.NewTotals(sides[1].totals), limit: limit}
	d.OldVerdict = sides[0].verdict
	d.NewVerdict = sides[1].verdict
	d.Pace = paceOf(sides)
	if haveRequests(sides) {
		d.Work = &Work{
			Rate:    compare(sides, (*side).work),
			Kinds:   latencies(sides),
			Latency: [2]int64{sides[0].All.Nanos / sides[0].All.Count, sides[1].All.Nanos / sides[1].All.Count},
		}
		if !sides[0].lacksPools() && !sides[1].lacksPools() {
			d.Work.Waiting = new(compare(sides, func(s *side) explain.Estimate { return s.perRequest(&s.ofRequests) }))
		}
		d.WorkRatio = d.Work.Rate.After / d.Work.Rate.Before
	}
	locks := [2]*query.Node{&sides[0].locks.Root, &sides[1].locks.Root}
	d.Change = change(sides, locks, func(s *side) *query.Series { return &s.ofLocks })
	d.Locks = changes(sides, locks)
	d.Queues = changes(sides, [2]*query.Node{&sides[0].queues.Root, &sides[1].queues.Root})
	d.Queues = slices.DeleteFunc(d.Queues, func(q LockChange) bool { // it may be neither new nor gone
		return q.Before == 0 && sides[0].lacksPools() || q.After == 0 && sides[1].lacksPools()
	})
	return d, nil
}

func changes(sides [2]*side, roots [2]*query.Node) []LockChange {
	list := []LockChange{}
	for name, lock := range paired(roots) {
		series := func(s *side) *query.Series { return s.waiting[name] }
		l := LockChange{Lock: name, Change: change(sides, lock, series), Holders: []HolderChange{}}
		for name, holder := range paired(lock) {
			l.Holders = append(l.Holders, HolderChange{name, change(sides, holder, series)})
		}
		slices.SortFunc(l.Holders, func(a, b HolderChange) int {
			return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(a.Holder, b.Holder))
		})
		list = append(list, l)
	}
	slices.SortFunc(list, func(a, b LockChange) int {
		return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(a.Lock, b.Lock))
	})
	return list
}

// paired matches the children of two nodes by key. A missing one is empty.
func paired(parents [2]*query.Node) map[string][2]*query.Node {
	pairs := map[string][2]*query.Node{}
	for _, n := range slices.Concat(parents[0].Children(), parents[1].Children()) {
		pairs[n.Key] = [2]*query.Node{parents[0].Child(n.Key), parents[1].Child(n.Key)}
	}
	return pairs
}

// change compares two nodes. Their noise is that of the series that they are a part of.
func change(sides [2]*side, nodes [2]*query.Node, series func(*side) *query.Series) Change {
	rate := func(i int) int64 {
		return query.Round(float64(nodes[i].Nanos) * float64(time.Second) / float64(max(sides[i].totals.Duration(), 1)))
	}
	noise := compare(sides, func(s *side) explain.Estimate { return s.perSecond(series(s)) }).Noise
	c := Change{Before: rate(0), After: rate(1), Noise: query.Round(noise)}
	c.shown = Comparison{float64(c.Before), float64(c.After), noise}
	if haveRequests(sides) {
		c.shown = compare(sides, func(s *side) explain.Estimate { return s.perRequest(series(s)) })
		c.shown.Before = float64(nodes[0].Nanos) / float64(sides[0].All.Count)
		c.shown.After = float64(nodes[1].Nanos) / float64(sides[1].All.Count)
	}
	return c
}

// Print lays out the work done, and then the largest changes.
func (d *Diff) Print(p *term.Page) {
	if pace := d.Pace; pace != nil {
		p.Wrap(term.Bold, "", "The work queues for %s. A wait there takes %s, from %s (%s).", pace.At,
			spell.Duration(query.Round(pace.Wait.After)), spell.Duration(query.Round(pace.Wait.Before)),
			pace.Wait.describe())
		p.Gap()
	}
	if d.Work != nil {
		d.printWork(p)
	} else {
		p.Wrap(term.Plain, "", "Waiting in each second of the trace. The old one lasts %s, the new one %s. %s",
			spell.Duration(d.Old.Duration), spell.Duration(d.New.Duration),
			"Without requests in both, equal waiting does not mean equal speed: see contention.Request.")
	}
	p.Gap()
	p.Line(term.Faint, "%8s %8s %8s  %s", "old", "new", "change", "lock > holder")
	printChange(p, term.Bold, d.shown, "all locks")
	d.printChanges(p, d.Locks, "")
	d.printChanges(p, d.Queues, " (queue)")
	p.Gap()
	p.Wrap(term.Plain, "Old: ", "%s", d.OldVerdict.Headline)
	p.Wrap(term.Bold, "New: ", "%s", d.NewVerdict.Headline)
	for _, caveat := range d.Old.Caveats() {
		p.Wrap(term.Warning, "Old: ", "%s", caveat)
	}
	for _, caveat := range d.New.Caveats() {
		p.Wrap(term.Warning, "New: ", "%s", caveat)
	}
}

func (d *Diff) printWork(p *term.Page) {
	rate := d.Work.Rate
	ratio := fmt.Sprintf("%.2fx", d.WorkRatio)
	if rate.isNoise() {
		ratio += ", which is within the noise"
	}
	p.Wrap(term.Bold, "", "Work: %s requests a second, from %s (%s).",
		spell.Count(rate.After), spell.Count(rate.Before), ratio)
	waits := ""
	if w := d.Work.Waiting; w != nil {
		waits = fmt.Sprintf("waits %s, from %s (%s), and ",
			spell.Duration(int64(w.After)), spell.Duration(int64(w.Before)), w.describe())
	}
	p.Wrap(term.Plain, "", "A request %stakes %s, from %s.",
		waits, spell.Duration(d.Work.Latency[1]), spell.Duration(d.Work.Latency[0]))
	if kinds := d.Work.Kinds; len(kinds) > 1 {
		p.Gap()
		p.Line(term.Faint, "%8s %8s %8s  %s", "old", "new", "change", "mean latency of")
		for _, k := range kinds[:min(len(kinds), d.limit)] {
			printChange(p, term.Plain, k.Latency, spell.Fit(k.Name, term.Width-28))
		}
	}
	p.Gap()
	p.Line(term.Plain, "All waiting, in the background too, for each request:")
}

func (d *Diff) printChanges(p *term.Page, locks []LockChange, suffix string) {
	const width = term.Width - 28
	for _, l := range locks[:min(len(locks), d.limit)] {
		if l.isTrifling(d.Change) {
			continue
		}
		printChange(p, term.Bold, l.shown, spell.Fit(l.Lock+suffix, width))
		for _, h := range l.Holders[:min(len(l.Holders), shownSites)] {
			if !h.isTrifling(l.Change) {
				printChange(p, term.Plain, h.shown, "  "+spell.Fit(symbol.Short(h.Holder), width-2))
			}
		}
	}
}

func printChange(p *term.Page, style term.Style, c Comparison, name string) {
	p.Line(style, "%8s %8s %8s  %s",
		spell.Duration(query.Round(c.Before)), spell.Duration(query.Round(c.After)), c.describe(), name)
}

func (c Comparison) describe() string {
	switch ratio := c.After / c.Before; {
	case c.After == c.Before, math.Abs(ratio-1) <= 0.005:
		return "same"
	case c.Before == 0:
		return "new"
	case c.After == 0:
		return "gone"
	case c.isNoise():
		return "noise"
	case ratio > 999:
		return ">999x"
	case ratio >= 10:
		return fmt.Sprintf("%.0fx", ratio)
	case ratio < 0.01:
		return fmt.Sprintf("%+.1f%%", max(100*(ratio-1), -99.9))
	default:
		return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
	}
}
