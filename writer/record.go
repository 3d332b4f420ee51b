package writer

import (
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A Record is an event that a program makes for itself, with nothing looked up yet.
// Whatever it points to must never change. lcttrace's own recorder does not use it.
//
// A record of kind Contend is a whole wait, from Time to End. It becomes two
// events.
type Record struct {
	Time, End rt.Ticks
	Span      rt.Ticks
	Value     int64 // in ticks for a wait
	Lock      *metadata.Lock
	Stack     *stackcache.Entry
	Labels    *rt.Labels
	Goroutine ids.Goroutine
	Creator   uintptr // return address of the go statement
	Kind      format.Kind
	Flags     format.Flags
	Sleep     rt.SleepKind
	Late      bool // a thinned wait whose enter was not the first change in its cell
}

// maxGiven bounds the records that await a flush.
const maxGiven = 1 << 15

// given holds the records that a writer has been given.
type given struct {
	mu      rt.Mutex
	records []Record
	open    map[*Pending]Record
}

// Put adds a record to the stream, or counts it as lost.
func (w *Writer) Put(r *Record) {
	g := &w.given
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.records) == maxGiven {
		w.buffers.Lose(new(r.entry()).Events(), max(r.Time, r.End))
		return
	}
	g.records = append(g.records, *r)
	if len(g.records) == maxGiven/4 {
		w.buffers.Filling.Raise()
	}
	w.buffers.Touch()
}

// A Pending is a wait that is on show while it lasts.
type Pending struct{ given *given }

// Begin shows the wait r to every flush until [Pending.End].
func (w *Writer) Begin(r *Record) *Pending {
	g := &w.given
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == nil {
		g.open = map[*Pending]Record{}
	}
	p := &Pending{g}
	g.open[p] = *r
	w.buffers.Touch()
	return p
}

// End withdraws the wait. Its record, if there is to be one, must have been put
// first, so that no flush misses both. End does nothing if p is nil.
func (p *Pending) End() {
	if p == nil || p.given == nil {
		return
	}
	p.given.mu.Lock()
	defer p.given.mu.Unlock()
	delete(p.given.open, p)
}

// take returns the records that were put since the last call, and the open waits.
func (g *given) take() (records, open []Record) {
	g.mu.Lock()
	defer g.mu.Unlock()
	records = g.records
	g.records = nil
	return records, slices.Collect(maps.Values(g.open))
}

// entry returns all of r but what it points to.
func (r *Record) entry() buffer.Entry {
	e := buffer.Entry{
		Time:      r.Time,
		End:       r.End,
		Span:      r.Span,
		Value:     r.Value,
		Goroutine: r.Goroutine,
		Creator:   r.Creator,
		Kind:      r.Kind,
		Flags:     r.Flags,
		Sleep:     r.Sleep,
		Marks:     buffer.Given,
	}
	if r.Late {
		e.Marks |= buffer.NotFirst
	}
	if r.Lock != nil {
		e.Object = r.Lock.Object
		if r.Lock.Full {
			e.Marks |= buffer.Full
		}
	}
	return e
}
