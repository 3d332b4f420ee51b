package report

import (
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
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
func NewTop(t Trace, f blame.Filter, age time.Duration) (*Top, error) {
	var c explain.Collector
	totals, err := t.Analyze(f, c.Observer())
	if err != nil {
		return nil, err
	}
	return &Top{explain.NewTotals(totals), c.Overview(totals).Locks, age, f.IsSet()}, nil
}

// Print lays out two lines for each lock.
func (t *Top) Print(p *term.Page) {
	waited := printHead(p, &t.totals, t.filtered)
	if t.age > 2*time.Second {
		p.Line(term.Faint, "Nothing has been written for %s.", term.Duration(int64(t.age)))
	}
	if waited {
		p.Gap()
		p.Line(term.Faint, "%8s %9s %8s %8s %5s  %s", "wait/s", "waits/s", "p99", "max", "now", "lock > main holder")
	}
	const width = term.Width - 44
	seconds := float64(max(t.totals.Duration, 1)) / 1e9
	for _, l := range t.locks[:min(len(t.locks), topLocks)] {
		p.Line(term.Bold, "%8s %9s %8s %8s %5d  %s", term.Duration(explain.Round(float64(l.Nanos)/seconds)), term.Count(float64(l.Waits.Count)/seconds),
			term.Duration(l.Waits.P99), term.Duration(l.Waits.Max), l.OpenWaits, term.Fit(term.Short(l.Name), width))
		if len(l.Holders) > 0 {
			h := l.Holders[max(0, slices.IndexFunc(l.Holders, func(c explain.Charge) bool { return !blame.IsPseudo(c.Function) }))]
			p.Line(term.Plain, "%18s  %s", term.Percent(h.Nanos, l.Nanos), h.Fit(term.Width-20))
		}
	}
	printCaveats(p, &t.totals)
}
