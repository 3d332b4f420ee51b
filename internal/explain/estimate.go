package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file gives the model what the events of locks, queues and requests say, and takes the gains from it.

// fewWaits are too few for a gain, or to show that a class has only one instance.
const fewWaits = 5

// An estimator has all that is known of a trace, whatever the filter.
type estimator struct {
	*census
	*Overview
	totals  *query.Totals
	classes map[string]*class
	model   *flow.Model
}

// newEstimator returns one for o, which has the queues, requests and holds of c.
func (c *Collector) newEstimator(o *Overview, t *query.Totals, locks []*class, graph *flow.Collector) *estimator {
	e := &estimator{census: &c.census, Overview: o, totals: t, classes: map[string]*class{}}
	for _, k := range locks {
		e.classes[k.Name] = k
	}
	for _, q := range o.Queues {
		e.classes[q.Name] = q.class
	}
	evidence := &flow.Evidence{
		Duration: t.Duration(),
		Loads:    t.Loads,
		MaySpin:  t.RecordedCauses == 0 && t.Thinned,
		Classes:  e.limits(),
		Requests: map[string]*flow.Requests{},
	}
	for i := range o.Requests {
		if r := &o.Requests[i]; !r.Aside {
			evidence.Requests[r.Name] = &flow.Requests{
				Count: r.Count, Nanos: r.Total, IsPoll: r.IsPoll, Tail: r.tailShare,
			}
		}
	}
	if t.RecordedGraph == 0 {
		evidence.Sketches = e.sketches(evidence.Requests)
		evidence.Requests = nil
	}
	e.model = graph.Model(evidence)
	return e
}

// limits returns the classes that have had waiters or, in mode all, holders.
func (e *estimator) limits() (limits []*flow.Class) {
	busy := map[string]float64{}
	for name, k := range e.classes {
		busy[name] = k.busy()
	}
	for _, l := range e.Holds {
		busy[l.Name] = max(busy[l.Name], float64(l.Busy)/float64(l.Observed)*float64(e.totals.Duration()))
	}
	for _, name := range slices.Sorted(maps.Keys(busy)) {
		u := e.usersOf(name)
		l := &flow.Class{Name: name, Busy: busy[name], Demand: &u.demand, IsNoOnes: IsHarness(name)}
		l.Overlaps = func(other string) bool { return u.overlaps(e.usersOf(other)) }
		if k := e.classes[name]; k != nil {
			l.Kind = limitKinds[k.Queue]
			l.Waited = float64(k.Nanos)
			l.Wall = float64(k.Wall)
			l.Longest = k.Waits.Max
			l.IsSingle = k.Instances == 1 && k.Waits.Count >= fewWaits
			l.IsSeveral = k.Instances > 1
		}
		limits = append(limits, l)
	}
	return limits
}

var limitKinds = map[format.QueueKind]flow.Kind{"": flow.Lock, format.Pool: flow.Pool, format.Backlog: flow.Backlog}

// busy returns for how long the hottest instance of k was held while somebody waited.
func (k *class) busy() float64 {
	held := float64(k.Wall) * float64(k.Nanos-k.handoffNanos()) / float64(max(k.Nanos, 1))
	if hottest, _ := k.hottest(func(replica) bool { return true }); k.Instances > 1 {
		held *= float64(hottest) / float64(max(k.Nanos, 1))
	}
	return held
}

// sketches returns the flows of a trace without the wait graph: the waiters of each class, and the kinds of request.
func (e *estimator) sketches(requests map[string]*flow.Requests) (sketches []flow.Sketch) {
	t := e.totals
	for _, name := range slices.Sorted(maps.Keys(e.classes)) {
		k, u := e.classes[name], e.usersOf(name)
		s := flow.Sketch{Name: symbol.Unknown, Time: u.time(t), Waits: e.waitsFor(nil, name, float64(k.Nanos))}
		s.Begin, s.End = u.period(t)
		if len(k.Waiters) > 0 {
			s.Name = k.Waiters[0].Function
		}
		sketches = append(sketches, s)
	}
	for _, r := range e.Requests {
		s := flow.Sketch{Name: r.Name, Requests: requests[r.Name], Begin: t.Start, End: t.End, Time: float64(r.Total)}
		for _, row := range r.Path {
			if row.Lock != "" {
				s.Waits = append(s.Waits, flow.SketchedWait{Classes: []string{row.Lock}, Nanos: float64(row.Nanos)})
			}
		}
		var own float64
		for _, name := range slices.Sorted(maps.Keys(e.classes)) {
			if nanos := float64(e.usersOf(name).byRequest[r.Name]); nanos > 0 && r.Path == nil {
				s.Waits = append(s.Waits, e.waitsFor(nil, name, nanos)...)
				own += nanos
			}
		}
		// Without paths, only the waits of its own goroutines are known. Those say nothing if they were side by side.
		if s.Requests != nil && (r.Path != nil || own > 0 && own <= 1.1*s.Time) {
			sketches = append(sketches, s)
		}
	}
	return sketches
}

