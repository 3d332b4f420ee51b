package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Screen is the report that no flags give. Its rows are by lock and holder.
type Screen struct {
	Grouping
	*explain.Overview
	Holds []explain.LockUsage `json:"holds,omitempty"` // in mode all

	locks int
	hangs int // the first findings
}

// What fits one screen.
const (
	shownLocks    = 3
	shownSites    = 3
	shownCauses   = 5
	shownFindings = 3
)

// NewScreen analyses t. Only JSON needs rows, which cost time. limit, if not 0,
// is the number of locks to print, or of rows.
func NewScreen(t query.Source, f query.Filter, rows bool, limit int) (*Screen, error) {
	waits := explain.NewCollector()
	holds := explain.NewHoldCollector()
	waits.Holds = holds
	tree := query.NewTree(query.By("lock,holder"), query.Measure{})
	hangs := hang.Collector{NoOrder: true}
	observers := []query.Observer{waits.Observer(), holds.Observer(), hangs.Observer()}
	if rows {
		observers = append(observers, tree.Observer())
	}
	totals, err := t.Analyze(f, observers...)
	m := &Screen{
		Grouping: *newGrouping(tree, totals, limit, f.IsSet()),
		Overview: waits.Overview(totals),
		Holds:    holds.Locks(totals),
		locks:    cmp.Or(limit, shownLocks),
	}
	m.hangs = hangs.Report(totals).Lead(m.Overview)
	return m, err
}

// Print lays out the worst locks, the worst wait and the findings.
func (m *Screen) Print(p *term.Page) {
	for _, f := range m.Findings[:min(m.hangs, shownFindings)] {
		p.Wrap(term.Bold, "", "%s (%s)", f.Title, f.Kind)
		p.Wrap(term.Plain, "      ", "%s %s", f.Evidence, f.Advice)
		p.Gap()
	}
	if printHead(p, &m.Totals, m.filtered) {
		m.printLocks(p)
		m.printWorst(p)
		m.printFindings(p)
	}
	if len(m.Holds) > 0 {
		l := m.Holds[0]
		p.Gap()
		p.Wrap(term.Plain, "", `Busiest lock: %s, held for %s of %s. "lcttrace holds" has the rest.`,
			l.Name, spell.Percent(l.Busy, l.Observed), spell.Duration(l.Observed))
	}
	printCaveats(p, &m.Totals)
	printNoCauses(p, &m.Totals)
}

func (m *Screen) printLocks(p *term.Page) {
	text := fmt.Sprintf("Somebody was waiting for %s of that time.", spell.Percent(m.Wall, m.Duration))
	if m.Runnable > 0 {
		text += fmt.Sprintf(" Waiters were parked or spinning for %s and runnable for %s.",
			spell.Duration(m.Nanos-m.Runnable), spell.Duration(m.Runnable))
	}
	if m.Paused > 0 {
		text += fmt.Sprintf(" Pauses of the runtime overlap %s of the waiting.", spell.Percent(m.Paused, m.Nanos))
	}
	if m.Queued > 0 {
		text = strings.Replace(text, "waiting", "waiting for a lock", 1)
	}
	if m.Nanos > m.Queued/100 {
		p.Wrap(term.Plain, "", "%s", text)
	}
	shown := 0
	all := m.All()
	whole := m.Nanos + m.Queued
	rest := whole
	for _, l := range all {
		if explain.IsHarness(l.Name) {
			continue
		}
		tooSmall := m.locks == shownLocks && l.Nanos < whole/100
		leads := len(m.Findings) > 0 && m.Findings[0].Lock == l.Name
		if !leads && (shown >= m.locks || shown > 0 && tooSmall) {
			continue
		}
		shown++
		rest -= l.Nanos
		name := l.Name
		if l.Instances > 1 {
			name += " (" + spell.Plural(l.Instances, "instance") + ")"
		}
		if l.Queue != "" {
			name += " (" + string(l.Queue) + ")"
		}
		p.Gap()
		p.Line(term.Bold, "%4s  %s", spell.Percent(l.Nanos, whole), spell.Fit(name, term.Width-6))
		open := ""
		if l.OpenWaits > 0 {
			open = " (" + spell.Count(l.OpenWaits) + " still open)"
		}
		p.Wrap(term.Plain, "      ", "%s in %s%s: %s",
			spell.Duration(l.Nanos), spell.Plural(l.Waits.Count, "wait"), open, percentiles(l.Waits))
		if gain := l.Sentence(); gain != "" {
			p.Wrap(term.Plain, "      ", "%s", gain)
		}
		title := "held by"
		if l.Queue == format.Backlog {
			title = "behind"
		}
		printCharges(p, title, l.Holders, l.Nanos)
		printTooShort(p, &l, &m.Totals)
		printCharges(p, "waiters", l.Waiters, l.Nanos)
	}
	if n := len(all) - shown; n > 0 {
		p.Line(term.Faint, "%4s  %s: see --by lock", spell.Percent(rest, whole), spell.Plural(n, "more lock"))
	}
}

