package flow

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Collector adds up the time of goroutines by route. The zero Collector has seen nothing.
type Collector struct {
	strands  []*graph.Strand // in the order in which they came
	byStrand map[*graph.Strand]*account
	requests map[string]*account // by name
	routes   int

	pools    map[string]*poolUse // by class
	readings symbol.Interned[*symbol.Stack, reading]
}

// An account is the time of a strand, or of a kind of request.
type account struct {
	route
	active query.Series       // in which it had work
	inside map[string]float64 // the critical sections of each class, without waiting for anybody

	serving float64                   // of a strand's, in requests
	worked  map[ids.Goroutine]float64 // by each of a strand's first goroutines, without waiting for anybody
	server  *graph.Strand             // that has served most, of those that have had one of the requests
	client  *graph.Strand             // that has begun one of them, and handed it on
}

func newAccount() *account {
	return &account{inside: map[string]float64{}, worked: map[ids.Goroutine]float64{}}
}

// maxWorkers bounds the goroutines of a strand whose work is told apart.
const maxWorkers = 256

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
	strand  *graph.Strand // of the goroutine that was waited for; nil for none
	class   string        // of the lock or the queue; "" for none
	how     how
	isAsked bool // the waiter has asked for an answer
}

// A how says what kind of wait a turn is. Those up to joins are for a goroutine, and the rest for a thing.
type how uint8

const (
	takes    how = iota // for the other's next item or answer
	carries             // for the other, which has the task; see [leg.carrier]
	hands               // to hand the other more
	joins               // for the other to finish
	borrows             // for a pool
	locks               // asleep for a lock
	contends            // for a lock too, but spinning or runnable
	sends               // for the other end of a connection to take more
)

// An ending says what the root of a route was doing. Those up to calling take a thread, and those up to napping
// are work.
type ending uint8

const (
	running   ending = iota
	starving         // ready, and without a CPU
	calling          // the system, C or the collector
	napping          // in time.Sleep
	resting          // likewise, for so long that it has had nothing to do
	timing           // on a channel, until a timer fired
	listening        // on the network
	idling           // or it is not known
	endings
)

// A route has at most maxTurns, and there are about maxRoutes in all.
const (
	maxTurns  = 8
	maxRoutes = 1 << 16
)

// Add adds a stint.
func (c *Collector) Add(s *blame.Stint) {
	if s.Root.Doing == format.Stopped {
		return
	}
	own := c.accountOf(s)
	a := amount{nanos: float64(s.Nanos()), begin: s.Begin, end: s.End}
	span := s.Own()
	a.squares = a.nanos * float64(span.End-span.Begin)
	start := &own.route
	if s.Client != nil && s.Client != s.Strand {
		start = c.next(start, turn{strand: s.Strand, how: carries})
	}
	r, isHeldUp := c.follow(start, s)
	end := endingOf(s.Way)
	if isHeldUp && end == resting {
		end = napping
	}
	r.times[end].add(a)
	if isHeldUp || end <= napping || s.Request != "" {
		own.active.Add(s.Begin, s.End, a.nanos)
	}
	if last := len(s.Links) - 1; last >= 0 && s.Links[last].Doing == format.LockWait && s.Links[last].Target != nil {
		c.read(s.Root.Stack).confirm(s.Links[last].Target.Class)
	}
	if r != start || s.Root.Doing == format.LockWait || s.Root.Doing == format.Cond {
		return
	}
	for _, class := range c.read(s.Root.Stack).inside {
		own.inside[class] += a.nanos
	}
	if end <= napping && s.Goroutine != 0 && (len(own.worked) < maxWorkers || own.worked[s.Goroutine] > 0) {
		own.worked[s.Goroutine] += a.nanos
	}
}

func (c *Collector) accountOf(s *blame.Stint) *account {
	if c.byStrand == nil {
		c.byStrand = map[*graph.Strand]*account{}
		c.requests = map[string]*account{}
		c.pools = map[string]*poolUse{}
	}
	if c.byStrand[s.Strand] == nil {
		c.byStrand[s.Strand] = newAccount()
		c.strands = append(c.strands, s.Strand)
	}
	if s.Request == "" {
		return c.byStrand[s.Strand]
	}
	c.byStrand[s.Strand].serving += float64(s.Nanos())
	if c.requests[s.Request] == nil {
		c.requests[s.Request] = newAccount()
	}
	a := c.requests[s.Request]
	a.client = cmp.Or(s.Client, a.client)
	if a.server == nil || c.byStrand[s.Strand].serving > c.byStrand[a.server].serving {
		a.server = s.Strand
	}
	return a
}

// follow returns the route that goes on from r as s does. isHeldUp says that s has waited for more than its input.
func (c *Collector) follow(r *route, s *blame.Stint) (_ *route, isHeldUp bool) {
	turns := 0
	take := func(t turn) {
		if t != r.turn && turns < maxTurns {
			r = c.next(r, t)
			turns++
			isHeldUp = isHeldUp || t.how != takes
		}
	}
	for i := range s.Links {
		t := turnOf(&s.Links[i])
		if known := c.notePool(s, &s.Links[i]); known != nil {
			t.class, t.how = known.names, known.how()
		}
		on := s.Links[i+1:]
		if t.how == borrows && len(on) > 0 && on[0].Target == nil && graph.IsForInput(on[0].Stack) {
			t.class, t.how = "", takes // its holder has nothing to do, so nobody is kept from work
		}
		take(t)
	}
	if root := &s.Root; root.Target != nil && (root.Doing == format.Running || root.Doing == format.Runnable) {
		take(turn{class: classOf(root.Target), how: contends})
	} else if known := c.notePool(s, &graph.Link{Span: *root}); known != nil && !s.IsCut {
		take(turn{class: known.names, how: known.how()})
	}
	return r, isHeldUp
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
	t := turn{strand: l.Strand, isAsked: l.IsAsking}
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

// rest is the length from which on a sleep, or a gap in a flow's work, is idle time.
const rest = 1e9

func endingOf(w *graph.Way) ending {
	switch doing := w.Root.Doing; {
	case doing == format.TimeSleep && w.Root.End-w.Root.Begin >= rest:
		return resting
	case doing == format.TimeSleep:
		return napping
	case doing == format.Running:
		return running
	case doing == format.Runnable, doing == format.Handoff:
		return starving
	case w.IsCut, doing == format.Unknown:
		return idling
	case doing == format.Network:
		return listening
	case doing.IsSleep():
		return timing
	default:
		return calling
	}
}

// A leg is the time that has taken some turns, and had one ending.
type leg struct {
	of      *Group        // whose time it is; nil for a request's
	carrier *graph.Strand // to which a task has been handed, and whose turns these are; or nil

	turns []turn
	ending
	amount

	through  []*Limit // outermost first, but for the CPUs
	isInput  bool     // see [Model.findInput]
	isSender bool     // whoever has had it also waits for a receiver itself
}

// appendLegs appends those of r and of the routes that go on from it. turns are those that lead to r.
func (r *route) appendLegs(legs []leg, turns []turn) []leg {
	for end, a := range r.times {
		if a.nanos == 0 {
			continue
		}
		l := leg{turns: slices.Clone(turns), ending: ending(end), amount: a}
		if first := l.firstTurn(); first.how == carries {
			l.carrier, l.turns = first.strand, l.turns[1:]
		}
		legs = append(legs, l)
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
