package report

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Sleeps is "lcttrace sleeps".
type Sleeps struct {
	explain.Totals
	Rows []SleepRow `json:"sleeps"` // longest first

	limit              int
	filtered, hasGraph bool
}

// A SleepRow is the time that one site slept until another woke it.
type SleepRow struct {
	On      blame.SleepReason `json:"on"`
	Sleeper symbol.Site       `json:"sleeper"`
	Waker   symbol.Site       `json:"waker"`
	Sleep   explain.Spread    `json:"sleep"`
	Open    int               `json:"open,omitempty"`    // of those, the sleeps that have not ended
	Callers []explain.Charge  `json:"callers,omitempty"` // of the sleeper, largest first
}

// NewSleeps analyses t. limit is the number of rows to print.
func NewSleeps(t query.Source, f query.Filter, limit int) (*Sleeps, error) {
	if err := f.Check(query.Sleeps); err != nil {
		return nil, err
	}
	tree := query.NewTree(query.By("waiter-line,holder-line,sleep"), query.Measure{Lengths: true})
	callers := query.NewTree(query.By("waiter-line,holder-line,sleep,waiter-stack"), query.Measure{})
	totals, err := t.Analyze(f, query.Observer{Sleep: func(s *blame.Sleep) {
		if s.Open {
			tree.Leaf(query.OfSleep(s)).Open.Count += int(s.Weight)
		}
		tree.AddSleep(s)
		callers.AddSleep(s)
	}})
	r := &Sleeps{explain.NewTotals(totals), []SleepRow{}, limit, f.IsSet(), totals.HasGraph()}
	for _, leaf := range tree.Root.Leaves() {
		pooled := symbol.Site{Function: query.Other}
		row := SleepRow{query.Other, pooled, pooled, explain.NewSpread(&leaf.Lengths), leaf.Open.Count, nil}
		if s := leaf.Example; s != nil {
			row.On = s.Sleep
			row.Sleeper = symbol.SiteOf(s.Waiter.Stack)
			row.Waker = symbol.SiteOf(s.Blame.Holder.Stack)
			keys := leaf.Keys()
			row.Callers = callersOf(callers.Root.Child(keys[0]).Child(keys[1]).Child(keys[2]))
		}
		r.Rows = append(r.Rows, row)
	}
	return r, err
}

// callersOf adds up the stacks below n by the line that has called the sleeper's function.
func callersOf(n *query.Node) (callers []explain.Charge) {
	for _, leaf := range n.Children() {
		if leaf.Example == nil {
			continue
		}
		stack := leaf.Example.Waiter.Stack
		above := stack.Frames[slices.Index(stack.Frames, stack.Site)+1:]
		if len(above) == 0 || above[0].Origin == symbol.Machinery {
			continue
		}
		i := slices.IndexFunc(callers, func(c explain.Charge) bool { return c.Site == above[0].Site() })
		if i < 0 {
			i = len(callers)
			callers = append(callers, explain.Charge{Site: above[0].Site()})
		}
		callers[i].Nanos += leaf.Nanos
	}
	slices.SortStableFunc(callers, func(a, b explain.Charge) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return callers
}

// A SleepGrouping is "sleeps --by".
type SleepGrouping struct{ *Grouping }

// NewSleepGrouping groups the sleeps by aspects. The sleeper is the waiter, and the waker the holder.
func NewSleepGrouping(t query.Source, f query.Filter, aspects []query.Aspect, limit int) (SleepGrouping, error) {
	if err := cmp.Or(f.Check(query.Sleeps), query.Sleeps.Check(aspects)); err != nil {
		return SleepGrouping{}, err
	}
	tree := query.NewTree(aspects, query.Measure{})
	totals, err := t.Analyze(f, query.Observer{Aspects: aspects, Sleep: tree.AddSleep})
	return SleepGrouping{newGrouping(tree, totals, limit, f.IsSet())}, err
}

// Print draws the tree.
func (g SleepGrouping) Print(p *term.Page) {
	p.Wrap(term.Bold, "", "%s asleep, in %s",
		spell.Duration(g.tree.Root.Nanos), spell.Plural(g.tree.Root.Waits, "sleep"))
	g.printTree(p, "asleep", "sleeps")
	printCaveats(p, &g.Totals)
}

// Print lays out the longest sleeps.
func (r *Sleeps) Print(p *term.Page) {
	switch {
	case len(r.Rows) > 0:
	case r.filtered:
		p.Line(term.Plain, "No sleep matches the filter.")
	case r.hasGraph:
		p.Line(term.Plain, "No goroutine was seen asleep on a channel, a Cond or a WaitGroup.")
	default:
		p.Wrap(term.Plain, "",
			`This trace cannot tell who slept. Record with "lcttrace run" or "lcttrace build" to see that.`)
	}
	for _, row := range r.Rows[:min(len(r.Rows), r.limit)] {
		p.Wrap(term.Bold, "", "%s in %s on a %s: %s",
			spell.Duration(row.Sleep.Sum), spell.Plural(row.Sleep.Count, "sleep"), row.On, percentiles(row.Sleep))
		p.Line(term.Plain, "      sleeper  %s", spell.Site(row.Sleeper, term.Width-15))
		for _, c := range row.Callers[:min(len(row.Callers), shownSites)] {
			p.Line(term.Faint, "%15sfrom %s (%s)",
				"", spell.Site(c.Site, term.Width-27), spell.Percent(c.Nanos, row.Sleep.Sum))
		}
		p.Line(term.Plain, "      waker    %s", spell.Site(row.Waker, term.Width-15))
		if row.Open > 0 {
			p.Line(term.Plain, "      %s not ended", spell.Count(row.Open))
		}
	}
	printCaveats(p, &r.Totals)
}
