package blame

import (
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

func (s *stream) sleep(e *event, on SleepReason) {
	start := max(e.time-e.Span, s.start)
	sleep := Sleep{
		Process:   s.process,
		Goroutine: e.by.Goroutine,
		Phase:     s.phaseAt(start),
		On:        on,
		Sleeper:   s.callers.get(e.stack, &e.by.Goroutine, ""),
		Waker:     s.callers.unknown.Holder,
		Start:     start,
		End:       e.time,
		Open:      e.is(format.Open),
	}
	if sleep.Open {
		s.sleepers[e.by.ID] = sleep
		return
	}
	delete(s.sleepers, e.by.ID)
	if s.waiters > 0 {
		root := s.callers.get(e.stack, &e.by.Goroutine, on)
		asleep := s.callers.doing(root, s.callers.cause(format.Doing(on), e.stack))
		s.block(e.by.state, blockage{start: start, end: e.time, rest: asleep})
	}
	if s.wake.waker != nil && s.wake.sleeper == e.by.ID {
		sleep.Waker = s.wake.waker
		s.wake = wake{}
	}
	s.emitSleep(sleep)
}

func (s *stream) emitSleep(sleep Sleep) {
	sleep.Start, sleep.End = s.clip(sleep.Start, sleep.End)
	if s.observer.Sleep != nil && sleep.Start < sleep.End {
		s.observer.Sleep(new(sleep))
	}
}

// emitOpenSleeps counts the sleeps that have not ended up to the stream's end.
func (s *stream) emitOpenSleeps() {
	for _, id := range slices.Sorted(maps.Keys(s.sleepers)) {
		sleep := s.sleepers[id]
		sleep.End = s.now
		s.emitSleep(sleep)
	}
}
