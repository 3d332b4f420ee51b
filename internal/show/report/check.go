package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A Budget limits one measure of the waiting.
type Budget struct {
	Measure string // "total", "p99" or "max"
	Lock    string // part of the names of the classes that it limits
	Limit   time.Duration
}

// ParseBudget parses [LOCK=]DURATION.
func ParseBudget(measure, text string) (Budget, error) {
	i := strings.LastIndexByte(text, '=')
	limit, err := time.ParseDuration(text[i+1:])
	if err != nil || limit < 0 {
		return Budget{}, fmt.Errorf("budget %q: want a duration such as 50ms, or LOCK=50ms", text)
	}
	return Budget{measure, text[:max(i, 0)], limit}, nil
}

// Rules say what a trace must meet.
type Rules struct {
	Budgets   []Budget
	Order     bool  // no deadlock, recursive read lock or inversion
	Baseline  Trace // whose problems of order are known, or nil
	AllowLoss bool
}

// A Check is "lcttrace check".
type Check struct {
	explain.Totals
	Passed  bool     `json:"passed"`
	Results []Result `json:"results"`
}

// A Result is one rule applied to one lock, or to the whole trace.
type Result struct {
	Rule   string `json:"rule"` // a Budget's measure, "order" or "complete"
	Lock   string `json:"lock,omitempty"`
	Passed bool   `json:"passed"`
	Nanos  int64  `json:"value_ns"`
	Limit  int64  `json:"limit_ns"`
	Text   string `json:"text"`
}

// NewCheck applies the rules to t.
func NewCheck(t Trace, f blame.Filter, rules Rules) (*Check, error) {
	var waits explain.Collector
	var hangs hang.Collector
	totals, err := t.Analyze(f, waits.Observer(), hangs.Observer())
	if err != nil {
		return nil, err
	}
	c := &Check{Totals: explain.NewTotals(totals)}
	locks := waits.Overview(totals).Locks
	for _, b := range rules.Budgets {
		c.Results = append(c.Results, b.apply(locks, c.Nanos)...)
	}
	if rules.Order {
		if err := c.checkOrder(hangs.Report(totals), f, rules); err != nil {
			return nil, err
		}
	}
	if c.Lost > 0 || c.Truncated {
		c.Results = append(c.Results, Result{Rule: "complete", Passed: rules.AllowLoss, Text: "the trace has lost data, which only --allow-loss accepts"})
	}
	c.Passed = !slices.ContainsFunc(c.Results, func(r Result) bool { return !r.Passed })
	return c, nil
}

// apply returns a result for each lock over the budget, or else for the nearest.
func (b Budget) apply(locks []explain.Lock, total int64) (results []Result) {
	result := func(lock, subject string, nanos int64) Result {
		text := fmt.Sprintf("%s wait on %s is %s; the budget is %s", b.Measure, subject, term.Duration(nanos), term.Duration(int64(b.Limit)))
		return Result{b.Measure, lock, nanos <= int64(b.Limit), nanos, int64(b.Limit), text}
	}
	if b.Measure == "total" && b.Lock == "" {
		return []Result{result("", "all locks", total)}
	}
	nearest := Result{b.Measure, b.Lock, true, 0, int64(b.Limit), fmt.Sprintf("%s wait: nobody waited for a lock that matches %q", b.Measure, b.Lock)}
	for _, l := range locks {
		r := result(l.Name, l.Name, map[string]int64{"total": l.Nanos, "p99": l.Waits.P99, "max": l.Waits.Max}[b.Measure])
		switch {
		case !strings.Contains(l.Name, b.Lock):
		case !r.Passed:
			results = append(results, r)
		case r.Nanos >= nearest.Nanos:
			nearest = r
		}
	}
	if results == nil {
		results = append(results, nearest)
	}
	return results
}

func (c *Check) checkOrder(found *hang.Report, f blame.Filter, rules Rules) error {
	if c.ModeAll == 0 {
		return fmt.Errorf("checking lock order: %w", errNotAll)
	}
	var known []string
	if rules.Baseline != nil {
		var hangs hang.Collector
		totals, err := rules.Baseline.Analyze(f, hangs.Observer())
		if err != nil {
			return err
		}
		known = hangs.Report(totals).Problems()
	}
	problems := found.Problems()
	for _, name := range problems {
		if slices.Contains(known, name) {
			c.Results = append(c.Results, Result{Rule: "order", Passed: true, Text: name + ", as in the baseline"})
		} else {
			c.Results = append(c.Results, Result{Rule: "order", Text: name + `: see "lcttrace deadlocks"`})
		}
	}
	if found.Incomplete {
		c.Results = append(c.Results, Result{Rule: "complete", Passed: rules.AllowLoss, Text: "there were too many nested locks to check every order, which only --allow-loss accepts"})
	} else if problems == nil {
		c.Results = append(c.Results, Result{Rule: "order", Passed: true, Text: "no deadlock, recursive read lock or inversion"})
	}
	return nil
}

// Print lists the results.
func (c *Check) Print(p *term.Page) {
	for _, r := range c.Results {
		if r.Passed {
			p.Wrap(term.Plain, "ok    ", "%s", r.Text)
		} else {
			p.Wrap(term.Bold, "FAIL  ", "%s", r.Text)
		}
	}
	printCaveats(p, &c.Totals)
}
