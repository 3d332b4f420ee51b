package stackcache

import (
	"math/bits"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
)

const (
	shardBits = 5
	minSlots  = 16

	// entryBytes is what an entry costs beside its counters: itself, and its
	// share of a table that is at least a quarter full.
	entryBytes = 96
)

// The ages of an entry.
const (
	fresh = iota
	idle  // no hit since the last PurgeUnused
	purged
)

// An Entry is one distinct stack.
type Entry struct {
	hash uint64
	id   ids.Stack
	pcs  []uintptr
	age  atomic.Uint32
	next *Entry // among the purged
}

// ID returns the entry's identifier.
func (e *Entry) ID() ids.Stack { return e.id }

// PCs returns the stack, innermost first. The caller must not change it.
func (e *Entry) PCs() []uintptr { return e.pcs }

// Overflow reports whether e stands for the stacks that did not fit.
func (e *Entry) Overflow() bool { return e.pcs == nil }

func (e *Entry) size() int64 { return entryBytes + int64(len(e.pcs))*bits.UintSize/8 }

// A table is at most half full, so every probe sequence ends.
type table struct{ slots []atomic.Pointer[Entry] }

type shard struct {
	table  atomic.Pointer[table]
	mu     rt.Mutex // serialises changes
	count  int
	purged [2]*Entry // lists: since the last PurgeUnused, and in the period before
	_      [rt.CacheLine - 40]byte
}

// A Cache is a set of stacks. It is safe for concurrent use.
type Cache struct {
	shards [1 << shardBits]shard

	// Each P counts its own hits, so that a hit writes to no shared line, and
	// keeps its latest at hand, so that most need no hash.
	locals [64]struct {
		hits   uint64
		recent [31]atomic.Pointer[Entry]
	}

	overflow *Entry
	limit    int64
	ids      ids.Allocator[ids.Stack]

	bytes                     atomic.Int64
	misses, overflows, purged atomic.Uint64
}

// New returns an empty cache that holds at most about maxBytes.
//
//go:norace
func New(maxBytes int) *Cache {
	c := &Cache{limit: int64(maxBytes)}
	c.overflow = &Entry{id: c.ids.Next()}
	for i := range c.shards {
		c.shards[i].rebuild(nil)
	}
	return c
}

// Reserve returns an ID for a stack that is yet to be added.
func (c *Cache) Reserve() ids.Stack { return c.ids.Next() }

// GetOrAdd returns the entry for pcs and whether it was there already. A new
// entry copies pcs. It takes the ID reserved, or a fresh one if that is 0.
//
//go:norace
func (c *Cache) GetOrAdd(pcs []uintptr, reserved ids.Stack) (e *Entry, known bool) {
	if e := c.Get(pcs); e != nil {
		return e, true
	}
	h := hash(pcs)
	return c.add(c.shard(h), h, pcs, reserved)
}

// Get returns the entry for pcs, or nil. It never blocks or allocates.
//
//go:norace
func (c *Cache) Get(pcs []uintptr) *Entry {
	var sum uint32
	for _, pc := range pcs {
		sum += uint32(pc)
	}
	p := rt.Pin()
	local := &c.locals[p%len(c.locals)]
	recent := &local.recent[sum%uint32(len(local.recent))]
	e := recent.Load()
	if e == nil || e.age.Load() != fresh || !e.is(pcs) {
		e = c.lookUp(pcs)
		recent.Store(e)
	}
	if e != nil {
		local.hits++
	}
	rt.Unpin(p)
	return e
}

//go:norace
func (c *Cache) lookUp(pcs []uintptr) *Entry {
	h := hash(pcs)
	e, _ := c.shard(h).table.Load().find(h, pcs)
	if e != nil && e.age.Load() == idle {
		e.age.CompareAndSwap(idle, fresh)
	}
	return e
}

func (c *Cache) shard(hash uint64) *shard { return &c.shards[hash>>(64-shardBits)] }

//go:norace
func (e *Entry) is(pcs []uintptr) bool { return string(rt.Bytes(e.pcs)) == string(rt.Bytes(pcs)) }

// find returns the entry for pcs, or else the empty slot where it belongs.
//
//go:norace
func (t *table) find(h uint64, pcs []uintptr) (*Entry, *atomic.Pointer[Entry]) {
	for i := h; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		e := slot.Load()
		if e == nil || e.hash == h && e.is(pcs) {
			return e, slot
		}
	}
}

//go:norace
func (c *Cache) add(s *shard, h uint64, pcs []uintptr, id ids.Stack) (*Entry, bool) {
	if c.bytes.Load() >= c.limit {
		c.overflows.Add(1)
		return c.overflow, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.table.Load()
	e, slot := t.find(h, pcs)
	if e != nil {
		return e, true // another goroutine came first
	}
	if id == 0 {
		id = c.ids.Next()
	}
	e = &Entry{hash: h, id: id, pcs: make([]uintptr, len(pcs))}
	for i := range pcs { //nolint:staticcheck // The race detector would see copy.
		e.pcs[i] = pcs[i]
	}
	slot.Store(e)
	c.bytes.Add(e.size())
	c.misses.Add(1)
	s.count++
	if 2*s.count > len(t.slots) {
		s.rebuild(t.entries())
	}
	return e, false
}

func (t *table) entries() []*Entry {
	var all []*Entry
	for i := range t.slots {
		if e := t.slots[i].Load(); e != nil {
			all = append(all, e)
		}
	}
	return all
}

// rebuild publishes a new table with these entries. s.mu must be held.
//
//go:norace
func (s *shard) rebuild(entries []*Entry) {
	t := &table{make([]atomic.Pointer[Entry], max(minSlots, 2<<bits.Len(uint(len(entries)))))}
	for _, e := range entries {
		_, slot := t.find(e.hash, e.pcs)
		slot.Store(e)
	}
	s.count = len(entries)
	s.table.Store(t)
}

// Stats describes a cache's use so far.
type Stats struct {
	Hits      uint64 // may run a little low with more than 64 Ps
	Misses    uint64 // stacks added
	Overflows uint64 // lookups answered with the overflow entry
	Purged    uint64
	Entries   uint64
	Bytes     uint64
}

// Stats returns the current figures.
//
//go:norace
func (c *Cache) Stats() Stats {
	s := Stats{Purged: c.purged.Load(), Misses: c.misses.Load(), Overflows: c.overflows.Load()}
	s.Entries = s.Misses - s.Purged
	s.Bytes = uint64(c.bytes.Load())
	for i := range c.locals {
		s.Hits += c.locals[i].hits
	}
	return s
}
