package verdict_test

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func reportOf(t *testing.T, s *Story, end int) *verdict.Report {
	t.Helper()
	c := verdict.NewCollector()
	return c.Report(s.Trace(t, end).Totals(t, c.Observers()...), query.Filter{})
}

// report returns that on n, in a trace of which it fills the time from begin on. more may add to it.
func (n *network) report(t *testing.T, begin, end int, more func(*simulator)) *verdict.Report {
	t.Helper()
	s := newSimulator(n.seed)
	s.now = begin
	n.start(s, new(int))
	s.run(begin + simulated)
	if more != nil {
		more(s)
	}
	return reportOf(t, &s.Story, end)
}

// limitOf returns the name of the lock, pool or stage that r's verdict is about, or "".
func limitOf(r *verdict.Report) string {
	if r.Verdict.Kind == verdict.Stage {
		return cmp.Or(r.Model.Best(), r.Model.Pacemaker()).Limit.Name
	}
	return r.Verdict.Lock
}

// tolerance is the ratio by which a gain may be off.
const tolerance = 1.15

func TestGainsAgainstASimulator(t *testing.T) {
	for seed := range uint64(60) {
		n := randomNetwork(seed)
		r, base := n.report(t, 0, simulated, nil), n.throughput()

		// The default mode says "up to", since it cannot see how full a lock without waiters is, or a pool that
		// often has none.
		var unseen []string
		for _, p := range n.resources {
			if l := r.Lock(p.name); l.Waits.Count < 5 || p.slots > 1 && l.Wall < 0.9*simulated*1e6 {
				unseen = append(unseen, p.name)
			}
		}
		check := func(limit string, predicted float64) float64 {
			least, most := n.without(limit).throughput()/base, n.without(append(unseen, limit)...).throughput()/base
			if predicted < least/tolerance || predicted > most*tolerance {
				t.Errorf("%v: %s gains %.2f to %.2f, not %.2f", *n, limit, least, most, predicted)
			}
			return most
		}
		best := 1.0
		for _, l := range n.resources {
			best = max(best, n.without(l.name).throughput()/base)
			if gain := r.Lock(l.name).Ratio; gain > 0 {
				check(l.name, gain)
			}
		}
		gain := 1.0
		if limit := limitOf(r); limit != "" && r.Verdict.Speedup > 0 {
			gain = check(limit, r.Verdict.Speedup)
		}
		if gain < best/tolerance {
			t.Errorf("%v: %q gains %.2f, and another change %.2f", *n, r.Verdict.Headline, gain, best)
		}
	}
}

// others adds goroutines from 1000 on, each of which does one thing again and again.
func others(count, length int, doing string, more func(s *simulator, g, from, to int)) func(*simulator) {
	return func(s *simulator) {
		for g := 1000; g < 1000+count; g++ {
			s.Go(0, g, 1, "main.otherStart:1")
			for from := 0; from+length <= simulated; from += length {
				s.Span(g, from, from+length, doing, "main.other:1")
				if more != nil {
					more(s, g, from, from+length)
				}
			}
		}
	}
}

func TestUnrelatedWorkChangesNeitherVerdictNorGain(t *testing.T) {
	request := func(name string) func(*simulator, int, int, int) {
		return func(s *simulator, g, from, to int) { s.Request(g, from, to, name) }
	}
	scrape := func(s *simulator, g, from, _ int) { s.Request(g, from, from+20, "scrape") }
	burst := func(s *simulator) {
		for g := 1000; g < 1020; g++ {
			s.Span(g, 100, 130, "sleep", "main.page:1")
			s.Request(g, 100, 130, "page")
		}
	}
	for seed := range uint64(8) {
		n := randomNetwork(seed)
		alone := n.report(t, 0, simulated, nil)
		for name, r := range map[string]*verdict.Report{
			"idle time":  n.report(t, 4000, 9000, nil),
			"long polls": n.report(t, 0, simulated, others(50, 1200, "sleep", request("poll"))),
			"scrapes":    n.report(t, 0, simulated, others(1, 200, "sleep", scrape)),
			"heartbeats": n.report(t, 0, simulated, others(20, 50, "sleep", nil)),
			"computing":  n.report(t, 0, simulated, others(1, 10, "running", nil)),
			"a burst":    n.report(t, 0, simulated, burst),
		} {
			what := fmt.Sprintf("%v with %s", *n, name)
			Equal(t, what, []any{r.Verdict.Kind, limitOf(r)}, []any{alone.Verdict.Kind, limitOf(alone)})
			if math.Abs(r.Verdict.Speedup-alone.Verdict.Speedup) > 0.03*alone.Verdict.Speedup {
				t.Errorf("%s: a gain of %.2f, and %.2f without", what, r.Verdict.Speedup, alone.Verdict.Speedup)
			}
		}
	}
}
