package report

import (
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Top is one screen of "lcttrace top".
type Top struct {
	totals   explain.Totals
	verdict  verdict.Verdict
	locks    []explain.Lock
	age      time.Duration
	filtered bool
}

const topLocks = 8

// NewTop analyses t, which ended age ago.
func NewTop(t query.Source, f query.Filter, age time.Duration) (*Top, error) {
	c := verdict.NewCollector()
	totals, err := t.Analyze(f, c.Observers()...)
	if err != nil {
		return nil, err
	}
	totals.WantsCauses = false
	r := c.Report(totals, f)
	return &Top{explain.NewTotals(totals), r.Verdict, r.All(), age, f.IsSet()}, nil
}

// Print lays out the verdict, and two lines for each lock.
func (t *Top) Print(p *term.Page) {
	printVerdict(p, &t.verdict)
	p.Gap()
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
			l.OpenWaits, spell.Fit(strings.TrimSpace(symbol.Short(l.Name)+" "+string(l.Queue)), width))
		if len(l.Holders) > 0 {
			h := l.Holders[explain.MainHolder(l.Holders)]
			p.Line(term.Plain, "%18s  %s", spell.Percent(h.Nanos, l.Nanos), spell.Site(h.Site, term.Width-20))
		}
	}
	printCaveats(p, &t.totals)
}
