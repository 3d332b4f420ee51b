package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	fewWaits    = 10
	fewStalls   = 3 // waits that are enough, if many requests are seen behind them
	fewRequests = 10

	// Clients that send again when they are answered keep a server about as busy as it ever
	// is. Under this part of that, requests are taken to come at a rate of their own.
	openLoop = 0.25

	// A class is inside another if so much of that one's waiting is passed on to it.
	nested = 0.25

	maxGain = 1000
)

// An estimator works out the gains of an overview.
type estimator struct {
	*census
	*Workload
	totals   *query.Totals
	flows    *flow.Model
	requests []Request // that are work, if there are enough to go by
	classes  map[string]*class
	busy     map[string]float64 // the utilisation of each class
}

// gains returns those of the classes, by name. o has their queues, requests and holds.
func (c *Collector) gains(o *Overview, t *query.Totals, locks []*class, flows *flow.Model) map[string]*Gain {
	e := &estimator{
		census:   &c.census,
		Workload: &c.requests.Workload,
		totals:   t,
		flows:    flows,
		requests: telling(o.Requests, t),
		classes:  map[string]*class{},
		busy:     map[string]float64{},
	}
	for _, k := range locks {
		e.classes[k.Name] = k
		e.busy[k.Name] = k.heldPart() * float64(k.Wall) / e.usersOf(k.Name).period(t)
	}
	for _, q := range o.Queues {
		e.classes[q.Name] = q.class
		e.busy[q.Name] = float64(q.Wall) / e.usersOf(q.Name).period(t)
	}
	for _, l := range o.Holds {
		e.busy[l.Name] = max(e.busy[l.Name], float64(l.Busy)/float64(l.Observed))
	}
	gains := map[string]*Gain{}
	others := e.possibleLimits()
	for name, k := range e.classes {
		gains[name] = e.gain(k, others)
	}
	separateLimits(gains)
	return gains
}

// telling returns the kinds of request that are work, unless they are too few to go by. Nor can
// one go by some of them, if others were not recorded.
func telling(requests []Request, t *query.Totals) []Request {
	if t.Omissions.Has(format.OmittedRequests) {
		return nil
	}
	work := slices.DeleteFunc(slices.Clone(requests), func(r Request) bool { return r.Aside })
	var count, samples int64
	for _, r := range work {
		count += r.Count
		samples += query.Round(r.all.steps)
	}
	if t.HasPaths() && samples < 2*handful || !t.HasPaths() && count < fewRequests {
		return nil
	}
	return work
}

func (e *estimator) usersOf(class string) *users {
	if u := e.byClass[class]; u != nil {
		return u
	}
	return new(users)
}

// heldPart returns the part of k's waiting for which its hottest instance was held.
func (k *class) heldPart() float64 {
	held := float64(k.Nanos-k.handoffNanos()) / float64(max(k.Nanos, 1))
	if hottest, _ := k.hottest(func(replica) bool { return true }); k.Instances > 1 {
		held *= float64(hottest) / float64(max(k.Nanos, 1))
	}
	return held
}

func (e *estimator) possibleLimits() []string {
	isIdle := func(name string) bool { return e.busy[name] < 1.0/maxGain || IsHarness(name) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.busy)), isIdle)
}

// gain returns the least of four bounds: the load, the CPUs, the next busiest lock, and the busiest stage of the flow.
func (e *estimator) gain(k *class, others []string) *Gain {
	t := e.totals
	u := e.usersOf(k.Name)
	g := &Gain{waited: u.nanos, longest: k.Waits.Max}
	g.exact = t.RecordedAll == t.Recorded && !t.Omissions.Has(format.OmittedPools)
	byRequests := e.boundByRequests(g, k.Name)
	partial := t.Imported || t.MinWait > 0 || t.Lost > t.Events/100
	tooFew := u.waits < fewWaits && (u.waits < fewStalls || !t.HasPaths() || !g.slowsRequests())
	if partial || t.Load.Capacity == 0 || u.hung || tooFew || g.byRequests && byRequests == 0 {
		return g
	}
	if len(k.Waiters) > 0 {
		g.waiter = k.Waiters[0].Function
		g.lost = min(float64(u.nanos)/u.time(t), 1)
	}
	stages := e.boundByStages(g, k.Name)
	room := e.room(k.Name, others)
	g.WaiterRatio, g.Limit = room.narrow(stages).bound(speedUp(g.lost))
	if g.Limit == LoadLimit && stages.Indirect && stages.Limit == stages.Waiters {
		g.Limit = g.owner // the rest of its time is its own work
	}
	g.Ratio = g.WaiterRatio
	if g.byRequests {
		g.Ratio, g.Limit = room.narrow(e.flows.BoundOfRequests(k.Name, g.Request)).bound(byRequests)
	}
	g.isByStage = slices.ContainsFunc(e.flows.Stages, func(s *flow.Group) bool { return s.Function == g.Limit })

	return g
}

// boundByStages returns what the wait graph says of the class, and corrects what g says its waiters lose.
func (e *estimator) boundByStages(g *Gain, class string) flow.Bound {
	if !e.totals.HasGraph() {
		return flow.Bound{}
	}
	b := e.flows.Bound(class, g.lost)
	if b.Waiters != nil {
		g.lost = b.Lost
	}
	if b.Indirect {
		g.owner = b.Waiters.Function
	}
	return b
}

