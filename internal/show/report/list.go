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
	totals, err := t.Analyze(f, c.Observer())
	l := &Listing{Totals: explain.NewTotals(totals), Sections: []explain.Section{}, limit: limit}
	for _, lock := range c.Overview(totals).Locks {
		for _, holder := range lock.Holders {
			if holder.State != blame.Held {
				l.Elsewhere += holder.Nanos
				continue
			}
			s := explain.Section{Lock: lock.Name, Charge: holder}
			if len(l.Sections) < limit {
				s.FindSource(excerpt)
			}
			l.Sections = append(l.Sections, s)
		}
	}
	if err == nil && l.Nanos == 0 {
		err = fmt.Errorf("nobody waited for a lock that matches %q: %s",
			f.Lock, `"lcttrace report --by lock" lists those that had waiters`)
	}
	return l, err
}

// Print lays out each section, with its waiting beside the line that ends it.
func (l *Listing) Print(p *term.Page) {
	printHead(p, &l.Totals, true)
	for _, s := range l.Sections[:min(len(l.Sections), l.limit)] {
		p.Gap()
		p.Wrap(term.Bold, fmt.Sprintf("%4s  ", spell.Percent(s.Nanos, l.Nanos)), "%s of waiting for %s",
			spell.Duration(s.Nanos), s.Lock)
		p.Line(term.Plain, "      %s", spell.Site(s.Site, term.Width-6))
		if s.Source == nil && s.File != "" {
			p.Line(term.Faint, "      Its source is not at hand, or has changed: see --source.")
		}
		for i, text := range s.Source {
			style := term.Plain
			waiting := ""
			if s.First+i == s.Line {
				style = term.Bold
				waiting = spell.Duration(s.Nanos)
			}
			line := []rune(spell.Clean(strings.ReplaceAll(text, "\t", "  ")))
			if room := term.Width - 16; len(line) > room {
				line = append(line[:room-1], '…')
			}
			p.Line(style, "%8s %5d  %s", waiting, s.First+i, string(line))
		}
	}
	if n := len(l.Sections) - l.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "more section"))
	}
	if l.Elsewhere > 0 {
		p.Gap()
		p.Line(term.Faint, "%4s  is hand-off, spin or unknown, and so has no section.",
			spell.Percent(l.Elsewhere, l.Nanos))
	}
	printCaveats(p, &l.Totals)
}
