package blame

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// A queue is the state of a pool or a backlog.
//
// Many goroutines have a part of a pool at once, and each is known only when it gives its
// part back. So the waits are kept until those who held meanwhile have been heard of.
type queue struct {
	*Lock
	kinds    map[format.QueueKind]int64 // the waiting that has been recorded as each
	waits    []queued                   // that have ended
	open     map[ids.Goroutine]queued   // at the end of the latest chunk
	holders  []*Hold                    // that a census has found
	edges    []edge                     // of the holds since the end of the timeline
	returned int64                      // when something was last given back
	slowest  int64                      // the longest that nothing was, while somebody waited
	size     int64                      // the most units of a pool that a waiter has found in use
	swept    int64                      // the end of the timeline
	timeline timeline
}

type queued struct {
	who        Goroutine
	stack      *symbol.Stack
	phase      string
	began, end int64
	inUse      int64   // if it is open
	weight     float64 // 0 unless it is thinned
	others     int64   // goroutines that have waited as long
}

// maxUnemitted bounds the waits and edges that a stream keeps for its queues.
const maxUnemitted = 1 << 17

func (s *stream) queue(entry *metadata.Lock) *queue {
	q := s.queues[entry.Object]
	if q == nil {
		q = &queue{kinds: map[format.QueueKind]int64{}, returned: s.start, swept: s.start}
		s.queues[entry.Object] = q
	}
	q.Lock = s.named(q.Lock, entry)
	return q
}

// queuedEvent applies a wait that has an event of its own: one that is open, or any in an older trace.
func (s *stream) queuedEvent(e *event, q *queue, kind format.QueueKind) {
	w := sampledWait{begin: e.time - e.Span, end: e.time}
	if e.is(format.Thinned) {
		w.count = float64(max(e.Value, 1))
	}
	s.queued(e, q, kind, w)
}

// queued adds a wait of the goroutine of e, which counts as w does.
func (s *stream) queued(e *event, q *queue, kind format.QueueKind, w sampledWait) {
	wait := queued{
		who: e.by.Goroutine, stack: e.stack.Outside(),
		began: w.begin, end: w.end, weight: w.count, others: w.others,
	}
	wait.phase = s.phaseAt(w.begin)
	q.kinds[kind] += max(w.end-w.begin, 1)
	if e.is(format.Open) {
		if q.open == nil {
			q.open = map[ids.Goroutine]queued{}
		}
		wait.inUse = e.Value
		q.size = max(q.size, e.Value)
		q.open[wait.who.ID] = wait
		return
	}
	delete(q.open, wait.who.ID)
	q.waits = append(q.waits, wait)
	s.unemitted++
}

// chargeReceiver charges a receiver, whose state may be nil, with the part of the wait w that no other has been.
func (s *stream) chargeReceiver(q *queue, receiver *Caller, g *goroutine, w sampledWait) {
	if w.end > q.returned {
		s.addReturn(q, ownership{caller: receiver, g: g, from: max(w.begin, q.returned, q.swept), to: w.end})
	}
}

func (s *stream) addReturn(q *queue, o ownership) {
	q.holders = nil
	q.slowest = max(q.slowest, o.to-max(o.from, q.returned))
	q.returned = max(q.returned, o.to)
	s.edges = s.edges[:0]
	s.addOwner(nil, o)
	q.edges = append(q.edges, s.edges...)
	s.unemitted += len(s.edges)
}

// returned applies e to q. l is the same as a lock, under which its causes are kept. taken may be nil.
func (s *stream) returned(e *event, taken *symbol.Stack, q *queue, l *lock) {
	if e.is(format.Open) {
		if len(q.holders) > 0 && q.holders[0].Start < e.time { // they are of an earlier census
			q.holders = nil
		}
		seen := Sighting{Process: s.process, Goroutine: e.by.ID, Stack: e.stack, Time: e.time, Since: e.time - e.Span}
		q.holders = append(q.holders, &Hold{
			Lock:      q.Lock,
			Goroutine: e.by.Goroutine,
			Acquired:  cmp.Or(taken, e.stack).Outside(),
			IsTaking:  taken != nil,
			Orphaned:  e.is(format.Cut),
			HasGoneOn: e.is(format.Aside),
			Start:     e.time,
			Now:       &seen,
			Units:     e.Value,
			callers:   &s.callers,
		})
		return
	}
	start := s.takenAt(e)
	o := ownership{
		caller: s.callers.get(e.stack.Outside(), &e.by.Goroutine, ""),
		g:      e.by.state,
		from:   max(start, q.swept),
		to:     e.time,
	}
	if s.hasCauses && q.kind() == format.Pool {
		s.explain(&o, l, e.stack)
	}
	s.addReturn(q, o)
	if s.observer.Loan != nil && q.kind() == format.Pool {
		s.ending = o
		s.hold = Hold{
			Lock:      q.Lock,
			Goroutine: e.by.Goroutine,
			Released:  o.caller.Stack,
			Start:     start,
			End:       e.time,
			callers:   &s.callers,
			stream:    s,
		}
		s.emitHold(&s.hold, s.observer.Loan)
	}
}

