package writer

import (
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A builder makes entries into events, and derives the tables that they need.
type builder struct {
	chunk   format.Chunk
	tables  metadata.Builder
	symbols symbols
	order   order
	buf     []byte
	known   map[metadata.Frame]bool // whose facts the chunk has
	open    int                     // waits that the last chunk left open

	locks      memo[lockKey, metadata.LockRef]
	stacks     memo[buffer.StackID, metadata.StackRef]
	creators   memo[uintptr, metadata.StackRef]
	labels     memo[buffer.LabelsID, metadata.LabelsRef]
	goroutines memo[goroutineKey, metadata.GoroutineRef]
	doings     [sample.NumActivities]metadata.TextRef
}

// The keys hold all of an entry that one reference depends on.
type (
	lockKey struct {
		object  ids.Object
		monitor buffer.MonitorSerial
		full    bool
	}
	goroutineKey struct {
		id      ids.Goroutine
		creator uintptr
		labels  buffer.LabelsID
		request buffer.RequestID
	}
)

// A memo remembers references, the latest of them outside the map.
type memo[K comparable, R ~uint32] struct {
	refs   map[K]R
	recent [16]struct {
		key K
		ref R
	}
}

// get returns the reference for key, which add makes if there is none. Equal keys
// must have one hash. The zero key has reference 0.
func (m *memo[K, R]) get(key K, hash uint64, add func() R) R {
	var none K
	if key == none {
		return 0
	}
	recent := &m.recent[hash%uint64(len(m.recent))]
	if recent.key != key {
		ref, known := m.refs[key]
		if !known {
			ref = add()
			m.refs[key] = ref
		}
		recent.key = key
		recent.ref = ref
	}
	return recent.ref
}

func (m *memo[K, R]) reset() {
	if m.refs == nil {
		m.refs = map[K]R{}
	}
	clear(m.refs)
	clear(m.recent[:])
}

func (b *builder) build(f *flusher) *chunk {
	c := &b.chunk
	c.Header = f.header
	c.Events = c.Events[:0]
	c.Omissions = omissions()
	b.tables.Reset(&c.Tables)
	b.resetFacts()
	b.locks.reset()
	b.stacks.reset()
	b.creators.reset()
	b.labels.reset()
	b.goroutines.reset()
	clear(b.doings[:])

	if f.phase != "" {
		c.Events = append(c.Events, format.Event{Kind: format.Mark, Time: c.Start, Text: b.tables.Text(f.phase)})
	}
	steps := b.fit(b.plan(f))
	first := len(c.Events)
	c.Events = slices.Grow(c.Events, len(steps))[:first+len(steps)]
	c.Goroutines = slices.Grow(c.Goroutines, b.open)
	for i, s := range steps {
		e := &c.Events[first+i]
		b.fill(e, f, s)
		e.Time = c.Start
		if t := s.time(b.order.from); t > f.from {
			e.Time = min(max(f.clock.since(t), c.Start), c.End)
		}
	}

	result := &chunk{header: c.Header, events: len(c.Events)}
	b.buf = format.Append(b.buf[:0], c)
	if c.Fits(len(b.buf)) {
		result.data = slices.Clone(b.buf)
	}
	return result
}

// fit returns as many steps as a chunk has room for, and notes the rest as lost.
func (b *builder) fit(steps []step) []step {
	const room = format.MaxEvents - 2 // for a mark and a loss
	if len(steps) <= room {
		return steps
	}
	c := &b.chunk
	lost := int64(len(steps) - room)
	c.Events = append(c.Events, format.Event{Kind: format.Lost, Time: c.Start, Span: c.End - c.Start, Value: lost})
	return steps[:room]
}

// fill sets all of e but its time.
func (b *builder) fill(e *format.Event, f *flusher, s step) {
	var entry *buffer.Entry
	switch s.source {
	case fromNote:
		n := &f.notes[s.index]
		*e = format.Event{Kind: n.Kind, Flags: n.Flags, Span: int64(n.Span), Value: n.Value}
		if format.Specs[n.Kind].Text {
			e.Text = b.tables.Text(n.Text)
		}
		return
	case fromOpen:
		entry = &f.open[s.index]
	case fromCrowd:
		entry = &f.crowds[s.index]
	default:
		entry = &f.entries[s.index]
	}
	*e = format.Event{Kind: entry.Kind, Flags: entry.Flags, Span: f.clock.length(entry.Span), Value: entry.Value}
	e.Waker = entry.Waker
	e.Lock = b.lock(f, entry)
	e.Goroutine = b.goroutine(f, entry)
	if s.source == fromEnd { // the stack is that of the contend
		e.Kind = format.Enter
		e.Value = f.clock.length(sample.Time(entry.Value))
		return
	}
	e.Stack = b.stack(f, entry.Stack)
	if e.Stack == 0 && entry.Stack != 0 && entry.Kind != format.Span && f.lookup.stack(entry.Stack) != nil {
		e.Stack = b.creator(entry.Creator) // the lock's method is the whole goroutine
	}
	e.Holder = b.stack(f, entry.Holder)
	switch entry.Kind {
	case format.Contend:
		e.Flags &= format.Read | format.Thinned
		e.Span = 0
		e.Value = 0
		if entry.Marks&buffer.OneOfMany != 0 {
			e.Value = sample.MajorEvery
		}
		if entry.Time < f.from && f.header.Index > 0 {
			e.Span = max(1, f.clock.length(f.from-entry.Time))
		}
	case format.Queued, format.Returned, format.Crowd:
		e.Text = b.tables.Text(string(format.QueueOf(buffer.FlagOf(entry.Queue))))
		switch s.source {
		case fromCrowd:
			e.Span = f.clock.length(f.to - entry.Time)
		case fromOpen:
			e.Span = f.clock.length(f.from - entry.Time)
		}
	case format.Span, format.Found:
		e.Text = b.doing(entry.Doing)
	case format.Held, format.Timed, format.Shift:
		e.Value = f.clock.length(sample.Time(entry.Value))
	case format.Finish:
		e.Text = b.tables.Text(f.lookup.spans[entry.Request].Text())
	}
}

func (b *builder) doing(a sample.Activity) metadata.TextRef {
	if b.doings[a] == 0 {
		b.doings[a] = b.tables.Text(string(buffer.DoingOf(a)))
	}
	return b.doings[a]
}

func (b *builder) lock(f *flusher, e *buffer.Entry) metadata.LockRef {
	if e.Object == 0 {
		return 0
	}
	key := lockKey{object: e.Object, monitor: e.Monitor, full: e.Marks&buffer.Full != 0}
	return b.locks.get(key, uint64(e.Object), func() metadata.LockRef { return b.tables.Lock(f.lookup.lock(e)) })
}

func (b *builder) stack(f *flusher, id buffer.StackID) metadata.StackRef {
	return b.stacks.get(id, uint64(id), func() metadata.StackRef {
		if stack := f.lookup.stack(id); stack != nil {
			return b.addFrames(b.symbols.stack(stack))
		}
		return 0
	})
}

func (b *builder) creator(pc uintptr) metadata.StackRef {
	return b.creators.get(pc, uint64(pc), func() metadata.StackRef { return b.addFrames(b.symbols.site(pc)) })
}

func (b *builder) goroutine(f *flusher, e *buffer.Entry) metadata.GoroutineRef {
	key := goroutineKey{e.Goroutine, e.Creator, e.Labels, e.Request}
	return b.goroutines.get(key, uint64(e.Goroutine), func() metadata.GoroutineRef {
		labels := b.labels.get(e.Labels, uint64(e.Labels), func() metadata.LabelsRef {
			return b.tables.Labels(f.buffers.Labels(e.Labels))
		})
		// The memo knows them all, and a second map would double the memory of a crowd.
		g := metadata.Goroutine{ID: e.Goroutine, Creator: b.creator(e.Creator), Labels: labels}
		if e.Request != 0 {
			g.Request = b.tables.Text(f.buffers.RequestName(e.Request))
			g.RequestSerial = e.Request.Serial()
		}
		b.chunk.Goroutines = append(b.chunk.Goroutines, g)
		return metadata.GoroutineRef(len(b.chunk.Goroutines) - 1)
	})
}

func (b *builder) addFrames(calls []*call) metadata.StackRef {
	frames := make([]metadata.Frame, len(calls))
	for i, c := range calls {
		if c.chunk != b.chunk.Index+1 {
			c.chunk = b.chunk.Index + 1
			c.frame = b.addFrame(c)
		}
		frames[i] = c.frame
	}
	return b.tables.Stack(frames)
}

func (b *builder) addFrame(c *call) metadata.Frame {
	pkg := b.tables.Package(metadata.Package{Path: c.pkg, Module: b.tables.Module(c.module)})
	frame := metadata.Frame{
		Function: b.tables.Function(metadata.Function{Name: c.name, File: c.file, Package: pkg}),
		Line:     uint32(min(max(c.line, 0), math.MaxInt32)),
	}
	b.addFacts(frame, c.facts)
	return frame
}

func (b *builder) resetFacts() {
	c := &b.chunk
	c.Facts = c.Facts[:0]
	c.HasFacts = catalog.IsLinked()
	b.known = map[metadata.Frame]bool{}
	if c.HasFacts != b.symbols.linked { // recording began before the main package was initialised
		b.symbols = symbols{linked: c.HasFacts}
	}
}

func (b *builder) addFacts(frame metadata.Frame, spans []catalog.Span) {
	if spans == nil || b.known[frame] {
		return
	}
	b.known[frame] = true
	for _, claims := range catalog.Select(spans, frame.Line) {
		b.chunk.Facts = append(b.chunk.Facts, format.Fact{Frame: frame, Claims: claims})
	}
}
