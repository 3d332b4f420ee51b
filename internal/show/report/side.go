package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A side is one of two traces that are compared.
type side struct {
	explain.Workload
	totals        *query.Totals
	verdict       verdict.Verdict
	polls         []string        // the kinds of request that are long polls
	woken         map[string]bool // the kinds that have waited for an event, which came
	locks, queues *query.Tree     // by class and holder

	waiting    map[string]*query.Series // by class
	ofLocks    query.Series
	ofAll      query.Series             // and queues
	ofRequests query.Series             // the part of their time that passes through those
	ofKinds    map[string]*query.Series // likewise
	requests   query.Series
	kinds      map[string]*turns // of request
	queueing   map[string]*turns // by class, or by the function that sends
}

// maxSeries bounds the classes whose noise is known.
const maxSeries = 1024

func newSide(t query.Source, f query.Filter) (*side, error) {
	s := &side{
		locks:    query.NewTree(query.By("lock,holder"), query.Measure{}),
		queues:   query.NewTree(query.By("lock,holder"), query.Measure{}),
		waiting:  map[string]*query.Series{},
		kinds:    map[string]*turns{},
		ofKinds:  map[string]*query.Series{},
		woken:    map[string]bool{},
		queueing: map[string]*turns{},
	}
	own := query.Observer{Wait: s.wait, Queue: s.wait, Sleep: s.sleep, Note: s.note, Path: s.path}
	c := verdict.NewCollector()
	totals, err := t.Analyze(f, c.Observers(s.locks.Observer(), s.queues.QueueObserver(), own)...)
	if err != nil {
		return nil, err
	}
	if o := totals.Unmatchable; o != nil {
		return nil, fmt.Errorf("cannot compare by request: one trace lacks %v", *o)
	}
	totals.WantsCauses = false
	totals.SleepsSampled = false // no row is of sleeps
	s.totals = totals
	report := c.Report(totals, f)
	s.verdict = report.Verdict
	for _, r := range report.Requests {
		if r.IsPoll {
			s.polls = append(s.polls, r.Name)
		}
	}
	return s, nil
}

func (s *side) wait(w *blame.Wait) {
	add := func(series *query.Series) { series.Add(w.Start, w.End, float64(w.Nanos)) }
	class := w.Lock.Class.Name
	if s.waiting[class] == nil && len(s.waiting) < maxSeries {
		s.waiting[class] = new(query.Series)
	}
	if s.waiting[class] != nil {
		add(s.waiting[class])
	}
	add(&s.ofAll)
	if !w.Open && w.Queue != format.Backlog {
		addTurns(s.queueing, class, w.Start, w.End, w.Weight, float64(w.Nanos))
	}
	if w.Queue == "" {
		add(&s.ofLocks)
	}
	if w.Goroutine.Request.Name != "" && !w.Followed {
		add(s.ofKind(w.Goroutine.Request.Name))
	}
}

func (s *side) ofKind(name string) *query.Series {
	if s.ofKinds[name] == nil && len(s.ofKinds) >= maxSeries {
		return &s.ofRequests
	}
	if s.ofKinds[name] == nil {
		s.ofKinds[name] = new(query.Series)
	}
	return s.ofKinds[name]
}

func (s *side) path(p *blame.Path) {
	name := p.Goroutine.Request.Name
	for i := range p.Steps {
		step := &p.Steps[i]
		if len(step.Hops) > 0 && !p.Aside {
			s.ofKind(name).Add(step.Start, step.End, float64(step.Nanos))
		}
		if step.IsIdle && step.Waiter.Name() != query.None && len(s.woken) < maxSeries {
			s.woken[name] = true
		}
	}
}

func (s *side) note(n *blame.Note) {
	s.Note(n)
	if n.Kind != format.Requests || n.Aside {
		return
	}
	addTurns(s.kinds, n.Text, n.Start, n.End, float64(n.Value), float64(n.Value)*float64(n.Latency))
}

// batches is how many parts of a trace are compared to tell its noise. Requests are
// counted only once in a chunk.
func (s *side) batches() int {
	const most = 8
	if s.All.Count > 0 {
		return min(max(s.All.Chunks, 2), most)
	}
	return most
}

func (s *side) split(series *query.Series) []float64 {
	if series == nil {
		series = new(query.Series)
	}
	return series.Batches(s.totals.Start, max(s.totals.End, s.totals.Start+1), s.batches())
}

// perSecond estimates a series in each second of the trace.
func (s *side) perSecond(series *query.Series) explain.Estimate {
	seconds := time.Duration(max(s.totals.Duration(), 1)).Seconds() / float64(s.batches())
	return explain.Ratio(s.split(series), slices.Repeat([]float64{seconds}, s.batches()))
}

// perRequest estimates a series for each request.
func (s *side) perRequest(series *query.Series) explain.Estimate {
	return explain.Ratio(s.split(series), s.split(&s.requests))
}

// latencies compares the kinds of request that both traces have enough of, the one whose time has changed most first.
func latencies(sides [2]*side) []KindChange {
	list := []KindChange{}
	for name, after := range sides[1].kinds {
		if !areEnough(sides[0].kinds[name], after) {
			continue
		}
		latency := compare(sides, func(s *side) explain.Estimate { return s.mean(s.kinds[name]) })
		list = append(list, KindChange{name, latency, (latency.After - latency.Before) * after.count.Total()})
	}
	slices.SortFunc(list, func(a, b KindChange) int {
		return cmp.Or(cmp.Compare(math.Abs(b.added), math.Abs(a.added)), cmp.Compare(a.Name, b.Name))
	})
	return list
}

// work estimates the requests in a second, while there were any.
func (s *side) work() explain.Estimate {
	e := s.perSecond(&s.requests)
	return explain.Estimate{Value: s.All.Rate(), Error: e.Error * s.All.Rate() / max(e.Value, 1e-9)}
}

func haveRequests(sides [2]*side) bool { return sides[0].hasRequests() && sides[1].hasRequests() }

// hasRequests reports whether requests can stand for the work that was done.
func (s *side) hasRequests() bool {
	return s.All.Count > 0 && !s.totals.Omissions.Has(format.OmittedRequests)
}

// lacksPools reports whether a queue that s does not have may have had waiters all the same.
func (s *side) lacksPools() bool { return s.totals.Omissions.Has(format.OmittedPools) }

func newSides(before, after query.Source, f query.Filter) (sides [2]*side, err error) {
	for i, t := range []query.Source{before, after} {
		sides[i], err = newSide(t, f)
		if err != nil {
			return sides, err
		}
	}
	// A kind that only ever waits for its timer may be backing off, and its length is the program's own choice.
	polls := slices.DeleteFunc(sides[0].polls, func(name string) bool {
		return !slices.Contains(sides[1].polls, name) || !sides[0].woken[name] && !sides[1].woken[name]
	})
	sides[0].leaveOut(polls)
	sides[1].leaveOut(polls)
	return sides, nil
}

// leaveOut takes the kinds that are long polls in both traces out of the work. Their number and length say only when
// things have happened.
func (s *side) leaveOut(polls []string) {
	s.polls = polls
	for _, name := range polls {
		s.LeaveOut(name)
		delete(s.kinds, name)
		delete(s.ofKinds, name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.ofKinds)) {
		s.ofRequests.Absorb(s.ofKinds[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.kinds)) {
		s.requests.Absorb(&s.kinds[name].count)
	}
}
