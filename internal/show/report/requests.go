package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Requests is "lcttrace requests".
type Requests struct {
	explain.Totals
	Rows []explain.Request `json:"requests"` // the one that waited most first

	limit int
}

const (
	shownParts = 6
	shownSlow  = 3
)

// NewRequests analyses t. limit is the number of kinds to print.
func NewRequests(t query.Source, f query.Filter, limit int) (*Requests, error) {
	c := explain.NewRequestCollector()
	totals, err := t.Analyze(f, c.Observer())
	r := &Requests{explain.NewTotals(totals), c.Requests(totals), limit}
	if len(r.Rows) > 0 {
		r.NoPaths = explain.WhyNoPaths(totals)
	}
	return r, err
}

// Print lays out each kind: where its time went, and its slowest requests.
func (r *Requests) Print(p *term.Page) {
	if len(r.Rows) == 0 && r.Omissions.Has(format.OmittedRequests) {
		p.Wrap(term.Plain, "", "This trace cannot tell whether there were requests.")
	} else if len(r.Rows) == 0 {
		p.Wrap(term.Plain, "", "%s %s",
			"The trace has no requests. A build without edits knows those of HTTP and gRPC servers,",
			"runtime/trace tasks and benchmarks. Name any other function with --request, or call contention.Request.")
	}
	isEarly := false
	for i, row := range r.Rows[:min(len(r.Rows), r.limit)] {
		if i > 0 {
			p.Gap()
		}
		if row.IsStream {
			printStream(p, &row)
			continue
		}
		printKind(p, &row)
		if row.Path == nil {
			printOwnWaits(p, &row)
			continue
		}
		printPath(p, &row, shownParts)
		printSlow(p, row.Slow[:min(len(row.Slow), shownSlow)])
		isEarly = isEarly || showsEarlyPart(&row, shownParts)
	}
	if n := len(r.Rows) - r.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "more kind"))
	}
	printCaveats(p, &r.Totals)
	printNote(p, r.NoPaths)
	if isEarly {
		printNote(p, earlyNote)
	}
}

const earlyNote = "Their wait in the kernel, before Go's runtime noticed them, is not counted."

func showsEarlyPart(r *explain.Request, limit int) bool {
	isEarly := func(p explain.Part) bool { return p.IsEarly() }
	return explain.IsEnough(r.Samples) && slices.ContainsFunc(r.MainParts(limit), isEarly)
}

// printStream prints what a kind of stream has waited for. How long it has stayed open says nothing.
func printStream(p *term.Page, r *explain.Request) {
	if r.Nanos == 0 {
		p.Wrap(term.Bold, "", "%s: no waits for locks or queues were recorded", r.Name)
		return
	}
	p.Wrap(term.Bold, "", "%s: waited %s for locks and queues", r.Name, spell.Duration(r.Nanos))
	printCulprits(p, r.Culprits, r.Nanos)
}

func printKind(p *term.Page, r *explain.Request) {
	figures := fmt.Sprintf("%s, p50 %s, p99 %s",
		spell.Plural(r.Count, "request"), spell.Duration(r.P50), spell.Duration(r.P99))
	if r.Aside {
		figures += ", not counted as work"
	}
	p.Wrap(term.Bold, "", "%s: %s", r.Name, figures)
	if !r.IsPoll {
		return
	}
	p.Wrap(term.Plain, "  ", "They wait for something to happen, as long polls do, so none counts as slow.")
	if r.Nanos > 0 {
		p.Wrap(term.Plain, "  ", "For locks and queues each waits %s on average.", spell.Duration(r.Nanos/r.Count))
	}
}

// printPath prints the parts of a kind's path that matter, overall or in its tail, up to limit.
func printPath(p *term.Page, r *explain.Request, limit int) {
	if !explain.IsEnough(r.Samples) {
		p.Line(term.Faint, "  They took too little time to say where it went.")
		return
	}
	hasTail := explain.IsEnough(r.TailSamples)
	p.Line(term.Faint, "%5s %5s%s", "all", onlyIf(hasTail, "tail"), margins(r, hasTail))
	parts := r.MainParts(limit)
	for _, part := range parts {
		printPart(p, &part, spell.Percent(part.Nanos, r.Total), onlyIf(hasTail, spell.Percent(part.Tail, r.Tail.Total)))
	}
}

// printPart prints a part of a path after two columns.
func printPart(p *term.Page, part *explain.Part, first, second string) {
	what, where := describePart(part)
	p.Line(term.Plain, "%5s %5s  %s", first, second, what)
	if where != "" {
		p.Line(term.Plain, "%15s%s", "", where)
	}
}

func onlyIf(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}

// margins says what the columns of a path are, and how sure.
func margins(r *explain.Request, hasTail bool) string {
	text := "  of their time"
	if margin := explain.Margin(r.Samples); margin > 0 {
		text += fmt.Sprintf(" (±%d points)", margin)
	}
	if hasTail {
		text += ", and of the slowest 1%"
	}
	if margin := explain.Margin(r.TailSamples); hasTail && margin > 0 {
		text += fmt.Sprintf(" (±%d)", margin)
	}
	return text
}

