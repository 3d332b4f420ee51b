package blame

import (
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// None is the name of a waiter, a holder or a lock that a step of a path does not have.
const None = "(none)"

// A Path says where the time of one request went. It stands for the others like it that
// the recorder did not follow.
type Path struct {
	Process   *Process
	Goroutine Goroutine
	Phase     string
	TraceID   string // of its W3C traceparent, or ""
	End       int64
	Latency   int64
	Sampled   int64  // the time that its samples cover, which is its latency on average
	Nanos     int64  // that it stands for: the sum of its steps, before any filter
	Aside     bool   // it is no work of its own, but a part of another request
	Steps     []Step // earliest first
}

// A Step is a stretch of a path that has one root. As a wait it has one share. Its lock is
// the last on the way to the root, and its waiter is the request's own goroutine if that
// was asleep.
type Step struct {
	Wait
	Hops []Hop // outermost first
}

// A Hop is a lock or a queue on the way to a root.
type Hop struct {
	Lock           *Lock
	Queue          format.QueueKind
	Waiter, Holder *Caller
}

// path tells the observer of the path that begins with the event e, which rest follows.
func (s *stream) path(e *event, rest []format.Event, c *format.Chunk, stacks []*symbol.Stack) {
	if s.observer.Path == nil || e.time <= s.from || e.time > s.to {
		return
	}
	p := &Path{
		Process:   s.process,
		Goroutine: e.by.Goroutine,
		Phase:     s.phase(),
		TraceID:   c.Texts[e.Text],
		End:       e.time,
		Latency:   e.Value,
		Aside:     e.is(format.Aside),
	}
	var hops []Hop
	for i := 0; i < len(rest) && (rest[i].Kind == format.Through || rest[i].Kind == format.Step); i++ {
		next := &rest[i]
		if next.Kind == format.Through {
			hops = append(hops, s.hop(next, &c.Locks[next.Lock], format.QueueKind(c.Texts[next.Text]), stacks))
		} else if next.Span > 0 && p.Sampled < format.MaxTime {
			way := hops[len(hops)-int(min(next.Value, int64(len(hops)))):]
			p.Steps = append(p.Steps, s.step(p, next, way, format.Doing(c.Texts[next.Text]), stacks))
			p.Sampled += next.Span
		}
	}
	if p.Sampled > 0 {
		p.weigh(e.Span)
		s.observer.Path(p)
	}
}

func (s *stream) hop(e *format.Event, entry *metadata.Lock, queue format.QueueKind, stacks []*symbol.Stack) Hop {
	waiter := stacks[e.Stack]
	holder := stacks[e.Holder]
	if queue != "" {
		waiter = waiter.Outside()
		holder = holder.Outside()
	}
	var nobody Goroutine
	return Hop{s.pathLock(entry), queue, s.callers.get(waiter, &nobody, ""), s.callers.get(holder, &nobody, "")}
}

// pathLock returns the lock or the queue of entry, which may have had no other event.
func (s *stream) pathLock(entry *metadata.Lock) *Lock {
	if q := s.queues[entry.Object]; q != nil {
		return s.named(q.Lock, entry)
	}
	return s.lock(entry).Lock
}

func (s *stream) step(p *Path, e *format.Event, way []Hop, doing format.Doing, stacks []*symbol.Stack) Step {
	if s.noLock == nil {
		s.noLock = &Lock{Class: s.callers.class(None), Process: s.process}
	}
	last := Hop{Lock: s.noLock, Holder: s.callers.get(s.callers.none, new(Goroutine), "")}
	if len(way) > 0 {
		last = way[len(way)-1]
	}
	own := s.callers.none
	if stacks[e.Holder] != nil {
		own = stacks[e.Holder].Outside()
	}
	root := s.callers.unknown
	if cause := s.callers.cause(doing, stacks[e.Stack]); cause != nil {
		root = s.callers.doing(s.callers.get(stacks[e.Stack].Outside(), new(Goroutine), ""), cause)
	} else if doing == format.Handoff {
		root = s.callers.handoff
		last.Holder = root.Holder
	}
	return Step{Hops: way, Wait: Wait{
		Lock:      last.Lock,
		Queue:     last.Queue,
		Waiter:    s.callers.get(own, &p.Goroutine, ""),
		Goroutine: p.Goroutine,
		Phase:     p.Phase,
		Length:    e.Span,
		Shares:    []Share{{Blame: s.callers.blame(last.Holder, root, nil)}},
	}}
}

// weigh spreads the steps of p over its latency, and makes them stand for so many nanoseconds.
func (p *Path) weigh(nanos int64) {
	var before int64
	part := func(whole int64) int64 { return int64(float64(whole) * (float64(before) / float64(p.Sampled))) }
	for i := range p.Steps {
		step := &p.Steps[i]
		step.Start = p.End - p.Latency + part(p.Latency)
		before += step.Length
		step.End = p.End - p.Latency + part(p.Latency)
		step.Nanos = max(part(nanos)-p.Nanos, 1)
		step.Shares[0].Nanos = step.Nanos
		step.Weight = float64(nanos) / float64(p.Sampled)
		p.Nanos += step.Nanos
	}
}
