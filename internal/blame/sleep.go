package blame

import "github.com/lcttrace/lcttrace/internal/trace/format"

// newSleep returns the sleep of the goroutine of e, with no waker.
func (s *stream) newSleep(e *event, on SleepReason, start, end int64) Sleep {
	start = max(start, s.start)
	return Sleep{
		Process:   s.process,
		Goroutine: e.by.Goroutine,
		Phase:     s.phaseAt(start),
		On:        on,
		Sleeper:   s.callers.get(e.stack, &e.by.Goroutine, ""),
		Waker:     s.callers.unknown.Holder,
		Start:     start,
		End:       end,
	}
}

// sleepInHold makes the sleep of the goroutine of e the root of whatever that holds meanwhile.
func (s *stream) sleepInHold(e *event, on SleepReason, start, end int64) {
	if s.waiters > 0 {
		root := s.callers.get(e.stack, &e.by.Goroutine, on)
		asleep := s.callers.doing(root, s.callers.cause(format.Doing(on), e.stack))
		s.block(e.by.state, blockage{start: max(start, s.start), end: end, rest: asleep})
	}
}

// emitSleep tells of a sleep that counts as w does.
func (s *stream) emitSleep(sleep Sleep, w sampledWait) {
	sleep.Start, sleep.End = s.clip(sleep.Start, sleep.End)
	sleep.Nanos = int64(min(float64(s.overlap(max(w.begin, s.start), w.end))*float64(1+w.others), format.MaxTime))
	sleep.Weight = max(w.count, float64(1+w.others))
	sleep.Sampled = w.count > 0
	if s.observer.Sleep != nil && sleep.Start < sleep.End && sleep.Nanos > 0 {
		s.observer.Sleep(new(sleep))
	}
}