// takenAt returns when the part that e gives back was taken. Its span begins at the tick before that. If the sampler
// has rested since, so has every goroutine.
func (s *stream) takenAt(e *event) int64 {
	begin := e.time - e.Span
	if first, limit := s.table.Ticks(begin, e.time); first < limit {
		return max(begin, s.table.From(first))
	}
	return begin
}

// kind returns what most of q's waiting was recorded as. A channel takes a while to show it.
func (q *queue) kind() format.QueueKind {
	if q.kinds[format.Backlog] > q.kinds[format.Pool] {
		return format.Backlog
	}
	return format.Pool
}

func (s *stream) sortedQueues() []*queue {
	byObject := func(a, b *queue) int { return cmp.Compare(a.Object, b.Object) }
	return slices.SortedFunc(maps.Values(s.queues), byObject)
}

// emitQueues emits the waits that have ended, with the holders that are known by now.
func (s *stream) emitQueues() {
	for _, q := range s.sortedQueues() {
		s.emitQueue(q, q.returned)
		horizon := q.swept
		for _, w := range q.open {
			horizon = min(horizon, w.began)
		}
		q.timeline.forget(horizon)
		if len(q.timeline.pieces) > maxUnemitted {
			q.timeline.forget(q.swept)
		}
		if len(q.open) == 0 && len(s.queues) > maxIdleQueues {
			delete(s.queues, q.Object)
		}
	}
	s.unemitted = 0
}

const maxIdleQueues = 1024

func (s *stream) emitQueue(q *queue, upTo int64) {
	if upTo > q.swept {
		sweep(&q.timeline, q.edges, q.swept, upTo, s.callers.unknown)
		q.swept = upTo
	}
	q.edges = nil
	for _, w := range q.waits {
		s.emitQueued(q, w, false)
	}
	q.waits = nil
}

// openWaits returns those of q, longest first.
func (q *queue) openWaits() []queued {
	return slices.SortedFunc(maps.Values(q.open), func(a, b queued) int {
		return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.who.ID, b.who.ID))
	})
}

// finishQueues emits all that is left, with the open waits up to the stream's end.
func (s *stream) finishQueues() {
	for _, q := range s.sortedQueues() {
		for _, h := range q.holders {
			s.edges = q.edges
			s.charge(max(q.returned, q.swept), s.now, h.Acquirer().Own, 1)
			q.edges = s.edges
			s.edges = nil
		}
		s.emitQueue(q, s.now)
		for _, w := range q.openWaits() {
			w.end = s.now
			s.emitQueued(q, w, true)
		}
	}
}

func (s *stream) emitQueued(q *queue, w queued, isOpen bool) {
	from, to := s.clip(max(w.began, s.start), w.end)
	if from >= to {
		return
	}
	out := &s.wait
	*out = Wait{
		Lock:      q.Lock,
		Queue:     q.kind(),
		Waiter:    s.callers.get(w.stack, &w.who, ""),
		Goroutine: w.who,
		Phase:     w.phase,
		Start:     from,
		End:       to,
		Age:       to - w.began,
		Cut:       w.end - max(w.began, s.start) - (to - from),
		Weight:    max(w.weight, 1),
		Nanos:     to - from,
		Thinned:   w.weight > 0,
		Open:      isOpen,
		Size:      q.size,
		Followed:  s.coverage.HasPaths(),
		Shares:    out.Shares[:0],
		analysis:  s.Analysis,
		timeline:  &q.timeline,
		cut:       to,
		rest:      s.callers.unknown,
		scale:     1,
	}
	out.Length = max(1, int64(float64(out.Nanos)/out.Weight))
	if w.others > 0 {
		out.multiply(1 + w.others)
		out.scale = out.Weight
	}
	if isOpen {
		out.Holders = q.holders
		out.InUse = w.inUse
		out.Still = s.stillSince(max(q.returned, w.began))
		out.IsHung = s.isHung(out.Still, q.slowest)
		out.HasMoved = q.slowest > 0
	}
	s.account(&q.timeline, from, to)
	out.Shares = s.sums.apportion(out.Nanos, out.Shares)
	s.observer.Queue(out)
}
