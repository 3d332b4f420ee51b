package report

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Sleeps is "lcttrace sleeps".
type Sleeps struct {
	explain.Totals
	Rows []SleepRow `json:"sleeps"` // longest first

	limit int
}

// A SleepRow is the time that one site slept until another woke it.
type SleepRow struct {
	sleepKey
	Sleep explain.Spread `json:"sleep"`
}

type sleepKey struct {
	On      string       `json:"on"`
	Sleeper explain.Site `json:"sleeper"`
	Waker   explain.Site `json:"waker"`
}

// NewSleeps analyses t. limit is the number of rows to print.
func NewSleeps(t Trace, f blame.Filter, limit int) (*Sleeps, error) {
	lengths := map[sleepKey]*blame.Histogram{}
	totals, err := t.Analyze(f, blame.Observer{Sleep: func(s *blame.Sleep) {
		key := sleepKey{s.On, explain.SiteOf(s.Stack), explain.SiteOf(s.Waker)}
		if lengths[key] == nil {
			lengths[key] = new(blame.Histogram)
		}
		lengths[key].Add(s.End-s.Start, 1)
	}})
	r := &Sleeps{explain.NewTotals(totals), []SleepRow{}, limit}
	for key, h := range lengths {
		r.Rows = append(r.Rows, SleepRow{key, explain.NewSpread(h)})
	}
	slices.SortFunc(r.Rows, func(a, b SleepRow) int {
		return cmp.Or(cmp.Compare(b.Sleep.Sum, a.Sleep.Sum), explain.CompareSites(a.Sleeper, b.Sleeper), explain.CompareSites(a.Waker, b.Waker), cmp.Compare(a.On, b.On))
	})
	return r, err
}

// Print lays out the longest sleeps.
func (r *Sleeps) Print(p *term.Page) {
	if len(r.Rows) == 0 {
		p.Wrap(term.Plain, "", `The trace has no sleeps. They are recorded by "lcttrace run --sleeps", or with LCTTRACE_SLEEPS=on in a program from "lcttrace build".`)
	}
	for _, row := range r.Rows[:min(len(r.Rows), r.limit)] {
		p.Wrap(term.Bold, "", "%s in %s on a %s: %s", term.Duration(row.Sleep.Sum), term.Plural(row.Sleep.Count, "sleep"), row.On, percentiles(row.Sleep))
		p.Line(term.Plain, "      sleeper  %s", row.Sleeper.Fit(term.Width-15))
		p.Line(term.Plain, "      waker    %s", row.Waker.Fit(term.Width-15))
	}
	printCaveats(p, &r.Totals)
}
