package flow

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Collector adds up the time of goroutines by route. The zero Collector has seen nothing.
type Collector struct {
	strands  []*graph.Strand // in the order in which they came
	byStrand map[*graph.Strand]*route
	requests map[string]*route // by name
	routes   int
}

// A route is a series of turns. It has the time that took just those, and the routes that go on from it.
type route struct {
	turn
	times [endings]amount
	next  []*route
}

// An amount is some time, and how it was spread.
type amount struct {
	nanos      float64
	squares    float64 // each nanosecond times the length of the wait that it is a part of
	begin, end int64
}

func (a *amount) add(other amount) {
	if a.nanos == 0 {
		*a = other
		return
	}
	*a = amount{a.nanos + other.nanos, a.squares + other.squares, min(a.begin, other.begin), max(a.end, other.end)}
}

// A turn is one wait on a route.
type turn struct {
	strand *graph.Strand // of the goroutine that was waited for; nil for none
	class  string        // of the lock or the queue; "" for none
	how    how
}

// A how says what kind of wait a turn is.
type how uint8

const (
	takes    how = iota // for the other's next item or answer
	hands               // to hand the other more
	joins               // for the other to finish
	borrows             // for a pool
	locks               // asleep for a lock
	contends            // for a lock too, but spinning or runnable
)

// An ending says what the root of a route was doing.
type ending uint8

const (
	working ending = iota
	napping        // in time.Sleep
	timing         // on a channel, until a timer fired
	reading        // on the network
	idling         // or it is not known
	endings
)

// A route has at most maxTurns, and there are about maxRoutes in all.
const (
	maxTurns  = 8
	maxRoutes = 1 << 16
)

// Add adds a stint.
func (c *Collector) Add(s *blame.Stint) {
	r := c.start(s)
	for i, turns := 0, 0; i < len(s.Links) && turns < maxTurns; i++ {
		if t := turnOf(&s.Links[i]); t != r.turn {
			r = c.next(r, t)
			turns++
		}
	}
	if root := &s.Root; root.Target != nil && (root.Doing == format.Running || root.Doing == format.Runnable) {
		r = c.next(r, turn{class: classOf(root.Target), how: contends})
	}
	a := amount{nanos: float64(s.Nanos()), begin: s.Begin, end: s.End}
	if len(s.Links) > 0 {
		a.squares = a.nanos * float64(s.Links[0].End-s.Links[0].Begin)
	}
	r.times[endingOf(s.Way)].add(a)
}

func (c *Collector) start(s *blame.Stint) *route {
	if c.byStrand == nil {
		c.byStrand = map[*graph.Strand]*route{}
		c.requests = map[string]*route{}
	}
	if s.Strand == nil {
		if c.requests[s.Request] == nil {
			c.requests[s.Request] = new(route)
		}
		return c.requests[s.Request]
	}
	if c.byStrand[s.Strand] == nil {
		c.byStrand[s.Strand] = new(route)
		c.strands = append(c.strands, s.Strand)
	}
	return c.byStrand[s.Strand]
}

func (c *Collector) next(r *route, t turn) *route {
	if i := slices.IndexFunc(r.next, func(next *route) bool { return next.turn == t }); i >= 0 {
		return r.next[i]
	}
	if c.routes >= maxRoutes && r.turn != (turn{}) {
		return r
	}
	c.routes++
	r.next = append(r.next, &route{turn: t})
	return r.next[len(r.next)-1]
}

func classOf(t *graph.Target) string { return cmp.Or(t.Class, symbol.Unknown) }

func turnOf(l *graph.Link) turn {
	t := turn{strand: l.Strand}
	if l.Target != nil {
		t.class = classOf(l.Target)
	}
	switch {
	case l.Doing == format.LockWait:
		t.how = locks
	case l.Target != nil && l.Target.Queue == format.Pool:
		t.how = borrows
	case l.Target != nil || l.Doing == format.ChanSend && !l.IsJoin():
		t.how = hands
	case l.IsJoin():
		t.how = joins
	}
	return t
}

func endingOf(w *graph.Way) ending {
	switch doing := w.Root.Doing; {
	case doing == format.TimeSleep:
		return napping
	case w.IsCut && doing != format.Runnable && doing != format.Running, doing == format.Unknown:
		return idling
	case doing == format.Network:
		return reading
	case doing.IsSleep():
		return timing
	default:
		return working
	}
}

// A leg is the time that has taken some turns, and had one ending.
type leg struct {
	of *Group // whose time it is; nil for a request's

	turns []turn
	ending
	amount
}

// appendLegs appends those of r and of the routes that go on from it. turns are those that lead to r.
func (r *route) appendLegs(legs []leg, turns []turn) []leg {
	for end, a := range r.times {
		if a.nanos > 0 {
			legs = append(legs, leg{nil, slices.Clone(turns), ending(end), a})
		}
	}
	for _, next := range r.next {
		legs = next.appendLegs(legs, append(turns, next.turn))
	}
	return legs
}

// firstTurn returns that of l, or the zero turn if it has none.
func (l *leg) firstTurn() turn {
	if len(l.turns) == 0 {
		return turn{}
	}
	return l.turns[0]
}

// passes reports whether l passes through the lock or the queue of that class.
func (l *leg) passes(class string) bool {
	return slices.ContainsFunc(l.turns, func(t turn) bool { return t.class == class })
}
