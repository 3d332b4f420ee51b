package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A program without requests does not say how much it has done. But where its work always queues, the same goroutines
// wait in turn, and each wait is as much longer as the work is slower.

// A Pace compares the mean wait at such a place.
type Pace struct {
	At   string     `json:"at"` // a class, or a function that sends
	Wait Comparison `json:"mean_wait_ns"`
}

// turns are when some waits or requests were, and their time.
type turns struct{ count, nanos query.Series }

// addTurns adds to those of a name, unless there are too many names.
func addTurns(all map[string]*turns, name string, start, end int64, count, nanos float64) {
	if all[name] == nil && len(all) < maxSeries {
		all[name] = new(turns)
	}
	if t := all[name]; t != nil {
		t.count.Add(start, end, count)
		t.nanos.Add(start, end, nanos)
	}
}

func (s *side) mean(t *turns) explain.Estimate {
	return explain.Ratio(s.split(&t.nanos), s.split(&t.count))
}

// areEnough reports whether two traces both have enough turns to compare. Either may be nil.
func areEnough(before, after *turns) bool {
	return before != nil && after != nil &&
		explain.IsEnough(query.Round(min(before.count.Total(), after.count.Total())))
}

func (s *side) sleep(sleep *blame.Sleep) {
	if format.Doing(sleep.On) == format.ChanSend && !sleep.Open {
		name := "a send in " + symbol.Short(symbol.SiteOf(sleep.Sleeper.Stack).Function)
		addTurns(s.queueing, name, sleep.Start, sleep.End, sleep.Weight, float64(sleep.Nanos))
	}
}

// paceOf returns that of the place with most waiting, if both traces have somebody waiting there for half of the time
// and their work is no requests; or else nil.
func paceOf(sides [2]*side) *Pace {
	isOfRequests := func(s *side) bool {
		return s.hasRequests() && (s.verdict.Sufferers == nil || s.verdict.Sufferers.Requests != nil)
	}
	if isOfRequests(sides[0]) || isOfRequests(sides[1]) {
		return nil
	}
	share := func(name string) float64 {
		if !areEnough(sides[0].queueing[name], sides[1].queueing[name]) {
			return 0
		}
		of := func(s *side) float64 { return s.queueing[name].nanos.Total() / float64(s.totals.Duration()) }
		return min(of(sides[0]), of(sides[1]))
	}
	names := slices.Sorted(maps.Keys(sides[1].queueing))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(share(b), share(a)) })
	if len(names) == 0 || share(names[0]) < 0.5 {
		return nil
	}
	return &Pace{names[0], compare(sides, func(s *side) explain.Estimate { return s.mean(s.queueing[names[0]]) })}
}
