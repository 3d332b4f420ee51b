package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A Gain is what would come of nobody waiting for a lock or a queue, if the work inside
// it remained. The zero Gain says that the trace cannot support a figure.
type Gain struct {
	Ratio float64 `json:"gain,omitempty"`       // of the work done in a second
	Limit string  `json:"next_limit,omitempty"` // LoadLimit, CPULimit or a class

	// Latency is the part of the time of requests that goes to the waiting.
	Latency float64 `json:"request_share,omitempty"`
	Request string  `json:"most_affected_request,omitempty"`
	Met     bool    `json:"load_is_met,omitempty"` // requests come from outside, and are kept up with

	worst    float64 // Latency, for Request alone
	felt     int64   // by requests
	requests bool    // the trace has some
	exact    bool    // mode all has seen every lock that could be next
}

// The limits that are not a lock or a queue.
const (
	LoadLimit = "load"
	CPULimit  = "cpu"
)

const (
	fewWaits = 10

	// Clients that send again when they are answered keep a server about as busy as it ever
	// is. Under this part of that, requests are taken to come at a rate of their own.
	openLoop = 0.25

	// noGain is the ratio up to which a fix gains nothing to speak of.
	noGain = 1.05

	maxGain = 1000
)

// An estimator works out the gains of an overview.
type estimator struct {
	*census
	totals *query.Totals
	busy   map[string]float64 // the utilisation of each class
	chains map[[2]string]bool // outer and inner classes, where the outer is busy mostly for that
}

func (c *Collector) estimate(o *Overview, t *query.Totals, classes []*class) {
	e := &estimator{&c.census, t, map[string]float64{}, map[[2]string]bool{}}
	for _, k := range classes {
		e.addClass(k)
	}
	for _, q := range o.Queues {
		e.busy[q.Name] = float64(q.Wall) / e.usersOf(q.Name).period(t)
	}
	if c.Holds != nil {
		for _, l := range c.Holds.Locks(t) {
			e.busy[l.Name] = max(e.busy[l.Name], float64(l.Busy)/float64(l.Observed))
		}
	}
	for i, k := range classes {
		k.Gain = e.gain(k.Name)
		o.Locks[i].Gain = k.Gain
	}
	for i := range o.Queues {
		o.Queues[i].Gain = e.gain(o.Queues[i].Name)
	}
}

func (e *estimator) usersOf(class string) *users {
	if u := e.classes[class]; u != nil {
		return u
	}
	return new(users)
}

// addClass notes for how much of the time k is known to be held: while somebody waits for it.
func (e *estimator) addClass(k *class) {
	held := float64(k.Nanos-k.handoffNanos()) / float64(max(k.Nanos, 1))
	if hottest, _ := k.hottest(func(replica) bool { return true }); k.Instances > 1 {
		held *= float64(hottest) / float64(max(k.Nanos, 1))
	}
	e.busy[k.Name] = held * float64(k.Wall) / e.usersOf(k.Name).period(e.totals)
	via := map[string]int64{}
	for _, c := range k.chains {
		via[c.via] += c.nanos
	}
	for inner, nanos := range via {
		e.chains[[2]string{k.Name, inner}] = atLeast(nanos, 0.25, k.Nanos)
	}
}

// gain returns the least of three bounds: the load, the CPUs, and the next busiest lock.
func (e *estimator) gain(class string) Gain {
	t := e.totals
	u := e.usersOf(class)
	g := Gain{felt: u.felt(), requests: e.All.Count > 0, exact: t.RecordedAll == t.Recorded}
	partial := t.Imported || t.Narrowed || t.MinWait > 0 || t.Lost > t.Events/100
	if partial || t.Load.Capacity == 0 || u.hung || u.waits < fewWaits {
		return g
	}
	g.Limit = LoadLimit
	if g.requests {
		e.boundByRequests(&g, u)
	} else {
		g.Ratio = speedUp(float64(u.nanos) / u.time(t))
	}
	if cores := 1 / max(t.Load.Useful(), 1.0/maxGain); cores < g.Ratio {
		if t.RecordedCauses == 0 && t.Thinned { // what looks like work may be spinning
			return Gain{felt: g.felt, requests: g.requests}
		}
		g.Ratio = cores
		g.Limit = CPULimit
	}
	for _, other := range slices.Sorted(maps.Keys(e.busy)) {
		bound := max(1/e.busy[other], 1)
		related := other == class || e.chains[[2]string{other, class}]
		if bound < g.Ratio && !related && !IsHarness(other) && u.overlaps(e.usersOf(other)) {
			g.Ratio = bound
			g.Limit = other
		}
	}
	g.Ratio = math.Round(100*g.Ratio) / 100
	return g
}

// speedUp returns the gain of work that loses this part of its time.
func speedUp(lost float64) float64 { return 1 / max(1-lost, 1.0/maxGain) }

// boundByRequests takes the clients to be as many as were ever served at once. They may
// each send every kind of request, or only one; whichever gives more is nearer the truth.
func (e *estimator) boundByRequests(g *Gain, u *users) {
	g.Latency = min(float64(g.felt)/float64(e.All.Nanos), 1)
	var apart float64
	var most int64
	for _, name := range slices.Sorted(maps.Keys(e.Kinds)) {
		w := e.Kinds[name]
		waited := min(u.byRequest[name], w.Nanos)
		apart += float64(w.Count) / float64(e.All.Count) * speedUp(float64(waited)/w.capacity())
		if waited > most {
			most = waited
			g.Request = name
			g.worst = float64(waited) / float64(w.Nanos)
		}
	}
	g.Ratio = max(apart, speedUp(float64(min(g.felt, e.All.Nanos))/e.All.capacity()))
	if float64(e.All.Nanos)/e.All.capacity() < openLoop && e.totals.Load.Busy() < fullCores {
		g.Met = true
		g.Ratio = 1
	}
}

// Sentence says what a fix would gain, or returns "" if that is not known.
func (g *Gain) Sentence() string {
	limit := map[string]string{LoadLimit: "the load", CPULimit: "the CPUs"}[g.Limit]
	limit = cmp.Or(limit, g.Limit)
	cost := ""
	if g.Request != "" {
		cost = fmt.Sprintf("It takes %s of the time of %s. ", spell.Percent(int64(1e6*g.worst), 1e6), g.Request)
	}
	switch {
	case g.Ratio == 0:
		return ""
	case g.requests && g.felt == 0:
		return "No request waits for it, so a fix gains them nothing."
	case g.Met:
		return cost + "The load is being met, so a fix gains that latency and no throughput."
	case g.Ratio < noGain && g.Limit == LoadLimit && speedUp(g.worst) >= noGain:
		return cost + "A fix gains at most that latency, and no throughput."
	case g.Ratio < noGain && g.Limit == LoadLimit:
		return cost + "A fix gains nothing: the work hardly waits for it."
	case g.Ratio < noGain:
		return cost + "A fix gains no throughput: the limit is " + limit + " already."
	case g.exact:
		return fmt.Sprintf("%sA fix gains about %.1fx; the limit is then %s.", cost, g.Ratio, limit)
	default:
		return fmt.Sprintf("%sA fix gains up to %.1fx; the limit is then %s.", cost, g.Ratio, limit)
	}
}

// compare orders gains, the most worth having first. Without requests that is by
// throughput, as far as it differs by a tenth.
func (g *Gain) compare(other *Gain) int {
	tenths := func(g *Gain) float64 { return math.Round(10 * max(g.Ratio, 1)) }
	if g.requests {
		return cmp.Compare(other.felt, g.felt)
	}
	return cmp.Compare(tenths(other), tenths(g))
}
