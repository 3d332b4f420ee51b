package graph

import (
	"cmp"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Way is what a goroutine was waiting for at one tick. It begins with that goroutine's own span. While a span is
// a wait for a lock or a pool, it goes on to the holder, and while it is any other sleep, to whoever ended that. It
// ends at the root, which was running, was runnable, or was waiting for something other than a goroutine.
type Way struct {
	Links []Link // outermost first
	Root  Span   // format.Handoff if a lock had no holder

	IsCut bool // what the root was waiting for is not known
}

// A Link is a wait on the way to a root.
type Link struct {
	Span                  // of the goroutine that waited
	For     *Goroutine    // nil if it has not been for any
	Holder  *symbol.Stack // the call with which that released the target, if that is known
	Holders int           // that the target had then
	Strand  *Strand       // of For, once [Strands.Name] has been called
}

// IsJoin reports whether l is a wait for a goroutine to finish its part, and not for its next item.
func (l *Link) IsJoin() bool {
	return l.Doing == format.WaitGroup || l.Doing == format.Coroutine || l.isWakersLast()
}

// isWakersLast reports whether to end s was the last thing that its waker did.
func (s *Span) isWakersLast() bool {
	const moment = 1e6
	return s.Waker != nil && s.Waker.ended <= s.End+moment
}

// Own returns the span of the goroutine with which w begins.
func (w *Way) Own() *Span {
	if len(w.Links) > 0 {
		return &w.Links[0].Span
	}
	return &w.Root
}

// AwaitsEvent reports whether w is a wait for something to happen, as a long poll's is. The program's own code sleeps
// on a channel or a Cond, and has asked for nothing, unless of a goroutine that only waits for its own input. Nor is
// anybody working on what will end that, or calling a server.
func (w *Way) AwaitsEvent() bool {
	own := w.Own()
	isSleep := own.Doing == format.ChanReceive || own.Doing == format.Select || own.Doing == format.Cond
	if !isSleep || own.Stack == nil || own.Stack.Site.Origin != symbol.Main || own.IsAsking && len(w.Links) < 2 {
		return false
	}
	for i := range w.Links {
		if l := &w.Links[i]; l.Target != nil || i == 0 && l.IsJoin() || i > 0 && (l.IsAsking || !IsForInput(l.Stack)) {
			return false
		}
	}
	if root := &w.Root; root.Doing == format.Network {
		return root.Stack != nil && root.Stack.Own.Origin != symbol.Main
	}
	return w.Root.Doing.IsSleep() || w.Root.Doing == format.TimeSleep
}

// maxLinks bounds a way, since the holders of pools can wait for each other.
const maxLinks = 1024

// Follow sets w to the way from g at a tick. If g is serving a request then, that ends at until. Otherwise until is 0.
func (t *Table) Follow(w *Way, g *Goroutine, i Tick, until int64) {
	w.Links = w.Links[:0]
	if t.ticks[i].isStopped {
		w.Root = Span{Doing: format.Stopped}
		return
	}
	time := t.At(i)
	if until != 0 { // a request can be older than its goroutine
		g = cmp.Or(g.selfOrCreator(time), g)
	}
	for {
		s, index := t.spanAt(g, time)
		if s.Doing == format.Running && s.Stack == nil {
			s.Stack = g.sampleNear(index)
		}
		w.Root = s
		link := Link{Span: s}
		switch hold, holders := t.holdAt(&s, i); {
		case len(w.Links) == maxLinks || !s.isWait():
			return
		case hold != nil && hold.Goroutine != g:
			link.For = hold.Goroutine
			link.Holder = hold.Stack
			link.Holders = holders
		case s.Target != nil && s.Target.Queue == "":
			w.Root = Span{Doing: format.Handoff}
		case s.Target == nil && (s.Waker != nil || until != 0):
			link.Span = t.gather(g, index, time, until)
			link.For = link.Waker
		default:
			link.For = s.Waker
		}
		link.For = link.For.selfOrCreator(time)
		if link.For != nil || s.Target != nil {
			w.Links = append(w.Links, link)
		}
		if link.For == nil {
			return
		}
		g = link.For
		until = 0
	}
}

// isWait reports whether a goroutine could have ended s.
func (s *Span) isWait() bool {
	return s.Doing.IsSleep() || s.Doing == format.LockWait || s.Doing == format.Coroutine
}

// selfOrCreator returns g, which may be nil, if it was alive at time. Before that its creator stands for it.
func (g *Goroutine) selfOrCreator(time int64) *Goroutine {
	for links := 0; g != nil && time <= g.born; links++ {
		if g = g.parent; links == maxLinks {
			return nil
		}
	}
	return g
}

// maxGathered bounds the spans of a gathering.
const maxGathered = 128

// gather returns the last of the sleeps that follow one another at the line of g's span with index i, as when g
// collects replies. They are one sleep, which the last waker has ended. A request gathers up to its end, and that may
// be a timer's doing. Any other goroutine may just be taking one item after another. So it gathers only from
// goroutines that were alive at time, and ended with their reply.
func (t *Table) gather(g *Goroutine, i int, time, until int64) Span {
	last := g.spans[i]
	end := last.End
	for _, s := range g.spans[i+1 : min(len(g.spans), i+maxGathered)] {
		switch {
		case until != 0 && s.End > until, until == 0 && !last.isWakersLast():
			return last
		case t.after(end) != t.after(s.Begin): // it ran at a tick
			return last
		case s.Doing == format.Runnable || s.Doing == format.WorldStop:
		case s.Stack != last.Stack || s.Target != nil:
			return last
		case until == 0 && (!s.isWakersLast() || s.Waker.born >= time):
			return last
		default:
			last = s
		}
		end = s.End
	}
	return last
}
