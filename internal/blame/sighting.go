package blame

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Sighting is where a goroutine was at the latest census.
type Sighting struct {
	Process   *Process
	Goroutine ids.Goroutine // 0 if it is not known
	Stack     *symbol.Stack // nil if it was running, and had no sample
	Doing     format.Doing  // "" if it is not known
	Cut       bool          // the stack is not whole, or not its present one
	Time      int64
	More      int64 // goroutines at the same place, which have no sighting
	AllAsleep bool  // none of them could ever run again
}

func (s *stream) found(e *event, doing format.Doing) {
	if e.time > s.to {
		return
	}
	if len(s.sightings) > 0 && s.sightings[0].Time < e.time {
		s.sightings = nil
	}
	seen := Sighting{
		Process:   s.process,
		Goroutine: e.by.ID,
		Stack:     e.stack,
		Cut:       e.is(format.Cut) || e.stack == nil,
		Time:      e.time,
		More:      e.Value,
		AllAsleep: e.is(format.Open),
	}
	if doing != format.Unknown {
		seen.Doing = doing
	}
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
