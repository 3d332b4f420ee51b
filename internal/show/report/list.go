package report

import (
	"fmt"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A Listing is "lcttrace list".
type Listing struct {
	explain.Totals
	Sections  []explain.Section `json:"sections"`      // by lock, then largest first
	Elsewhere int64             `json:"no_section_ns"` // hand-off, spin and unknown

	limit int
}

// NewListing analyses the locks that f.Lock chooses. limit is the number of
// sections to find the source of, and to print.
func NewListing(t query.Source, f query.Filter, excerpt explain.Excerpter, limit int) (*Listing, error) {
	c := explain.NewCollector()
	lines := explain.NewLineCollector()
	totals, err := t.Analyze(f, c.Observer(), lines.Observer())
	l := &Listing{Totals: explain.NewTotals(totals), Sections: []explain.Section{}, limit: limit}
	for _, lock := range c.Overview(totals).All() {
		for _, holder := range lock.Holders {
			if holder.State != blame.Held {
				l.Elsewhere += holder.Nanos
				continue
			}
			s := explain.Section{Lock: lock.Name, IsPool: lock.Queue != "", Charge: holder}
			lines.Spread(&s)
			if len(l.Sections) < limit {
				s.FindSource(excerpt)
			}
			l.Sections = append(l.Sections, s)
		}
	}
	if err == nil && l.Nanos+l.Queued == 0 {
		err = fmt.Errorf("nobody waited for a lock or a pool that matches %q: %s",
			f.Lock, `"lcttrace report --by lock" lists those that had waiters`)
	}
	return l, err
}

// Print lays out each section, with its waiting beside the lines that caused it.
func (l *Listing) Print(p *term.Page) {
	printHead(p, &l.Totals, true)
	for _, s := range l.Sections[:min(len(l.Sections), l.limit)] {
		p.Gap()
		p.Wrap(term.Bold, fmt.Sprintf("%4s  ", spell.Percent(s.Nanos, l.Nanos+l.Queued)), "%s of waiting for %s",
			spell.Duration(s.Nanos), s.Lock)
		p.Line(term.Plain, "      %s", spell.Site(s.Site, term.Width-6))
		if s.Source == nil && s.File != "" {
			p.Line(term.Faint, "      Its source is not at hand, or has changed: see --source.")
		}
		printSource(p, &s)
		printCauses(p, &s.Charge, shownCauses)
	}
	if n := len(l.Sections) - l.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "more section"))
	}
	if l.Elsewhere > 0 {
		p.Gap()
		p.Line(term.Faint, "%4s  is hand-off, spin or unknown, and so has no section.",
			spell.Percent(l.Elsewhere, l.Nanos+l.Queued))
	}
	printCaveats(p, &l.Totals)
	printNote(p, l.NoCauses)
}

// printSource prints a section. What no line is known to have caused stands beside the one that ends it.
func printSource(p *term.Page, s *explain.Section) {
	beside := map[int]explain.Line{}
	rest := s.Nanos - s.Elsewhere
	kindWidth := 0
	for _, line := range s.Lines {
		if s.Source == nil {
			p.Line(term.Plain, "%8s %-8s %5d", spell.Duration(line.Nanos), line.Kind, line.Line)
		}
		beside[line.Line] = line
		rest -= line.Nanos
		kindWidth = len(blame.Runnable) + 1
	}
	end := beside[s.Line]
	if rest > end.Nanos {
		end.Kind = ""
	}
	end.Nanos += rest
	beside[s.Line] = end
	leftOut := s.Nanos
	for i, text := range s.Source {
		style := term.Plain
		waiting := ""
		line := beside[s.First+i]
		leftOut -= line.Nanos
		if line.Nanos > 0 {
			style = term.Bold
			waiting = spell.Duration(line.Nanos)
		}
		code := []rune(spell.Clean(strings.ReplaceAll(text, "\t", "  ")))
		if room := term.Width - 16 - kindWidth; len(code) > room {
			code = append(code[:room-1], '…')
		}
		p.Line(style, "%8s %-*s%5d  %s", waiting, kindWidth, line.Kind, s.First+i, string(code))
	}
	switch {
	case s.Source != nil && leftOut > 0:
		p.Line(term.Bold, "%8s in lines that are left out", spell.Duration(leftOut))
	case s.Cut > 0:
		p.Line(term.Faint, "      %s left out.", spell.Plural(s.Cut, "more line"))
	}
}
