package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Request is one kind of request, and where its time went.
type Request struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
	Total int64  `json:"total_ns"`
	Nanos int64  `json:"wait_ns"` // that passes through a lock or a queue
	P50   int64  `json:"p50_ns"`
	P99   int64  `json:"p99_ns"`
	Aside bool   `json:"not_work,omitempty"` // they are parts of other requests, or streams
	Tail  *Tail  `json:"slowest,omitempty"`

	// They are long, and mostly wait for something to happen. So none of them is slow for its length.
	IsPoll bool `json:"long_poll,omitempty"`

	// A stream has these in place of a path. Its count and times are of those that have ended.
	IsStream bool      `json:"stream,omitempty"`
	Culprits []Culprit `json:"behind,omitempty"` // largest first

	// A trace without paths has none of these.
	Path        []PathRow     `json:"path,omitzero"` // longest first, like the others
	TailPath    []PathRow     `json:"tail_path,omitzero"`
	Parts       []Part        `json:"parts,omitzero"`
	Samples     int64         `json:"path_samples,omitempty"`
	TailSamples int64         `json:"tail_path_samples,omitempty"`
	Slow        []SlowRequest `json:"slow_requests,omitempty"` // slowest first

	all, slowest sampled
}

// MainParts returns up to limit parts of r's path: the largest, overall or in the tail, in the
// order of the whole.
func (r *Request) MainParts(limit int) []Part {
	share := func(p Part) float64 {
		overall := float64(p.Nanos) / float64(max(r.Total, 1))
		if !IsEnough(r.TailSamples) {
			return overall
		}
		return max(overall, float64(p.Tail)/float64(max(r.Tail.Total, 1)))
	}
	parts := slices.DeleteFunc(slices.Clone(r.Parts), func(p Part) bool { return share(p) < leastPart })
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(share(b), share(a)) })
	parts = parts[:min(len(parts), limit)]
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return parts
}

// tailShare returns the part of the time of r's slowest that passes through the class, or 0 if
// that is not known.
func (r *Request) tailShare(class string) float64 {
	if !IsEnough(r.TailSamples) {
		return 0
	}
	return r.slowest.share(class)
}

// leastPart is the smallest share of a path that is worth a line.
const leastPart = 0.02

// A Tail is the slowest 1% of a kind of request.
type Tail struct {
	Total    int64     `json:"total_ns"`
	Nanos    int64     `json:"wait_ns"`
	Culprits []Culprit `json:"behind"` // largest first
}

// A Culprit is a lock or a queue, its holder and that holder's cause.
type Culprit struct {
	Lock   string      `json:"lock"`
	Holder symbol.Site `json:"holder"`
	Cause  *Cause      `json:"cause,omitempty"` // the main one
	Nanos  int64       `json:"wait_ns"`
}

// MaxSlow requests of each kind are kept.
const MaxSlow = 5

// A RequestCollector gathers where the time of each kind of request went.
type RequestCollector struct {
	Workload
	paths   map[string]*paths
	own     ownWaits
	streams streamWaits
	cache   rowCache
	steps   []*PathRow // scratch
}

// paths are those of one kind of request.
type paths struct {
	byLatency [format.LatencyBuckets]*sampled
	slow      []SlowRequest
}

// NewRequestCollector returns one that has seen nothing.
func NewRequestCollector() *RequestCollector {
	streams := streamWaits{map[string]map[streamKey]int64{}}
	return &RequestCollector{paths: map[string]*paths{}, own: newOwnWaits(), streams: streams}
}

// Observer returns the observer that fills c.
func (c *RequestCollector) Observer() query.Observer {
	return query.Observer{Aspects: causeAspects, Wait: c.wait, Queue: c.wait, Note: c.note, Path: c.path}
}

func (c *RequestCollector) wait(w *blame.Wait) {
	c.own.wait(w)
	c.streams.add(w)
	if name := w.Goroutine.Request.Name; isStream(name) {
		c.kind(name) // none may end
	}
}

func (c *RequestCollector) note(n *blame.Note) {
	c.Note(n)
	c.own.note(n)
}

func (c *RequestCollector) path(p *blame.Path) {
	name := p.Goroutine.Request.Name
	if c.paths[name] == nil && len(c.paths) < maxKinds {
		c.paths[name] = new(paths)
	}
	kind := c.paths[name]
	if kind == nil {
		return
	}
	c.steps = c.cache.appendRows(c.steps[:0], p)
	bucket := &kind.byLatency[format.LatencyBucket(p.Latency)]
	if *bucket == nil {
		*bucket = new(sampled)
	}
	(*bucket).add(p, c.steps)
	kind.addSlow(p, c.steps)
}

