package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Cause is the kind of thing that a root was doing. The values are released.
type Cause string

// The causes.
const (
	CPU      Cause = "cpu"
	GC       Cause = "gc"
	Syscall  Cause = "syscall"
	Cgo      Cause = "cgo"
	Network  Cause = "network"
	Sleeping Cause = "sleep"
	Channel  Cause = "channel"
	Sync     Cause = "sync"
	Runnable Cause = "runnable"
	Stopped  Cause = "stopped"
)

var causes = map[format.Doing]Cause{
	format.Running:     CPU,
	format.Runnable:    Runnable,
	format.Syscall:     Syscall,
	format.Cgo:         Cgo,
	format.Network:     Network,
	format.TimeSleep:   Sleeping,
	format.ChanSend:    Channel,
	format.ChanReceive: Channel,
	format.Select:      Channel,
	format.Cond:        Sync,
	format.WaitGroup:   Sync,
	format.LockWait:    Sync,
	format.Coroutine:   Sync,
	format.Collector:   GC,
	format.WorldStop:   GC,
	format.Stopped:     Stopped,
}

// CauseOf returns the cause that stands for doing, or "" if none does.
func CauseOf(doing format.Doing) Cause { return causes[doing] }

// collectorWork are the runtime's functions in which a goroutine does the collector's work.
var collectorWork = []string{
	"runtime.gcAssistAlloc", "runtime.gcAssistAlloc1", "runtime.gcStart", "runtime.gcMarkDone",
	"runtime.deductSweepCredit", "runtime.GC",
}

// cause returns the caller that stands for doing something at stack, which may be nil.
// It returns nil for what a later release has added.
func (t *callers) cause(doing format.Doing, stack *symbol.Stack) *Caller {
	return t.causes.Get(causeKey{doing, stack}, func() *Caller {
		kind, known := causes[doing]
		if !known {
			return nil
		}
		collects := func(f symbol.Frame) bool { return slices.Contains(collectorWork, f.Name) }
		if stack != nil && slices.ContainsFunc(stack.Frames, collects) {
			kind = GC
		}
		c := t.newCaller(callerKey{stack: t.unknown.Holder.Stack}, Unknown)
		if stack != nil {
			c.Stack = stack
			c.State = Held
		}
		c.Cause = kind
		return c
	})
}

type causeKey struct {
	doing format.Doing
	stack *symbol.Stack
}

// An activity is a stretch of what a holder did, until its release comes.
type activity struct {
	lock       ids.Object
	start, end int64
	tick       int64 // at which it was seen
	head, tail int64 // as in a [graph.Part]
	cause      *Caller
	isLockWait bool
	isOld      bool // its chunk is over
}

// A hold that has no sample of its own borrows one from a hold of about its length, since a rare long hold does
// other things than the usual one. Each class of lengths goes lengthStep times as far as the last, from the usual
// length on. A sample makes its hold a little longer, so a fixed limit near that would sort holds by their samples.
const (
	lengthClasses = 4
	lengthStep    = 4

	shortHold = 128e3 // or less: the first class has all such
)

// A recent has the latest sample of each length of hold, for one class of lock and one holder.
type recent struct {
	latest [lengthClasses]*Caller
	edges  [lengthClasses]edges
	any    *Caller
	place  *symbol.Stack // where it was last seen running
	early  *symbol.Stack // likewise, by a signal whose tick came before the hold
	usual  int64         // a running median of the lengths
}

// classOf returns the class of a further hold that has lasted so long.
func (p *recent) classOf(nanos int64) (class int) {
	if step := p.usual/16 + 1e3; nanos > p.usual {
		p.usual += step
	} else {
		p.usual = max(p.usual-step, 0)
	}
	for limit := max(lengthStep*p.usual, shortHold); nanos > limit && class < lengthClasses-1; limit *= lengthStep {
		class++
	}
	return class
}

type recentKey struct {
	class  *Class
	holder symbol.Frame
}

func (p *recent) add(length int, cause *Caller) {
	p.latest[length] = cause
	p.any = cause
}

func (p *recent) draw(length int) *Caller {
	if p.latest[length] != nil {
		return p.latest[length]
	}
	return p.any
}

func (s *stream) recentOf(l *lock, holder *symbol.Stack) *recent {
	if holder == nil {
		return new(recent)
	}
	key := recentKey{l.Class, holder.Site}
	if l.recent == nil || l.recentKey != key {
		l.recentKey = key
		l.recent = s.recents.Get(key, func() *recent { return new(recent) })
	}
	return l.recent
}

// usualTick is the time that one sample stands for, once the ticks have slowed down.
const usualTick = 2e6

// A sample is a part of a hold that somebody waited for.
type sample struct {
	graph.Part
	event        int // its index
	g            *goroutine
	lock         *lock
	holder       *symbol.Stack
	isUnreleased bool // the release is not in the trace
}

// foresee takes in a sample before the events of its chunk are played. So a release
// finds its own, whatever their order, and the holds before the first sample can borrow it.
func (s *stream) foresee(x *sample) {
	if x.isUnreleased {
		s.samples = append(s.samples, *x)
	}
	cause := s.causeOf(x)
	if cause == nil || x.holder == nil {
		return
	}
	s.countSamples(x.holder.Site.Site(), x.Length)
	if outside := x.holder.Outside(); outside != x.holder { // as the holder of a pool is named
		s.countSamples(outside.Site.Site(), x.Length)
	}
	isLockWait := x.Doing == format.LockWait
	if p := s.recentOf(x.lock, x.holder); p.any == nil && !isLockWait {
		p.any = cause
	}
	if !x.isUnreleased {
		a := activity{x.lock.Object, x.End - x.Length, x.End, x.Tick, x.Head, x.Tail, cause, isLockWait, false}
		x.g.activities = append(x.g.activities, a)
	}
}

