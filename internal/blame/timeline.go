package blame

import (
	"slices"
	"sort"
)

// A timeline is a lock's pieces in order. Two pieces either cover the same time
// or do not overlap, and the weights of any instant add up to 1 or to 0.
type timeline struct {
	pieces []Piece

	// For pieces[:indexed], each blame's running total. It is built on demand.
	totals  []*prefixSums
	byBlame map[*Blame]*prefixSums
	indexed int
}

type prefixSums struct {
	blame  *Blame
	pieces []int32
	sums   []float64 // sums[i] is the total of pieces[:i]
}

func (t *timeline) add(p Piece) {
	if p.Start < p.End {
		t.pieces = append(t.pieces, p)
	}
}

// overlap returns the pieces that touch [from, to), and the first one's index.
func (t *timeline) overlap(from, to int64) (first int, pieces []Piece) {
	all := t.pieces
	if from >= to {
		return 0, nil
	}
	// Most waits are recent, so gallop back from the end.
	low := len(all)
	for step := 4; low > 0 && all[low-1].End > from; step *= 4 {
		low = max(0, low-step)
	}
	first = low + sort.Search(len(all)-low, func(i int) bool { return all[low+i].End > from })
	pieces = all[first:]
	if n := len(pieces); n > 0 && pieces[n-1].Start >= to {
		pieces = pieces[:sort.Search(n, func(i int) bool { return pieces[i].Start >= to })]
	}
	return first, pieces
}

// scanLimit is the most pieces that are quicker to add up than to look up.
const scanLimit = 32

// sum adds what each blame is charged in [from, to) to into.
func (t *timeline) sum(from, to int64, into *sums) {
	first, pieces := t.overlap(from, to)
	charge := func(p *Piece) { into.add(p.Blame, p.Weight*float64(min(p.End, to)-max(p.Start, from))) }
	// The pieces at either end count only in part.
	for len(pieces) > 0 && pieces[0].Start < from {
		charge(&pieces[0])
		pieces = pieces[1:]
		first++
	}
	for len(pieces) > 0 && pieces[len(pieces)-1].End > to {
		charge(&pieces[len(pieces)-1])
		pieces = pieces[:len(pieces)-1]
	}
	if len(pieces) <= scanLimit+4*len(t.totals) {
		for i := range pieces {
			charge(&pieces[i])
		}
		return
	}
	t.index()
	for _, prefix := range t.totals {
		i, _ := slices.BinarySearch(prefix.pieces, int32(first))
		j, _ := slices.BinarySearch(prefix.pieces, int32(first+len(pieces)))
		into.add(prefix.blame, prefix.sums[j]-prefix.sums[i])
	}
}

func (t *timeline) index() {
	if t.byBlame == nil {
		t.byBlame = map[*Blame]*prefixSums{}
	}
	for ; t.indexed < len(t.pieces); t.indexed++ {
		p := &t.pieces[t.indexed]
		prefix := t.byBlame[p.Blame]
		if prefix == nil {
			prefix = &prefixSums{blame: p.Blame, sums: []float64{0}}
			t.byBlame[p.Blame] = prefix
			t.totals = append(t.totals, prefix)
		}
		prefix.sums = append(prefix.sums, prefix.sums[len(prefix.pieces)]+p.Weight*float64(p.End-p.Start))
		prefix.pieces = append(prefix.pieces, int32(t.indexed))
	}
}

// forget drops the pieces that end by the given time, if they are half or more.
func (t *timeline) forget(before int64) {
	n := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].End > before })
	if 2*n < len(t.pieces) {
		return
	}
	var room []Piece
	if 4*len(t.pieces) >= cap(t.pieces) { // a busy lock will need it again
		room = t.pieces[:0]
	}
	*t = timeline{pieces: append(room, t.pieces[n:]...)}
}
