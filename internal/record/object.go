package record

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/frames"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/writer"
)

// An object is the identity of one lock. It outlasts monitors and sessions.
type object struct {
	addr    uintptr
	id      ids.Object
	ref     rt.Weak
	foreign bool // not in Go's memory, so known by its address alone
	cleanup runtime.Cleanup
	name    atomic.Pointer[string]
	chosen  atomic.Uint64 // serial of the session whose mode all covers it
	used    atomic.Bool   // inflated since the last attempt to evict it
	next    *object       // in its bucket
}

//go:norace
func (o *object) is(m *sync.Mutex) bool { return o.foreign || o.ref.Is(m) }

//go:norace
func (o *object) isBusy() bool {
	m := o.ref.Value()
	return m != nil && rt.Busy(m)
}

//go:norace
func (o *object) className() string {
	if name := o.name.Load(); name != nil {
		return *name
	}
	return ""
}

// isChosen reports whether mode all covers o, by its name or by the function
// that is using it now. A choice lasts, so that no enter loses its release.
//
//go:norace
func (o *object) isChosen(s *session) bool {
	if len(s.only) == 0 || o.chosen.Load() == s.serial {
		return true
	}
	var pcs [16]uintptr
	caller := ""
	for _, f := range frames.Expand(pcs[:rt.Callers(pcs[:])]) {
		if !frames.IsMachinery(f.Function) {
			caller = f.Function
			break
		}
	}
	for _, text := range s.only {
		if strings.Contains(o.className(), text) || strings.Contains(caller, text) {
			o.chosen.Store(s.serial)
			return true
		}
	}
	return false
}

const (
	objectShardBits = 6

	// maxUnnamed objects in each shard make 12,288 in all. A lock that is evicted
	// gets a new identity if it is contended again. Named locks are never evicted.
	maxUnnamed = 192
)

// An objectShard is a chained hash table. A map would do, but the race detector
// sees inside maps.
type objectShard struct {
	mu      sync.Mutex
	buckets []*object
	count   int
	recent  [maxUnnamed]*object // candidates for eviction
	hand    int
}

type objectTable struct {
	shards [1 << objectShardBits]objectShard
	ids    ids.Allocator[ids.Object]
}

var objects objectTable

func (t *objectTable) shard(addr uintptr) *objectShard {
	return &t.shards[spread(addr)>>(64-objectShardBits)]
}

// get returns m's object, which it makes if there is none.
//
//go:norace
func (t *objectTable) get(m *sync.Mutex) *object {
	addr := rt.Addr(m)
	s := t.shard(addr)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count >= len(s.buckets) {
		s.grow()
	}
	if o := *s.link(addr); o != nil {
		if o.is(m) {
			return o
		}
		s.retire(o) // its cleanup has yet to run
	}
	o := &object{addr: addr, id: t.ids.Next()}
	o.watch(m)
	s.admit(o)
	*s.link(addr) = o
	s.count++
	return o
}

// watch ties o to m's lifetime. On memory that Go does not manage weak.Make is
// fatal, but AddCleanup only panics, so it goes first.
//
//go:norace
func (o *object) watch(m *sync.Mutex) {
	o.foreign = true
	defer ignorePanic()
	o.cleanup = runtime.AddCleanup(m, collected, o)
	o.ref, o.foreign = rt.MakeWeak(m), false
}

func ignorePanic() { _ = recover() }

//go:norace
func collected(o *object) {
	rt.Hide()
	s := objects.shard(o.addr)
	s.mu.Lock()
	s.retire(o)
	s.mu.Unlock()
	rt.Show()
}

// link returns the pointer to the object at addr, or the nil that ends its chain.
//
//go:norace
func (s *objectShard) link(addr uintptr) **object {
	link := &s.buckets[spread(addr)>>24&uint64(len(s.buckets)-1)]
	for *link != nil && (*link).addr != addr {
		link = &(*link).next
	}
	return link
}

//go:norace
func (s *objectShard) grow() {
	old := s.buckets
	s.buckets = make([]*object, max(16, 2*len(old)))
	for _, o := range old {
		for o != nil {
			next := o.next
			o.next = nil
			*s.link(o.addr), o = o, next
		}
	}
}

// admit makes room for o among the recent. It passes over locks that are in
// use, or were inflated since it last came by, but not for ever.
//
//go:norace
func (s *objectShard) admit(o *object) {
	for range 2 * maxUnnamed {
		s.hand = (s.hand + 1) % maxUnnamed
		old := s.recent[s.hand]
		if old == nil || old.name.Load() != nil || !old.used.Swap(false) && !old.isInflated() && !old.isBusy() {
			break
		}
	}
	if old := s.recent[s.hand]; old != nil && old.name.Load() == nil {
		old.cleanup.Stop()
		s.retire(old)
	}
	s.recent[s.hand] = o
}

//go:norace
func (o *object) isInflated() bool {
	s := active.Load()
	return s != nil && s.monitors.find(o.addr) != nil
}

// retire forgets o, unless that has been done.
//
//go:norace
func (s *objectShard) retire(o *object) {
	link := s.link(o.addr)
	if *link != o {
		return
	}
	*link, o.next = o.next, nil
	s.count--
	if s := active.Load(); s != nil {
		s.monitors.drop(o)
		s.writer.Put(&writer.Record{Kind: format.Retire, Time: rt.Now(), Lock: &metadata.Lock{Object: o.id}})
	}
}

// name gives m a class name.
//
//go:norace
func name(m *sync.Mutex, class string) {
	rt.Hide()
	o := objects.get(m)
	class = rt.Clone(format.Clip(class))
	o.name.Store(&class)
	if s := active.Load(); s != nil {
		s.monitors.drop(o) // the next monitor will carry the name
	}
	rt.Show()
}
