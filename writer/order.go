package writer

import (
	"math/bits"
	"slices"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A rank orders the events of one instant. Thinning makes such ties common, and the
// order of the entries cannot break them: a goroutine moves from one P's buffer to another's.
type rank uint64

const (
	beforeChange rank = iota // a reader leaves, which lets a writer in
	release                  // an exclusive holder leaves
	change                   // the lock changes hands in another way
	laterChange              // waits end without being first in their cell
	passing                  // waits begin and end
	afterChange              // waits begin

	rankBits = 3
)

type source uint8

const (
	fromEntry source = iota
	fromEnd          // of a wait's entry
	fromOpen
	fromCrowd
	fromNote
)

// A step is an event to be: when, and where to find the rest.
type step struct {
	key    uint64 // ticks since the order's start, then the rank
	index  uint32
	source source
}

func (s step) time(from sample.Time) sample.Time { return from + sample.Time(s.key>>rankBits) }

// An order sorts the steps of one chunk.
type order struct {
	from, to     sample.Time
	steps, spare []step
	latest       uint64 // key
	shuffled     bool
}

func (o *order) begin(from, to sample.Time) {
	*o = order{from: from, to: to, steps: o.steps[:0], spare: o.spare}
}

// add adds a step unless it belongs to a later chunk. One from before the order's
// start moves up to it.
func (o *order) add(t sample.Time, r rank, s source, index int) bool {
	if t >= o.to {
		return false
	}
	key := uint64(max(t-o.from, 0))<<rankBits | uint64(r)
	o.steps = append(o.steps, step{key, uint32(index), s})
	o.shuffled = o.shuffled || key < o.latest
	o.latest = key
	return true
}

// sorted is a stable radix sort: mode all brings hundreds of thousands of steps.
func (o *order) sorted() []step {
	const digit = 11
	if !o.shuffled {
		return o.steps
	}
	o.spare = slices.Grow(o.spare[:0], len(o.steps))[:len(o.steps)]
	for shift := 0; shift < bits.Len64(uint64(o.to-o.from))+rankBits; shift += digit {
		var next [1 << digit]uint32
		for _, s := range o.steps {
			next[s.key>>shift%(1<<digit)]++
		}
		var sum uint32
		for d, n := range next {
			next[d] = sum
			sum += n
		}
		for _, s := range o.steps {
			d := s.key >> shift % (1 << digit)
			o.spare[next[d]] = s
			next[d]++
		}
		o.steps, o.spare = o.spare, o.steps
	}
	return o.steps
}
