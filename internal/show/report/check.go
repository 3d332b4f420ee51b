package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Rule is something that a check requires.
type Rule string

// The first three are measures that a Budget can limit.
const (
	Total    Rule = "total"
	P99      Rule = "p99"
	Max      Rule = "max"
	Order    Rule = "order"
	Increase Rule = "increase"
	Latency  Rule = "latency"
	WorkDone Rule = "work"
	Complete Rule = "complete"
)

// A Budget limits one measure of the waiting.
type Budget struct {
	Measure Rule
	Lock    string // part of the names of the classes that it limits
	Limit   time.Duration
}

// ParseBudget parses [LOCK=]DURATION.
func ParseBudget(measure Rule, text string) (Budget, error) {
	i := strings.LastIndexByte(text, '=')
	limit, err := time.ParseDuration(text[i+1:])
	if err != nil || limit < 0 {
		return Budget{}, fmt.Errorf("budget %q: want a duration such as 50ms, or LOCK=50ms", text)
	}
	return Budget{measure, text[:max(i, 0)], limit}, nil
}

// Rules say what a trace must meet.
type Rules struct {
	Budgets     []Budget
	Order       bool         // no deadlock, recursive read lock or inversion
	Baseline    query.Source // whose problems of order are known, or nil
	MaxIncrease *float64     // of the waiting, the latency and the work's time, as a fraction of the baseline's
	AllowLoss   bool
}

// A Check is "lcttrace check".
type Check struct {
	explain.Totals
	Passed  bool     `json:"passed"`
	Results []Result `json:"results"`
}

// A Result is one rule applied to one lock, or to the whole trace.
type Result struct {
	Rule    Rule   `json:"rule"`
	Lock    string `json:"lock,omitempty"`
	Request string `json:"request,omitempty"`
	Passed  bool   `json:"passed"`
	Nanos   int64  `json:"value_ns"`
	Limit   int64  `json:"limit_ns"`
	Text    string `json:"text"`
}

// NewCheck applies the rules to t.
func NewCheck(t query.Source, f query.Filter, rules Rules) (*Check, error) {
	waits := explain.NewCollector()
	var hangs hang.Collector
	totals, err := t.Analyze(f, waits.Observer(), hangs.Observer())
	if err != nil {
		return nil, err
	}
	totals.WantsCauses = false
	c := &Check{Totals: explain.NewTotals(totals)}
	locks := waits.Overview(totals).All()
	for _, b := range rules.Budgets {
		c.Results = append(c.Results, b.apply(locks, totals)...)
		if b.Lock != "" && totals.Omissions.Has(format.OmittedPools) {
			c.incomplete(rules, fmt.Sprintf("%q may match a pool that was not recorded", b.Lock))
		}
	}
	if rules.MaxIncrease != nil {
		if err := c.checkIncrease(t, f, rules); err != nil {
			return nil, err
		}
	}
	if rules.Order {
		if err := c.checkOrder(hangs.Report(totals), f, rules); err != nil {
			return nil, err
		}
	}
	if c.Lost > 0 || c.Truncated {
		c.incomplete(rules, "the trace has lost data")
	}
	if o := totals.Unmatchable; o != nil {
		c.incomplete(rules, fmt.Sprintf("the filter cannot match the %s of %s", o.What, o.Package))
	}
	c.Passed = !slices.ContainsFunc(c.Results, func(r Result) bool { return !r.Passed })
	return c, nil
}

func (c *Check) add(rule Rule, passed bool, text string) {
	c.Results = append(c.Results, Result{Rule: rule, Passed: passed, Text: text})
}

func (c *Check) incomplete(rules Rules, why string) {
	c.add(Complete, rules.AllowLoss, why+", which only --allow-loss accepts")
}

// apply returns a result for each lock over the budget, or else for the nearest.
// Only a budget that names a queue applies to it.
func (b Budget) apply(locks []explain.Lock, t *query.Totals) (results []Result) {
	if b.Measure == Total && b.Lock == "" {
		return []Result{b.judge("", "all locks", t.Nanos)}
	}
	nearest := b.unmatched(locks, t)
	for _, l := range locks {
		measures := map[Rule]int64{Total: l.Nanos, P99: l.Waits.P99, Max: l.Waits.Max}
		r := b.judge(l.Name, l.Name, measures[b.Measure])
		switch {
		case !strings.Contains(l.Name, b.Lock), b.Lock == "" && l.Queue != "":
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

// unmatched returns the result if nobody has waited for a lock of the budget's name. That
// passes only if the lock cannot have gone by another name, or by none.
func (b Budget) unmatched(locks []explain.Lock, t *query.Totals) Result {
	r := b.judge(b.Lock, "", 0)
	r.Text = fmt.Sprintf("%s wait: nobody waited for a lock that matches %q", b.Measure, b.Lock)
	exists := false
	for class := range t.Classes {
		exists = exists || strings.Contains(class, b.Lock)
	}
	i := slices.IndexFunc(locks, func(l explain.Lock) bool { return mayBeAnother(&l, exists) })
	switch {
	case b.Lock == "":
	case t.Classes != nil && !exists:
		r.Passed = false
		r.Text += ", and the program has no such lock"
	case i >= 0:
		r.Passed = false
		r.Text += ", but it may be the one that has no name and goes by " + locks[i].Name + ": see --source"
	}
	return r
}

// mayBeAnother reports whether l goes by a function, for want of a name. If the program
// has its names, only its own locks could be the one that is sought.
func mayBeAnother(l *explain.Lock, hasNames bool) bool {
	isOwn := func(c explain.Charge) bool { return c.Stack != nil && c.Stack.Site.Origin != symbol.Standard }
	return l.Unnamed && (!hasNames || slices.ContainsFunc(l.Waiters, isOwn))
}

func (b Budget) judge(lock, subject string, nanos int64) Result {
	limit := int64(b.Limit)
	text := fmt.Sprintf("%s wait on %s is %s; the budget is %s",
		b.Measure, subject, spell.Duration(nanos), spell.Duration(limit))
	return Result{Rule: b.Measure, Lock: lock, Passed: nanos <= limit, Nanos: nanos, Limit: limit, Text: text}
}

func (c *Check) checkOrder(found *hang.Report, f query.Filter, rules Rules) error {
	if c.ModeAll == 0 {
		return fmt.Errorf("checking lock order: %w", errNotAll)
	}
	var known []string
	if rules.Baseline != nil {
		baseline, err := NewDeadlocks(rules.Baseline, f)
		if err != nil {
			return err
		}
		known = baseline.Problems()
	}
	problems := found.Problems()
	for _, name := range problems {
		if slices.Contains(known, name) {
			c.add(Order, true, name+", as in the baseline")
		} else {
			c.add(Order, false, name+`: see "lcttrace deadlocks"`)
		}
	}
	if c.Shed != nil {
		c.incomplete(rules, "mode all gave up on "+strings.Join(c.Shed, ", "))
	}
	if found.Incomplete {
		c.incomplete(rules, "there were too many nested locks to check every order")
	} else if problems == nil {
		c.add(Order, true, "no deadlock, recursive read lock or inversion")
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
