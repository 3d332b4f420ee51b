package blame

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The recorder counts requests once in each chunk. With the wait graph, those that cover a tick also have an event
// each. So a range has just the longer requests that overlap it. Of a chunk that it cuts, it gets a share of the
// others.

// A served is a request that has ended, and has yet to be followed.
type served struct {
	Path
	shifts []shift          // the parts of it that count, earliest first
	client *graph.Goroutine // that has begun it and handed it on; or nil
	nanos  int64            // that it stands for, if it is a run of a benchmark; or else 0
}

// A shift is a part of a request's time, and the goroutine that had it then.
type shift struct {
	stretch
	node *graph.Goroutine
}

// addShift applies a part of the request that is about to end.
func (s *stream) addShift(e *event) {
	end := e.time - e.Value
	if g := e.by.state; g.shiftsAt != e.time { // any others have lost their request
		g.shifts, g.shiftsAt = nil, e.time
	}
	node := cmp.Or(s.table.Goroutine(e.Waker, nil), s.node(e))
	e.by.state.shifts = append(e.by.state.shifts, shift{stretch{end - e.Span, end}, node})
}

// relay divides the time of a task, from its start, among the shifts that it has waited for, which come latest first.
// Of those that overlap it has waited for the last to end. Before a shift, it has waited for that one's goroutine.
func relay(shifts []shift, start int64) (parts []shift) {
	taken := int64(math.MaxInt64)
	for _, s := range shifts {
		if s.to > taken || s.to <= start {
			continue
		}
		if len(parts) > 0 {
			parts[len(parts)-1].from = s.to
		}
		parts = append(parts, shift{stretch{start, s.to}, s.node})
		taken = s.from
	}
	slices.Reverse(parts)
	return parts
}

// A tally counts the requests of one kind that have covered just one tick, in a chunk. They are a sample of
// those that have covered none.
type tally struct{ ended, inRange int }

// mostLooks bounds the ticks at which one request is followed.
const mostLooks = 512

// finishRequest applies the end of one request.
func (s *stream) finishRequest(c *scene, e *event) {
	var r served
	if g := e.by.state; g.shiftsAt == e.time {
		r.shifts, g.shifts = g.shifts, nil
	}
	switch start := e.time - e.Value; {
	case e.is(format.Weighted):
		r.nanos = e.Span
	case r.shifts == nil:
		r.shifts = []shift{{stretch{start, e.time}, s.node(e)}}
	default:
		slices.SortStableFunc(r.shifts, func(a, b shift) int { return cmp.Compare(b.to, a.to) })
		r.client = r.shifts[len(r.shifts)-1].node
		r.shifts = relay(r.shifts, start)
	}
	if first, limit := s.table.Ticks(e.time-e.Value, e.time); limit-first <= 1 {
		s.tally(e)
	}
	if len(r.shifts) == 0 || s.overlap(r.shifts[0].from, e.time) == 0 {
		return
	}
	s.anyInRange = true
	if r.nanos == 0 {
		n := s.newNote(e, e.by.Request.Name)
		n.Kind = format.Requests
		n.Start, n.End = s.clip(e.time-e.Value, e.time)
		n.Value = 1
		n.Nanos = n.End - n.Start
		n.Latency = e.Value
		n.Early = s.overlap(e.time-e.Value, e.time-e.Value+min(e.Span, e.Value))
		s.tellNote(&n)
	}
	if s.follows() {
		r.Path = s.newPath(e, c.Texts[e.Text])
		if r.nanos == 0 {
			r.Early = min(e.Span, e.Value)
		}
		s.served = append(s.served, r)
	}
}

func (s *stream) tally(e *event) {
	t := s.tallies[e.by.Request.Name]
	t.ended++
	if s.from < e.time && e.time <= s.to {
		t.inRange++
	}
	s.tallies[e.by.Request.Name] = t
}

func (s *stream) newNote(e *event, name string) Note {
	isAside := e.is(format.Aside)
	return Note{Kind: e.Kind, Process: s.process, Phase: s.phase(), Text: name, Value: e.Value, Aside: isAside}
}

func (s *stream) tellNote(n *Note) {
	if s.observer.Note != nil {
		s.observer.Note(new(*n))
	}
}