// partWidth is the room beside the shares of a path.
const partWidth = term.Width - 13

// describePart returns one line for a part, and a second for a lock's main cause.
func describePart(part *explain.Part) (what, where string) {
	if part.Lock == "" {
		const lead = "no lock: "
		if part.WaitsElsewhere() {
			what = lead + "waiting in " + symbol.Short(part.Main.WaitsIn) + " for a goroutine"
			return spell.Fit(what, partWidth), describeRoot(part, partWidth-2)
		}
		whole := lead + describeRoot(part, 2*partWidth)
		if doing, _, found := strings.Cut(whole, ", at "); found && utf8.RuneCountInString(whole) > partWidth {
			cause := explain.Cause{Site: part.Main.Place, Calls: part.Main.Calls}
			return doing + ",", "at " + cause.Where(partWidth-2-len("at "))
		}
		return spell.Fit(whole, partWidth), ""
	}
	what = part.Lock
	through := what + ", through " + symbol.Short(part.Main.Through)
	if part.Main.Through != "" && len(through) <= partWidth {
		what = through
	}
	return spell.Fit(what, partWidth), describeRoot(part, partWidth-2)
}

// describeRoot says what the main root of a part was doing, and where if it has much of the part.
func describeRoot(part *explain.Part, width int) string {
	row := &part.Main
	doing := explain.Doing(blame.Cause(row.Cause))
	switch {
	case row.Cause == blame.Handoff.String():
		return "being passed to its next holder"
	case doing == "":
		return spell.Fit(row.Cause, width)
	case part.IsEarly():
		return part.DescribeRoot()
	case !part.HasPlace():
		return doing
	case 2*row.Nanos < part.Nanos:
		doing = spell.Percent(row.Nanos, part.Nanos) + " " + doing
	}
	cause := explain.Cause{Site: row.Place, Calls: row.Calls}
	return doing + ", at " + cause.Where(width-len(doing)-len(", at "))
}

func printSlow(p *term.Page, slow []explain.SlowRequest) {
	for _, r := range slow {
		p.Line(term.Plain, "  One took %s, from %s", spell.Duration(r.Latency), startOf(&r))
		if r.TraceID != "" {
			p.Line(term.Plain, "%13strace ID %s", "", spell.Fit(r.TraceID, partWidth-9))
		}
		for i, part := range r.Parts() {
			if what, where := describePart(&part); i == 0 || 5*part.Nanos >= r.Latency {
				p.Line(term.Faint, "%11s  %s", spell.Duration(part.Nanos), what)
				if where != "" {
					p.Line(term.Faint, "%15s%s", "", where)
				}
			}
		}
	}
}

func startOf(r *explain.SlowRequest) string {
	if r.Time.IsZero() {
		return spell.Duration(r.Start)
	}
	return r.Time.Local().Format(clockLayout)
}

const clockLayout = "2006-01-02 15:04:05.000 MST"

// printOwnWaits is printPath for a trace without paths.
func printOwnWaits(p *term.Page, r *explain.Request) {
	t := r.Tail
	p.Wrap(term.Plain, "      ", "Their own goroutines waited for locks and queues for %s of their time, and %s %s",
		spell.Percent(r.Nanos, r.Total), spell.Percent(t.Nanos, t.Total), "among the slowest 1%.")
	printCulprits(p, t.Culprits, t.Total)
}

func printCulprits(p *term.Page, culprits []explain.Culprit, total int64) {
	for _, c := range culprits[:min(len(culprits), shownSites)] {
		if c.Nanos < total/100 {
			return
		}
		p.Wrap(term.Plain, fmt.Sprintf("%10s  ", spell.Percent(min(c.Nanos, total), total)), "%s, held by %s",
			c.Lock, spell.Mention(c.Holder))
		if c.Cause != nil {
			p.Wrap(term.Faint, strings.Repeat(" ", 12), "%s at %s", explain.Doing(c.Cause.Kind), c.Cause.Mention())
		}
	}
}

// A PathGrouping is "requests --by".
type PathGrouping struct{ *Grouping }

// NewPathGrouping groups the time of requests by aspects.
func NewPathGrouping(t query.Source, f query.Filter, aspects []query.Aspect, limit int) (PathGrouping, error) {
	tree := query.NewTree(aspects, query.Measure{})
	totals, err := t.Analyze(f, tree.PathObserver())
	g := newGrouping(tree, totals, limit, f.IsSet())
	g.NoPaths = explain.WhyNoPaths(totals)
	return PathGrouping{g}, err
}

// Print draws the tree.
func (g PathGrouping) Print(p *term.Page) {
	if g.NoPaths == "" {
		p.Wrap(term.Bold, "", "About %s of the time of requests, by their paths", spell.Duration(g.tree.Root.Nanos))
		g.printTree(p, "time", "steps")
	}
	printCaveats(p, &g.Totals)
	printNote(p, g.NoPaths)
}
