package record

import (
	"sync"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/metadata"
)

// A monitor is the side record of a contended lock. Its slot in the table is
// recycled, but never the record, so a waiter's pointer to it stays good.
type monitor struct {
	// The first line never changes, but for width, which rarely does.
	lock   metadata.Lock
	object *object
	width  rt.Ticks // of the grid: a power of two, or 0 for none
	addr   uintptr

	// The second belongs to the exclusive holder. Others read it; a stale value
	// costs one sample at most. It changes once in a cell, so that a thinned lock
	// moves between cores without it.
	last    rt.Ticks // time given to the latest change of hands
	cell    rt.Ticks // start of the grid cell of that change
	window  rt.Ticks // when spent was last reset
	debt    float64  // events over budget
	spent   atomic.Int64
	waiters atomic.Int32 // counted only where the lock's own words are opaque
	wanted  bool         // in mode all, somebody has had to wait
	_       [19]byte
}

const (
	setBits = 9
	ways    = 8
)

// monitors is a set-associative table. Lookups read only tags, which change
// rarely, and so never touch a line that another lock is writing.
type monitors struct {
	tags [1 << setBits][ways]atomic.Uintptr
	sets [1 << setBits]struct {
		slots       [ways]atomic.Pointer[monitor]
		mu          sync.Mutex // serialises changes
		generations [ways]uint64
		victim      int
	}
}

// spread hashes an address into its top bits.
func spread(addr uintptr) uint64 { return uint64(addr) * 0x9e3779b97f4a7c15 }

// find returns the monitor at addr, or nil. It may be that of a dead lock, but
// not if anyone has contended for the live one.
//
//go:norace
func (t *monitors) find(addr uintptr) *monitor {
	set := spread(addr) >> (64 - setBits)
	for way := range ways {
		if t.tags[set][way].Load() == addr {
			if mon := t.sets[set].slots[way].Load(); mon != nil && mon.addr == addr {
				return mon
			}
		}
	}
	return nil
}

// confirm returns the monitor of m itself, inflating one if need be.
//
//go:norace
func (t *monitors) confirm(s *session, m *sync.Mutex) *monitor {
	if mon := t.find(rt.Addr(m)); mon != nil && mon.object.is(m) {
		return mon
	}
	return t.inflate(s, m)
}

//go:norace
func (t *monitors) inflate(s *session, m *sync.Mutex) *monitor {
	o := objects.get(m)
	index := spread(o.addr) >> (64 - setBits)
	set := &t.sets[index]
	full := s.all && o.isChosen(s)
	set.mu.Lock()
	defer set.mu.Unlock()
	way := t.choose(index, o.addr)
	if mon := set.slots[way].Load(); mon != nil && mon.object == o {
		return mon // another goroutine came first
	}
	set.generations[way]++
	now := rt.Now()
	mon := &monitor{object: o, addr: o.addr, window: now, lock: metadata.Lock{
		Object:  o.id,
		Monitor: ids.NewMonitor(uint16(index*ways)+uint16(way), set.generations[way]),
		Class:   o.className(),
		Full:    full,
	}}
	o.used.Store(true)
	set.slots[way].Store(mon)
	t.tags[index][way].Store(o.addr)
	return mon
}

// choose returns the way for addr: its own, an empty one, an idle one, or any.
//
//go:norace
func (t *monitors) choose(index uint64, addr uintptr) int {
	for _, tag := range [...]uintptr{addr, 0} {
		for way := range ways {
			if t.tags[index][way].Load() == tag {
				return way
			}
		}
	}
	set := &t.sets[index]
	for range ways {
		if set.victim = (set.victim + 1) % ways; !set.slots[set.victim].Load().isBusy() {
			break
		}
	}
	return set.victim
}

//go:norace
func (mon *monitor) isBusy() bool { return mon.waiters.Load() > 0 || mon.object.isBusy() }

// deflate empties the slots of one set whose monitors are doomed.
//
//go:norace
func (t *monitors) deflate(index uint64, doomed func(*monitor) bool) {
	set := &t.sets[index]
	for way := range ways {
		if mon := set.slots[way].Load(); mon != nil && doomed(mon) {
			set.mu.Lock()
			if set.slots[way].CompareAndSwap(mon, nil) {
				t.tags[index][way].Store(0)
			}
			set.mu.Unlock()
		}
	}
}

// deflateIdle drops the monitors that have recorded nothing since before.
func (t *monitors) deflateIdle(before rt.Ticks) {
	for index := range uint64(len(t.sets)) {
		t.deflate(index, func(mon *monitor) bool { return mon.latest() < before && !mon.isBusy() })
	}
}

// drop deflates the monitor of o, if it has one.
func (t *monitors) drop(o *object) {
	t.deflate(spread(o.addr)>>(64-setBits), func(mon *monitor) bool { return mon.object == o })
}

//go:norace
func (mon *monitor) latest() rt.Ticks { return max(mon.last, mon.window) }
