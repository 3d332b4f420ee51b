package blame

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A stream is the state of one process over a run of chunks.
type stream struct {
	*Analysis
	process    *Process
	base       int64 // added to the stream's own times
	start, now int64
	phase      string
	paused     int64 // in all
	minWait    int64
	blind      int64 // events before this may have been lost
	allSince   int64 // mode all has been on since then

	locks      map[ids.Object]*lock
	goroutines map[ids.Goroutine]*goroutine
	waiters    int
	history    int // pieces and stalls
	trimAt     int
	waker      struct {
		sleeper ids.Goroutine
		stack   *Stack
	}
}

func (a *Analysis) newStream(p *Process, base, start int64) *stream {
	return &stream{
		Analysis: a, process: p, base: base, start: start, now: start, blind: start, allSince: start, trimAt: maxHistory,
		locks: map[ids.Object]*lock{}, goroutines: map[ids.Goroutine]*goroutine{},
	}
}

// play applies the events of the stream's next chunk.
func (s *stream) play(c *format.Chunk) {
	stacks := s.symbols.Stacks(c)
	actors := s.actors(c, stacks)
	locks := make([]*lock, len(c.Locks))
	s.resume(c, actors)
	if s.minWait = c.MinWait; !c.All {
		s.allSince = s.base + c.End + 1
	} else {
		s.allSince = min(s.allSince, s.base+c.Start)
	}
	for i := range c.Events {
		e := &c.Events[i]
		now, a, stack := s.base+e.Time, &actors[e.Goroutine], stacks[e.Stack]
		if e.Kind > format.Claim {
			s.aside(c, e, now, a, stack)
			continue
		}
		l := locks[e.Lock]
		if l == nil {
			l = s.lock(&c.Locks[e.Lock])
			locks[e.Lock] = l
		}
		l.full = c.All && c.Locks[e.Lock].Full
		switch e.Kind {
		case format.Contend:
			s.contend(e, now, l, a, stack)
		case format.Enter:
			s.enter(e, now, l, a, stack)
		case format.Release:
			s.release(e, now, l, a, stack)
		default:
			s.claim(now, l)
		}
		if s.history > s.trimAt {
			s.trim(now)
		}
	}
	s.now = s.base + c.End
	s.trim(s.now)
	s.sweepIdle()
}

func (s *stream) actors(c *format.Chunk, stacks []*Stack) []actor {
	asked := make([]*labelValues, len(c.Labels))
	for i, labels := range c.Labels {
		asked[i] = s.cast.asked(labels)
	}
	actors := make([]actor, len(c.Goroutines))
	for i, g := range c.Goroutines[1:] {
		state := s.goroutines[g.ID]
		if state == nil {
			state = new(goroutine)
			s.goroutines[g.ID] = state
		}
		actors[i+1] = actor{Goroutine{g.ID, stacks[g.Creator], c.Labels[g.Labels], asked[g.Labels]}, state}
	}
	return actors
}

func (s *stream) lock(entry *metadata.Lock) *lock {
	l := s.locks[entry.Object]
	if l == nil {
		l = &lock{changed: s.start, freed: math.MinInt64}
		s.locks[entry.Object] = l
	}
	if l.Lock == nil || entry.Class != "" && entry.Class != l.Class.Name {
		l.Lock = &Lock{s.cast.class(cmp.Or(entry.Class, Unknown)), s.process, entry.Object}
	}
	return l
}

// resume abandons the open waits that c does not carry on.
func (s *stream) resume(c *format.Chunk, actors []actor) {
	if s.waiters == 0 {
		return
	}
	for i := 0; i < len(c.Events) && c.Events[i].Time == c.Start; i++ {
		if e := &c.Events[i]; e.Kind == format.Contend && e.Span > 0 {
			for _, w := range actors[e.Goroutine].state.waits {
				if !w.resumed && w.lock.Object == c.Locks[e.Lock].Object && s.base+e.Time-e.Span <= s.now {
					w.resumed = true
					break
				}
			}
		}
	}
	for _, w := range s.openWaits() {
		if !w.resumed {
			s.abandon(w, s.now)
		}
	}
}

// aside applies an event that is not a lock operation.
func (s *stream) aside(c *format.Chunk, e *format.Event, now int64, a *actor, stack *Stack) {
	note := Note{Kind: e.Kind, Process: s.process, Text: c.Texts[e.Text], Value: e.Value, Start: now, End: now}
	switch e.Kind {
	case format.Retire:
		if l := s.locks[c.Locks[e.Lock].Object]; l != nil {
			s.dropHolds(l, func(*Hold) bool { return true })
		}
		return
	case format.Wake:
		s.waker.sleeper, s.waker.stack = ids.Goroutine(e.Value), stack
		return
	case format.Sleep:
		s.sleep(a, stack, note.Text, max(now-e.Span, s.start), now)
		return
	case format.Lost:
		note.End += e.Span
		s.blind, s.totals.Lost = max(s.blind, note.End), s.totals.Lost+e.Value
	case format.Pause:
		note.Start -= e.Span
		s.paused += e.Span
	case format.Mark:
		if note.Text == s.phase { // each chunk repeats it
			return
		}
		s.phase = note.Text
	default:
		return
	}
	s.emitNote(&note)
}

func (s *stream) sleep(a *actor, stack *Stack, on string, start, end int64) {
	if s.waiters > 0 {
		s.stall(a.state, stall{start: start, end: end, rest: s.cast.party(stack, &a.Goroutine, on)})
	}
	nobody := s.cast.unknown.Holder.Stack
	sleep := Sleep{s.process, a.Goroutine, on, cmp.Or(stack, nobody), nobody, max(start, s.filter.from), min(end, s.filter.to)}
	if s.waker.sleeper == a.ID {
		sleep.Waker, s.waker.sleeper = cmp.Or(s.waker.stack, nobody), 0
	}
	if sleep.Start >= sleep.End || !s.filter.admitsStacks(sleep.Stack, sleep.Waker) {
		return
	}
	for _, o := range s.observers {
		if o.Sleep != nil {
			o.Sleep(&sleep)
		}
	}
}

func (s *stream) dropHolds(l *lock, doomed func(*Hold) bool) {
	if l.owned && doomed(&l.owner) {
		s.disown(l)
	}
	for _, h := range slices.Backward(l.readers) {
		if doomed(h) {
			s.dismiss(h, nil)
		}
	}
}