// longestGap is more than lies between two samples of a request.
const longestGap = int64(20 * time.Millisecond)

func (k *paths) addSlow(p *blame.Path, stepRows []*PathRow) {
	place, _ := slices.BinarySearchFunc(k.slow, p.Latency, func(r SlowRequest, latency int64) int {
		return cmp.Compare(latency, r.Latency)
	})
	isBatch := p.Sampled > 2*p.Latency+longestGap // a benchmark's latency is a mean
	if place == MaxSlow || isBatch {
		return
	}
	k.slow = slices.Insert(k.slow, place, newSlowRequest(p, stepRows))
	k.slow = k.slow[:min(len(k.slow), MaxSlow)]
}

// Requests returns the kinds, the one that waited most first. Long polls come after the others, and those
// that are no work last.
func (c *RequestCollector) Requests(t *query.Totals) []Request {
	c.own.addUp()
	requests := []Request{}
	for name, w := range c.Kinds {
		if w.Count == 0 && !isStream(name) {
			continue
		}
		r := Request{Name: name, Count: w.Count, Total: w.Nanos, Aside: w.Aside == w.Count}
		r.P50 = w.latencies.Quantile(0.5)
		r.P99 = w.latencies.Quantile(0.99)
		switch {
		case isStream(name):
			c.streams.fill(&r, c.Kinds)
		case t.HasPaths():
			r.follow(w, cmp.Or(c.paths[name], new(paths)))
		default:
			c.own.fill(&r, w)
		}
		requests = append(requests, r)
	}
	slices.SortFunc(requests, func(a, b Request) int {
		return cmp.Or(
			falseFirst(a.Aside, b.Aside),
			falseFirst(a.IsPoll, b.IsPoll),
			cmp.Compare(b.Nanos, a.Nanos),
			cmp.Compare(b.Total, a.Total),
			cmp.Compare(a.Name, b.Name),
		)
	})
	return requests
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// follow fills in what r's paths say.
func (r *Request) follow(w *Work, k *paths) {
	for _, s := range k.byLatency {
		if s != nil {
			r.all.absorb(s, 1)
		}
	}
	r.Tail = &Tail{Culprits: []Culprit{}}
	for bucket, part := range w.slowest() {
		r.Tail.Total += query.Round(part * float64(w.buckets[bucket]))
		if s := k.byLatency[bucket]; s != nil {
			samples := r.slowest.samples + s.samples
			r.slowest.absorb(s, part*float64(w.buckets[bucket])/s.nanos)
			r.slowest.samples = samples
		}
	}
	r.Path = r.all.path(r.Total)
	r.TailPath = r.slowest.path(r.Tail.Total)
	r.Parts = partsOf(r.Path, r.TailPath)
	r.Samples = query.Round(r.all.samples)
	r.TailSamples = query.Round(r.slowest.samples)
	for _, row := range r.Path {
		if row.Lock != "" {
			r.Nanos += row.Nanos
		}
	}
	for _, row := range r.TailPath {
		if row.Lock != "" {
			r.Tail.add(row.culprit(), row.Nanos)
		}
	}
	r.Tail.sort()
	if r.IsPoll = r.Total >= flow.ShortestPoll*r.Count && 2*r.all.idle > r.all.nanos; !r.IsPoll {
		r.Slow = slices.Clone(k.slow)
	}
}

func (row *PathRow) culprit() culpritKey {
	key := culpritKey{lock: row.Lock, holder: cmp.Or(row.Holder, symbol.Site{Function: row.Function})}
	if kind := blame.Cause(row.Cause); Doing(kind) != "" {
		key.cause = Cause{Kind: kind, Site: row.Place, Calls: row.Calls}
	}
	return key
}

// add takes the causes of one holder largest first.
func (t *Tail) add(key culpritKey, nanos int64) {
	t.Nanos += nanos
	i := slices.IndexFunc(t.Culprits, func(c Culprit) bool { return c.Lock == key.lock && c.Holder == key.holder })
	if i < 0 {
		i = len(t.Culprits)
		t.Culprits = append(t.Culprits, Culprit{Lock: key.lock, Holder: key.holder})
	}
	t.Culprits[i].Nanos += nanos
	if t.Culprits[i].Cause == nil && key.cause.Kind != "" {
		key.cause.Nanos = nanos
		t.Culprits[i].Cause = &key.cause
	}
}

func (t *Tail) sort() {
	slices.SortStableFunc(t.Culprits, func(a, b Culprit) int { return cmp.Compare(b.Nanos, a.Nanos) })
}
