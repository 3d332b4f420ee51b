package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	shownSites  = 3
	shownCauses = 5
)

// printLocks prints the table of locks and queues.
func (m *Screen) printLocks(p *term.Page, l layout) {
	if l.long {
		m.printWaiting(p)
	}
	whole := m.Nanos + m.Queued
	rest := whole
	shown := m.chooseLocks(l)
	for _, lock := range shown {
		rest -= lock.Nanos
		if l.long {
			p.Gap()
		}
		m.printLock(p, &lock, l)
	}
	if n := len(m.Locks) + len(m.Queues) - len(shown); n > 0 && len(shown) > 0 {
		see := "--all"
		if l.long {
			see = "--by lock"
		}
		more := spell.Count(n) + " more" + onlyIf(m.areOthersSlight(shown), ", not worth fixing")
		p.Line(term.Faint, "%4s  %s: see %s", spell.Percent(rest, whole), more, see)
	}
}

func (m *Screen) areOthersSlight(shown []explain.Lock) bool {
	return !slices.ContainsFunc(m.All(), func(l explain.Lock) bool {
		return !l.IsSlight() && !slices.ContainsFunc(shown, func(s explain.Lock) bool { return s.Name == l.Name })
	})
}

// chooseLocks returns the lock of the verdict, those that have findings in the order of those, and then the
// largest. One screen has none that is not worth fixing.
func (m *Screen) chooseLocks(l layout) (chosen []explain.Lock) {
	add := func(lock explain.Lock) {
		isChosen := slices.ContainsFunc(chosen, func(c explain.Lock) bool { return c.Name == lock.Name })
		isWanted := l.long || lock.Name == m.Verdict.Lock || lock.IsWorthFixing() && lock.Queue != format.Backlog ||
			m.Verdict.Kind == verdict.Unclear || m.Verdict.Kind == verdict.Hang && lock.OpenWaits > 0
		if len(chosen) < l.locks && lock.Name != "" && !isChosen && !explain.IsHarness(lock.Name) && isWanted {
			chosen = append(chosen, lock)
		}
	}
	add(*m.Lock(m.Verdict.Lock))
	for _, f := range m.Findings {
		add(*m.Lock(f.Lock))
	}
	for _, lock := range m.All() {
		add(lock)
	}
	return chosen
}

func (m *Screen) printWaiting(p *term.Page) {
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
}

func (m *Screen) printLock(p *term.Page, lock *explain.Lock, l layout) {
	name := lock.Name
	if lock.Instances > 1 {
		isBound := m.Thinned || lock.Instances > 1000 // one may have no sample, or have been pooled
		name += " (" + onlyIf(isBound, "at least ") + spell.Plural(lock.Instances, "instance") + ")"
	}
	if lock.Queue != "" {
		name += " (" + string(lock.Queue) + ")"
	}
	p.Line(term.Bold, "%4s  %s", spell.Percent(lock.Nanos, m.Nanos+m.Queued), spell.Fit(name, term.Width-6))
	open := ""
	if lock.OpenWaits > 0 {
		open = " (" + spell.Count(lock.OpenWaits) + " still open)"
	}
	p.Wrap(term.Plain, "      ", "%s in %s%s: %s",
		spell.Duration(lock.Nanos), spell.Plural(lock.Waits.Count, "wait"), open, percentiles(lock.Waits))
	gain := lock.Cost() // one screen has one gain, which is the verdict's
	if l.long {
		gain = lock.Sentence()
	}
	switch inner := m.heldUpBy(lock.Name); {
	case inner != "":
		p.Wrap(term.Plain, "      ", "Held up by %s: fix that first.", inner)
		l.causes = 0
	case gain != "" && lock.Name != m.Verdict.Lock:
		p.Wrap(term.Plain, "      ", "%s", gain)
	}
	title := "held by"
	if lock.Queue == format.Backlog {
		title = "behind"
	}
	printCharges(p, title, lock.Holders, lock.Nanos, l)
	m.printTooShort(p, lock)
	if !l.long {
		l.holders = 1
	}
	printCharges(p, "waiters", lock.Waiters, lock.Nanos, l)
}

// heldUpBy returns the inner lock, if that is all that was found on a lock.
func (m *Screen) heldUpBy(lock string) (inner string) {
	for _, f := range m.Findings {
		if f.Lock == lock && (f.Inner == "" || f.Inner == lock) {
			return ""
		} else if f.Lock == lock {
			inner = f.Inner
		}
	}
	return inner
}

// printTooShort says why a lock's main holder has no causes, in a trace that could have them.
func (m *Screen) printTooShort(p *term.Page, l *explain.Lock) {
	if len(l.Holders) == 0 || m.NoCauses != "" || l.Queue != "" || l.OpenWaits > 0 {
		return
	}
	if main := l.Holders[explain.MainHolder(l.Holders)]; main.State == blame.Held && main.Causes == nil {
		p.Line(term.Faint, "%20sNo sample says what it was doing.", "")
	}
}

// percentiles leaves out those that there are too few waits for.
func percentiles(s explain.Spread) string {
	text := "max " + spell.Duration(s.Max)
	if s.Count >= 100 {
		text = "p99 " + spell.Duration(s.P99) + ", " + text
	}
	if explain.IsEnough(s.Count) {
		text = "p50 " + spell.Duration(s.P50) + ", " + text
	}
	return text
}

func printCharges(p *term.Page, title string, charges []explain.Charge, whole int64, l layout) {
	// Hand-off must not push the code that held the lock off the screen.
	main := explain.MainHolder(charges)
	for i, c := range charges {
		if i != 0 && i != main && (i >= l.holders || c.Nanos < whole/100) {
			continue
		}
		p.Line(term.Plain, "      %-7s %4s  %s", title, spell.Percent(c.Nanos, whole),
			spell.Site(c.Site, term.Width-20))
		title = ""
		if i == main || c.Nanos >= whole/4 {
			printCallers(p, &c, l.holders)
			printCauses(p, &c, l.causes)
		}
	}
}

// printCallers prints the lines from which a site was reached, as shares of what it is charged.
func printCallers(p *term.Page, c *explain.Charge, limit int) {
	isShown := false
	for i, caller := range c.Callers[:min(len(c.Callers), limit)] {
		if i == 0 || caller.Nanos >= c.Nanos/10 {
			p.Line(term.Faint, "%10s%4s from %s", "", spell.Percent(caller.Nanos, c.Nanos),
				spell.Site(caller.Site, term.Width-20))
			isShown = isShown || c.Via != nil && *c.Via == caller.Site
		}
	}
	if c.Via != nil && !isShown {
		p.Line(term.Faint, "%10s%4s via  %s", "", spell.Percent(c.ViaNanos, c.Nanos), spell.Site(*c.Via, term.Width-20))
	}
}

// printCauses prints the main causes of a holder, as shares of what it is charged.
func printCauses(p *term.Page, holder *explain.Charge, limit int) {
	causes := holder.MainCauses(limit)
	if len(causes) > 0 && causes[0].Nanos == 0 {
		doing := explain.Doing(causes[0].Kind)
		p.Line(term.Plain, "%8s└ seen  %s  %s", "", doing, causes[0].Where(term.Width-18-len(doing)))
		return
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
	if margin := explain.Margin(holder.Samples); margin > 0 && len(causes) > 0 {
		p.Line(term.Faint, "%16sfrom %s, so ±%d points", "", spell.Plural(holder.Samples, "sample"), margin)
	}
}
