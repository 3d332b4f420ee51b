package report

import (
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

	limit    int
	filtered bool
}

// A SleepRow is the time that one site slept until another woke it.
type SleepRow struct {
	On      blame.SleepReason `json:"on"`
	Sleeper symbol.Site       `json:"sleeper"`
	Waker   symbol.Site       `json:"waker"`
	Sleep   explain.Spread    `json:"sleep"`
}

// NewSleeps analyses t. limit is the number of rows to print.
func NewSleeps(t query.Source, f query.Filter, limit int) (*Sleeps, error) {
	if err := f.Check(query.Sleeps); err != nil {
		return nil, err
	}
	tree := query.NewTree(query.By("waiter-line,holder-line,sleep"), query.Measure{Lengths: true})
	totals, err := t.Analyze(f, query.Observer{Sleep: func(s *blame.Sleep) {
		tree.Add(query.OfSleep(s), s.Start, s.End)
	}})
	r := &Sleeps{explain.NewTotals(totals), []SleepRow{}, limit, f.IsSet()}
	for _, leaf := range tree.Root.Leaves() {
		pooled := symbol.Site{Function: query.Other}
		row := SleepRow{query.Other, pooled, pooled, explain.NewSpread(&leaf.Lengths)}
		if s := leaf.Example; s != nil {
			row.On = s.Sleep
			row.Sleeper = symbol.SiteOf(s.Waiter.Stack)
			row.Waker = symbol.SiteOf(s.Blame.Holder.Stack)
		}
		r.Rows = append(r.Rows, row)
	}
	return r, err
}

// Print lays out the longest sleeps.
func (r *Sleeps) Print(p *term.Page) {
	switch {
	case len(r.Rows) > 0:
	case r.filtered:
		p.Line(term.Plain, "No sleep matches the filter.")
	default:
		p.Wrap(term.Plain, "", `The trace has no sleeps. They are recorded by "lcttrace run --sleeps", `+
			`or with LCTTRACE_SLEEPS=on in a program from "lcttrace build".`)
	}
	for _, row := range r.Rows[:min(len(r.Rows), r.limit)] {
		p.Wrap(term.Bold, "", "%s in %s on a %s: %s",
			spell.Duration(row.Sleep.Sum), spell.Plural(row.Sleep.Count, "sleep"), row.On, percentiles(row.Sleep))
		p.Line(term.Plain, "      sleeper  %s", spell.Site(row.Sleeper, term.Width-15))
		p.Line(term.Plain, "      waker    %s", spell.Site(row.Waker, term.Width-15))
	}
	printCaveats(p, &r.Totals)
}
