package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// This file fills a stream's table from the events of the wait graph, and takes from it what the waits for locks and in
// queues need: the causes of holds, and the waits that only spans tell of.

// The spans that a table keeps: some 20 MB, and less inside a traced program.
const (
	tableLimit     = 1 << 18
	liveTableLimit = 1 << 14
)

// A scene is a chunk with its references followed.
type scene struct {
	*format.Chunk
	base       int64
	stacks     []*symbol.Stack
	goroutines []eventGoroutine
	locks      []*lock         // those that have been looked up
	targets    []*graph.Target // likewise
}

func (c *scene) event(i int) event {
	raw := &c.Events[i]
	return event{raw, c.base + raw.Time, &c.goroutines[raw.Goroutine], c.stacks[raw.Stack]}
}

func (c *scene) doing(e *event) format.Doing { return format.Doing(c.Texts[e.Text]) }

// target returns what the span e has waited for, or nil.
func (c *scene) target(e *event) *graph.Target {
	if e.Lock == 0 {
		return nil
	}
	if t := c.targets[e.Lock]; t == nil || t.Queue != format.QueueOf(e.Flags) {
		c.targets[e.Lock] = &graph.Target{Lock: c.Locks[e.Lock], Queue: format.QueueOf(e.Flags)}
	}
	return c.targets[e.Lock]
}

// node returns the goroutine of e in the table.
func (s *stream) node(e *event) *graph.Goroutine {
	if e.by.node == nil {
		e.by.node = s.table.Goroutine(cmp.Or(e.by.ID, format.Nobody), e.by.Creator)
	}
	return e.by.node
}

// fillTable adds the ticks, spans and goroutines of c to the table.
func (s *stream) fillTable(c *scene) {
	t := &s.table
	for i := range c.Events {
		switch e := c.event(i); e.Kind {
		case format.Tick:
			t.AddTick(e.time, min(e.Span, e.time-s.start))
		case format.GoStart:
			t.Start(s.node(&e), t.Goroutine(e.Waker, nil), e.time-e.Span)
		case format.GoEnd:
			t.End(s.node(&e), e.time)
		case format.Span:
			if e.is(format.Weighted) {
				t.Lose(c.base+c.Start, c.base+c.End)
			} else {
				t.Add(s.node(&e), s.spanOf(c, &e))
			}
		case format.Lost:
			t.Lose(e.time, e.time+e.Span)
		case format.Pause:
			if c.Texts[e.Text] == format.ProcessStop {
				t.Stop(e.time-e.Span, e.time)
			}
		}
	}
	t.Advance(c.base + c.End)
}

func (s *stream) spanOf(c *scene, e *event) graph.Span {
	span := graph.Span{Begin: e.time - e.Span, End: e.time, Doing: c.doing(e), Stack: e.stack}
	span.Waker = s.table.Goroutine(e.Waker, nil)
	span.Target = c.target(e)
	span.IsAsking = e.is(format.Try)
	return span
}

// addHold adds the hold that e ends to the table, and foresees its causes. It has the index i.
func (s *stream) addHold(c *scene, i int, e *event) {
	h := graph.Hold{End: e.time, Goroutine: cmp.Or(s.table.Goroutine(e.Waker, nil), s.node(e)), Stack: e.stack}
	if e.Kind == format.Held {
		h.End += e.Value
	}
	h.Begin = h.End - e.Span
	if s.follows() {
		s.table.AddHold(c.Locks[e.Lock].Object, h)
	}
	if !s.hasCauses {
		return
	}
	s.parts = s.table.During(h, s.parts[:0])
	for _, p := range s.parts {
		p.End = min(p.End, e.time) // a thinned release is dated earlier
		s.foresee(&sample{p, i, e.by.state, s.lockOf(c, e.Lock), e.stack, e.is(format.Weighted)})
	}
}

// A sampledWait is a span as it counts in sums.
type sampledWait struct {
	begin, end int64
	count      float64 // the waits that it stands for, if it is an estimate; or else 0
	others     int64   // goroutines that have waited as long
}

// sureGaps between ticks make a span so long that every such span has been recorded.
const sureGaps = 3

