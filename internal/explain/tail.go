package explain

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A RequestCollector gathers what each kind of request waited for.
type RequestCollector struct {
	Workload
	waited  map[string]int64
	pending map[requestKey]*pending
	byTime  map[tailKey]blames
}

type requestKey struct {
	process *blame.Process
	serial  uint32
}

// pending is a request whose latency may come before or after its waits.
type pending struct {
	tailKey
	finished bool
	blames   blames
}

type tailKey struct {
	name   string
	bucket int
}

type blames map[culpritKey]int64

type culpritKey struct {
	lock   string
	holder symbol.Site
	cause  Cause
}

// maxPending bounds the requests that are kept apart. Those that have finished are then
// added up, and a wait in a queue that is told later still is missing from the tail.
const maxPending = 1 << 16

// NewRequestCollector returns one that has seen nothing.
func NewRequestCollector() *RequestCollector {
	return &RequestCollector{
		waited:  map[string]int64{},
		pending: map[requestKey]*pending{},
		byTime:  map[tailKey]blames{},
	}
}

// Observer returns the observer that fills c.
func (c *RequestCollector) Observer() query.Observer {
	return query.Observer{Aspects: query.By("cause"), Wait: c.wait, Queue: c.wait, Note: c.note}
}

func (c *RequestCollector) request(key requestKey) *pending {
	if c.pending[key] == nil {
		if len(c.pending) == maxPending {
			c.addUp()
		}
		c.pending[key] = &pending{blames: blames{}}
	}
	return c.pending[key]
}

func (c *RequestCollector) wait(w *blame.Wait) {
	r := w.Goroutine.Request
	if r.Name == "" || w.Open { // the time of a request that has not ended is not counted either
		return
	}
	c.waited[r.Name] += w.Nanos
	blames := c.request(requestKey{w.Lock.Process, r.Serial}).blames
	for _, s := range w.Shares {
		key := culpritKey{lock: w.Lock.Class.Name, holder: symbol.SiteOf(s.Holder.Stack)}
		if s.Cause.Cause != "" {
			key.cause = newCause(s.Blame)
		}
		blames[key] += s.Nanos
	}
}

func (c *RequestCollector) note(n *blame.Note) {
	c.Note(n)
	if n.Kind == format.Finish {
		r := c.request(requestKey{n.Process, n.Serial})
		r.tailKey = tailKey{n.Text, format.LatencyBucket(n.Value)}
		r.finished = true
	}
}

func (c *RequestCollector) addUp() {
	for key, r := range c.pending {
		if !r.finished {
			continue
		}
		if c.byTime[r.tailKey] == nil {
			c.byTime[r.tailKey] = blames{}
		}
		for culprit, nanos := range r.blames {
			c.byTime[r.tailKey][culprit] += nanos
		}
		delete(c.pending, key)
	}
	if len(c.pending) > maxPending/2 {
		clear(c.pending)
	}
}

// Requests returns the kinds, the one that waited most first.
func (c *RequestCollector) Requests() []Request {
	c.addUp()
	requests := []Request{}
	for name, w := range c.Kinds {
		if w.Count > 0 {
			requests = append(requests, Request{
				Name:  name,
				Count: w.Count,
				Total: w.Nanos,
				Nanos: c.waited[name],
				P50:   w.latencies.Quantile(0.5),
				P99:   w.latencies.Quantile(0.99),
				Tail:  c.tail(name, w),
			})
		}
	}
	slices.SortFunc(requests, func(a, b Request) int {
		return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name))
	})
	return requests
}

// tail takes buckets from the slowest down, and of the last one only a part.
func (c *RequestCollector) tail(name string, w *Work) *Tail {
	t := &Tail{Culprits: []Culprit{}}
	found := blames{}
	left := max(float64(w.Count)/100, 1)
	for bucket := format.LatencyBuckets - 1; bucket >= 0 && left > 0; bucket-- {
		count := float64(w.counts[bucket])
		if count == 0 {
			continue
		}
		part := min(left/count, 1)
		left -= count
		t.Total += query.Round(part * float64(w.buckets[bucket]))
		for key, nanos := range c.byTime[tailKey{name, bucket}] {
			found[key] += query.Round(part * float64(nanos))
		}
	}
	for _, key := range largestFirst(found, compareCulprits) {
		t.add(key, found[key])
	}
	slices.SortStableFunc(t.Culprits, func(a, b Culprit) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return t
}

func compareCulprits(a, b culpritKey) int {
	return cmp.Or(cmp.Compare(a.lock, b.lock), a.holder.Compare(b.holder), compareCauses(a.cause, b.cause))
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
