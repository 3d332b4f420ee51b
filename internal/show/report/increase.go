package report

import (
	"fmt"
	"slices"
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

// slightIncrease is the part of the time of all requests, or of a second, under which more is no regression, however
// many times more it is.
const slightIncrease = 0.01

// checkIncrease compares a trace with the baseline: its waiting and, if both have requests, their latency and the work
// done.
func (c *Check) checkIncrease(t query.Source, f query.Filter, rules Rules) error {
	sides, err := newSides(rules.Baseline, t, f)
	if err != nil {
		return err
	}
	if sides[0].lacksPools() || sides[1].lacksPools() {
		c.incomplete(rules, "the waiting cannot be compared, since one trace lacks some pools")
	} else {
		c.Results = append(c.Results, moreWaiting(sides, *rules.MaxIncrease))
	}
	if haveRequests(sides) {
		c.Results = append(c.Results, moreLatency(sides, *rules.MaxIncrease)...)
		c.Results = append(c.Results, lessWork(sides, *rules.MaxIncrease))
	}
	for _, name := range sides[1].polls {
		c.add(Latency, true, name+" is not compared: it waits for something to happen, as a long poll does")
	}
	if pace := paceOf(sides); pace != nil {
		what := "the mean wait for " + pace.At + ", where the work queues,"
		c.Results = append(c.Results, judgeIncrease(WorkDone, what, pace.Wait, *rules.MaxIncrease, false))
	} else if !haveRequests(sides) {
		c.add(WorkDone, true, "the work done is not compared: there are no requests, and it does not always queue")
	}
	if old := sides[0].totals; old.Lost > 0 || old.Truncated {
		c.incomplete(rules, "the baseline has lost data")
	}
	return nil
}

// judgeIncrease returns the result on a time that is called what. isSlight says that its increase is.
func judgeIncrease(rule Rule, what string, nanos Comparison, allowed float64, isSlight bool) Result {
	limit := nanos.Before * (1 + allowed)
	r := Result{Rule: rule, Passed: true, Nanos: query.Round(nanos.After), Limit: query.Round(limit)}
	r.Text = fmt.Sprintf("%s is %s, from %s; the limit is %s", what,
		spell.Duration(r.Nanos), spell.Duration(query.Round(nanos.Before)), spell.Duration(r.Limit))
	switch {
	case nanos.After <= limit:
	case isSlight:
		r.Text += ", but the increase is under 1% of the time"
	case nanos.isNoise():
		r.Text += ", but the traces vary too much to tell that from noise"
	default:
		r.Passed = false
	}
	return r
}

// moreWaiting judges the waiting for each request if both have requests, and otherwise that in each second.
func moreWaiting(sides [2]*side, allowed float64) Result {
	what := "waiting in a second"
	whole := float64(time.Second)
	waiting := compare(sides, func(s *side) explain.Estimate { return s.perSecond(&s.ofAll) })
	if haveRequests(sides) {
		what = "waiting for each request"
		whole = float64(sides[0].All.Nanos) / float64(sides[0].All.Count)
		waiting = compare(sides, func(s *side) explain.Estimate { return s.perRequest(&s.ofRequests) })
	}
	return judgeIncrease(Increase, what, waiting, allowed, waiting.After-waiting.Before < slightIncrease*whole)
}

// moreLatency returns a result for each kind of request that has slowed too much, or else for the one that has changed
// most.
func moreLatency(sides [2]*side, allowed float64) []Result {
	var all []Result
	for _, k := range latencies(sides) {
		each := k.Latency.After - k.Latency.Before
		isSlight := k.added < slightIncrease*float64(sides[1].All.Nanos) && each < slightLatency
		r := judgeIncrease(Latency, "the mean latency of "+k.Name, k.Latency, allowed, isSlight)
		r.Request = k.Name
		all = append(all, r)
	}
	if failed := slices.DeleteFunc(slices.Clone(all), func(r Result) bool { return r.Passed }); len(failed) > 0 {
		return failed
	}
	return all[:min(len(all), 1)]
}

// slightLatency is more than a request may lose by chance. Beyond it a small kind counts, even beside long polls.
const slightLatency = float64(time.Millisecond)

// lessWork judges the time from one request to the next, which is the work done turned over.
func lessWork(sides [2]*side, allowed float64) Result {
	interval := compare(sides, func(s *side) explain.Estimate {
		rate := s.work()
		nanos := float64(time.Second) / rate.Value
		return explain.Estimate{Value: nanos, Error: nanos * rate.Error / rate.Value}
	})
	return judgeIncrease(WorkDone, "the time between two requests", interval, allowed, false)
}
