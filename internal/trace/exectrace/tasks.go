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
	open    map[trace.TaskID]task
	ended   map[bucket]format.Event // since the last chunk
	running map[string]*gauge       // by name, and all of them under ""
}

type task struct {
	name  string
	start int64
}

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
		open:    map[trace.TaskID]task{},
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

func (c *converter) beginTask(t trace.Task) {
	ts := c.tasks
	if t.Parent != trace.NoTask && t.Parent != trace.BackgroundTask {
		return
	}
	name := cmp.Or(format.Clip(t.Type), "(unnamed)")
	if ts.running[name] == nil && len(ts.running) > maxNames {
		name = "(other)"
	}
	ts.open[t.ID] = task{name, c.now}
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
	key := bucket{name: t.name, latency: format.LatencyBucket(latency)}
	if t.start < c.sampler.latest {
		key.flags = format.Weighted
		who := metadata.Goroutine{ID: ids.Goroutine(g), Request: c.tables.Text(t.name)}
		c.put(format.Event{Kind: format.Finish, Goroutine: c.tables.Goroutine(who), Value: latency})
	}
	sum := ts.ended[key]
	ts.ended[key] = format.Event{Value: sum.Value + 1, Span: min(sum.Span+latency, format.MaxTime)}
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
