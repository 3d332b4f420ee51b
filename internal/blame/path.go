package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// None is the name of a waiter, a holder or a lock that a step of a path does not have.
const None = "(none)"

// A Path says where the time of one request went. It stands for the others like it that
// no tick has sampled.
type Path struct {
	Process   *Process
	Goroutine Goroutine
	Phase     string
	Span      format.OtelSpan
	Origin    int64 // time zero, in Unix nanoseconds
	End       int64
	Latency   int64
	Early     int64  // of that, the time before its handler
	Sampled   int64  // the time that its samples cover, which is its latency on average
	Nanos     int64  // that it stands for: the sum of its steps, before any filter
	Looks     int    // the ticks at which it was followed, if that is known
	Aside     bool   // it is no work of its own, but a part of another request
	Steps     []Step // earliest first
}

// A Step is a stretch of a path that has one root. As a wait it has one share. Its lock is
// the last on the way to the root, and its waiter is the request's own goroutine if that
// was asleep.
type Step struct {
	Wait
	Hops    []Hop // outermost first
	IsEarly bool  // it came before the handler
	IsIdle  bool  // see [graph.Way.AwaitsEvent]
}

// A Hop is a lock or a queue on the way to a root.
type Hop struct {
	Lock           *Lock
	Queue          format.QueueKind
	Waiter, Holder *Caller
}

// newPath returns the path of the request that ends with e, without steps.
func (s *stream) newPath(e *event, span string) Path {
	return Path{
		Process:   s.process,
		Goroutine: e.by.Goroutine,
		Phase:     s.phase(),
		Span:      format.ParseOtelSpan(span),
		Origin:    s.options.Origin,
		End:       e.time,
		Latency:   e.Value,
		Aside:     e.is(format.Aside),
	}
}

// setStep makes step the one of p that has the way, without a length. It reuses step's room.
func (s *stream) setStep(step *Step, p *Path, way *graph.Way) {
	hops := step.Hops[:0]
	var own *symbol.Stack
	for i, link := range way.Links {
		if i == 0 {
			own = link.Stack
		}
		if link.Target == nil {
			continue
		}
		hop := s.hop(&link.Target.Lock, link.Target.Queue, link.Stack, link.Holder)
		if last := len(hops) - 1; last >= 0 && hops[last].Lock == hop.Lock { // its waiters stand behind each other
			hops[last].Holder = hop.Holder
		} else {
			hops = append(hops, hop)
		}
	}
	s.fillStep(step, p, hops, own, way.Root.Doing, way.Root.Stack)
}

func (s *stream) hop(entry *metadata.Lock, queue format.QueueKind, waiter, holder *symbol.Stack) Hop {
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

// fillStep is setStep for a way whose hops are known. own is where the request was asleep, or nil if it is the root.
func (s *stream) fillStep(step *Step, p *Path, hops []Hop, own *symbol.Stack, doing format.Doing, at *symbol.Stack) {
	var nobody Goroutine
	if s.noLock == nil {
		s.noLock = &Lock{Class: s.callers.class(None), Process: s.process}
	}
	last := Hop{Lock: s.noLock, Holder: s.callers.get(s.callers.none, &nobody, "")}
	if len(hops) > 0 {
		last = hops[len(hops)-1]
	}
	root := s.callers.unknown
	if cause := s.callers.cause(doing, at); cause != nil {
		root = s.callers.doing(s.callers.get(at.Outside(), &nobody, ""), cause)
	} else if doing == format.Handoff {
		root = s.callers.handoff
		last.Holder = root.Holder
	}
	*step = Step{Hops: hops, Wait: Wait{
		Lock:      last.Lock,
		Queue:     last.Queue,
		Waiter:    s.callers.get(cmp.Or(own.Outside(), s.callers.none), &p.Goroutine, ""),
		Goroutine: p.Goroutine,
		Phase:     p.Phase,
		Weight:    1,
		Shares:    append(step.Shares[:0], Share{Blame: s.callers.blame(last.Holder, root, nil)}),
	}}
}

// isLike reports whether two steps have one way.
func (s *Step) isLike(other *Step) bool {
	return s.Waiter == other.Waiter && s.Shares[0].Blame == other.Shares[0].Blame &&
		s.IsEarly == other.IsEarly && s.IsIdle == other.IsIdle && slices.Equal(s.Hops, other.Hops)
}

// spread spreads the steps of p over its latency, in proportion to their lengths.
func (p *Path) spread() {
	var before int64
	now := func() int64 {
		return p.End - p.Latency + int64(float64(p.Latency)*(float64(before)/float64(p.Sampled)))
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		step.Start = now()
		before += step.Length
		step.End = now()
	}
}

// scale makes each step of p stand for so many times as much. The rounding keeps their sum.
func (p *Path) scale(factor float64) {
	var before int64
	p.Nanos = 0
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Nanos > 0 {
			before += step.Nanos
			step.Nanos = max(int64(min(factor*float64(before), format.MaxTime))-p.Nanos, 1)
			step.Shares[0].Nanos = step.Nanos
			step.Weight = factor
			p.Nanos += step.Nanos
		}
	}
}
