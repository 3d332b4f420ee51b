package writer

import (
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A builder makes records into events, and derives the tables that they need.
type builder struct {
	chunk   format.Chunk
	tables  metadata.Builder
	symbols symbols
	order   order
	buf     []byte
	open    int // waits that the last chunk left open

	locks      memo[*metadata.Lock, metadata.LockRef]
	stacks     memo[*stackcache.Entry, metadata.StackRef]
	creators   memo[uintptr, metadata.StackRef]
	labels     memo[*rt.Labels, metadata.LabelsRef]
	goroutines memo[identity, metadata.GoroutineRef]
}

type identity struct {
	id      ids.Goroutine
	creator uintptr
	labels  *rt.Labels
}

// A memo remembers references, the latest of them outside the map. The zero
// key has reference 0.
type memo[K comparable, R ~uint32] struct {
	refs map[K]R
	key  K
	ref  R
}

func (m *memo[K, R]) get(key K, add func(K) R) R {
	var none K
	if key == none {
		return 0
	}
	if key != m.key {
		ref, ok := m.refs[key]
		if !ok {
			ref = add(key)
			m.refs[key] = ref
		}
		m.key, m.ref = key, ref
	}
	return m.ref
}

func (m *memo[K, R]) reset() { *m = memo[K, R]{refs: map[K]R{}} }

func (b *builder) build(f *flusher) *chunk {
	c := &b.chunk
	c.Header, c.Events = f.header, c.Events[:0]
	b.tables.Reset(&c.Tables)
	b.locks.reset()
	b.stacks.reset()
	b.creators.reset()
	b.labels.reset()
	b.goroutines.reset()

	if f.phase != "" {
		c.Events = append(c.Events, format.Event{Kind: format.Mark, Time: c.Start, Text: b.tables.Text(f.phase)})
	}
	steps := b.plan(f)
	first := len(c.Events)
	c.Events = slices.Grow(c.Events, len(steps))[:first+len(steps)]
	for i, s := range steps {
		e := &c.Events[first+i]
		b.fill(e, f, s)
		e.Time = c.Start
		if t := s.time(f.from); t > f.from {
			e.Time = min(max(f.clock.since(t), c.Start), c.End)
		}
	}

	result := &chunk{header: c.Header, events: len(c.Events)}
	if b.buf = format.Append(b.buf[:0], c); c.Fits(len(b.buf)) {
		result.data = slices.Clone(b.buf)
	}
	return result
}

// plan returns the chunk's events as steps, in order.
func (b *builder) plan(f *flusher) []step {
	o := &b.order
	o.begin(f.from, f.to)
	wanted := waitedFor(f)
	for i := range f.records {
		r := &f.records[i]
		switch {
		case r.Kind == format.Contend:
			if o.add(r.Time, afterChange, fromRecord, i) {
				o.add(max(r.End, r.Time), rankOfEnd(r, f.from), fromEnd, i)
			}
		case wanted != nil && r.Kind != format.Retire && r.Lock != nil && !r.Lock.Full && !wanted[r.Lock.Object]:
		case r.Kind == format.Release && r.Flags&format.Read != 0 && !r.Lock.Full:
			o.add(r.Time, beforeChange, fromRecord, i)
		default:
			o.add(r.Time, change, fromRecord, i)
		}
	}
	b.open = 0
	for i := range f.open {
		if o.add(f.open[i].Time, afterChange, fromOpen, i) {
			b.open++
		}
	}
	for i, n := range f.texts {
		o.add(n.time, beforeChange, fromNote, i)
	}
	return o.sorted()
}

// rankOfEnd places a wait's enter among the events of its instant. It must
// follow its own contend.
func rankOfEnd(r *Record, from rt.Ticks) rank {
	if r.End <= max(r.Time, from) || r.Late {
		return afterChange
	}
	return change
}

// waitedFor returns the locks that have a wait in this chunk, if short waits
// were left out; the releases of the others explain nothing. Otherwise nil.
func waitedFor(f *flusher) map[ids.Object]bool {
	if f.header.MinWait == 0 {
		return nil
	}
	wanted := map[ids.Object]bool{}
	for _, records := range [][]Record{f.records, f.open} {
		for i := range records {
			if records[i].Kind == format.Contend {
				wanted[records[i].Lock.Object] = true
			}
		}
	}
	return wanted
}

func (b *builder) fill(e *format.Event, f *flusher, s step) {
	var r *Record
	switch s.source {
	case fromNote:
		n := &f.texts[s.index]
		*e = format.Event{Kind: n.kind, Span: n.span, Value: n.value}
		if format.Specs[n.kind].Text {
			e.Text = b.tables.Text(n.text)
		}
		return
	case fromOpen:
		r = &f.open[s.index]
	default:
		r = &f.records[s.index]
	}
	*e = format.Event{}
	e.Kind, e.Flags, e.Lock = r.Kind, r.Flags, b.locks.get(r.Lock, b.addLock)
	e.Goroutine = b.goroutines.get(identity{r.Goroutine, r.Creator, r.Labels}, b.addGoroutine)
	if s.source == fromEnd { // the stack is that of the contend
		e.Kind, e.Span, e.Value = format.Enter, f.clock.length(r.Span), f.clock.length(rt.Ticks(r.Value))
		return
	}
	if e.Stack = b.stacks.get(r.Stack, b.addStack); e.Stack == 0 && r.Stack != nil {
		e.Stack = b.creators.get(r.Creator, b.addSite) // the lock's method is the whole goroutine
	}
	switch r.Kind {
	case format.Contend:
		e.Flags &= format.Read | format.Thinned
		if r.Time < f.from && f.header.Index > 0 {
			e.Span = max(1, f.clock.length(f.from-r.Time))
		}
	case format.Sleep:
		e.Text = b.tables.Text(r.Sleep.String())
		fallthrough
	default:
		e.Span, e.Value = f.clock.length(r.Span), r.Value
	}
}

func (b *builder) addLock(l *metadata.Lock) metadata.LockRef { return b.tables.Lock(*l) }

func (b *builder) addStack(e *stackcache.Entry) metadata.StackRef {
	return b.addFrames(b.symbols.stack(e))
}

func (b *builder) addSite(pc uintptr) metadata.StackRef { return b.addFrames(b.symbols.site(pc)) }

func (b *builder) addGoroutine(g identity) metadata.GoroutineRef {
	return b.tables.Goroutine(metadata.Goroutine{
		ID:      g.id,
		Labels:  b.labels.get(g.labels, b.addLabels),
		Creator: b.creators.get(g.creator, b.addSite),
	})
}

func (b *builder) addLabels(l *rt.Labels) metadata.LabelsRef {
	var labels []metadata.Label
	for pair := range slices.Chunk(l.Pairs(), 2) {
		labels = append(labels, metadata.Label{Key: format.Clip(pair[0]), Value: format.Clip(pair[1])})
	}
	return b.tables.Labels(labels[:min(len(labels), format.MaxLabels)])
}

func (b *builder) addFrames(calls []call) metadata.StackRef {
	frames := make([]metadata.Frame, len(calls))
	for i, c := range calls {
		pkg := b.tables.Package(metadata.Package{Path: c.pkg, Module: b.tables.Module(c.module)})
		frames[i] = metadata.Frame{
			Function: b.tables.Function(metadata.Function{Name: c.name, File: c.file, Package: pkg}),
			Line:     uint32(min(max(c.line, 0), math.MaxInt32)),
		}
	}
	return b.tables.Stack(frames)
}
