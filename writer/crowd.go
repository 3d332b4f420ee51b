package writer

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// Every chunk has the waits that are open, so that it can be read without those before it.
// But a wait that ends is written whole then. So beyond the oldest, it is enough to count them.

const (
	// maxListed is the open waits of one lock or queue that have events of their own.
	maxListed = 512
	// The others are told apart by their labels and requests, until that has made maxCrowds.
	maxCrowds = 256
)

// A crowdKey is what the waits of a crowd have in common.
type crowdKey struct {
	object  ids.Object
	stack   buffer.StackID
	flags   format.Flags
	labels  buffer.LabelsID
	request buffer.RequestID
	age     int // in half octaves
}

// A crowder takes the open waits one by one, and keeps only the oldest of each lock. Its memory does
// not grow with the length of a queue.
type crowder struct {
	now    sample.Time
	listed map[ids.Object][]buffer.Entry
	places map[crowdKey]int // in crowds
	crowds []buffer.Entry   // each has the sum of its ages as its Span
}

func newCrowder(now sample.Time) *crowder {
	return &crowder{now: now, listed: map[ids.Object][]buffer.Entry{}, places: map[crowdKey]int{}}
}

func (c *crowder) add(e *buffer.Entry) {
	waits := c.listed[e.Object]
	if len(waits) == 2*maxListed {
		waits = c.keepOldest(waits)
	}
	c.listed[e.Object] = append(waits, *e)
}

func byStart(a, b buffer.Entry) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Goroutine, b.Goroutine))
}

// keepOldest counts those of one lock's waits that are not to be listed, and returns the rest.
func (c *crowder) keepOldest(waits []buffer.Entry) []buffer.Entry {
	if len(waits) <= maxListed {
		return waits
	}
	slices.SortFunc(waits, byStart)
	for i := maxListed; i < len(waits); i++ {
		c.count(&waits[i])
	}
	return waits[:maxListed]
}

func (c *crowder) count(e *buffer.Entry) {
	age := max(c.now-e.Time, 0)
	key := crowdKey{e.Object, e.Stack, e.Flags & format.Read, e.Labels, e.Request.Kind(), 0}
	key.age = format.LatencyBucket(int64(age)>>10) / 4
	if _, known := c.places[key]; !known && len(c.crowds) >= maxCrowds {
		key.labels = 0
		key.request = 0
	}
	place, known := c.places[key]
	if !known {
		place = len(c.crowds)
		c.places[key] = place
		c.crowds = append(c.crowds, key.entry(e))
	}
	c.crowds[place].Value++
	c.crowds[place].Span += age
}

// entry returns an empty crowd, of which member is an example.
func (k crowdKey) entry(member *buffer.Entry) buffer.Entry {
	e := *member
	e.Kind = format.Crowd
	e.Flags = k.flags
	e.Labels = k.labels
	if k.request == 0 {
		e.Request = 0
	}
	e.Value = 0
	e.Span = 0
	return e
}

// finish appends the listed waits to open, oldest first. It also returns the crowds, each with the mean of
// its starts as its Time.
func (c *crowder) finish(open []buffer.Entry) (listed, crowds []buffer.Entry) {
	for _, waits := range c.listed {
		open = append(open, c.keepOldest(waits)...)
	}
	slices.SortFunc(open, byStart)
	for i := range c.crowds {
		e := &c.crowds[i]
		e.Time = c.now - e.Span/sample.Time(e.Value)
	}
	return open, c.crowds
}

// shrinkCrowds takes so many waits of each lock from its crowds, the oldest first.
func shrinkCrowds(crowds []buffer.Entry, ended map[ids.Object]int64) []buffer.Entry {
	slices.SortFunc(crowds, byStart)
	for i := range crowds {
		e := &crowds[i]
		gone := min(e.Value, ended[e.Object])
		e.Value -= gone
		ended[e.Object] -= gone
	}
	return slices.DeleteFunc(crowds, func(e buffer.Entry) bool { return e.Value == 0 })
}
