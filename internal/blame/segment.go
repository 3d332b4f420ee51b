package blame

import (
	"cmp"
	"slices"
	"sort"
)

// A tenure is the time for which one party had a lock, alone or as a reader.
type tenure struct {
	party    *Party
	g        *goroutine // nil if nothing is known of it
	from, to int64
	thinned  bool
}

// widestCell bounds how much earlier than the truth a thinned tenure may begin.
const widestCell = 1e6

// A stall is a time when a goroutine was waiting or asleep, and so passed on the
// blame for whatever it held.
type stall struct {
	start, end int64
	lock       *lock // whose timeline accounts for [start, cut); nil for a sleep
	cut        int64
	rest       *Party // accounts for [cut, end)
}

// closeSegment charges the time since l last changed hands to its holders, and
// what they leave over to idle.
func (s *stream) closeSegment(l *lock, now int64, holders []tenure, idle *Blame) {
	from := max(l.changed, l.busy)
	l.changed, l.left = now, l.left[:0]
	if l.waiters == 0 || from >= now {
		return
	}
	before := len(l.timeline.pieces)
	from = max(from, min(s.blind, now)) // what is left out is unknown
	switch {
	case len(holders) == 0:
		l.timeline.add(piece{from, now, idle, 1})
	case len(holders) == 1 && holders[0].from <= from && holders[0].to == now && !holders[0].g.stalledAfter(from):
		l.timeline.add(piece{from, now, holders[0].party.own, 1})
	default:
		s.edges = s.edges[:0]
		for _, h := range holders {
			h.from = max(h.from, from)
			s.trace(l, h)
		}
		s.sweep(&l.timeline, from, now, idle)
	}
	s.history += len(l.timeline.pieces) - before
}

func (g *goroutine) stalledAfter(t int64) bool {
	return g != nil && len(g.stalls) > 0 && g.stalls[len(g.stalls)-1].end > t
}

// An edge is where a blame gains weight or, if that is negative, loses it again.
type edge struct {
	time   int64
	blame  *Blame
	weight float64
}

func (s *stream) span(from, to int64, b *Blame, weight float64) {
	if from < to {
		s.edges = append(s.edges, edge{from, b, weight}, edge{to, b, -weight})
	}
}

// trace adds the edges of h, with a total weight of 1 throughout. Wherever its
// goroutine was stalled, the root is that of the stall.
func (s *stream) trace(l *lock, h tenure) {
	var stalls []stall
	if h.g != nil {
		stalls = h.g.stalls
	}
	at, sure := h.from, h.from
	if h.thinned { // an earlier stall may have been over before the lock was taken
		sure = min(h.from+widestCell, h.to-1)
	}
	for _, st := range stalls[sort.Search(len(stalls), func(i int) bool { return stalls[i].end > sure }):] {
		if st.start >= h.to {
			break
		}
		start, end := max(st.start, at), min(st.end, h.to)
		if st.lock == l || start >= end {
			continue
		}
		s.span(at, start, h.party.own, 1)
		at = start
		var via *Class
		if st.lock != nil {
			via = st.lock.Class
			cut := min(max(st.cut, start), end)
			for _, p := range s.follow(&st.lock.timeline, start, cut) {
				if p.start > at {
					s.span(at, p.start, s.cast.blame(h.party, s.cast.unknown.Root, via), 1)
				}
				at = min(p.end, cut)
				s.span(max(p.start, start), at, s.cast.blame(h.party, p.blame.Root, via), p.weight)
			}
			s.span(at, cut, s.cast.blame(h.party, s.cast.unknown.Root, via), 1)
			at = cut
		}
		s.span(at, end, s.cast.blame(h.party, st.rest, via), 1)
		at = end
	}
	s.span(at, h.to, h.party.own, 1)
}

// maxFollowed bounds the pieces that one stall passes on. Otherwise a queue of
// holders on one inner lock would cost holders times releases.
const maxFollowed = 1024

// follow returns t's pieces in [from, to). If they are many it pools them, which
// keeps each root's total and blurs only when it came.
func (s *stream) follow(t *timeline, from, to int64) []piece {
	_, pieces := t.overlap(from, to)
	if len(pieces) <= maxFollowed {
		return pieces
	}
	s.account(t, from, to)
	pieces = nil
	for _, share := range s.ledger.apportion(to-from, nil) {
		pieces = append(pieces, piece{from, to, share.Blame, float64(share.Nanos) / float64(to-from)})
	}
	return pieces
}

// maxSweep bounds the pieces of one segment. Thousands of readers that a query
// tells apart would need millions; then neighbouring pieces are pooled, which
// keeps each reader's total and blurs only when it came.
const maxSweep = 1 << 16

// sweep turns s.edges into pieces. At each instant the blames share in
// proportion to their weights.
func (s *stream) sweep(t *timeline, from, to int64, idle *Blame) {
	slices.SortStableFunc(s.edges, func(a, b edge) int { return cmp.Compare(a.time, b.time) })
	type entry struct {
		blame  *Blame
		amount float64
	}
	var active []entry // blame.count spans each, of blame.weight in all
	var total float64
	spans, visits := 0, 0
	at, pooled := from, from
	emit := func() {
		active = slices.DeleteFunc(active, func(e entry) bool {
			if e.amount > 0 {
				t.add(piece{pooled, at, e.blame, e.amount / float64(at-pooled)})
			}
			if e.blame.count > 1 {
				return false
			}
			e.blame.count, e.blame.weight = 0, 0
			return true
		})
		for i := range active {
			active[i].amount = 0
		}
		pooled, visits = at, 0
	}
	for _, e := range s.edges {
		if e.time > at && spans == 0 {
			emit()
			t.add(piece{at, e.time, idle, 1})
			at, pooled, total = e.time, e.time, 0
		} else if e.time > at {
			for i, a := range active {
				if a.blame.count > 1 {
					active[i].amount += float64(e.time-at) * (a.blame.weight / total)
				}
			}
			if at, visits = e.time, visits+1; len(active) < 16 || visits*maxSweep >= len(active)*len(s.edges) {
				emit()
			}
		}
		// A count is one more than the spans, so that 0 means "not in active".
		b, step := e.blame, cmp.Compare(e.weight, 0)
		if b.count == 0 {
			b.count, active = 1, append(active, entry{blame: b})
		}
		b.count, b.weight, spans, total = b.count+step, b.weight+e.weight, spans+step, total+e.weight
	}
	emit()
	t.add(piece{at, to, idle, 1})
}
