package writer

import (
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A trigger asks for a dump of the ring when a wait grows past a threshold.
type trigger struct {
	threshold sample.Time // 0 for never
	every     time.Duration
	last      time.Time
	wanted    bool // a wait has crossed the threshold, and has not been dumped yet
	due       bool

	// After a dump the output follows the stream, until the long waits have ended and a
	// little after.
	following bool
	until     sample.Time
	over      bool // the next chunk is the last to follow
}

// quietFlushes without news come before the writer asks whether the program hangs.
const quietFlushes = 2

// checkTriggers reports whether a chunk must be made for a trigger's sake.
//
// A dump that would come too soon after the last is put off. Until then, and while an
// open wait has yet to reach a threshold, the writer must keep looking. But
// its timer would keep Go from ending a program whose goroutines are all asleep. The
// waits of such a program pass any threshold, so it is dumped at once and left alone.
func (w *Writer) checkTriggers() (due bool) {
	f := &w.flusher
	for _, o := range w.outputs {
		t := o.trigger
		if t == nil || t.threshold == 0 {
			continue
		}
		crossed, coming := t.examine(f)
		t.wanted = t.wanted || crossed && !t.following
		waiting := coming || t.wanted
		asleep := waiting && f.quiet >= quietFlushes && rt.AllAsleep()
		if asleep || t.wanted && (t.last.IsZero() || time.Since(t.last) >= t.every) {
			t.last = time.Now()
			t.wanted = false
			t.due = true
		}
		if waiting && !asleep {
			w.buffers.Touch()
		}
		if (t.following || t.due) && !asleep {
			w.follow(t, crossed)
		}
		due = due || crossed || t.due || t.over // even without a dump, so that a wait crosses once
	}
	return due
}

// aftermath is for how long a dump goes on once no wait is over the threshold.
const aftermath = time.Second

// follow decides whether an incident goes on. Only once its waits have ended does that need
// a timer, so it does not keep a hung program alive.
func (w *Writer) follow(t *trigger, crossed bool) {
	f := &w.flusher
	isLong := func(e buffer.Entry) bool { return e.Kind == format.Contend && e.Time+t.threshold < f.to }
	switch {
	case slices.ContainsFunc(f.open, isLong):
		t.until = 0
	case t.until == 0 || t.due || crossed:
		t.until = f.to + w.buffers.Clock.Span(aftermath)
		w.buffers.Touch()
	case f.to < t.until:
		w.buffers.Touch()
	default:
		t.over = true
	}
}

// examine reports whether a wait crosses the threshold in f's next chunk, and whether
// an open one may do so later.
func (t *trigger) examine(f *flusher) (crossed, coming bool) {
	for i := range f.entries {
		e := &f.entries[i]
		at := e.Time + t.threshold
		if e.Kind == format.Contend && f.from <= at && at < min(e.End, f.to) {
			crossed = true
		}
	}
	for i := range f.open {
		switch at := f.open[i].Time + t.threshold; {
		case f.open[i].Kind != format.Contend:
		case at >= f.to:
			coming = true
		case at >= f.from:
			crossed = true
		}
	}
	return crossed, coming
}
