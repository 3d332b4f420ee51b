package report

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/analysis"
	"github.com/lcttrace/lcttrace/internal/overview"
	"github.com/lcttrace/lcttrace/internal/term"
)

// Sleeps is "lcttrace sleeps".
type Sleeps struct {
	overview.Totals
	Rows []SleepRow `json:"sleeps"` // longest first

	limit int
}

// A SleepRow is the time that one site slept until another woke it.
type SleepRow struct {
	sleepKey
	Sleep overview.Spread `json:"sleep"`
}

type sleepKey struct {
	On      string        `json:"on"`
	Sleeper overview.Site `json:"sleeper"`
	Waker   overview.Site `json:"waker"`
}

// NewSleeps analyses t. limit is the number of rows to print.
func NewSleeps(t Trace, f analysis.Filter, limit int) (*Sleeps, error) {
	lengths := map[sleepKey]*analysis.Histogram{}
	totals, err := t.Analyze(f, analysis.Observer{Sleep: func(s *analysis.Sleep) {
		key := sleepKey{s.On, overview.SiteOf(s.Stack), overview.SiteOf(s.Waker)}
		if lengths[key] == nil {
			lengths[key] = new(analysis.Histogram)
		}
		lengths[key].Add(s.End-s.Start, 1)
	}})
	r := &Sleeps{overview.NewTotals(totals), []SleepRow{}, limit}
	for key, h := range lengths {
		r.Rows = append(r.Rows, SleepRow{key, overview.NewSpread(h)})
	}
	slices.SortFunc(r.Rows, func(a, b SleepRow) int {
		return cmp.Or(cmp.Compare(b.Sleep.Sum, a.Sleep.Sum), overview.CompareSites(a.Sleeper, b.Sleeper), overview.CompareSites(a.Waker, b.Waker), cmp.Compare(a.On, b.On))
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
