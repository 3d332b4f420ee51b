package writer

import (
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// purgeEvery is how often unused stacks and spare room are freed.
const purgeEvery = time.Minute

// A flusher decides which records make up the next chunk.
type flusher struct {
	notes noteStack

	header   format.Header // of the next chunk
	clock    clock
	from, to rt.Ticks // the next chunk holds what happened in [from, to)
	records  []Record
	open     []Record // waits that had not ended when they were collected
	texts    []note
	phase    string

	collected int64  // when, in nanoseconds
	purged    int64  // likewise
	pause     uint64 // ID of the last pause written
	builder   builder
}

// A chunk is an encoded format.Chunk. Outputs share it and never change it.
type chunk struct {
	data   []byte // nil if it broke the format's limits
	header format.Header
	events int
}

// closing returns the marker that finishes a file whose last chunk is c.
// If rotated, the stream goes on in another.
func (c *chunk) closing(rotated bool) []byte {
	marker := format.Closing(c.header, c.events, c.header.End, true)
	marker.Rotated = rotated
	return format.Append(nil, marker)
}

func (f *flusher) begin(h format.Header) {
	f.clock.begin()
	f.header, f.from = h, f.clock.tick
	f.header.Epoch = time.Now().UnixNano()
	f.collected, f.purged = f.clock.origin, f.clock.origin
}

// collect takes in what has been recorded, and returns how many records came
// and over what time. The order matters: whatever is missed by one step began
// after f.to, or is found by the next.
func (f *flusher) collect(w *Writer, exact bool) (records int, over time.Duration) {
	now := f.clock.sync()
	if f.to = now + 1; !exact && w.config.Grid > 0 {
		f.to = now &^ (w.config.Grid - 1)
	}
	if now < f.from-1 { // the counter was reset, as by a suspend
		f.from = now
	}
	f.to = max(f.to, f.from)
	carried := len(f.records)
	f.open = w.pending.scan(f.open[:0])
	f.records = w.buffers.drain(f.records)
	f.dropEnded()
	f.texts = f.notes.drain(f.texts)
	if n, from, to := w.buffers.losses(); n > 0 {
		// Losses go on until the drain, which is later than f.to.
		span := f.clock.length(min(to, rt.Now()) - max(from, f.from))
		f.texts = append(f.texts, note{kind: format.Lost, time: min(from, f.to-1), span: span, value: n})
	}
	over, f.collected = time.Duration(f.clock.ns-f.collected), f.clock.ns
	return len(f.records) - carried, over
}

// dropEnded removes from f.open the waits that ended during collect. A thinned
// record's time is rounded down, and so is that of its open twin.
func (f *flusher) dropEnded() {
	if len(f.open) == 0 {
		return
	}
	type wait struct {
		lock  *metadata.Lock
		began rt.Ticks
	}
	latest := make(map[ids.Goroutine]wait, len(f.open))
	for _, r := range f.open {
		latest[r.Goroutine] = wait{r.Lock, r.Time}
	}
	for i := range f.records {
		if r := &f.records[i]; r.Kind == format.Contend && latest[r.Goroutine] == (wait{r.Lock, r.Time}) {
			delete(latest, r.Goroutine)
		}
	}
	f.open = slices.DeleteFunc(f.open, func(r Record) bool { return latest[r.Goroutine] != wait{r.Lock, r.Time} })
}

// hasNews reports whether a chunk would say more than the last one did.
func (f *flusher) hasNews() bool {
	return len(f.records) > 0 || len(f.texts) > 0 || len(f.open) != f.builder.open ||
		slices.ContainsFunc(f.open, func(r Record) bool { return r.Time >= f.from })
}

// encode makes the chunk, and keeps what happened after its end for the next.
func (f *flusher) encode(stacks *stackcache.Cache) *chunk {
	h := &f.header
	h.Start, h.End = h.End, max(h.End, f.clock.since(f.to))
	f.addPauses()
	if time.Duration(f.clock.ns-f.purged) > purgeEvery {
		f.purge(stacks)
	}
	if stacks != nil {
		h.Cache = format.CacheStats(stacks.Stats())
	}
	c := f.builder.build(f)
	h.Index++
	h.Before += uint64(c.events)

	for _, n := range f.texts {
		if n.kind == format.Mark && n.time < f.to {
			f.phase = n.text
		}
	}
	f.texts = slices.DeleteFunc(f.texts, func(n note) bool { return n.time < f.to })
	later := f.records[:0] // DeleteFunc would copy every record
	for i := range f.records {
		if r := &f.records[i]; max(r.Time, r.End) >= f.to {
			later = append(later, *r)
		}
	}
	clear(f.records[len(later):]) // as with a block
	f.records = later
	f.from = f.to
	f.clock.advance()
	return c
}

// purge lets go of unused stacks, and of the room that a past burst needed.
func (f *flusher) purge(stacks *stackcache.Cache) {
	if stacks != nil {
		stacks.PurgeUnused()
	}
	f.builder.symbols.forget()
	if len(f.records) < cap(f.records)/2 {
		f.records, f.builder = slices.Clone(f.records), builder{}
	}
	f.purged = f.clock.ns
}

func (f *flusher) addPauses() {
	for _, p := range rt.Pauses(f.pause) {
		if f.pause = p.ID; p.Start >= f.clock.origin {
			f.texts = append(f.texts, note{
				kind: format.Pause, time: f.clock.tickOf(p.End), span: p.End - p.Start, value: int64(p.ID), text: p.Reason,
			})
		}
	}
}
