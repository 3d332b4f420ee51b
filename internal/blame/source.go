package blame

import (
	"slices"
	"sort"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A source puts the chunks of one stream in line.
type source struct {
	*stream
	runs   []run  // the chunks that were admitted, in order of index
	latest uint64 // the index of the one that came last
	final  bool   // it finished a file
}

// A run is chunks whose indexes follow one another.
type run struct {
	first, last   uint64
	before, after uint64 // the events of the stream up to its start, and to its end
	goesOn        bool   // a further chunk is expected: the last did not end a dump or the stream
}

// admit reports whether c is new, and deals with any break before it.
func (src *source) admit(c *format.Chunk) bool {
	start := src.base + c.Start
	previous := src.find(src.latest)
	switch {
	case previous == nil:
	case c.Marker && c.Index == src.latest && start == src.now:
	case src.find(c.Index) != nil:
		return false
	case !c.Marker && c.Index == src.latest+1 && start == src.now:
	case previous.goesOn && previous.last == src.latest && c.Index > src.latest && start >= src.now:
		src.skipTo(start, int64(c.Before-min(previous.after, c.Before)))
	default: // another dump of a flight recorder, or files out of order
		src.close()
		src.stream = src.newStream(src.process, src.base, start)
	}
	src.add(c)
	src.latest = c.Index
	src.final = c.Final
	return true
}

// skipTo notes that the chunks from now until the given time are missing.
func (src *source) skipTo(time, events int64) {
	src.lose(time)
	src.table.Lose(src.now, time)
	src.emitNote(Note{
		Kind:    format.Lost,
		Process: src.process,
		Phase:   src.phase(),
		Value:   events,
		Start:   src.now,
		End:     time,
	})
}

func (src *source) close() {
	src.finish()
	if !src.final {
		src.coverage.Truncated = true
	}
}

// search returns the place of the first run that does not end before index.
func (src *source) search(index uint64) int {
	return sort.Search(len(src.runs), func(i int) bool { return src.runs[i].last >= index })
}

// find returns the run that has index, or nil.
func (src *source) find(index uint64) *run {
	if i := src.search(index); i < len(src.runs) && src.runs[i].first <= index {
		return &src.runs[i]
	}
	return nil
}

// add adds c to the runs. A marker repeats the index of the chunk before it.
func (src *source) add(c *format.Chunk) {
	i := src.search(c.Index)
	switch {
	case src.find(c.Index) != nil:
	case i > 0 && src.runs[i-1].last+1 == c.Index && !c.Marker:
		i--
		src.runs[i].last = c.Index
	default:
		src.runs = slices.Insert(src.runs, i, run{first: c.Index, last: c.Index, before: c.Before})
	}
	r := &src.runs[i]
	r.after = c.Before + uint64(len(c.Events)) + c.Skipped.Events
	r.goesOn = !c.Final || c.Rotated
}

// addGaps adds to c what is missing between the runs. It is judged from them, and
// not as chunks come, since those of a gap may come later. What retention has
// removed before the first is no loss.
func (src *source) addGaps(c *Coverage) {
	for i := 1; i < len(src.runs); i++ {
		earlier := src.runs[i-1]
		later := src.runs[i]
		if earlier.goesOn && (later.first > earlier.last+1 || later.before > earlier.after) {
			c.Truncated = true
			c.Lost += int64(later.before - min(earlier.after, later.before))
		}
	}
}
