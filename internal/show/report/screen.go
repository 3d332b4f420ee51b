package report

import (
	"math"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A Screen is the report that no flags give. Its rows are by lock and holder.
type Screen struct {
	Grouping
	*verdict.Report

	options ScreenOptions
	selects bool // the filter leaves out more than time, which stages do not heed
}

// ScreenOptions say how much a [Screen] has.
type ScreenOptions struct {
	Rows  bool // only JSON needs those, and they cost time
	Long  bool // it need not fit one screen
	Limit int  // if not 0, the number of rows, and of locks in a long report
}

// NewScreen analyses t.
func NewScreen(t query.Source, f query.Filter, o ScreenOptions) (*Screen, error) {
	c := verdict.NewCollector()
	observers := c.Observers()
	tree := query.NewTree(query.By("lock,holder"), query.Measure{})
	if o.Rows {
		observers = append(observers, tree.Observer())
	}
	totals, err := t.Analyze(f, observers...)
	if err != nil {
		return nil, err
	}
	m := &Screen{*newGrouping(tree, totals, o.Limit, f.IsSet()), c.Report(totals, f), o, f.Selects()}
	if len(m.Requests) > 0 {
		m.NoPaths = explain.WhyNoPaths(totals)
	}
	m.NoStages = explain.WhyNoStages(totals)
	return m, nil
}

// A layout is how many of each thing are printed.
type layout struct {
	kinds, stages          int
	parts                  int // of the path of each
	locks, holders, causes int
	findings, blocked      int
	long                   bool
}

// screenLines is the most that a report has, unless it is asked to be long. That leaves room for
// the line in which "lcttrace run" names the trace.
const screenLines = 38

// layouts are tried in turn, until one fits.
var layouts = []layout{
	{kinds: 3, stages: 5, parts: 4, locks: 3, holders: 3, causes: 3, findings: 2, blocked: 5},
	{kinds: 2, stages: 4, parts: 3, locks: 2, holders: 3, causes: 3, findings: 2, blocked: 5},
	{kinds: 2, stages: 4, parts: 3, locks: 2, holders: 2, causes: 2, findings: 1, blocked: 3},
	{kinds: 1, stages: 3, parts: 3, locks: 2, holders: 2, causes: 2, findings: 1, blocked: 3},
	{kinds: 1, stages: 3, parts: 3, locks: 1, holders: 2, causes: 2, findings: 1, blocked: 3},
	{kinds: 1, stages: 1, parts: 2, locks: 1, holders: 1, causes: 1, blocked: 2},
	{locks: 1, holders: 1},
	{},
}

// Print lays out the verdict, and then as much of the evidence as fits.
func (m *Screen) Print(p *term.Page) {
	if o := m.options; o.Long || o.Limit > 0 {
		long := layout{5, 10, shownParts, 10, shownSites, shownCauses, math.MaxInt, 10, true}
		if o.Limit > 0 {
			long.locks = o.Limit
		}
		m.print(p, long)
		return
	}
	fits := slices.IndexFunc(layouts, func(l layout) bool {
		var trial term.Page
		m.print(&trial, l)
		return trial.Lines() <= screenLines || l == layout{}
	})
	m.print(p, layouts[fits])
}

func (m *Screen) print(p *term.Page, l layout) {
	printVerdict(p, &m.Verdict)
	m.printRequests(p, l)
	m.printStages(p, l)
	m.printBlocked(p, l)
	p.Gap()
	if printHead(p, &m.Totals, m.filtered) {
		m.printLocks(p, l)
		m.printWorst(p, l)
		m.printFindings(p, l)
	}
	if len(m.Holds) > 0 && l.holders > 1 {
		busiest := m.Holds[0]
		p.Gap()
		p.Wrap(term.Plain, "", `Busiest lock: %s, held for %s of %s. "lcttrace holds" has the rest.`,
			busiest.Name, spell.Percent(busiest.Busy, busiest.Observed), spell.Duration(busiest.Observed))
	}
	totals := m.Totals
	if !l.long { // thinning changes no conclusion
		totals.Thinned, totals.QueuesThinned = false, false
	}
	printCaveats(p, &totals)
	printNote(p, m.NoCauses)
	switch {
	case m.NoCauses != "":
	case m.NoPaths != "":
		printNote(p, m.NoPaths)
	case m.Verdict.Kind == verdict.Fix:
		printNote(p, m.NoStages)
	}
}

func printVerdict(p *term.Page, v *verdict.Verdict) {
	p.Wrap(term.Bold, "", "%s", v.Headline)
	for _, s := range []string{v.Evidence, v.Cost, v.Gain, v.Advice} {
		if s != "" {
			p.Wrap(term.Plain, "  ", "%s", s)
		}
	}
}

// printRequests prints the kind that suffers, or else those that take most time.
func (m *Screen) printRequests(p *term.Page, l layout) {
	main, sufferers := m.MainRequest(), m.Verdict.Sufferers
	if main == nil || m.Verdict.Kind == verdict.Hang && !l.long {
		return
	}
	var kinds []*explain.Request
	for i := range m.Requests {
		switch r := &m.Requests[i]; {
		case r.Aside || !explain.IsEnough(r.Samples):
		case sufferers == nil && r == main, sufferers != nil && sufferers.Requests != nil && r.Name == sufferers.Name:
			kinds = slices.Insert(kinds, 0, r)
		case l.long || sufferers == nil && !r.IsPoll && r.Total >= main.Total/20:
			kinds = append(kinds, r)
		}
	}
	isEarly := false
	for _, r := range kinds[:min(len(kinds), l.kinds)] {
		p.Gap()
		printKind(p, r)
		printPath(p, r, l.parts)
		isEarly = isEarly || showsEarlyPart(r, l.parts)
	}
	if isEarly {
		p.Wrap(term.Faint, "  ", "%s", earlyNote)
	}
}

// printBlocked says where the goroutines were, if nothing else explains the program.
func (m *Screen) printBlocked(p *term.Page, l layout) {
	v := &m.Verdict
	isExplained := v.Sufferers != nil || v.Kind == verdict.Fix || v.Kind == verdict.CPUs || m.Hangs > 0 ||
		v.Kind != verdict.Hang && m.MainRequest() != nil
	if len(m.Blocked) == 0 || l.blocked == 0 || m.filtered || isExplained && !l.long {
		return
	}
	p.Gap()
	p.Line(term.Bold, "Goroutines as the trace ended")
	for _, b := range m.Blocked[:min(len(m.Blocked), l.blocked)] {
		since := onlyIf(b.Nanos > 0, spell.Duration(b.Nanos))
		where := spell.Site(b.Site(), term.Width-34)
		p.Line(term.Plain, "%6s  %-16s %7s  %s", spell.Count(b.Goroutines), b.Phrase(), since, where)
	}
}

func (m *Screen) printWorst(p *term.Page, l layout) {
	w := m.Worst
	if w == nil || !l.long && (l.locks == 0 || w.Lock != m.Verdict.Lock) {
		return
	}
	state := ""
	if w.Open {
		state = ", and still waiting"
	}
	if w.Uncut > 0 {
		state += ". The range cuts it: the whole is " + spell.Duration(w.Uncut)
	}
	when := spell.Duration(w.Start)
	if clock := w.Time.Local().Format(clockLayout); !w.Time.IsZero() && l.long {
		when += " (" + clock + ")"
	} else if !w.Time.IsZero() {
		when += " (" + clock[len(time.DateOnly)+1:] + ")"
	}
	p.Gap()
	if !l.long {
		p.Wrap(term.Plain, "", "Worst wait: %s for %s, from %s%s", spell.Duration(w.Nanos), w.Instance, when, state)
		return
	}
	p.Wrap(term.Bold, "", "Worst wait: %s for %s, from %s%s", spell.Duration(w.Nanos), w.Instance, when, state)
	printCharges(p, "held by", w.Holders, w.Nanos, layout{holders: 2})
	p.Line(term.Plain, "      %-12s  %s", "waiter", spell.Site(w.Waiter, term.Width-20))
}

// printFindings prints those that the verdict has not told. One screen has only further hangs, and a lack of CPUs.
func (m *Screen) printFindings(p *term.Page, l layout) {
	var findings []explain.Finding
	for i, f := range m.Findings {
		isTold := m.IsTold(i) || f.Kind == explain.Negligible ||
			m.Hangs > 0 && i >= m.Hangs && f.Kind == explain.StillWaiting
		if !isTold && (l.long || i < m.Hangs || f.Lock == "") {
			findings = append(findings, f)
		}
	}
	for _, f := range findings[:min(len(findings), l.findings)] {
		p.Gap()
		p.Wrap(term.Bold, "", "%s", f.Title)
		p.Wrap(term.Plain, "  ", "%s %s", f.Evidence, f.Advice)
	}
}
