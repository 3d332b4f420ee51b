package record

import (
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A patched runtime logs the wait graph where it cannot call the recorder. This file turns its rows
// into entries, on the writer's goroutine.

var rowKinds = [...]format.Kind{
	sample.TickRow:    format.Tick,
	sample.SpanRow:    format.Span,
	sample.GoStartRow: format.GoStart,
	sample.GoEndRow:   format.GoEnd,
}

// A drain reads one batch of rows. It looks each list of words up once.
type drain struct {
	*stream
	batch  sample.Batch
	stacks map[sample.Ref]buffer.StackID
	labels map[sample.Ref]buffer.LabelsID
}

// graph appends the rows that have been logged since the last call.
//
//go:norace
func (s *stream) graph(entries []buffer.Entry) []buffer.Entry {
	rt.Hide()
	defer rt.Show()
	rt.Drain(func(batch sample.Batch) {
		d := drain{s, batch, map[sample.Ref]buffer.StackID{}, map[sample.Ref]buffer.LabelsID{}}
		entries = slices.Grow(entries, len(batch.Rows))
		for i := range batch.Rows {
			if row := &batch.Rows[i]; row.End >= s.began {
				entries = append(entries, d.entry(row))
			}
		}
		if batch.Lost > 0 {
			s.buffers.Lose(batch.Lost, s.clock.Now())
		}
	})
	return entries
}

//go:norace
func (d *drain) entry(row *sample.Row) buffer.Entry {
	e := buffer.Entry{
		Kind:      rowKinds[row.Kind],
		Time:      row.End,
		Span:      row.End - max(row.Begin, d.began),
		Value:     int64(row.Waits),
		Goroutine: ids.Goroutine(row.Goroutine),
		Waker:     ids.Goroutine(row.Waker),
		Creator:   row.Creator,
		Stack:     d.stack(row.Stack, row.Doing),
		Holder:    d.stack(row.WakerStack, row.Doing),
		Labels:    d.labelsAt(row.Labels),
		Request:   buffer.RequestID(row.Request),
		Doing:     row.Doing,
	}
	if row.IsFolded {
		e.Flags = format.Weighted
	}
	if row.IsAsking {
		e.Flags |= format.Try
	}
	if row.Target == 0 {
		return e
	}
	if m := monitorAt(row.Target); m != nil && m.stream == d.serial {
		m.describe(&e)
		e.Flags |= buffer.FlagOf(row.Queue)
	}
	if row.GaveUp {
		e.Flags |= format.Cut
	}
	return e
}

//go:norace
func (d *drain) stack(ref sample.Ref, doing sample.Activity) buffer.StackID {
	id, known := d.stacks[ref]
	if !known && ref != 0 {
		id = d.sampledStack(d.batch.Words(ref), doing)
		d.stacks[ref] = id
	}
	return id
}

//go:norace
func (d *drain) labelsAt(ref sample.Ref) buffer.LabelsID {
	id, known := d.labels[ref]
	if !known && ref != 0 {
		id = d.buffers.Intern(rt.UnpackLabels(d.batch.Words(ref)))
		d.labels[ref] = id
	}
	return id
}

// sampledStack returns the ID of the stack of a span, or 0. Running goroutines have any number of stacks,
// so they leave half of the cache to the others. All spans leave a quarter to waiters and holders.
//
//go:norace
func (s *stream) sampledStack(pcs []uintptr, doing sample.Activity) buffer.StackID {
	if len(pcs) == 0 {
		return 0
	}
	room := uint64(stackBytes / 2)
	if doing.HasWaker() {
		room += stackBytes / 4
	}
	e := s.stacks.Get(pcs)
	if e == nil && s.stacks.Stats().Bytes >= room {
		return 0
	}
	if e == nil {
		e, _ = s.stacks.GetOrAdd(pcs, 0)
	}
	return buffer.StackID(e.ID())
}
