package writer

import (
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/stackcache"
)

// purgeEvery is how often unused stacks and spare room are freed.
const purgeEvery = time.Minute

// A flusher decides which entries make up the next chunk.
type flusher struct {
	buffers *buffer.Set
	lookup  lookup

	header   format.Header // of the next chunk
	clock    clock
	from, to sample.Time // the next chunk holds what happened in [from, to)
	entries  []buffer.Entry
	open     []buffer.Entry // waits that had not ended when they were collected
	crowds   []buffer.Entry // that stand for further such waits
	notes    []buffer.Note
	phase    string

	quiet     int    // flushes in a row that have had no news
	collected int64  // when, in nanoseconds
	spent     int64  // of CPU, by the recorder, up to the last chunk
	purged    int64  // likewise
	pause     uint64 // ID of the last pause written
	meter     meter
	schedule  schedule
	scan      scan
	builder   builder
}

// A chunk is an encoded format.Chunk. Outputs share it and never change it.
type chunk struct {
	data   []byte // nil if it broke the format's limits
	header format.Header
	events int
}

// closing returns the marker that finishes a file whose last chunk is c. If
// rotated, the stream goes on in another.
func (c *chunk) closing(rotated bool) []byte {
	marker := format.Closing(c.header, c.events, c.header.End, true)
	marker.Rotated = rotated
	marker.Classes = catalog.Classes()
	return format.Append(nil, marker)
}

func (f *flusher) begin(buffers *buffer.Set, stacks *stackcache.Cache) {
	f.buffers = buffers
	f.lookup = newLookup(stacks)
	f.clock.begin(&buffers.Clock)
	f.header = format.Header{Stream: ids.NewStream(), Epoch: time.Now().UnixNano(), Process: describeProcess()}
	f.header.Causes = rt.Instrumented
	f.header.Paths = rt.Instrumented
	f.header.Graph = rt.Instrumented
	f.meter.read() // what came before is not the stream's
	f.from = f.clock.tick
	f.schedule.last = f.from - buffers.Clock.Span(censusEvery-hangTime) // so that a short run has one
	f.collected = f.clock.origin
	f.purged = f.clock.origin
}

// collect takes in what has been recorded, and returns how many entries came from the
// goroutines and over what time. The chunk will end up to lag before now. The order of the
// steps matters: whatever one misses began after f.to, or is found by the next.
func (f *flusher) collect(why reason, lag sample.Time) (entries int, over time.Duration) {
	now := f.clock.sync()
	if now < f.from-1 { // the counter was reset, as by a suspend
		f.from = now
	}
	// In a hurry, what is held back must not be much of the whole.
	f.to = max(now+1-min(lag, (now-f.from)/4), f.from)
	carried := len(f.entries)
	if f.findOpenWaits(why) {
		f.buffers.Touch()
	}
	f.entries = f.buffers.Drain(f.entries)
	entries = len(f.entries) - carried
	if f.buffers.Graph != nil {
		f.entries = f.buffers.Graph(f.entries)
	}
	f.dropEnded()
	f.buffers.Spans(f.lookup.spans)
	f.lookup.learn(f.buffers.Names())
	f.notes = append(f.notes, f.buffers.Notes()...)
	f.noteLosses()
	over = time.Duration(f.clock.ns - f.collected)
	for _, n := range f.buffers.Requests() {
		n.Time = f.to - 1
		f.notes = append(f.notes, n)
	}
	f.collected = f.clock.ns
	return entries, over
}

func (f *flusher) noteLosses() {
	events, from, to := f.buffers.Losses()
	if events == 0 {
		return
	}
	// Losses go on until the drain, which is later than f.to.
	span := f.clock.length(min(to, f.buffers.Clock.Now()) - max(from, f.from))
	f.notes = append(f.notes, buffer.Note{
		Kind:  format.Lost,
		Time:  min(from, f.to-1),
		Span:  time.Duration(span),
		Value: events,
	})
}

// hasNews reports whether a chunk would say more than the last one did.
func (f *flusher) hasNews() bool {
	return len(f.entries) > 0 || len(f.notes) > 0 || len(f.open) != f.builder.open ||
		slices.ContainsFunc(f.open, func(e buffer.Entry) bool { return e.Time >= f.from })
}

// hasLeftovers reports whether the last chunk ended before something that is known.
func (f *flusher) hasLeftovers() bool {
	return len(f.entries) > 0 || len(f.notes) > 0 || len(f.open) != f.builder.open
}

// encode makes the chunk, and keeps what happened after its end for the next.
func (f *flusher) encode() *chunk {
	h := &f.header
	h.Start = h.End
	h.End = max(h.End, f.clock.since(f.to))
	h.Sleeps = f.buffers.Sleeps.Load()
	f.addPauses()
	h.Usage = f.meter.read()
	h.Usage.Own = f.buffers.Spent() - f.spent
	f.spent += h.Usage.Own
	if f.lookup.cache != nil {
		h.Cache = format.CacheStats(f.lookup.cache.Stats())
	}
	c := f.builder.build(f)
	h.Index++
	h.Before += uint64(c.events)
	f.dropWritten()
	f.from = f.to
	f.clock.advance()
	f.buffers.SweepLabels()
	if time.Duration(f.clock.ns-f.purged) > purgeEvery {
		f.purge()
	}
	return c
}

func (f *flusher) dropWritten() {
	for _, n := range f.notes {
		if n.Kind == format.Mark && n.Time < f.to {
			f.phase = n.Text
		}
	}
	f.notes = slices.DeleteFunc(f.notes, func(n buffer.Note) bool { return n.Time < f.to })
	later := f.entries[:0] // DeleteFunc would copy every entry
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case max(e.Time, e.End) >= f.to:
			later = append(later, *e)
		case e.Kind == format.Retire:
			f.lookup.retire(e.Object)
		case e.Kind == format.Finish:
			delete(f.lookup.spans, e.Request)
		}
	}
	f.entries = later
}

// purge lets go of unused stacks, and of the room that a past burst needed.
func (f *flusher) purge() {
	f.lookup.purge(f.entries, f.open, f.crowds)
	f.builder.symbols.forget()
	if len(f.entries) < cap(f.entries)/2 {
		f.entries = slices.Clone(f.entries)
		f.open = slices.Clone(f.open)
		f.builder = builder{open: f.builder.open}
	}
	f.purged = f.clock.ns
}

func (f *flusher) addPauses() {
	for _, p := range f.buffers.Clock.Pauses(f.pause) {
		f.pause = p.ID
		if p.Start >= f.clock.origin {
			f.notes = append(f.notes, buffer.Note{
				Kind:  format.Pause,
				Time:  f.clock.tickOf(p.End),
				Span:  time.Duration(p.End - p.Start),
				Value: int64(p.ID),
				Text:  p.Reason,
			})
		}
	}
}