// maxNesting bounds the classes of one wait.
const maxNesting = 4

// waitsFor divides waiting for the class called name among the classes that its holders have waited for in turn.
func (e *estimator) waitsFor(outer []string, name string, nanos float64) (waits []flow.SketchedWait) {
	classes := append(slices.Clone(outer), name)
	own := flow.SketchedWait{Classes: classes, Nanos: nanos}
	if k := e.classes[name]; k != nil {
		own.WantsCPU = k.wantsCPU()
		for _, inner := range slices.Sorted(maps.Keys(k.inner)) {
			if part := float64(k.inner[inner]) / float64(k.Nanos); part >= leastPart && len(classes) < maxNesting {
				waits = append(waits, e.waitsFor(classes, inner, part*nanos)...)
				own.Nanos -= part * nanos
			}
		}
	}
	return append(waits, own)
}

// wantsCPU returns the part of k's waiting that was for goroutines that were running, or ready to.
func (k *class) wantsCPU() float64 {
	nanos := k.handoffNanos()
	for _, h := range k.holders {
		for _, c := range h.Causes {
			if c.Kind == blame.CPU || c.Kind == blame.GC || c.Kind == blame.Runnable {
				nanos += c.Nanos
			}
		}
	}
	return min(float64(nanos)/float64(max(k.Nanos, 1)), 1)
}

// gain returns that of the class called name.
func (e *estimator) gain(name string) Gain {
	t, k, o := e.totals, e.classes[name], e.model.Outcome(name)
	if k == nil || o == nil { // the wait graph would show whoever it had kept from work, unless they wait still
		return Gain{isHarmless: k != nil && t.HasGraph() && k.Queue != "" && !e.usersOf(name).hung}
	}
	g := Gain{outcome: o, longest: k.Waits.Max, isHung: e.usersOf(name).hung}
	g.exact = t.RecordedAll == t.Recorded && !t.Omissions.Has(format.OmittedPools)
	g.seesRequests = e.model.HasMainFlows() && t.HasPaths() && !t.Omissions.Has(format.OmittedRequests)
	if main := o.OnMain; main != nil {
		g.Latency, g.Request = main.Share, main.Flow.Name
	}
	if g.hasFigure = hasFigures(t) && !g.isHung && k.Waits.Count >= fewWaits; !g.hasFigure {
		return g
	}
	g.WaiterRatio = figure(o.OnOwn)
	whole := cmp.Or(o.OnMain, o.Effect)
	if g.seesRequests && o.OnMain == nil {
		g.Ratio, g.Limit = 1, LoadLimit
	} else if g.Ratio = figure(whole); g.Ratio > 0 {
		g.Limit = limitName(whole.Next)
	}
	// Of two that are each other's limit, the one that is worth less is limited by the other as things are.
	if other := e.model.Outcome(g.Limit); other != nil && other.Next == o.Limit && other.Rank < o.Rank {
		g.LimitedBy, g.Limit = g.Limit, ""
	}
	return g
}

// hasFigures reports whether a trace is whole enough for gains.
func hasFigures(t *query.Totals) bool {
	return !t.Imported && t.MinWait == 0 && t.Lost <= t.Events/100 && t.Load.Capacity > 0
}

// figure returns the gain of e, which may be nil, or 0 if that is not known.
func figure(e *flow.Effect) float64 {
	if e == nil || e.IsUnsure || e.Flow.IsPoll() {
		return 0
	}
	return math.Round(100*e.Gain) / 100
}

func limitName(l *flow.Limit) string {
	switch {
	case l == nil:
		return LoadLimit
	case l.Kind == flow.CPUs:
		return CPULimit
	default:
		return l.Name
	}
}
