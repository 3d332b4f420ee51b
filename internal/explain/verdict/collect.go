// Package verdict draws one conclusion from all that a trace shows. Whatever gives advice,
// on a terminal, in a page or over HTTP, begins with it.
package verdict

import (
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A Report is a verdict and its evidence. Its JSON is that of "lcttrace report".
type Report struct {
	Verdict Verdict `json:"verdict"`
	*explain.Overview
	Blocked []Blocked `json:"blocked"` // most goroutines first

	Hangs int          `json:"-"` // the first findings
	Hung  *hang.Report `json:"-"`

	census *lastCensus
	stall  *stall                   // or nil
	locks  map[string]*explain.Lock // and queues
	told   *explain.Finding         // by the verdict; or nil
}

// A Collector gathers what a [Report] is made from.
type Collector struct {
	waits  *explain.Collector
	hangs  hang.Collector
	census lastCensus
	stalls stalls
}

// NewCollector returns a Collector that has seen nothing.
func NewCollector() *Collector {
	return &Collector{waits: explain.NewCollector(), hangs: hang.Collector{NoOrder: true}}
}

// Observers returns those that fill c, and then any others.
func (c *Collector) Observers(others ...query.Observer) []query.Observer {
	census := query.Observer{Unfiltered: func(*query.Matcher) blame.Observer {
		sighting := func(seen *blame.Sighting) {
			c.census.add(seen)
			c.stalls.add(seen)
		}
		return blame.Observer{Sighting: sighting, Stint: c.stalls.stint}
	}}
	return append([]query.Observer{c.waits.Observer(), c.hangs.Observer(), census}, others...)
}

// Report sums up what c has seen.
func (c *Collector) Report(t *query.Totals, f query.Filter) *Report {
	r := &Report{Overview: c.waits.Overview(t), Blocked: c.census.blocked(t), Hung: c.hangs.Report(t)}
	r.census = &c.census
	r.stall = c.stalls.worst(t)
	r.locks = map[string]*explain.Lock{}
	for _, l := range r.All() {
		if r.locks[l.Name] == nil || l.Queue != "" {
			r.locks[l.Name] = &l
		}
	}
	r.Hangs = r.Hung.Lead(r.Overview)
	r.Verdict = r.decide(t, f.Selects())
	return r
}
