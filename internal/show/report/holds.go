package report

import (
	"errors"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Holds is "lcttrace holds".
type Holds struct {
	explain.Totals
	Locks []explain.LockUsage `json:"locks"`

	limit int
}

var errNotAll = errors.New("this needs a trace in mode all: record with --mode all or LCTTRACE_MODE=all")

// NewHolds analyses t. limit is the number of locks to print, and of sites in each.
func NewHolds(t query.Source, f query.Filter, limit int) (*Holds, error) {
	if err := f.Check(query.Holds); err != nil {
		return nil, err
	}
	c := explain.NewHoldCollector()
	totals, err := t.Analyze(f, c.Observer())
	if err == nil && totals.RecordedAll == 0 {
		err = errNotAll
	}
	return &Holds{explain.NewTotals(totals), c.Locks(totals), limit}, err
}

// Print lays out the busiest locks and their sites.
func (h *Holds) Print(p *term.Page) {
	p.Wrap(term.Bold, "", "%s acquired in %s of mode all",
		spell.Plural(len(h.Locks), "lock"), spell.Duration(min(h.ModeAll, h.Duration)))
	for _, l := range h.Locks[:min(len(h.Locks), h.limit)] {
		p.Gap()
		p.Wrap(term.Bold, "", "%s: held for %s of %s",
			l.Name, spell.Percent(l.Busy, l.Observed), spell.Duration(l.Observed))
		if len(l.Sites) > 1 {
			printUsage(p, "  ", l.Usage)
		}
		for _, s := range l.Sites[:min(len(l.Sites), h.limit)] {
			p.Line(term.Plain, "  %s (%s)", spell.Site(s.Site, term.Width-10), s.Mode)
			printUsage(p, "      ", s.Usage)
		}
	}
	if n := len(h.Locks) - h.limit; n > 0 {
		p.Line(term.Faint, "%s: see --limit", spell.Plural(n, "more lock"))
	}
	printCaveats(p, &h.Totals)
}

func printUsage(p *term.Page, indent string, u explain.Usage) {
	p.Wrap(term.Plain, indent, "%s of %s waited (%s)", spell.Count(u.Contended),
		spell.Plural(u.Acquisitions, "acquisition"), spell.Percent(u.Contended, u.Acquisitions))
	p.Line(term.Plain, "%shold %8s in all: %s", indent, spell.Duration(u.Hold.Sum), percentiles(u.Hold))
	if u.Contended > 0 {
		p.Line(term.Plain, "%swait %8s in all: %s", indent, spell.Duration(u.Wait.Sum), percentiles(u.Wait))
	}
}
