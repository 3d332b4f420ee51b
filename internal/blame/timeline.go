package blame

import (
	"slices"
	"sort"
)

// A piece charges weight of each nanosecond in [start, end) to blame.
type piece struct {
	start, end int64
	blame      *Blame
	weight     float64
}

// A timeline is a lock's pieces in order. Two pieces either cover the same time
// or do not overlap, and the weights of any instant add up to 1 or to 0.
type timeline struct {
	pieces []piece

	// For pieces[:indexed], each blame's running total. It is built on demand.
	totals  []*tally
	byBlame map[*Blame]*tally
	indexed int
}

type tally struct {
	blame  *Blame
	pieces []int32
	sums   []float64 // sums[i] is the total of pieces[:i]
}

func (t *timeline) add(p piece) {
	if p.start < p.end {
		t.pieces = append(t.pieces, p)
	}
}

// overlap returns the pieces that touch [from, to), and the first one's index.
func (t *timeline) overlap(from, to int64) (first int, pieces []piece) {
	all := t.pieces
	if from >= to {
		return 0, nil
	}
	// Most waits are recent, so gallop back from the end.
	low := len(all)
	for step := 4; low > 0 && all[low-1].end > from; step *= 4 {
		low = max(0, low-step)
	}
	first = low + sort.Search(len(all)-low, func(i int) bool { return all[low+i].end > from })
	pieces = all[first:]
	if n := len(pieces); n > 0 && pieces[n-1].start >= to {
		pieces = pieces[:sort.Search(n, func(i int) bool { return pieces[i].start >= to })]
	}
	return first, pieces
}

// scanLimit is the most pieces that are quicker to add up than to look up.
const scanLimit = 32

// sum adds what each blame is charged in [from, to) to into.
func (t *timeline) sum(from, to int64, into *ledger) {
	first, pieces := t.overlap(from, to)
	charge := func(p *piece) { into.add(p.blame, p.weight*float64(min(p.end, to)-max(p.start, from))) }
	for ; len(pieces) > 0 && pieces[0].start < from; first, pieces = first+1, pieces[1:] {
		charge(&pieces[0])
	}
	for n := len(pieces); n > 0 && pieces[n-1].end > to; n, pieces = n-1, pieces[:n-1] {
		charge(&pieces[n-1])
	}
	if len(pieces) <= scanLimit+4*len(t.totals) {
		for i := range pieces {
			charge(&pieces[i])
		}
		return
	}
	t.index()
	for _, y := range t.totals {
		i, _ := slices.BinarySearch(y.pieces, int32(first))
		j, _ := slices.BinarySearch(y.pieces, int32(first+len(pieces)))
		into.add(y.blame, y.sums[j]-y.sums[i])
	}
}

func (t *timeline) index() {
	if t.byBlame == nil {
		t.byBlame = map[*Blame]*tally{}
	}
	for ; t.indexed < len(t.pieces); t.indexed++ {
		p := &t.pieces[t.indexed]
		y := t.byBlame[p.blame]
		if y == nil {
			y = &tally{blame: p.blame, sums: []float64{0}}
			t.byBlame[p.blame], t.totals = y, append(t.totals, y)
		}
		y.sums = append(y.sums, y.sums[len(y.pieces)]+p.weight*float64(p.end-p.start))
		y.pieces = append(y.pieces, int32(t.indexed))
	}
}

// forget drops the pieces that end by the given time, if they are half or more.
func (t *timeline) forget(before int64) {
	n := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].end > before })
	if 2*n < len(t.pieces) {
		return
	}
	var room []piece
	if 4*len(t.pieces) >= cap(t.pieces) { // a busy lock will need it again
		room = t.pieces[:0]
	}
	*t = timeline{pieces: append(room, t.pieces[n:]...)}
}

// A ledger adds up amounts by blame. It keeps them in the blames themselves, so
// only one ledger may be in use at a time.
type ledger struct {
	blames []*Blame
	total  float64
}

func (l *ledger) add(b *Blame, amount float64) {
	if amount <= 0 {
		return
	}
	if b.weight == 0 {
		l.blames = append(l.blames, b)
	}
	b.weight += amount
	l.total += amount
}

// apportion empties l into whole shares that add up to nanos exactly.
func (l *ledger) apportion(nanos int64, shares []Share) []Share {
	var sum float64
	var given int64
	scale := float64(nanos) / l.total
	for i, b := range l.blames {
		sum += b.weight
		b.weight = 0
		upTo := min(int64(sum*scale+0.5), nanos)
		if i == len(l.blames)-1 {
			upTo = nanos
		}
		if upTo > given {
			shares, given = append(shares, Share{b, upTo - given}), upTo
		}
	}
	l.blames, l.total = l.blames[:0], 0
	return shares
}
