package blame

import (
	"cmp"
	"slices"
)

// An edge is where a blame gains weight or, if that is negative, loses it again.
type edge struct {
	time   int64
	blame  *Blame
	weight float64
}

const (
	// maxSweep bounds the pieces of one segment. Thousands of readers that a query
	// tells apart would need millions; then neighbouring pieces are pooled, which
	// keeps each reader's total and blurs only when it came.
	maxSweep = 1 << 16

	// With fewer blames than this at a time, nothing is pooled.
	fewBlames = 16
)

// A sweeper walks the edges of one segment. While a blame is among the active,
// its weight is the sum of its open stretches, and its count is one more than
// their number.
type sweeper struct {
	timeline *timeline
	active   []activeBlame
	open     int     // stretches
	weight   float64 // of those
	at       int64
	since    int64 // the start of the pieces that are being pooled
	steps    int   // pooled so far
}

type activeBlame struct {
	*Blame
	nanos float64 // since the last pieces were added
}

// sweep turns edges into pieces of t. At each instant the blames share in
// proportion to their weights, and idle has the instants without any.
func sweep(t *timeline, edges []edge, from, to int64, idle *Blame) {
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.time, b.time) })
	s := sweeper{timeline: t, at: from, since: from}
	for _, e := range edges {
		switch {
		case e.time <= s.at:
		case s.open == 0:
			s.idleUntil(e.time, idle)
		default:
			s.advance(e.time)
			if len(s.active) < fewBlames || s.steps*maxSweep >= len(s.active)*len(edges) {
				s.addPieces()
			}
		}
		s.cross(e)
	}
	s.idleUntil(to, idle)
}

func (s *sweeper) idleUntil(time int64, idle *Blame) {
	s.addPieces()
	s.timeline.add(Piece{s.at, time, idle, 1})
	s.at = time
	s.since = time
	s.weight = 0
}

func (s *sweeper) advance(time int64) {
	for i, a := range s.active {
		if a.count > 1 {
			s.active[i].nanos += float64(time-s.at) * (a.weight / s.weight)
		}
	}
	s.at = time
	s.steps++
}

func (s *sweeper) cross(e edge) {
	b := e.blame
	if b.count == 0 {
		b.count = 1
		s.active = append(s.active, activeBlame{Blame: b})
	}
	step := cmp.Compare(e.weight, 0)
	b.count += step
	b.weight += e.weight
	s.open += step
	s.weight += e.weight
}

// addPieces adds what has been pooled, and lets go of the blames that have ended.
func (s *sweeper) addPieces() {
	kept := s.active[:0]
	for _, a := range s.active {
		if a.nanos > 0 {
			s.timeline.add(Piece{s.since, s.at, a.Blame, a.nanos / float64(s.at-s.since)})
		}
		if a.count > 1 {
			kept = append(kept, activeBlame{Blame: a.Blame})
		} else {
			a.count = 0
			a.weight = 0
		}
	}
	s.active = kept
	s.since = s.at
	s.steps = 0
}
