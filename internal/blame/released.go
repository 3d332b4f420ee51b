package blame

import (
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// Before there was a wait graph, the traced program worked out causes, paths and sleeps for itself, and
// wrote each as events of its own. This file reads those. Nothing else knows of them.

// released is what it remembers from one event to the next.
type released struct {
	sleepers map[ids.Goroutine]Sleep // that were asleep at the latest look

	// The latest wake-up, which comes just before its sleep.
	sleeper ids.Goroutine
	waker   *Caller
}

// foreseeActivity takes in the activity with index i.
func (s *stream) foreseeActivity(c *scene, i int, e *event) {
	part := graph.Part{End: e.time - e.Value, Length: e.Span, Doing: c.doing(e), Stack: e.stack}
	part.Tick = part.End - part.Length/2
	s.foresee(&sample{part, i, e.by.state, s.lockOf(c, e.Lock), c.stacks[e.Holder], e.is(format.Weighted)})
}

// playReleased applies the event with index i.
func (s *stream) playReleased(c *scene, i int, e *event) {
	switch e.Kind {
	case format.Wake:
		s.released.sleeper = ids.Goroutine(e.Value)
		s.released.waker = s.callers.get(e.stack, &e.by.Goroutine, "")
	case format.Sleep:
		s.releasedSleep(e, SleepReason(c.Texts[e.Text]))
	case format.Path:
		s.releasedPath(c, i, e)
	}
}

func (s *stream) releasedSleep(e *event, on SleepReason) {
	r := &s.released
	sleep := s.newSleep(e, on, e.time-e.Span, e.time)
	if sleep.Open = e.is(format.Open); sleep.Open {
		if r.sleepers == nil {
			r.sleepers = map[ids.Goroutine]Sleep{}
		}
		r.sleepers[e.by.ID] = sleep
		return
	}
	delete(r.sleepers, e.by.ID)
	s.sleepInHold(e, on, sleep.Start, sleep.End)
	if r.waker != nil && r.sleeper == e.by.ID {
		sleep.Waker = r.waker
		r.waker = nil
	}
	s.emitSleep(sleep, sampledWait{begin: sleep.Start, end: sleep.End})
}

// finishReleased counts the sleeps that have not ended up to the stream's end.
func (s *stream) finishReleased() {
	for _, id := range slices.Sorted(maps.Keys(s.released.sleepers)) {
		sleep := s.released.sleepers[id]
		sleep.End = s.now
		s.emitSleep(sleep, sampledWait{begin: sleep.Start, end: sleep.End})
	}
}

// releasedPath tells of the path that begins with the event e, which has index i.
func (s *stream) releasedPath(c *scene, i int, e *event) {
	if s.observer.Path == nil || e.time <= s.from || e.time > s.to {
		return
	}
	p := s.newPath(e, c.Texts[e.Text])
	var hops []Hop
	for i++; i < len(c.Events) && (c.Events[i].Kind == format.Through || c.Events[i].Kind == format.Step); i++ {
		next := c.event(i)
		holder := c.stacks[next.Holder]
		if next.Kind == format.Through {
			hops = append(hops, s.hop(&c.Locks[next.Lock], format.QueueKind(c.Texts[next.Text]), next.stack, holder))
		} else if next.Span > 0 && p.Sampled < format.MaxTime {
			var step Step
			way := hops[len(hops)-int(min(next.Value, int64(len(hops)))):]
			s.fillStep(&step, &p, way, holder, c.doing(&next), next.stack)
			step.Length = next.Span
			step.Nanos = next.Span
			p.Steps = append(p.Steps, step)
			p.Sampled += next.Span
		}
	}
	if p.Sampled > 0 {
		p.spread()
		p.scale(float64(e.Span) / float64(p.Sampled))
		s.observer.Path(&p)
	}
}
