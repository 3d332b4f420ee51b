package exectrace

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// tasks are the requests of an execution trace: the tasks that are not part of another.
type tasks struct {
	open    map[trace.TaskID]*task
	inner   map[trace.TaskID]innerTask
	latest  map[trace.GoID]trace.TaskID // that each has begun, while that is open
	regions map[trace.GoID][]int64      // when those that are open began, outermost first
	ended   map[bucket]format.Event     // since the last chunk
	running map[string]*gauge           // by name, and all of them under ""
}

type task struct {
	name   string
	start  int64
	shifts []shift // in the order of their ends; the first is that of the goroutine which has begun it
}

// An innerTask is a shift on the outermost task of its context.
type innerTask struct {
	outermost trace.TaskID
	start     int64
}

// A shift is the work of one goroutine on a task.
type shift struct {
	goroutine  trace.GoID
	start, end int64
}

// maxShifts bounds those of a task, as the recorder does.
const maxShifts = 256

type bucket struct {
	name    string
	latency int
	flags   format.Flags
}

type gauge struct{ now, peak int64 }

// maxNames bounds the kinds of request, as the recorder does.
const maxNames = 256

func newTasks() *tasks {
	return &tasks{
		open:    map[trace.TaskID]*task{},
		inner:   map[trace.TaskID]innerTask{},
		latest:  map[trace.GoID]trace.TaskID{},
		regions: map[trace.GoID][]int64{},
		ended:   map[bucket]format.Event{},
		running: map[string]*gauge{},
	}
}

func (ts *tasks) count(name string, n int64) {
	for _, key := range []string{name, ""} {
		if ts.running[key] == nil {
			ts.running[key] = new(gauge)
		}
		g := ts.running[key]
		g.now += n
		g.peak = max(g.peak, g.now)
	}
}

func (c *converter) beginTask(t trace.Task, g trace.GoID) {
	ts := c.tasks
	if t.Parent != trace.NoTask && t.Parent != trace.BackgroundTask {
		ts.inner[t.ID] = innerTask{ts.outermost(t.Parent), c.now}
		return
	}
	name := cmp.Or(format.Clip(t.Type), "(unnamed)")
	if ts.running[name] == nil && len(ts.running) > maxNames {
		name = "(other)"
	}
	ts.open[t.ID] = &task{name, c.now, []shift{{g, c.now, c.now}}}
	ts.latest[g] = t.ID
	ts.count(name, 1)
}

func (ts *tasks) outermost(id trace.TaskID) trace.TaskID { return cmp.Or(ts.inner[id].outermost, id) }

func (c *converter) beginRegion(g trace.GoID) { c.tasks.regions[g] = append(c.tasks.regions[g], c.now) }

func (c *converter) endRegion(id trace.TaskID, g trace.GoID) {
	open := c.tasks.regions[g]
	if len(open) == 0 { // it began before the trace
		return
	}
	c.endShift(id, g, open[len(open)-1])
	if c.tasks.regions[g] = open[:len(open)-1]; len(open) == 1 {
		delete(c.tasks.regions, g)
	}
}

// endShift notes that g has worked on a task since start, if there has been a tick in that or on the way to it.
func (c *converter) endShift(id trace.TaskID, g trace.GoID, start int64) {
	t := c.tasks.open[c.tasks.outermost(id)]
	if t != nil && len(t.shifts) <= maxShifts && min(start, t.shifts[len(t.shifts)-1].end) <= c.sampler.latest {
		t.shifts = append(t.shifts, shift{c.sampler.name(g), start, c.now})
	}
}

func (c *converter) endTask(id trace.TaskID, g trace.GoID) {
	ts := c.tasks
	if inner, isInner := ts.inner[id]; isInner {
		c.endShift(id, g, inner.start)
		delete(ts.inner, id)
	}
	t, open := ts.open[id]
	if !open || g <= 0 {
		return
	}
	delete(ts.open, id)
	beginner := t.shifts[0].goroutine
	if ts.latest[beginner] == id {
		delete(ts.latest, beginner)
	}
	ts.count(t.name, -1)
	latency := c.now - t.start
	key := bucket{name: t.name, latency: format.LatencyBucket(latency)}
	if t.start < c.sampler.latest {
		key.flags = format.Weighted
		c.putFinish(t, g)
	}
	sum := ts.ended[key]
	ts.ended[key] = format.Event{Value: sum.Value + 1, Span: min(sum.Span+latency, format.MaxTime)}
}

// putFinish adds the end of t on g.
func (c *converter) putFinish(t *task, g trace.GoID) {
	who := c.tables.Goroutine(metadata.Goroutine{ID: ids.Goroutine(g), Request: c.tables.Text(t.name)})
	if _, hasGoneOn := c.tasks.latest[g]; hasGoneOn || t.shifts[0].goroutine != g {
		for _, s := range slices.Backward(append(t.shifts, shift{c.sampler.name(g), c.now, c.now})) {
			e := format.Event{Kind: format.Shift, Goroutine: who, Span: s.end - s.start, Value: c.now - s.end}
			e.Waker = ids.Goroutine(max(s.goroutine, 0))
			c.put(e)
		}
	}
	c.put(format.Event{Kind: format.Finish, Goroutine: who, Value: c.now - t.start})
}

// putCounts adds the requests that have ended in this chunk.
func (c *converter) putCounts() {
	ts := c.tasks
	if len(ts.ended) == 0 {
		return
	}
	byName := func(a, b bucket) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.latency, b.latency), cmp.Compare(a.flags, b.flags))
	}
	for _, key := range slices.SortedFunc(maps.Keys(ts.ended), byName) {
		e := ts.ended[key]
		e.Kind = format.Requests
		e.Flags = key.flags
		e.Text = c.tables.Text(key.name)
		c.put(e)
	}
	clear(ts.ended)
	for _, name := range slices.Sorted(maps.Keys(ts.running)) {
		g := ts.running[name]
		c.put(format.Event{Kind: format.Peak, Text: c.tables.Text(name), Value: max(g.peak, 1)})
		g.peak = g.now
	}
}
