package graph

import (
	"iter"
	"sort"

	"github.com/lcttrace/lcttrace/ids"
)

// A tick is a sample of every goroutine. It stands for the time from its own from until that of the next.
type tick struct {
	at, from  int64
	holds     map[ids.Object]draw
	isStopped bool // the process was, for most of that time
}

// A Tick is the index of one. It is valid until [Table.Forget].
type Tick int

// AddTick adds a tick that stands for the span before it. The tick before stands for all that is left over,
// as when the sampler has rested because nothing changed.
func (t *Table) AddTick(at, span int64) {
	from := at - span
	if last := len(t.ticks) - 1; last >= 0 {
		from = max(from, t.ticks[last].at)
	}
	if from < at {
		t.ticks = append(t.ticks, tick{at: at, from: from})
		t.size++
	}
}

// Ticks returns the first of the ticks after begin, and the first after end.
func (t *Table) Ticks(begin, end int64) (first, limit Tick) { return t.after(begin), t.after(end) }

func (t *Table) after(time int64) Tick {
	return Tick(t.finger.search(len(t.ticks), func(i int) bool { return t.ticks[i].at > time }))
}

// At returns the time of a tick.
func (t *Table) At(i Tick) int64 { return t.ticks[i].at }

// From returns the start of the time that a tick stands for. For the tick that is yet to come it guesses.
func (t *Table) From(i Tick) int64 {
	if int(i) < len(t.ticks) {
		return t.ticks[i].from
	}
	if i == 0 {
		return t.now
	}
	last := t.ticks[i-1]
	return max(last.at, t.now-(last.at-last.from))
}

// A Look is a tick, and the time for which it stands in a sum.
type Look struct {
	Tick
	Begin, End int64
}

// Looks divides among its ticks the time that the ticks from first up to limit stand for, as far as that is
// within from and to. If those are more than most, it takes that many, evenly spaced from a place that seed chooses.
func (t *Table) Looks(first, limit Tick, from, to int64, most int, seed uint64) iter.Seq[Look] {
	return func(yield func(Look) bool) {
		if first >= limit {
			return
		}
		from, to := max(from, t.From(first)), min(to, t.From(limit))
		if from >= to {
			return
		}
		first, last := t.standingFor(from, first, limit), t.standingFor(to-1, first, limit)
		if int(last-first) < most {
			for i := first; i <= last && yield(Look{i, max(from, t.From(i)), min(to, t.From(i+1))}); i++ {
			}
			return
		}
		each := float64(to-from) / float64(most)
		offset := float64(mix(seed)>>11) / (1 << 53)
		for n := range most {
			look := Look{t.standingFor(from+int64(each*(float64(n)+offset)), first, last+1), 0, to}
			look.Begin = from + int64(each*float64(n))
			if n+1 < most {
				look.End = from + int64(each*float64(n+1))
			}
			if !yield(look) {
				return
			}
		}
	}
}

// standingFor returns the tick, of those from first up to limit, that stands for time.
func (t *Table) standingFor(time int64, first, limit Tick) Tick {
	later := t.ticks[first+1 : limit]
	return first + Tick(sort.Search(len(later), func(i int) bool { return later[i].from > time }))
}

// mix turns x into bits that look random.
func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x ^= x >> 32
	return x * 0xd6e8feb86659fd93
}
