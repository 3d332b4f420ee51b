package record

import (
	"math/bits"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

const (
	shardBits = 6
	minSlots  = 16
)

// A shard is an open-addressed table of monitors, at most half full. Lookups take
// no lock: a published table only gains or replaces entries. A map would do for the
// rest, but the race detector sees inside maps.
type shard struct {
	slots atomic.Pointer[[]atomic.Pointer[monitor]]
	mu    rt.Mutex // serialises changes
	count int
}

// The table outlasts sessions, as the names of locks do.
var (
	shards        [1 << shardBits]shard
	objects       ids.Allocator[ids.Object]
	monitorSerial atomic.Uint32
)

// spread hashes an address into its top bits.
func spread(addr sample.Addr) uint64 { return uint64(addr) * 0x9e3779b97f4a7c15 }

func shardOf(addr sample.Addr) *shard { return &shards[spread(addr)>>(64-shardBits)] }

// probe returns the monitor at addr, or nil, and the slot where it belongs.
//
//go:norace
func probe(slots []atomic.Pointer[monitor], addr sample.Addr) (*monitor, *atomic.Pointer[monitor]) {
	for i := spread(addr) >> 32; ; i++ {
		slot := &slots[i&uint64(len(slots)-1)]
		if m := slot.Load(); m == nil || m.addr == addr {
			return m, slot
		}
	}
}

// latestMonitor returns l's monitor, which may be stale, or nil.
//
//go:norace
func latestMonitor(l rt.Lock) *monitor {
	if m := monitorAt(rt.Addr(l)); m != nil && m.life.Lasts() {
		return m
	}
	return nil
}

// monitorAt returns the monitor of the latest lock at addr, which may be dead, or nil.
//
//go:norace
func monitorAt(addr sample.Addr) *monitor {
	slots := shardOf(addr).slots.Load()
	if slots == nil {
		return nil
	}
	m, _ := probe(*slots, addr)
	return m
}

// monitor returns l's monitor in this session, which it makes if there is none.
//
//go:norace
func (s *session) monitor(l rt.Lock) *monitor {
	if m := latestMonitor(l); m != nil && m.session == s.serial {
		return m
	}
	return s.inflate(l)
}

//go:norace
func (s *session) inflate(l rt.Lock) *monitor {
	h := shardOf(rt.Addr(l))
	h.mu.Lock()
	defer h.mu.Unlock()
	old, slot := h.find(l)
	if old.session == s.serial {
		return old // another goroutine came first
	}
	m := &monitor{
		identity: old.identity,
		session:  s.serial,
		serial:   buffer.MonitorSerial(monitorSerial.Add(1)),
		stream:   s.stream.serial,
		width:    s.budget.floor,
		used:     true,
		reviewed: s.clock.Now(),
	}
	if old.stream == m.stream {
		m.shed = old.shed
		m.changed = old.changed
	}
	_, m.entriesAt = s.buffers.Load()
	m.full = s.all && !m.shed && s.isChosen(m)
	if m.name != nil {
		s.buffers.Name(buffer.Name{Object: m.object, Class: *m.name})
	}
	slot.Store(m)
	return m
}

// find returns the monitor that l has or had, and its slot. If there is none it adds
// a stale one, with a new identity. h.mu must be held.
//
//go:norace
func (h *shard) find(l rt.Lock) (*monitor, *atomic.Pointer[monitor]) {
	if slots := h.slots.Load(); slots == nil || 2*(h.count+1) > len(*slots) {
		h.rebuild((*monitor).isDead)
	}
	m, slot := probe(*h.slots.Load(), rt.Addr(l))
	switch {
	case m == nil:
		h.count++
	case !m.isDead():
		return m, slot
	default: // a dead lock had this address
		retire(m)
	}
	m = &monitor{identity: identity{addr: rt.Addr(l), life: rt.Watch(l), object: objects.Next()}}
	if !rt.Transparent {
		m.waiters = new(atomic.Int32)
	}
	slot.Store(m)
	return m, slot
}

//go:norace
func (m *monitor) isDead() bool { return !m.life.Lasts() }

// rebuild retires the monitors for which goes is true, and publishes a table of the rest
// that has room for as many again. h.mu must be held.
//
//go:norace
func (h *shard) rebuild(goes func(*monitor) bool) {
	var kept []*monitor
	for _, m := range h.monitors() {
		if goes(m) {
			retire(m)
		} else {
			kept = append(kept, m)
		}
	}
	slots := make([]atomic.Pointer[monitor], max(minSlots, 2<<bits.Len(uint(len(kept)*3/2))))
	for _, m := range kept {
		_, slot := probe(slots, m.addr)
		slot.Store(m)
	}
	h.count = len(kept)
	h.slots.Store(&slots)
}

//go:norace
func (h *shard) monitors() []*monitor {
	all := make([]*monitor, 0, h.count)
	if slots := h.slots.Load(); slots != nil {
		for i := range *slots {
			if m := (*slots)[i].Load(); m != nil {
				all = append(all, m)
			}
		}
	}
	return all
}
