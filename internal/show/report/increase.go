package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// ParseIncrease parses a percentage such as 25%, and returns it as a fraction.
func ParseIncrease(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !isPercent || !(percent >= 0) {
		return 0, fmt.Errorf("--max-increase %q: want a percentage such as 25%%", text)
	}
	return percent / 100, nil
}

// slightIncrease is the part of a request's time, or of a second, under which more
// waiting is no regression, however many times more it is.
const slightIncrease = 0.01

// checkIncrease compares the waiting with that of the baseline: for each request if both
// have requests, and otherwise in each second.
func (c *Check) checkIncrease(t query.Source, f query.Filter, rules Rules) error {
	sides, err := newSides(rules.Baseline, t, f)
	if err != nil {
		return err
	}
	if sides[0].lacksPools() || sides[1].lacksPools() {
		c.incomplete(rules, "the waiting cannot be compared, since one trace lacks some pools")
		return nil
	}
	unit := "in a second"
	whole := float64(time.Second)
	waiting := compare(sides, func(s *side) explain.Estimate { return s.perSecond(&s.ofAll) })
	if haveRequests(sides) {
		unit = "for each request"
		whole = float64(sides[0].All.Nanos) / float64(sides[0].All.Count)
		waiting = compare(sides, func(s *side) explain.Estimate { return s.perRequest(&s.ofRequests) })
	}
	limit := waiting.Before * (1 + *rules.MaxIncrease)
	r := Result{Rule: Increase, Passed: true, Nanos: query.Round(waiting.After), Limit: query.Round(limit)}
	r.Text = fmt.Sprintf("waiting %s is %s, from %s; the limit is %s", unit,
		spell.Duration(r.Nanos), spell.Duration(query.Round(waiting.Before)), spell.Duration(r.Limit))
	switch {
	case waiting.After <= limit:
	case waiting.After-waiting.Before < slightIncrease*whole:
		r.Text += ", but the increase is under 1% of the time"
	case waiting.isNoise():
		r.Text += ", but the traces vary too much to tell that from noise"
	default:
		r.Passed = false
	}
	c.Results = append(c.Results, r)
	if old := sides[0].totals; old.Lost > 0 || old.Truncated {
		c.incomplete(rules, "the baseline has lost data")
	}
	return nil
}
