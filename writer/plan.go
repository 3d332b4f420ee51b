package writer

import (
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// maxBackdating is more than thinning takes off an event's time. An event that is dated
// before its chunk is written at the chunk's start, but must keep its order there.
const maxBackdating = 20 * time.Millisecond

// plan returns the next chunk's events as steps, in order.
func (b *builder) plan(f *flusher) []step {
	o := &b.order
	o.begin(f.from-f.buffers.Clock.Span(maxBackdating), f.to)
	wanted := waitedFor(f)
	for i := range f.entries {
		e := &f.entries[i]
		full := e.Marks&buffer.Full != 0
		switch {
		case e.Kind == format.Contend:
			start, end := ranksOfWait(e, o.from)
			if o.add(e.Time, start, fromEntry, i) {
				o.add(max(e.End, e.Time), end, fromEnd, i)
			}
		case wanted != nil && (changesHands(e.Kind) || e.Kind == format.Held) && !full && !wanted[e.Object]:
		case e.Kind != format.Release:
			o.add(e.Time, change, fromEntry, i)
		case e.Flags&format.Read != 0 && !full:
			o.add(e.Time, beforeChange, fromEntry, i)
		default:
			o.add(e.Time, release, fromEntry, i)
		}
	}
	b.open = 0
	for i := range f.open {
		if o.add(f.open[i].Time, afterChange, fromOpen, i) {
			b.open++
		}
	}
	for i := range f.crowds {
		o.add(f.to-1, afterChange, fromCrowd, i)
	}
	for i, n := range f.notes {
		o.add(n.Time, beforeChange, fromNote, i)
	}
	steps := o.sorted()
	repair(steps, f.entries, f.buffers.Clock.Span(maxLateness))
	return steps
}

func changesHands(k format.Kind) bool {
	return k == format.Enter || k == format.Release || k == format.Claim
}

// ranksOfWait places a wait's contend and enter among the events of their instants.
// The enter must follow its own contend, and come before the goroutine's next.
func ranksOfWait(e *buffer.Entry, from sample.Time) (start, end rank) {
	switch {
	case e.End <= max(e.Time, from):
		return passing, passing
	case e.Marks&buffer.NotFirst != 0:
		return afterChange, laterChange
	}
	return afterChange, change
}

// waitedFor returns the locks that have a wait in this chunk, if short waits
// were left out; the releases of the others explain nothing. Otherwise nil.
func waitedFor(f *flusher) map[ids.Object]bool {
	if f.header.MinWait == 0 {
		return nil
	}
	wanted := map[ids.Object]bool{}
	for _, entries := range [][]buffer.Entry{f.entries, f.open} {
		for i := range entries {
			if entries[i].Kind == format.Contend {
				wanted[entries[i].Object] = true
			}
		}
	}
	return wanted
}

// maxLateness is more than a goroutine takes from releasing a lock to reading the
// clock, unless it loses its CPU in between.
const maxLateness = 50 * time.Microsecond
