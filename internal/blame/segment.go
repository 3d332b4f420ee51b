package blame

import "sort"

// An ownership is the time for which one caller had a lock, alone or as a reader.
type ownership struct {
	caller   *Caller
	g        *goroutine // nil if nothing is known of it
	from, to int64
	blur     int64 // as in a Hold

	// What it did: these, or else all the time this, which may be nil.
	activities []activity
	cause      *Caller
}

// usualBlur is more than a cell of the grid, where a release does not give its own.
const usualBlur = 1e6

// tieBreak is more than the writer moves the events of one point apart, to keep their order.
const tieBreak = 1000

// A blockage is a time when a goroutine was waiting or asleep, and so passed on
// the blame for whatever it held.
type blockage struct {
	start, end int64
	lock       *lock // whose timeline accounts for [start, cut); nil for a sleep
	cut        int64
	rest       *Blame // accounts for [cut, end)
}

func (s *stream) block(g *goroutine, b blockage) {
	if g.blockedAfter(b.start) {
		b.start = g.blockages[len(g.blockages)-1].end
	}
	if b.start < b.end {
		g.blockages = append(g.blockages, b)
		s.history++
	}
}

func (g *goroutine) blockedAfter(t int64) bool {
	return g != nil && len(g.blockages) > 0 && g.blockages[len(g.blockages)-1].end > t
}

func (g *goroutine) blockedAt(t int64) bool {
	later := g.blockagesAfter(t)
	return len(later) > 0 && later[0].start <= t
}

// blockagesAfter returns the blockages of g, which may be nil, that end after t.
func (g *goroutine) blockagesAfter(t int64) []blockage {
	if g == nil {
		return nil
	}
	first := sort.Search(len(g.blockages), func(i int) bool { return g.blockages[i].end > t })
	return g.blockages[first:]
}

// closeSegment charges the time since l last changed hands to its owners, and
// what they leave over to idle.
func (s *stream) closeSegment(l *lock, now int64, owners []ownership, idle *Blame) {
	from := max(l.changed, l.busy)
	l.changed = now
	l.left = l.left[:0]
	if l.waiters == 0 && (!l.isAwaited || len(owners) == 0) || from >= now {
		return
	}
	before := len(l.timeline.pieces)
	from = max(from, min(s.blind, now)) // what is left out is unknown
	switch {
	case len(owners) == 0:
		l.timeline.add(Piece{from, now, idle, 1})
	case len(owners) == 1 && owners[0].ranThrough(from, now):
		l.timeline.add(Piece{from, now, s.callers.doing(owners[0].caller, owners[0].cause), 1})
	default:
		s.edges = s.edges[:0]
		for _, o := range owners {
			o.from = max(o.from, from)
			s.addOwner(l, o)
		}
		sweep(&l.timeline, s.edges, from, now, idle)
	}
	s.history += len(l.timeline.pieces) - before
}

// ranThrough reports whether o had the lock for all of a segment, doing one thing.
func (o *ownership) ranThrough(from, to int64) bool {
	return o.from <= from && o.to == to && o.activities == nil && !o.g.blockedAfter(from)
}

// charge adds the edges of one stretch of blame.
func (s *stream) charge(from, to int64, b *Blame, weight float64) {
	if from < to {
		s.edges = append(s.edges, edge{from, b, weight}, edge{to, b, -weight})
	}
}

// addOwner adds the edges of o, with a total weight of 1 throughout. Wherever its
// goroutine was blocked, the root is that of the blockage.
func (s *stream) addOwner(l *lock, o ownership) {
	sure := o.from
	if o.blur > 0 { // an earlier blockage may have been over before the lock was taken
		sure = min(o.from+o.blur, o.to-1)
	}
	at := o.from
	own := s.stretches[:0]
	for _, b := range o.g.blockagesAfter(sure) {
		if b.start >= o.to {
			break
		}
		start := max(b.start, at)
		end := min(b.end, o.to)
		if b.lock == l || start >= end {
			continue
		}
		own = append(own, stretch{at, start})
		var via *Class
		cut := start
		if b.lock != nil {
			via = b.lock.Class
			cut = min(max(b.cut, start), end)
			s.passOn(o.caller, b.lock, start, cut)
		}
		s.charge(cut, end, s.callers.blame(o.caller, b.rest, via), 1)
		at = end
	}
	own = append(own, stretch{at, max(at, o.to)})
	s.stretches = own
	s.chargeOwn(&o, s.stretches)
}

// passOn charges [from, to) to holder, with the roots of the lock that it waited for.
func (s *stream) passOn(holder *Caller, inner *lock, from, to int64) {
	unknown := s.callers.blame(holder, s.callers.unknown, inner.Class)
	at := from
	for _, p := range s.piecesIn(&inner.timeline, from, to) {
		s.charge(at, p.Start, unknown, 1)
		at = min(p.End, to)
		s.charge(max(p.Start, from), at, s.callers.blame(holder, p.Blame, inner.Class), p.Weight)
	}
	s.charge(at, to, unknown, 1)
}

// maxFollowed bounds the pieces that one blockage passes on. Otherwise a queue of
// holders on one inner lock would cost holders times releases.
const maxFollowed = 1024

// piecesIn returns t's pieces in [from, to). If they are many it pools them, which
// keeps each root's total and blurs only when it came.
func (s *stream) piecesIn(t *timeline, from, to int64) []Piece {
	_, pieces := t.overlap(from, to)
	if len(pieces) <= maxFollowed {
		return pieces
	}
	s.account(t, from, to)
	var pooled []Piece
	for _, share := range s.sums.apportion(to-from, nil) {
		pooled = append(pooled, Piece{from, to, share.Blame, float64(share.Nanos) / float64(to-from)})
	}
	return pooled
}
