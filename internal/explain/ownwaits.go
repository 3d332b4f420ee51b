package explain

import (
	"cmp"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// ownWaits is all that a trace without paths knows of requests: what their own goroutines
// waited for. Those may have waited side by side, and for others that waited in turn.
type ownWaits struct {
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

func newOwnWaits() ownWaits {
	return ownWaits{map[string]int64{}, map[requestKey]*pending{}, map[tailKey]blames{}}
}

func (c *ownWaits) request(key requestKey) *pending {
	if c.pending[key] == nil {
		if len(c.pending) == maxPending {
			c.addUp()
		}
		c.pending[key] = &pending{blames: blames{}}
	}
	return c.pending[key]
}

func (c *ownWaits) wait(w *blame.Wait) {
	r := w.Goroutine.Request
	if r.Name == "" || w.Open || w.Followed { // the time of an open request is not counted either
		return
	}
	c.waited[r.Name] += w.Nanos
	blames := c.request(requestKey{w.Lock.Process, r.Serial}).blames
	for _, s := range w.Shares {
		blames[culpritOf(w.Lock.Class, s.Blame)] += s.Nanos
	}
}

func culpritOf(class *blame.Class, b *blame.Blame) culpritKey {
	key := culpritKey{lock: class.Name, holder: symbol.SiteOf(b.Holder.Stack)}
	if b.Cause.Cause != "" {
		key.cause = NewCause(b)
	}
	return key
}

// culprits adds b up by lock and holder. The result has no Total.
func (b blames) culprits() *Tail {
	t := &Tail{Culprits: []Culprit{}}
	for _, key := range largestFirst(b, compareCulprits) {
		t.add(key, b[key])
	}
	t.sort()
	return t
}

func (c *ownWaits) note(n *blame.Note) {
	if n.Kind == format.Finish {
		r := c.request(requestKey{n.Process, n.Serial})
		r.tailKey = tailKey{n.Text, format.LatencyBucket(n.Value)}
		r.finished = true
	}
}

func (c *ownWaits) addUp() {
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

// fill sets the waiting of r, and its tail. Neither can be more than its time.
func (c *ownWaits) fill(r *Request, w *Work) {
	r.Nanos = min(c.waited[r.Name], r.Total)
	var total int64
	found := blames{}
	for bucket, part := range w.slowest() {
		total += query.Round(part * float64(w.buckets[bucket]))
		for key, nanos := range c.byTime[tailKey{r.Name, bucket}] {
			found[key] += query.Round(part * float64(nanos))
		}
	}
	r.Tail = found.culprits()
	r.Tail.Total = total
	r.Tail.Nanos = min(r.Tail.Nanos, total)
}

func compareCulprits(a, b culpritKey) int {
	return cmp.Or(cmp.Compare(a.lock, b.lock), a.holder.Compare(b.holder), compareCauses(a.cause, b.cause))
}