// countRequests applies a chunk's count of requests, or its peak.
func (s *stream) countRequests(c *scene, e *event) {
	n := s.newNote(e, c.Texts[e.Text])
	start := c.base + c.Start
	n.Start, n.End = s.clip(start, e.time)
	part := float64(max(n.End-n.Start, 0)) / float64(max(e.time-start, 1))
	if t := s.tallies[n.Text]; t.ended > 0 && part < 1 {
		part = float64(t.inRange) / float64(t.ended)
	} else if s.from < start+1 && e.time <= s.to && s.from < e.time {
		part = 1
	}
	switch {
	case e.Kind == format.Peak && (part > 0 || s.anyInRange):
		s.tellNote(&n)
	case e.Kind == format.Peak, e.is(format.Weighted), e.Value == 0, part == 0:
	default:
		n.Latency = e.Span / e.Value
		n.Value = int64(math.Round(part * float64(e.Value)))
		n.Nanos = int64(float64(e.Span) * (float64(n.Value) / float64(e.Value)))
		s.coverage.CountsCut = s.coverage.CountsCut || part < 1
		s.tellNote(&n)
	}
}

// endOwnWaits applies the end of a request that has waited, in a trace without the wait graph.
func (s *stream) endOwnWaits(e *event) {
	if s.from < e.time && e.time <= s.to {
		n := s.newNote(e, e.by.Request.Name)
		n.Serial = e.by.Request.Serial
		s.tellNote(&n)
	}
}

// tellPaths follows the requests that have ended by the horizon.
func (s *stream) tellPaths(horizon int64) {
	told := 0
	for ; told < len(s.served) && s.served[told].End <= horizon; told++ {
		s.follow(&s.served[told])
	}
	s.served = slices.Delete(s.served, 0, told)
}

// follow tells the path of r. Its steps stand only for their time inside the range.
func (s *stream) follow(r *served) {
	p := &r.Path
	p.Steps = s.steps[:0]
	for _, part := range r.shifts {
		first, limit := s.table.Ticks(part.from, part.to)
		most := 1 + mostLooks/len(r.shifts)
		// The time before, inside and after the range is divided apart, so that a short range has looks enough.
		for _, piece := range [...]stretch{{math.MinInt64, s.from}, {s.from, s.to}, {s.to, math.MaxInt64}} {
			for look := range s.table.Looks(first, limit, piece.from, piece.to, most, uint64(part.to)) {
				s.table.Follow(&s.way, part.node, look.Tick, part.to)
				s.addLook(r, part.node, look)
			}
		}
	}
	s.steps = p.Steps
	if p.Nanos == 0 || s.observer.Path == nil {
		return
	}
	p.spread()
	if r.nanos != 0 {
		p.scale(float64(r.nanos) / float64(p.Sampled))
	}
	s.observer.Path(p)
}

// addLook adds s.way to the steps of r, which g had at the time.
func (s *stream) addLook(r *served, g *graph.Goroutine, look graph.Look) {
	p := &r.Path
	nanos := s.overlap(look.Begin, look.End)
	p.Sampled += look.End - look.Begin
	p.Nanos += nanos
	if nanos > 0 {
		p.Looks++
	}
	if nanos > 0 && s.observer.Stint != nil && !p.Aside {
		s.strands.Name(&s.way)
		stint := graph.Stint{Strand: s.strands.Of(g), Begin: look.Begin, End: look.End, Way: &s.way}
		told := Stint{Stint: &stint, Request: p.Goroutine.Request.Name}
		if r.client != nil {
			told.Client = s.strands.Of(r.client)
		}
		s.observer.Stint(&told)
	}
	n := len(p.Steps)
	p.Steps = slices.Grow(p.Steps, 1)[:n+1]
	s.setStep(&p.Steps[n], p, &s.way)
	p.Steps[n].IsEarly = p.Early > 0 && s.table.At(look.Tick) <= p.End-p.Latency+p.Early
	p.Steps[n].IsIdle = r.client == nil && s.way.AwaitsEvent()
	if n > 0 && p.Steps[n-1].isLike(&p.Steps[n]) && (p.Steps[n-1].Nanos > 0) == (nanos > 0) {
		p.Steps = p.Steps[:n]
	}
	step := &p.Steps[len(p.Steps)-1]
	step.Length += look.End - look.Begin
	step.Nanos += nanos
	step.Shares[0].Nanos = step.Nanos
}
