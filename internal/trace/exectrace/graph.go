package exectrace

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// An execution trace has every change of state. This file keeps those that a recorder would have, with much quicker
// ticks: the spans that cover one.

// The gaps between ticks, in nanoseconds.
const (
	shortestGap = 50_000
	gapSpread   = 100_000
)

// A sampler has the state of every goroutine.
type sampler struct {
	random   *rand.Rand
	latest   int64 // tick
	next     int64
	routines map[trace.GoID]*routine
}

// A routine is a goroutine, and its span that has not ended.
type routine struct {
	id           trace.GoID
	creator      trace.Stack
	parent       trace.GoID
	born         int64
	isIntroduced bool

	doing  format.Doing
	since  int64
	stack  trace.Stack
	sleeps int64 // since the last that was kept
}

func newSampler() sampler {
	return sampler{random: rand.New(rand.NewPCG(1, 1)), latest: -1, routines: map[trace.GoID]*routine{}}
}

// advance gives the ticks that come before now. Nothing has changed since the last event, so the first stands for
// them all.
func (c *converter) advance(now int64) {
	s := &c.sampler
	if s.next >= now {
		c.now = now
		return
	}
	c.now = max(s.next, c.now)
	c.put(format.Event{Kind: format.Tick, Span: shortestGap + gapSpread/2})
	s.latest = c.now
	c.now = now
	gap := shortestGap + s.random.Int64N(gapSpread)
	s.next = s.latest + gap
	if s.next < now { // as after a rest
		s.next = now + s.random.Int64N(gap)
	}
}

// reasons has what a goroutine is doing, by what an execution trace says that it waits for.
var reasons = map[string]format.Doing{
	"chan send":                    format.ChanSend,
	"chan receive":                 format.ChanReceive,
	"select":                       format.Select,
	"sync.(*Cond).Wait":            format.Cond,
	"sync":                         format.WaitGroup,
	"network":                      format.Network,
	"sleep":                        format.TimeSleep,
	"GC mark assist wait for work": format.Collector,
	"wait until GC ends":           format.Collector,
	"preempted":                    format.Collector,
}

func doingOf(state trace.GoState, t trace.StateTransition) format.Doing {
	switch state {
	case trace.GoRunning:
		return format.Running
	case trace.GoRunnable:
		return format.Runnable
	case trace.GoSyscall:
		return format.Syscall
	}
	if _, onLock := parkedOnLock(t.Stack); onLock {
		return format.LockWait
	}
	return cmp.Or(reasons[t.Reason], format.Unknown)
}

// changeState applies the change t of the goroutine g, which the event e has made.
func (c *converter) changeState(g trace.GoID, e trace.Event, t trace.StateTransition) {
	s := &c.sampler
	from, to := t.Goroutine()
	r := s.routines[g]
	switch {
	case r == nil && from == trace.GoNotExist:
		r = &routine{id: g, creator: e.Stack(), parent: s.name(e.Goroutine()), born: c.now, since: c.now}
		s.routines[g] = r
	case r == nil:
		r = &routine{id: g, born: -1}
		s.routines[g] = r
	case from == to:
		return
	default:
		c.endSpan(r, e)
		r.since = c.now
	}
	r.doing = doingOf(to, t)
	if t.Stack != trace.NoStack {
		r.stack = t.Stack
	}
	if to == trace.GoNotExist {
		if r.born < s.latest {
			c.putOf(r, format.Event{Kind: format.GoEnd})
		}
		delete(s.routines, g)
	}
}

// name returns the goroutine that stands for g at the ticks so far, or 0 if g is none.
func (s *sampler) name(g trace.GoID) trace.GoID {
	if r := s.routines[g]; r != nil && r.born >= s.latest {
		return r.parent
	}
	return max(g, 0)
}

// endSpan adds the span of r that the event e ends, if that has covered a tick.
func (c *converter) endSpan(r *routine, e trace.Event) {
	if r.doing.IsSleep() {
		r.sleeps++
	}
	if r.since >= c.sampler.latest || isRuntimes(r.stack) {
		return
	}
	span := format.Event{Kind: format.Span, Span: c.now - r.since, Text: c.tables.Text(string(r.doing))}
	if r.doing != format.Running {
		span.Stack = c.stack(r.stack)
	}
	if r.doing.IsSleep() {
		span.Value = r.sleeps
		span.Holder = c.stack(e.Stack())
		r.sleeps = 0
	}
	if e.Goroutine() != r.id && (r.doing.IsSleep() || r.doing == format.LockWait) {
		span.Waker = ids.Goroutine(c.sampler.name(e.Goroutine()))
	}
	// The waker of a wait for a lock stands for its holder.
	if w := c.waits[r.id]; w != nil && r.doing == format.LockWait && span.Waker != 0 {
		span.Lock = c.tables.Lock(metadata.Lock{Object: w.object})
		held := format.Event{Kind: format.Held, Lock: span.Lock, Span: span.Span, Stack: c.stack(e.Stack())}
		held.Goroutine = c.tables.Goroutine(metadata.Goroutine{ID: span.Waker})
		c.put(held)
	}
	c.putOf(r, span)
}

// isRuntimes reports whether a stack is that of one of the runtime's own goroutines.
func isRuntimes(stack trace.Stack) bool {
	outermost := ""
	for f := range stack.Frames() {
		outermost = f.Func
	}
	pkg := metadata.PackageOf(outermost)
	return pkg == "runtime" && outermost != "runtime.main" || pkg == "runtime/trace"
}

// putOf adds an event of r's, after that of its start.
func (c *converter) putOf(r *routine, e format.Event) {
	e.Goroutine = c.tables.Goroutine(metadata.Goroutine{ID: ids.Goroutine(r.id), Creator: c.stack(r.creator)})
	if !r.isIntroduced && r.born >= 0 {
		creator := ids.Goroutine(r.parent)
		c.put(format.Event{Kind: format.GoStart, Goroutine: e.Goroutine, Span: c.now - r.born, Waker: creator})
	}
	r.isIntroduced = true
	c.put(e)
}

// putOpenSpans adds those that have not ended, as a census would find them.
func (c *converter) putOpenSpans() {
	for _, g := range slices.Sorted(maps.Keys(c.sampler.routines)) {
		r := c.sampler.routines[g]
		switch {
		case r.doing == format.Running || r.doing == format.Runnable:
			c.endSpan(r, trace.Event{})
		case r.stack != trace.NoStack && !isRuntimes(r.stack):
			found := format.Event{Kind: format.Found, Span: c.now - r.since, Stack: c.stack(r.stack)}
			found.Text = c.tables.Text(string(r.doing))
			c.putOf(r, found)
		}
	}
}
