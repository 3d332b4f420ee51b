// Package exectrace converts Go execution traces.
//
// Such a trace has no lock addresses. It says that a goroutine parked in a lock
// method, and who woke it. So each park becomes a wait for a lock of its own,
// released by the waker, and naming later gathers those locks into classes.
// Its tasks become requests, and its goroutines' states the wait graph.
package exectrace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/frames"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A chunk ends after so many events, or after so many nanoseconds if it has requests to count.
const (
	chunkEvents = 1 << 16
	chunkTime   = 500e6
)

type converter struct {
	out     io.Writer
	chunk   format.Chunk
	tables  metadata.Builder
	stacks  map[trace.Stack]metadata.StackRef
	origin  trace.Time
	now     int64
	objects ids.Allocator[ids.Object]
	waits   map[trace.GoID]*wait
	early   map[trace.GoID]bool // asleep since before the trace, which does not say on what
	tasks   *tasks
	sampler sampler
	pauses  int64
	stopped int64 // when the latest pause began
}

type wait struct {
	object       ids.Object
	stack        trace.Stack
	flags        format.Flags
	began, woken int64
}

// A CutError reports an execution trace that could be read only in part.
type CutError struct{ Err error }

func (e *CutError) Error() string {
	return fmt.Sprintf("the execution trace is cut short or damaged: %v", e.Err)
}

