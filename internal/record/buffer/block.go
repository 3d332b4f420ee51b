package buffer

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

const (
	blockEntries = 128
	maxProcs     = 1024

	// Blocks that may be in use, beside two for each P: 2.4 MB, and 19 MB in mode all.
	// They are allocated when they are needed.
	fewBlocks  = 256
	manyBlocks = 2048

	// entriesPerWait is the room that each open wait adds to that, for its own entry, a release and a
	// hold. A crowd can leave faster than the writer gets a turn to run.
	entriesPerWait = 3
)

// A block is filled by one P and read by the writer, at the same time.
type block struct {
	entries [blockEntries]Entry
	filled  uint32 // published after each entry
	read    uint32 // the writer's own
}

type blocks struct {
	current [maxProcs]struct {
		*block
		_ [rt.CacheLine - 8]byte
	}
	limit atomic.Int64
	inUse atomic.Int64
	taken atomic.Int64 // since the stream began

	// A patched runtime does not count its open waits, but each has a goroutine. This is the most of those that
	// there have been lately, since their entries outlast them.
	goroutines atomic.Int64

	free   chan *block
	fresh  stack[*block] // taken since the last drain
	active []*block      // the writer's own
}

// Resize sets the room for so many Ps, and for mode all or not.
func (s *Set) Resize(procs int, all bool) {
	limit := fewBlocks
	if all {
		limit = manyBlocks
	}
	s.blocks.limit.Store(int64(limit + 2*min(procs, maxProcs)))
	for len(s.blocks.free) > limit {
		s.blocks.reuse()
	}
}

// Put adds an entry to the stream, or counts it as lost.
//
//go:norace
func (s *Set) Put(e *Entry) {
	p := rt.Pin()
	var b *block
	if p < maxProcs {
		own := &s.blocks.current[p]
		if own.block == nil {
			own.block = s.take()
		}
		b = own.block
		if b != nil && b.add(e) {
			own.block = nil
		}
	}
	rt.Unpin(p)
	if b == nil {
		s.Lose(e.Events(), max(e.Time, e.End))
	}
	s.Touch()
}

// add appends e, and reports whether b is now full.
//
//go:norace
func (b *block) add(e *Entry) (full bool) {
	n := b.filled
	b.entries[n] = *e
	rt.Publish(&b.filled, n+1)
	return n+1 == blockEntries
}

// take returns an empty block, or nil. The caller is pinned, so that only one
// goroutine on each P can be allocating.
//
//go:norace
func (s *Set) take() *block {
	bs := &s.blocks
	if rt.Instrumented {
		bs.goroutines.Store(max(bs.goroutines.Load(), int64(runtime.NumGoroutine())))
	}
	if bs.inUse.Load() >= s.room() {
		return nil
	}
	bs.taken.Add(1)
	if bs.inUse.Add(1) >= bs.limit.Load()/4 {
		s.Filling.Raise()
	}
	b := bs.reuse()
	if b == nil {
		b = new(block)
	}
	bs.fresh.push(b)
	return b
}

// reuse returns a free block, or nil.
//
//go:norace
func (bs *blocks) reuse() *block {
	select {
	case b := <-bs.free:
		return b
	default:
		return nil
	}
}

// room returns how many blocks may be in use.
//
//go:norace
func (s *Set) room() int64 {
	waits := s.slots.listed.Load() + s.blocks.goroutines.Load()

	return s.blocks.limit.Load() + waits*entriesPerWait/blockEntries
}

// Load returns the part of the room that is in use, and about how many entries have
// been put since the stream began.
//
//go:norace
func (s *Set) Load() (used float64, entries int64) {
	return float64(s.blocks.inUse.Load()) / float64(s.room()), s.blocks.taken.Load() * blockEntries
}

// Drain appends the new entries of every block, those of idle Ps included, and
// frees the blocks that are full.
//
//go:norace
func (s *Set) Drain(entries []Entry) []Entry {
	bs := &s.blocks
	bs.active = append(bs.active, bs.fresh.drain()...)
	// Growing block by block would copy megabytes many times, while the room runs out.
	entries = slices.Grow(entries, len(bs.active)*blockEntries)
	kept := bs.active[:0]
	for _, b := range bs.active {
		filled := atomic.LoadUint32(&b.filled)
		entries = append(entries, b.entries[b.read:filled]...)
		b.read = filled
		if filled < blockEntries {
			kept = append(kept, b)
		} else {
			bs.release(b)
		}
	}
	clear(bs.active[len(kept):])
	bs.active = kept
	bs.goroutines.Store(bs.goroutines.Load() * 7 / 8)

	return entries
}

//go:norace
func (bs *blocks) release(b *block) {
	b.filled = 0
	b.read = 0
	select {
	case bs.free <- b:
	default:
	}
	bs.inUse.Add(-1)
}
