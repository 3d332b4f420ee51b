package blame

import (
	"cmp"
	"iter"
	"slices"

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
	Woken     int64 // of all those, how many have run since, if the range goes on to the end of the trace
	AllAsleep bool  // none of them could ever run again
	Since     int64 // they have been there since then, on average; Time if that is not known

	who          Goroutine
	awaitsAnswer bool // on a channel that it has made for that
}

// askers are the functions of libraries that wait for the answer to a call.
var askers = []string{
	"net/http.(*persistConn).roundTrip",
	"net/http.(*http2ClientConn).roundTrip",
	"google.golang.org/grpc/internal/transport.(*ClientStream).waitOnHeader",
}

// IsAsking reports whether the goroutine waits for an answer, and not for something to do.
func (s *Sighting) IsAsking() bool {
	isOutside := s.Doing == format.Network || s.Doing == format.Syscall || s.Doing == format.Cgo
	return s.awaitsAnswer && !s.IsCalling() || (isOutside || s.IsCalling()) && s.IsServing()
}

// IsCalling reports whether the goroutine waits for a server, which may be keeping a long poll open.
func (s *Sighting) IsCalling() bool {
	return s.Stack != nil && slices.Contains(askers, s.Stack.Site.Name)
}

// IsServing reports whether the goroutine is in a request.
func (s *Sighting) IsServing() bool { return s.who.Request.Name != "" }

// A census has the sightings of the latest one.
type census struct {
	sightings []Sighting
	inRange   []Sighting              // of the latest that is not after the range
	woken     map[*symbol.Stack]int64 // since the latest: spans that it has seen, and that have ended
}

// wake notes that so many spans have ended.
func (c *census) wake(stack *symbol.Stack, begin, count int64) {
	if len(c.sightings) > 0 && begin < c.sightings[0].Time {
		c.woken[stack] += count
	}
}

// asleep yields the sightings of goroutines that have not run since, and their number.
func (c *census) asleep() iter.Seq2[*Sighting, int64] {
	return func(yield func(*Sighting, int64) bool) {
		for i := range c.sightings {
			seen := &c.sightings[i]
			seen.Woken = min(c.woken[seen.Stack], 1+seen.More)
			c.woken[seen.Stack] -= seen.Woken
			if count := 1 + seen.More - seen.Woken; count > 0 && seen.Since < seen.Time && !yield(seen, count) {
				return
			}
		}
	}
}

func (s *stream) found(e *event, doing format.Doing) {
	c := &s.census
	if len(c.sightings) == 0 || c.sightings[0].Time < e.time {
		c.sightings = nil
		c.woken = map[*symbol.Stack]int64{}
	}
	seen := Sighting{
		Process:   s.process,
		Goroutine: e.by.ID,
		Stack:     e.stack,
		Cut:       e.is(format.Cut) || e.stack == nil,
		Time:      e.time,
		More:      e.Value,
		AllAsleep: e.is(format.Open),
		Since:     e.time - e.Span,
		who:       e.by.Goroutine,

		awaitsAnswer: e.is(format.Try),
	}
	if seen.Cut && doing == format.Running {
		seen.Stack = cmp.Or(s.table.LatestSample(seen.Goroutine, e.time), seen.Stack)
	}
	if doing != format.Unknown {
		seen.Doing = doing
	}
	if seen.Goroutine == format.Nobody {
		seen.Goroutine = 0
	}
	c.sightings = append(c.sightings, seen)
	if e.time <= s.to {
		c.inRange = c.sightings
	}
}

// emitSightings tells where the goroutines were as the range ended. A later census says that too, if
// none of them has moved since.
func (s *stream) emitSightings() {
	sightings := s.census.inRange
	hasMoved := func(seen Sighting) bool { return seen.Since > s.to }
	if later := s.census.sightings; len(later) > 0 && !slices.ContainsFunc(later, hasMoved) {
		sightings = later
	}
	for i := 0; i < len(sightings) && s.observer.Sighting != nil; i++ {
		if s.to < s.now {
			sightings[i].Woken = 0
		}
		s.observer.Sighting(&sightings[i])
	}
}