// causeOf returns the cause of x, or nil if that only says where such holds compute. One that was running
// and has no stack borrows the latest of its holder. A signal's flight moves every sample towards the end of its hold.
// So those that it takes past the end are made up for by those that it brings in at the beginning.
func (s *stream) causeOf(x *sample) *Caller {
	if x.Doing != format.Running {
		return s.callers.cause(x.Doing, x.Stack)
	}
	p := s.recentOf(x.lock, x.holder)
	p.place = cmp.Or(x.Stack, p.place)
	switch {
	case x.Length == 0:
		p.early = cmp.Or(x.Stack, p.early)
		return nil
	case x.IsLate:
		return s.callers.cause(x.Doing, cmp.Or(p.early, p.place))
	default:
		return s.callers.cause(x.Doing, p.place)
	}
}

const maxSampledSites = 1 << 14

func (s *stream) countSamples(holder symbol.Site, nanos int64) {
	if samples := s.coverage.Samples; len(samples) < maxSampledSites || samples[holder] > 0 {
		samples[holder] += max(1, nanos/usualTick)
	}
}

// lendSamples offers the first of the samples, which are of holds without a release, to the holds that follow
// the event with index i. It returns the rest.
func (s *stream) lendSamples(samples []sample, i int) []sample {
	for ; len(samples) > 0 && samples[0].event <= i; samples = samples[1:] {
		if x := &samples[0]; s.causeOf(x) != nil {
			s.recentOf(x.lock, x.holder).add(0, s.causeOf(x))
		}
	}
	return samples
}

// takeActivities removes and returns those of g on l that have ended by now, in order.
func (g *goroutine) takeActivities(l *lock, now int64) (taken []activity) {
	if len(g.activities) == 0 || g.activities[0].end > now {
		return nil
	}
	g.activities = slices.DeleteFunc(g.activities, func(a activity) bool {
		if a.lock == l.Object && a.end <= now {
			taken = append(taken, a)
			return true
		}
		return false
	})
	slices.SortStableFunc(taken, func(a, b activity) int { return cmp.Compare(a.end, b.end) })
	return taken
}

// explain finds what the goroutine of o did while it had l.
func (s *stream) explain(o *ownership, l *lock, holder *symbol.Stack) {
	own := o.g.takeActivities(l, o.to)
	nanos := o.to - o.from
	if nanos <= o.blur { // all that is known is that it was short
		nanos = 0
	}
	p := s.recentOf(l, holder)
	length := p.classOf(nanos)
	isLong := length > 0 || nanos > 0 && p.usual > shortHold
	// A short hold borrows even if it has a sample. Longer ones are likelier to have one,
	// so they would count twice: for themselves, and for those that borrow from them.
	o.cause = p.draw(length)
	for _, a := range own {
		explained := a.isLockWait && o.blur == 0 || o.g.blockedAt(a.tick)
		if explained || isLong && a.end < o.from-o.blur {
			continue
		}
		p.add(length, a.cause)
		if isLong {
			a.start = min(max(a.start, o.from), a.end)
			o.activities = append(o.activities, a)
		}
	}
	switch {
	case len(o.activities) == 0 && o.to-o.from > 4*longestTick: // it must have had samples, and lost them
		o.cause = nil
	case isLong:
		o.activities = p.edges[length].mend(o.activities, o.from, o.to)
	}
}

// longestTick is more than the time between two samples, while waiters come and go.
const longestTick = 12e6

// A stretch is a time for which an owner was not blocked.
type stretch struct{ from, to int64 }

// chargeOwn divides the stretches among the activities of o, in order and in proportion.
// If those fall well short, the rest is unknown. It goes first: the oldest are lost first.
func (s *stream) chargeOwn(o *ownership, stretches []stretch) {
	if len(o.activities) == 0 {
		for _, own := range stretches {
			s.charge(own.from, own.to, s.callers.doing(o.caller, o.cause), 1)
		}
		return
	}
	var total, sampled int64
	for _, own := range stretches {
		total += own.to - own.from
	}
	for _, a := range o.activities {
		sampled += max(a.end-a.start, 1)
	}
	activities := o.activities
	if missing := total - sampled; missing > max(longestTick, total/16) {
		activities = slices.Insert(activities, 0, activity{end: missing})
		sampled = total
	}
	var weighed, given int64
	for _, a := range activities {
		weighed += max(a.end-a.start, 1)
		upTo := int64(float64(total) * (float64(weighed) / float64(sampled)))
		stretches = s.chargeFirst(stretches, upTo-given, s.callers.doing(o.caller, a.cause))
		given = upTo
	}
}

// chargeFirst charges b with the first nanos of stretches, and returns what is left of them.
func (s *stream) chargeFirst(stretches []stretch, nanos int64, b *Blame) []stretch {
	for len(stretches) > 0 && nanos > 0 {
		first := &stretches[0]
		end := min(first.to, first.from+nanos)
		s.charge(first.from, end, b, 1)
		nanos -= end - first.from
		first.from = end
		if first.from == first.to {
			stretches = stretches[1:]
		}
	}
	return stretches
}