// Convert writes the lock contention in the execution trace src as a trace of
// the process called name. After a [*CutError] the output is valid, and truncated.
func Convert(dst io.Writer, src io.Reader, name string) error {
	r, err := trace.NewReader(src)
	if err != nil {
		return fmt.Errorf("not a Go execution trace: %w", err)
	}
	c := &converter{out: dst, waits: map[trace.GoID]*wait{}, early: map[trace.GoID]bool{}, tasks: newTasks()}
	c.sampler = newSampler()
	c.chunk.Header = format.Header{
		Stream:   ids.NewStream(),
		Imported: true,
		Paths:    true,
		Graph:    true,
		Process:  format.Process{Name: format.Clip(name), Recorder: "imported"},
	}
	c.begin()
	for {
		e, err := next(r)
		switch {
		case errors.Is(err, io.EOF):
			c.putOpenSpans()
			c.chunk.Final = true
			return c.flush()
		case err != nil && c.now == 0:
			return fmt.Errorf("no part of the execution trace can be read: %w", err)
		case err != nil:
			return cmp.Or(c.flush(), error(&CutError{err}))
		}
		c.event(e)
		isOld := len(c.tasks.ended) > 0 && c.now-c.chunk.Start >= chunkTime
		if isOld || len(c.chunk.Events) >= chunkEvents+len(c.waits) {
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
}

// next guards against the parser, which panics on some damage.
func next(r *trace.Reader) (e trace.Event, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return r.ReadEvent()
}

// begin starts a chunk with the waits that are open.
func (c *converter) begin() {
	c.tables.Reset(&c.chunk.Tables)
	c.chunk.Start = c.now
	c.chunk.Events = c.chunk.Events[:0]
	c.stacks = map[trace.Stack]metadata.StackRef{}
	for _, g := range slices.Sorted(maps.Keys(c.waits)) {
		w := c.waits[g]
		c.add(format.Event{
			Kind:  format.Contend,
			Span:  max(1, c.now-w.began),
			Stack: c.stack(w.stack),
			Flags: w.flags,
		}, g, w)
	}
}

func (c *converter) flush() error {
	c.putCounts()
	c.chunk.End = c.now
	_, err := c.out.Write(format.Append(nil, &c.chunk))
	c.chunk.Index++
	c.chunk.Before += uint64(len(c.chunk.Events))
	c.begin()
	return err
}

func (c *converter) add(e format.Event, g trace.GoID, w *wait) {
	e.Lock = c.tables.Lock(metadata.Lock{Object: w.object})
	e.Goroutine = c.tables.Goroutine(metadata.Goroutine{ID: ids.Goroutine(g)})
	c.put(e)
}

// put adds an event that happens now.
func (c *converter) put(e format.Event) {
	e.Time = c.now
	c.chunk.Events = append(c.chunk.Events, e)
}

func (c *converter) event(e trace.Event) {
	if c.origin == 0 {
		c.origin = e.Time()
	}
	c.advance(min(max(c.now, int64(e.Time()-c.origin)), format.MaxTime))
	switch e.Kind() {
	case trace.EventTaskBegin:
		c.beginTask(e.Task(), e.Goroutine())
	case trace.EventTaskEnd:
		c.endTask(e.Task().ID, e.Goroutine())
	case trace.EventRegionBegin:
		c.beginRegion(e.Goroutine())
	case trace.EventRegionEnd:
		c.endRegion(e.Region().Task, e.Goroutine())
	case trace.EventSync:
		if clock := e.Sync().ClockSnapshot; clock != nil && c.chunk.Epoch == 0 && c.chunk.Index == 0 {
			c.chunk.Epoch = clock.Wall.UnixNano() - int64(clock.Trace-c.origin)
			c.chunk.Process.Built = c.chunk.Epoch // at the latest
		}
	case trace.EventRangeBegin, trace.EventRangeEnd:
		reason, stop := strings.CutPrefix(e.Range().Name, "stop-the-world (")
		if stop && e.Kind() == trace.EventRangeBegin {
			c.stopped = c.now
		} else if stop {
			c.pauses++
			text := c.tables.Text(format.Clip(strings.TrimSuffix(reason, ")")))
			c.put(format.Event{Kind: format.Pause, Span: c.now - c.stopped, Value: c.pauses, Text: text})
		}
	case trace.EventStateTransition:
		if t := e.StateTransition(); t.Resource.Kind == trace.ResourceGoroutine {
			c.transition(e, t)
		}
	default:
	}
}

func (c *converter) transition(e trace.Event, t trace.StateTransition) {
	g := t.Resource.Goroutine()
	from, to := t.Goroutine()
	if g <= 0 {
		return
	}
	c.changeState(g, e, t)
	switch {
	case to == trace.GoWaiting && from == trace.GoUndetermined:
		c.found(g, t.Stack)
	case to == trace.GoWaiting && t.Reason == "sync" && c.waits[g] == nil:
		if flags, ok := parkedOnLock(t.Stack); ok {
			c.contend(g, t.Stack, flags, c.now)
		}
	case to == trace.GoRunnable && from == trace.GoWaiting:
		c.wake(g, e)
	case to == trace.GoRunning && c.waits[g] != nil:
		w := c.waits[g]
		c.add(format.Event{Kind: format.Enter, Flags: w.flags, Value: c.now - max(w.woken, w.began)}, g, w)
		delete(c.waits, g)
	}
}

// found deals with a goroutine that was asleep before the trace began. The trace
// says so only at the end of its first generation, with a stack, or just before
// the goroutine is woken, without one.
func (c *converter) found(g trace.GoID, stack trace.Stack) {
	if flags, ok := parkedOnLock(stack); ok {
		c.contend(g, stack, flags, 0)
	} else if stack == trace.NoStack {
		c.early[g] = true
	}
}

func (c *converter) contend(g trace.GoID, stack trace.Stack, flags format.Flags, began int64) {
	w := &wait{object: c.objects.Next(), stack: stack, flags: flags, began: began}
	c.waits[g] = w
	c.add(format.Event{Kind: format.Contend, Span: c.now - began, Stack: c.stack(stack), Flags: flags}, g, w)
}

// wake deals with the event e, by which some goroutine has woken g.
func (c *converter) wake(g trace.GoID, e trace.Event) {
	if c.early[g] {
		delete(c.early, g)
		if flags, ok := wokenByUnlock(e.Stack()); ok {
			c.contend(g, trace.NoStack, flags, 0)
		}
	}
	w := c.waits[g]
	if w == nil {
		return
	}
	w.woken = c.now
	if e.Goroutine() > 0 {
		c.add(format.Event{Kind: format.Release, Stack: c.stack(e.Stack())}, e.Goroutine(), w)
	}
}

// wokenByUnlock reports whether a waker with this stack is releasing a lock, and
// how the goroutine that it wakes wants that.
func wokenByUnlock(stack trace.Stack) (flags format.Flags, ok bool) {
	for f := range stack.Frames() {
		switch {
		case f.Func == "sync.(*RWMutex).Unlock": // it wakes writers through its Mutex
			return format.Read, true
		case frames.IsLocking(f.Func):
			return 0, strings.Contains(f.Func, "nlock")
		case !frames.IsMachinery(f.Func):
			return 0, false
		}
	}
	return 0, false
}

// parkedOnLock reports whether the machinery on top of stack is a lock's.
func parkedOnLock(stack trace.Stack) (flags format.Flags, ok bool) {
	for f := range stack.Frames() {
		if !frames.IsMachinery(f.Func) {
			break
		}
		ok = ok || strings.Contains(f.Func, "Mutex).") // the recorder sleeps on other things
		if strings.HasSuffix(f.Func, ".RLock") {
			flags = format.Read
		}
	}
	return flags, ok
}

func (c *converter) stack(stack trace.Stack) metadata.StackRef {
	if ref, known := c.stacks[stack]; known {
		return ref
	}
	var calls []metadata.Frame
	for f := range stack.Frames() {
		pkg := format.Clip(metadata.PackageOf(f.Func))
		// A stack that was taken of a sleeping goroutine begins in the runtime.
		onTop := len(calls) == 0 && (frames.IsLocking(f.Func) || pkg == "internal/sync" || pkg == "runtime")
		onTop = onTop || len(calls) == 0 && strings.HasPrefix(f.Func, "sync.runtime_")
		if onTop || len(calls) == format.MaxDepth {
			continue
		}
		function := metadata.Function{
			Name:    format.Clip(f.Func),
			File:    format.Clip(f.File),
			Package: c.tables.Package(metadata.Package{Path: pkg}),
		}
		calls = append(calls, metadata.Frame{Function: c.tables.Function(function), Line: uint32(f.Line)})
	}
	c.stacks[stack] = c.tables.Stack(calls)
	return c.stacks[stack]
}