// printTooShort says why a lock's main holder has no causes, in a trace that could have them.
func printTooShort(p *term.Page, l *explain.Lock, t *explain.Totals) {
	if len(l.Holders) == 0 || t.NoCauses != "" || l.Queue != "" || l.OpenWaits > 0 {
		return
	}
	if main := l.Holders[explain.MainHolder(l.Holders)]; main.State == blame.Held && main.Causes == nil {
		p.Line(term.Faint, "%20sNo sample says what it was doing.", "")
	}
}

func percentiles(s explain.Spread) string {
	return fmt.Sprintf("p50 %s, p99 %s, max %s", spell.Duration(s.P50), spell.Duration(s.P99), spell.Duration(s.Max))
}

func printCharges(p *term.Page, title string, charges []explain.Charge, whole int64) {
	// Hand-off must not push the code that held the lock off the screen.
	main := explain.MainHolder(charges)
	for i, c := range charges {
		if i == 0 || i == main || i < shownSites && c.Nanos >= whole/100 {
			p.Line(term.Plain, "      %-7s %4s  %s",
				title, spell.Percent(c.Nanos, whole), spell.Site(c.Site, term.Width-20))
			title = ""
			if c.Via != nil && i == main {
				p.Line(term.Faint, "%20svia %s", "", spell.Site(*c.Via, term.Width-24))
			}
			if c.State == blame.Held && (i == main || c.Nanos >= whole/4) {
				printCauses(p, &c)
			}
		}
	}
}

// printCauses prints the main causes of a holder, as shares of what it is charged.
func printCauses(p *term.Page, holder *explain.Charge) {
	causes := holder.Causes[:min(len(holder.Causes), shownCauses)]
	for len(causes) > 1 && causes[len(causes)-1].Nanos < holder.Nanos/20 {
		causes = causes[:len(causes)-1]
	}
	width := 0
	for _, c := range causes {
		width = max(width, len(explain.Doing(c.Kind)))
	}
	for i, c := range causes {
		branch := "├"
		if i == len(causes)-1 {
			branch = "└"
		}
		p.Line(term.Plain, "%8s%s %4s  %-*s  %s", "", branch, spell.Percent(c.Nanos, holder.Nanos),
			width, explain.Doing(c.Kind), c.Where(term.Width-18-width))
	}
	if margin := holder.Margin(); margin > 0 && len(causes) > 0 {
		p.Line(term.Faint, "%16sfrom %s, so ±%d points", "", spell.Plural(holder.Samples, "sample"), margin)
	}
}

func (m *Screen) printWorst(p *term.Page) {
	w := m.Worst
	if w == nil || m.Nanos < m.Queued/10 {
		return
	}
	state := ""
	if w.Open {
		state = ", and still waiting"
	}
	p.Gap()
	p.Wrap(term.Bold, "", "Worst wait: %s for %s, from %s%s",
		spell.Duration(w.Nanos), w.Instance, spell.Duration(w.Start), state)
	if !w.Time.IsZero() {
		p.Line(term.Plain, "      %-12s  %s", "at", w.Time.Local().Format("2006-01-02 15:04:05.000 MST"))
	}
	printCharges(p, "held by", w.Holders[:min(len(w.Holders), 2)], w.Nanos)
	p.Line(term.Plain, "      %-12s  %s", "waiter", spell.Site(w.Waiter, term.Width-20))
}

func (m *Screen) printFindings(p *term.Page) {
	findings := slices.DeleteFunc(slices.Clone(m.Findings[m.hangs:]), func(f explain.Finding) bool {
		return m.hangs > 0 && f.Kind == explain.StillWaiting
	})
	for _, f := range findings[:min(len(findings), max(shownFindings, m.locks))] {
		p.Gap()
		p.Wrap(term.Bold, "", "%s (%s, %s of all waiting)",
			f.Title, spell.Duration(f.Nanos), spell.Percent(f.Nanos, m.Nanos+m.Queued))
		p.Wrap(term.Plain, "      ", "%s %s", f.Evidence, f.Advice)
	}
}
