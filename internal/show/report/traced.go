package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Traced is "lcttrace requests --trace-id".
type Traced struct {
	explain.Totals
	TraceID string                `json:"trace_id"`
	Rows    []explain.SlowRequest `json:"slow_requests"` // slowest first
	Kept    int                   `json:"kept"`          // the requests that have any trace ID

	limit int
}

// NewTraced finds the requests that have the trace ID. limit is the number to print.
func NewTraced(t query.Source, f query.Filter, traceID string, limit int) (*Traced, error) {
	d := &Traced{TraceID: traceID, Rows: []explain.SlowRequest{}, limit: limit}
	totals, kept, err := explain.EachTraced(t, f,
		func(p *blame.Path) bool { return p.Span.TraceID == traceID },
		func(r explain.SlowRequest, _ *blame.Process) { d.Rows = append(d.Rows, r) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(d.Rows, func(a, b explain.SlowRequest) int { return cmp.Compare(b.Latency, a.Latency) })
	d.Totals = explain.NewTotals(totals)
	d.Kept = kept
	d.NoPaths = explain.WhyNoPaths(totals)
	return d, nil
}

// Print lays out the path of each request.
func (d *Traced) Print(p *term.Page) {
	if len(d.Rows) == 0 {
		d.printNotKept(p)
	}
	for i, r := range d.Rows[:min(len(d.Rows), d.limit)] {
		if i > 0 {
			p.Gap()
		}
		d.printOne(p, &r)
	}
	if n := len(d.Rows) - d.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "quicker request"))
	}
	if len(d.Rows) > 0 {
		d.printElsewhere(p)
	}
	printCaveats(p, &d.Totals)
	printNote(p, d.NoPaths)
}

// printElsewhere names the processes that have no request with the trace ID.
func (d *Traced) printElsewhere(p *term.Page) {
	without := slices.DeleteFunc(slices.Clone(d.Processes), func(label string) bool {
		return slices.ContainsFunc(d.Rows, func(r explain.SlowRequest) bool { return r.Process == label })
	})
	if len(without) == 0 {
		return
	}
	where := spell.List(without)
	if len(without) > shownSites {
		where = fmt.Sprintf("the other %d processes", len(without))
	}
	printNote(p, "It was not kept in "+where+". It may not have got there, or not have been slow there.")
}

func (d *Traced) printNotKept(p *term.Page) {
	p.Wrap(term.Bold, "", "No request with the trace ID %s was kept.", d.TraceID)
	switch {
	case d.NoPaths != "":
	case d.Kept == 0:
		p.Wrap(term.Plain, "", "%s %s", "Nor was one with any other. A request gets its ID from a traceparent header,",
			"or from a span of OpenTelemetry's SDK.")
	default:
		p.Wrap(term.Plain, "", "%s %s Other IDs were kept for %s.",
			"It may have been served by another process, or have ended at another time.",
			"Or it was too quick to be sampled, or not among the slowest of its kind.", spell.Plural(d.Kept, "request"))
	}
}

func (d *Traced) printOne(p *term.Page, r *explain.SlowRequest) {
	where := ""
	if len(d.Processes) > 1 {
		where = " in " + cmp.Or(r.Service, r.Process)
	}
	p.Wrap(term.Bold, "", "%s%s took %s, from %s", r.Name, where, spell.Duration(r.Latency), startOf(r))
	if r.Samples > 0 && !explain.IsEnough(int64(r.Samples)) {
		p.Line(term.Faint, "  It had only %s, so these times are rough.", spell.Plural(r.Samples, "sample"))
	}
	parts := r.Parts()
	for _, part := range parts[:min(len(parts), shownParts)] {
		what, root := describePart(&part)
		p.Line(term.Plain, "%11s  %s", spell.Duration(part.Nanos), what)
		if holder := part.Main.Holder; holder.Function != "" {
			most := onlyIf(2*part.Main.Nanos < part.Nanos, "most of all ")
			p.Line(term.Plain, "%15s%sheld by %s", "", most, spell.Site(holder, partWidth-len(most+"  held by ")))
		}
		if root != "" {
			p.Line(term.Plain, "%15s%s", "", root)
		}
	}
	if n := len(parts) - shownParts; n > 0 {
		p.Line(term.Faint, "%13s%s", "", spell.Plural(n, "shorter part"))
	}
}
