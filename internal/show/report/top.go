package report

import (
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Top is one screen of "lcttrace top".
type Top struct {
	totals   explain.Totals
	locks    []explain.Lock
	age      time.Duration
	filtered bool
}

const topLocks = 10

// NewTop analyses t, which ended age ago.
func NewTop(t query.Source, f query.Filter, age time.Duration) (*Top, error) {
	c := explain.NewCollector()
	totals, err := t.Analyze(f, c.Observer())
	if err != nil {
		return nil, err
	}
	totals.WantsCauses = false
	return &Top{explain.NewTotals(totals), c.Overview(totals).All(), age, f.IsSet()}, nil
}

// Print lays out two lines for each lock.
func (t *Top) Print(p *term.Page) {
	waited := printHead(p, &t.totals, t.filtered)
	if t.age > 2*time.Second {
		p.Line(term.Faint, "Nothing has been written for %s.", spell.Duration(int64(t.age)))
	}
	if waited {
		p.Gap()
		p.Line(term.Faint, "%8s %9s %8s %8s %5s  %s", "wait/s", "waits/s", "p99", "max", "now", "lock > main holder")
	}
	const width = term.Width - 44
	seconds := float64(max(t.totals.Duration, 1)) / 1e9
	for _, l := range t.locks[:min(len(t.locks), topLocks)] {
		p.Line(term.Bold, "%8s %9s %8s %8s %5d  %s",
			spell.Duration(query.Round(float64(l.Nanos)/seconds)), spell.Count(float64(l.Waits.Count)/seconds),
			spell.Duration(l.Waits.P99), spell.Duration(l.Waits.Max),
			l.OpenWaits, spell.Fit(strings.TrimSpace(spell.Short(l.Name)+" "+string(l.Queue)), width))
		if len(l.Holders) > 0 {
			h := l.Holders[explain.MainHolder(l.Holders)]
			p.Line(term.Plain, "%18s  %s", spell.Percent(h.Nanos, l.Nanos), spell.Site(h.Site, term.Width-20))
		}
	}
	printCaveats(p, &t.totals)
}
