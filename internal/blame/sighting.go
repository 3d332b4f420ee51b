package blame

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Sighting is where a goroutine was at the latest look at them all.
type Sighting struct {
	Process   *Process
	Goroutine ids.Goroutine // 0 if it is not known
	Stack     *symbol.Stack // nil if it was running, and had no sample
	Time      int64
	More      int64 // goroutines at the same place, which have no sighting
	AllAsleep bool  // none of them could ever run again
}

func (s *stream) found(e *event) {
	if len(s.sightings) > 0 && s.sightings[0].Time < e.time {
		s.sightings = nil
	}
	seen := Sighting{s.process, e.by.ID, e.stack, e.time, e.Value, e.is(format.Open)}
	if seen.Goroutine == format.Nobody {
		seen.Goroutine = 0
	}
	s.sightings = append(s.sightings, seen)
}

func (s *stream) emitSightings() {
	for i := 0; i < len(s.sightings) && s.observer.Sighting != nil; i++ {
		s.observer.Sighting(&s.sightings[i])
	}
}