// A room is how much more work the rest of a program could take, and which part of it takes least. If that is the
// CPUs, the trace may not know how much of them was really free.
type room struct {
	ratio   float64
	limit   string
	isKnown bool
}

// narrow returns r, unless a stage leaves less.
func (r room) narrow(stages flow.Bound) room {
	switch {
	case stages.Ratio == 0 || stages.Ratio >= r.ratio:
		return r
	case stages.Limit == nil:
		return room{stages.Ratio, LoadLimit, true}
	default:
		return room{stages.Ratio, stages.Limit.Function, true}
	}
}

// bound returns as much of the gain that the load allows as there is room for, and the limit. If that is not known,
// they are 0 and "".
func (r room) bound(load float64) (gain float64, limit string) {
	switch {
	case load <= r.ratio:
		return math.Round(100*load) / 100, LoadLimit
	case r.isKnown:
		return math.Round(100*r.ratio) / 100, r.limit
	default:
		return 0, ""
	}
}

// room returns that which the CPUs and the other classes leave.
func (e *estimator) room(class string, others []string) room {
	t := e.totals
	maySpin := t.RecordedCauses == 0 && t.Thinned
	isKnown := !maySpin && (!t.Load.Unsure || t.Load.Busy() >= fullCores)
	r := room{1 / max(t.Load.Useful(), 1.0/maxGain), CPULimit, isKnown}
	for _, other := range others {
		inside := e.passedOn(other, class, maxNesting)
		bound := max(1/(e.busy[other]*(1-inside)), 1)
		if other != class && inside < nested && bound < r.ratio && e.shareWork(class, other) {
			r = room{bound, other, true}
		}
	}
	return r
}

const maxNesting = 3

// passedOn returns the part of the waiting for outer that its holders spent behind inner.
func (e *estimator) passedOn(outer, inner string, depth int) (part float64) {
	k := e.classes[outer]
	if k == nil || depth == 0 {
		return 0
	}
	for _, via := range slices.Sorted(maps.Keys(k.inner)) {
		if share := float64(k.inner[via]) / float64(k.Nanos); via == inner {
			part += share
		} else if share >= leastPart {
			part += share * e.passedOn(via, inner, depth-1)
		}
	}
	return part
}

// shareWork reports whether the same work needs both classes.
func (e *estimator) shareWork(class, other string) bool {
	for i := range e.requests {
		if r := &e.requests[i]; e.share(r, class) > 0 && e.share(r, other) >= leastPart {
			return true
		}
	}
	return e.flows.LeadsTo(class, other) >= nested || e.usersOf(class).overlaps(e.usersOf(other))
}

// share returns the part of r's time that passes through the class. Without paths it is only
// what r's own goroutines waited, which is above 1 if they did so side by side.
func (e *estimator) share(r *Request, class string) float64 {
	if e.totals.HasPaths() {
		return r.all.share(class)
	}
	return float64(e.usersOf(class).byRequest[r.Name]) / float64(max(r.Total, 1))
}

// speedUp returns the gain of work that loses this part of its time.
func speedUp(lost float64) float64 { return 1 / max(1-lost, 1.0/maxGain) }

// boundByRequests notes in g what the class costs requests, and returns their gain, or 0 if
// that is not known.
//
// It takes the clients to be as many as were ever served at once. They may each send every
// kind of request, or only one; whichever gives more is nearer the truth.
func (e *estimator) boundByRequests(g *Gain, class string) float64 {
	var apart, most float64
	sideBySide := false
	for i := range e.requests {
		r := &e.requests[i]
		share := e.share(r, class)
		sideBySide = sideBySide || share > 1.1
		share = min(share, 1)
		waited := share * float64(r.Total)
		g.ofRequests += query.Round(waited)
		apart += float64(r.Count) / float64(e.All.Count) * speedUp(waited/e.Kinds[r.Name].capacity())
		if waited > most && (IsEnough(r.Samples) || r.Path == nil) {
			most = waited
			g.Request = r.Name
			g.worst = share
			g.tail = r.tailShare(class)
		}
	}
	if g.Request == "" {
		g.ofRequests = 0
	}
	g.byRequests = e.requests != nil && (e.totals.HasPaths() || g.ofRequests > 0)
	if !g.byRequests || sideBySide {
		return 0
	}
	g.Latency = min(float64(g.ofRequests)/float64(max(e.All.Nanos, 1)), 1)
	g.Met = float64(e.All.Nanos)/e.All.capacity() < openLoop && e.totals.Load.Busy() < fullCores
	if g.Met {
		return 1
	}
	return max(apart, speedUp(g.Latency*float64(e.All.Nanos)/e.All.capacity()))
}

// separateLimits finds two classes that are each other's limit. The one that gains less is
// limited by the other as things are.
func separateLimits(gains map[string]*Gain) {
	for _, name := range slices.Sorted(maps.Keys(gains)) {
		g := gains[name]
		other := gains[g.Limit]
		if other == nil || other.Limit != name {
			continue
		}
		if cmp.Or(cmp.Compare(g.Ratio, other.Ratio), cmp.Compare(g.waited, other.waited)) <= 0 {
			g.LimitedBy = g.Limit
			g.Limit = ""
		}
	}
}