// span applies the span with index i.
func (s *stream) span(c *scene, i int, e *event) {
	doing := c.doing(e)
	begin := e.time - e.Span
	var others int64
	if e.is(format.Weighted) {
		others = max(e.Value-1, 0)
		s.table.TellCrowd(s.teller, e.by.ID, e.by.Creator, s.spanOf(c, e), 1+others)
	}
	s.census.wake(e.stack, begin, 1+others)
	queue := format.QueueOf(e.Flags)
	isQueued := queue != "" && e.Lock != 0 && s.observer.Queue != nil
	if !doing.IsSleep() || !isQueued && s.observer.Sleep == nil && !c.Sleeps {
		return
	}
	end := e.time
	if i+1 < len(c.Events) {
		if next := c.event(i + 1); next.Kind == format.Span && next.time == end && next.by.ID == e.by.ID {
			end = max(begin, end-next.Span) // it was runnable from then on
		}
	}
	first, limit := s.table.Ticks(begin, end)
	if first == limit || end-begin < s.minWait {
		return
	}
	w := sampledWait{begin: begin, end: end, others: others}
	if last := limit - 1; others == 0 && end-begin < sureGaps*(s.table.At(last)-s.table.From(last)) {
		w = sampledWait{begin: s.table.From(first), end: s.table.At(last), count: float64(e.Value)}
		// If its goroutine has had no others lately, its length is exact, and says how likely it was to be sampled.
		if e.Value <= 1 {
			w.count = max(float64(w.end-w.begin)/float64(end-begin), 1)
		}
	}
	waker := Goroutine{ID: e.Waker}
	if isQueued {
		q := s.queue(&c.Locks[e.Lock])
		s.queued(e, q, queue, w)
		if queue == format.Backlog && !e.is(format.Cut) { // it has waited for the receiver that made room
			s.chargeReceiver(q, s.callers.get(c.stacks[e.Holder].Outside(), &waker, ""), s.goroutines[e.Waker], w)
		}
	}
	if c.Sleeps {
		s.sleepInHold(e, SleepReason(doing), begin, end)
	}
	sleep := s.newSleep(e, SleepReason(doing), begin, end)
	if e.Holder != 0 {
		sleep.Waker = s.callers.get(s.wakerStack(e.Waker, c.stacks[e.Holder]), &waker, "")
	}
	s.emitSleep(sleep, w)
}

// wakerStack returns the stack that names a waker. If the one at which it woke has no code of the program's, as at
// the end of WaitGroup.Go, that is the function which it was started to run.
func (s *stream) wakerStack(waker ids.Goroutine, stack *symbol.Stack) *symbol.Stack {
	if waker == 0 || stack == nil || stack.Site.Origin != symbol.Machinery {
		return stack
	}
	entry := s.table.Goroutine(waker, nil).Entry()
	if entry == "" {
		return stack
	}
	return s.callers.entries.Get(entry, func() *symbol.Stack { return symbol.Named(entry) })
}

// follows reports whether anybody wants to know what goroutines have waited for.
func (a *Analysis) follows() bool { return a.observer.Path != nil || a.observer.Stint != nil }

// tellGraph tells of the requests and spans that have ended by the horizon, and lets the table forget what is older.
func (s *stream) tellGraph(horizon int64) {
	s.tellPaths(horizon)
	s.table.Tell(s.teller, horizon)
	s.table.Forget(horizon)
}

// finishGraph tells all that is left, and the spans that have not ended.
func (s *stream) finishGraph(open []*wait) {
	targets := s.openTargets(open)
	s.tellPaths(s.now)
	s.table.TellRest(s.teller)
	for seen, count := range s.census.asleep() {
		span := graph.Span{Begin: max(seen.Since, s.start), End: s.now, Doing: seen.Doing, Stack: seen.Stack}
		if seen.Stack != nil {
			span.Target = targets[waitPlace{seen.Stack.User, seen.Stack.Own}]
		}
		s.table.TellCrowd(s.teller, seen.Goroutine, seen.who.Creator, span, count)
		if seen.Doing.IsSleep() {
			e := event{by: &eventGoroutine{Goroutine: seen.who}, stack: seen.Stack}
			sleep := s.newSleep(&e, SleepReason(seen.Doing), span.Begin, s.now)
			sleep.Open = true
			s.emitSleep(sleep, sampledWait{begin: span.Begin, end: s.now, others: count - 1})
		}
	}
}

// A waitPlace tells the waits that a census has found from one another.
type waitPlace struct{ user, own symbol.Frame }

// openTargets returns what the open waits are for. It leaves out a pool whose holders may have nothing to do.
func (s *stream) openTargets(open []*wait) map[waitPlace]*graph.Target {
	targets := map[waitPlace]*graph.Target{}
	add := func(stack *symbol.Stack, l *Lock, queue format.QueueKind) {
		if stack != nil && targets[waitPlace{stack.User, stack.Own}] == nil {
			entry := metadata.Lock{Object: l.Object, Class: l.Class.Name, Function: l.Function}
			targets[waitPlace{stack.User, stack.Own}] = &graph.Target{Lock: entry, Queue: queue}
		}
	}
	for _, w := range open {
		add(w.stack, w.lock.Lock, "")
	}
	isAtWork := func(h *Hold) bool { return !graph.IsForInput(h.Now.Stack) }
	for _, q := range s.sortedQueues() {
		for _, w := range q.openWaits() {
			if q.kind() == format.Backlog || slices.ContainsFunc(q.holders, isAtWork) {
				add(w.stack, q.Lock, q.kind())
			}
		}
	}
	return targets
}

// A Stint is some of a goroutine's time that has one way to one root. That of a request has no step.
type Stint struct {
	*graph.Stint
	Step    *Step
	Request string
	Client  *graph.Strand // that has begun the request, and handed it on; or nil
}

func (a *Analysis) newTeller(s *stream) *graph.Teller {
	if a.observer.Stint == nil {
		return nil
	}
	var step Step
	var nobody Path
	tell := func(stint *graph.Stint) {
		s.setStep(&step, &nobody, stint.Way)
		a.observer.Stint(&Stint{Stint: stint, Step: &step})
	}
	return &graph.Teller{Strands: &a.strands, From: a.from, To: a.to, Tell: tell}
}
