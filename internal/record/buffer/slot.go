package buffer

import (
	"slices"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A Slot is the place where a wait is on show while it lasts. It belongs to one
// waiter at a time, and may be used again. The zero Slot is ready.
type Slot struct {
	// The owner sets these before Open, and leaves them alone until Close. The
	// goroutine keeps its labels alive for that long anyway.
	Entry  Entry
	Labels *rt.Labels

	// A lock without a monitor has no ID to put in Entry, so the slot has its address and a pointer
	// to it. The pointer would hide the waiter from Go's leak profile, so the first scan clears it.
	Addr        sample.Addr
	Unmonitored atomic.Pointer[int32]

	// state counts up, so that a reader can tell one use from the next. Modulo
	// phases it is one of the constants below.
	state uint32
	idle  bool  // the writer's own: the last scan found it vacant
	next  *Slot // among those that are yet to be scanned
}

const (
	unlisted = iota // the writer does not know of it
	open
	vacant

	phases = 4
)

type slots struct {
	fresh  atomic.Pointer[Slot]
	listed atomic.Int64

	all []*Slot // the writer's own
}

// Open shows the slot's wait to every scan until [Slot.Close].
//
//go:norace
func (s *Set) Open(slot *Slot) {
	old := atomic.LoadUint32(&slot.state)
	opened := old&^(phases-1) + phases + open
	if old%phases != vacant || !atomic.CompareAndSwapUint32(&slot.state, old, opened) {
		atomic.StoreUint32(&slot.state, opened)
		s.slots.list(slot)
	}
	s.Touch()
}

//go:norace
func (t *slots) list(slot *Slot) {
	t.listed.Add(1)
	for {
		slot.next = t.fresh.Load()
		if t.fresh.CompareAndSwap(slot.next, slot) {
			return
		}
	}
}

// Close withdraws the wait. Its entry, if there is to be one, must have been put.
//
//go:norace
func (slot *Slot) Close() {
	rt.Publish(&slot.state, slot.state-open+vacant)
	slot.Labels = nil
	if slot.Entry.Object == 0 {
		slot.Unmonitored.Store(nil)
	}
}

// Scan yields the waits that are open. It lets go of the slots that it finds
// vacant twice running.
//
//go:norace
func (s *Set) Scan(yield func(*Entry)) {
	t := &s.slots
	t.all = slices.Grow(t.all, max(0, int(t.listed.Load())-len(t.all)))
	for slot := t.fresh.Swap(nil); slot != nil; {
		t.all = append(t.all, slot)
		next := slot.next
		slot.next = nil
		slot = next
	}
	var e Entry
	kept := t.all[:0]
	for _, slot := range t.all {
		state := atomic.LoadUint32(&slot.state)
		wasIdle := slot.idle
		slot.idle = state%phases == vacant
		if wasIdle && slot.idle && atomic.CompareAndSwapUint32(&slot.state, state, state-vacant+unlisted) {
			t.listed.Add(-1)
			continue
		}
		kept = append(kept, slot)
		e = slot.Entry
		labels := slot.Labels
		if state%phases == open && e.Object == 0 && s.Adopt != nil {
			s.Adopt(slot, &e)
		}
		// The copy is whole if the state has not moved on. A swap says so with a fence.
		if state%phases == open && e.Object != 0 && atomic.CompareAndSwapUint32(&slot.state, state, state) {
			e.Labels = s.Intern(labels)
			yield(&e)
		}
	}
	clear(t.all[len(kept):])
	t.all = kept
	if len(kept) < cap(kept)/4 {
		t.all = slices.Clone(kept)
	}
	if s.Waiters != nil {
		s.Waiters(yield)
	}
}
