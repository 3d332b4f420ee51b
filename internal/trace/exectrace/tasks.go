package exectrace

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// tasks are the requests of an execution trace: the tasks that are not part of another.
type tasks struct {
	*follower
	walk    sample.Walk
	open    map[trace.TaskID]task
	ended   map[bucket]format.Event // since the last chunk
	running map[string]*gauge       // by name, and all of them under ""
	locks   map[sample.Addr]ids.Object
}

type task struct {
	name  string
	start int64
	tick  sample.Time
}

type bucket struct {
	name    string
	latency int
}

type gauge struct{ now, peak int64 }

// maxNames bounds the kinds of request, as the recorder does.
const maxNames = 256

func newTasks() *tasks {
	return &tasks{
		follower: newFollower(),
		open:     map[trace.TaskID]task{},
		ended:    map[bucket]format.Event{},
		running:  map[string]*gauge{},
		locks:    map[sample.Addr]ids.Object{},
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

func (c *converter) beginTask(t trace.Task) {
	ts := c.tasks
	if t.Parent != trace.NoTask && t.Parent != trace.BackgroundTask {
		return
	}
	name := cmp.Or(format.Clip(t.Type), "(unnamed)")
	if ts.running[name] == nil && len(ts.running) > maxNames {
		name = "(other)"
	}
	ts.open[t.ID] = task{name, c.now, ts.store.Latest()}
	ts.count(name, 1)
}

func (c *converter) endTask(id trace.TaskID, g trace.GoID) {
	ts := c.tasks
	t, open := ts.open[id]
	if !open || g <= 0 {
		return
	}
	delete(ts.open, id)
	ts.count(t.name, -1)
	latency := c.now - t.start
	key := bucket{t.name, format.LatencyBucket(latency)}
	sum := ts.ended[key]
	ts.ended[key] = format.Event{Value: sum.Value + 1, Span: min(sum.Span+latency, format.MaxTime)}

	span := ts.store.Latest() - t.tick
	if span < sample.Moments {
		return
	}
	ts.walk.Run(ts.store, ts.log(g), t.tick, ts.store.Latest())
	who := metadata.Goroutine{ID: ids.Goroutine(g), Request: c.tables.Text(t.name)}
	c.put(format.Event{Kind: format.Path, Goroutine: c.tables.Goroutine(who), Value: latency, Span: int64(span)})
	for i := 0; i < sample.Moments; i += ts.walk.RunAt(i) {
		m := ts.walk.Moments[i]
		c.put(format.Event{
			Kind:   format.Step,
			Value:  c.putHops(m.Via),
			Span:   int64(span) / sample.Moments * int64(ts.walk.RunAt(i)),
			Text:   c.tables.Text(string(format.DoingOf(m.Doing))),
			Stack:  c.stackAt(m.Root),
			Holder: c.stackAt(m.Own),
		})
	}
}

// putHops adds the hop with that ID after those that lead to it, and returns their number.
func (c *converter) putHops(id sample.HopID) int64 {
	if id == 0 {
		return 0
	}
	hop := c.tasks.walk.Hop(id)
	outer := c.putHops(hop.Outer)
	if c.tasks.locks[hop.Addr] == 0 {
		c.tasks.locks[hop.Addr] = c.objects.Next()
	}
	lock := c.tables.Lock(metadata.Lock{Object: c.tasks.locks[hop.Addr]})
	c.put(format.Event{Kind: format.Through, Lock: lock, Stack: c.stack(c.tasks.stacks[hop.Addr])})
	return outer + 1
}

func (c *converter) stackAt(ref sample.Ref) metadata.StackRef {
	if words := c.tasks.walk.Stack(ref); len(words) > 0 {
		return c.stack(c.tasks.stacks[words[0]])
	}
	return 0
}

// putCounts adds the requests that have ended in this chunk.
func (c *converter) putCounts() {
	ts := c.tasks
	if len(ts.ended) == 0 {
		return
	}
	byName := func(a, b bucket) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.latency, b.latency)) }
	for _, key := range slices.SortedFunc(maps.Keys(ts.ended), byName) {
		e := ts.ended[key]
		e.Kind = format.Requests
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
