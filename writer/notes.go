package writer

import (
	"slices"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A note is a rare event that carries text.
type note struct {
	kind  format.Kind
	time  rt.Ticks
	span  int64 // nanoseconds
	value int64
	text  string
	next  *note
}

// maxNotes bounds the notes that await a flush.
const maxNotes = 1 << 14

type noteStack struct {
	top   atomic.Pointer[note]
	count atomic.Int64
}

//go:norace
func (s *noteStack) push(n note) bool {
	if s.count.Add(1) > maxNotes {
		return false
	}
	n.time, n.text = rt.Now(), rt.Clone(format.Clip(n.text))
	for {
		if n.next = s.top.Load(); s.top.CompareAndSwap(n.next, &n) {
			return true
		}
	}
}

// drain appends the notes, oldest first.
func (s *noteStack) drain(notes []note) []note {
	s.count.Store(0)
	first := len(notes)
	for n := s.top.Swap(nil); n != nil; n = n.next {
		notes = append(notes, *n)
	}
	slices.Reverse(notes[first:])
	return notes
}
