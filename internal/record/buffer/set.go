package buffer

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Set is the buffers of one stream.
type Set struct {
	Clock Clock

	// News is raised by the first event after Rearm, and Filling when a quarter of
	// the room is gone. That leaves the rest for the time that a flush takes.
	News    *rt.Bell
	Filling *rt.Alarm

	// Flushing is locked for each flush that nobody has asked for.
	Flushing rt.Mutex

	// Graph, if set, appends the rows of the wait graph that have come since it was last called.
	Graph func([]Entry) []Entry
	// Waiters, if set, yields the open waits that have no slot.
	Waiters func(yield func(*Entry))

	// Adopt, if set, gives its lock to a copy of the entry in a slot, which has none.
	Adopt func(*Slot, *Entry)

	// Look, if set, appends where every goroutine is now. It gives the entries no time.
	Look func(entries []Entry, now sample.Time) []Entry

	// Waits are those that were open at the last flush. They are the writer's own.
	Waits []Entry

	// Sleeps is the setting of that name.
	Sleeps atomic.Bool

	dirty atomic.Bool
	_     [rt.CacheLine]byte

	blocks   blocks
	slots    slots
	labels   labelTable
	requests requestTable
	spans    stack[traced]
	names    stack[Name]
	notes    stack[Note]
	queued   atomic.Int64 // notes

	lost, lostFrom, lostTo atomic.Int64

	_     [rt.CacheLine]byte
	spent atomic.Int64
}

// New returns empty buffers. fake is nil but in tests, where it counts nanoseconds.
//
//go:norace
func New(fake func() sample.Time) *Set {
	s := &Set{Clock: newClock(fake), News: rt.NewBell(), Filling: rt.NewAlarm()}
	s.blocks.free = make(chan *block, manyBlocks)
	return s
}

// Touch asks for a flush within the writer's interval.
//
//go:norace
func (s *Set) Touch() {
	if !s.dirty.Load() && !s.dirty.Swap(true) {
		s.News.Raise()
	}
}

// Rearm lets the next event raise News again. The writer calls it an interval
// before it flushes. So an event whose author still saw the old state has all that
// time in which to become visible, and needs no fence.
func (s *Set) Rearm() { s.dirty.Store(false) }

// Lose counts events that found no room at the given time.
//
//go:norace
func (s *Set) Lose(events int64, at sample.Time) {
	s.lostFrom.CompareAndSwap(0, int64(at))
	s.lostTo.Store(int64(at))
	s.lost.Add(events)
	s.Touch()
}

// Losses returns the events lost since the last call, and when.
func (s *Set) Losses() (events int64, from, to sample.Time) {
	events = s.lost.Swap(0)
	if events == 0 {
		return 0, 0, 0
	}
	to = sample.Time(s.lostTo.Load())
	if to == 0 {
		to = math.MaxInt64
	}
	return events, sample.Time(s.lostFrom.Swap(0)), to
}

// A Name is the class that the program has given a lock.
type Name struct {
	Object ids.Object
	Class  string
}

// Name tells the writer a lock's class, which lasts until the lock is retired.
//
//go:norace
func (s *Set) Name(n Name) {
	s.names.push(n)
	s.Touch()
}

// Names returns those given since the last call, oldest first.
func (s *Set) Names() []Name { return s.names.drain() }

// A Note is a rare event that carries text.
type Note struct {
	Kind  format.Kind
	Flags format.Flags
	Time  sample.Time
	Span  time.Duration
	Value int64
	Text  string
}

// maxNotes bounds the notes that await a flush.
const maxNotes = 1 << 14

// Note adds a note that happens now.
//
//go:norace
func (s *Set) Note(n Note) {
	n.Time = s.Clock.Now()
	if s.queued.Add(1) > maxNotes {
		s.Lose(1, n.Time)
		return
	}
	n.Text = rt.Clone(format.Clip(n.Text))
	s.notes.push(n)
	s.Touch()
}

// Notes returns those added since the last call, oldest first.
func (s *Set) Notes() []Note {
	s.queued.Store(0)
	return s.notes.drain()
}

// Spend counts nanoseconds of CPU that recording has taken.
func (s *Set) Spend(nanos int64) { s.spent.Add(nanos) }

// Spent returns all that has been counted.
func (s *Set) Spent() int64 { return s.spent.Load() }
