// Package verdict draws one conclusion from all that a trace shows. Whatever gives advice,
// on a terminal, in a page or over HTTP, begins with it.
package verdict

import (
	"cmp"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Report is a verdict and its evidence. Its JSON is that of "lcttrace report".
type Report struct {
	Verdict Verdict `json:"verdict"`
	*explain.Overview
	Blocked []Blocked `json:"blocked"` // most goroutines first

	Hangs int          `json:"-"` // the first findings
	Hung  *hang.Report `json:"-"`
}

// A Collector gathers what a [Report] is made from.
type Collector struct {
	waits  *explain.Collector
	hangs  hang.Collector
	census lastCensus
}

// NewCollector returns a Collector that has seen nothing.
func NewCollector() *Collector {
	return &Collector{waits: explain.NewCollector(), hangs: hang.Collector{NoOrder: true}}
}

// Observers returns those that fill c, and then any others.
func (c *Collector) Observers(others ...query.Observer) []query.Observer {
	census := query.Observer{Unfiltered: func(*query.Matcher) blame.Observer {
		return blame.Observer{Sighting: c.census.add}
	}}
	return append([]query.Observer{c.waits.Observer(), c.hangs.Observer(), census}, others...)
}

// Report sums up what c has seen.
func (c *Collector) Report(t *query.Totals, f query.Filter) *Report {
	r := &Report{Overview: c.waits.Overview(t), Blocked: c.census.blocked(), Hung: c.hangs.Report(t)}
	r.Hangs = r.Hung.Lead(r.Overview)
	r.Verdict = r.decide(t, &c.census, f.Selects())
	r.Verdict.allowFor(cmp.Or(t.Unmatchable, t.Omissions.Find(format.OmittedPools)))
	return r
}
