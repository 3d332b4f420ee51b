package report

import (
	"fmt"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Requests is "lcttrace requests".
type Requests struct {
	explain.Totals
	Rows []explain.Request `json:"requests"` // the one that waited most first

	limit int
}

// NewRequests analyses t. limit is the number of kinds to print.
func NewRequests(t query.Source, f query.Filter, limit int) (*Requests, error) {
	c := explain.NewRequestCollector()
	totals, err := t.Analyze(f, c.Observer())
	return &Requests{explain.NewTotals(totals), c.Requests(), limit}, err
}

// Print lays out each kind, and what is behind its slowest.
func (r *Requests) Print(p *term.Page) {
	if len(r.Rows) == 0 {
		p.Wrap(term.Plain, "", "%s %s",
			"The trace has no requests. A build without edits knows those of net/http servers,",
			"runtime/trace tasks and benchmarks. Mark any others with contention.Request.")
	}
	for i, row := range r.Rows[:min(len(r.Rows), r.limit)] {
		if i > 0 {
			p.Gap()
		}
		p.Line(term.Bold, "%s", spell.Fit(row.Name, term.Width))
		p.Wrap(term.Plain, "      ", "%s: p50 %s, p99 %s", spell.Plural(row.Count, "request"),
			spell.Duration(row.P50), spell.Duration(row.P99))
		// Goroutines of one request may wait side by side.
		p.Wrap(term.Plain, "      ", "Locks and queues take %s of their time, and %s among the slowest 1%%.",
			spell.Percent(min(row.Nanos, row.Total), row.Total),
			spell.Percent(min(row.Tail.Nanos, row.Tail.Total), row.Tail.Total))
		printCulprits(p, row.Tail)
	}
	if n := len(r.Rows) - r.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "more kind"))
	}
	printCaveats(p, &r.Totals)
}

func printCulprits(p *term.Page, t *explain.Tail) {
	whole := max(t.Total, t.Nanos)
	for _, c := range t.Culprits[:min(len(t.Culprits), shownSites)] {
		if c.Nanos < whole/100 {
			return
		}
		p.Wrap(term.Plain, fmt.Sprintf("%10s  ", spell.Percent(c.Nanos, whole)), "%s, held by %s",
			c.Lock, spell.Site(c.Holder, term.Width))
		if c.Cause != nil {
			p.Wrap(term.Faint, strings.Repeat(" ", 12), "%s at %s", explain.Doing(c.Cause.Kind), c.Cause.Where(100))
		}
	}
}
