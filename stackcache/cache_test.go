package stackcache

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
)

func stack(n int) []uintptr { return []uintptr{uintptr(n), 1 << 20, 1 << 21} }

func TestGetOrAddThroughGrowth(t *testing.T) {
	const n = 5000
	c := New(1 << 20)
	seen := map[ids.Stack]int{}
	for round := range 2 {
		for i := range n {
			e, known := c.GetOrAdd(stack(i), 0)
			if was, ok := seen[e.ID()]; known != (round == 1) || ok != known ||
				ok && was != i || !slices.Equal(e.PCs(), stack(i)) {
				t.Fatalf("round %d, stack %d: ID %d, known %t", round, i, e.ID(), known)
			}
			seen[e.ID()] = i
		}
	}
	if s := c.Stats(); s.Hits != n || s.Misses != n || s.Entries != n || s.Overflows != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestAReservedIDGoesOnlyToANewStack(t *testing.T) {
	c := New(1 << 20)
	first := c.Reserve()
	second := c.Reserve()
	for _, offered := range []ids.Stack{first, second} {
		if e, _ := c.GetOrAdd(stack(1), offered); e.ID() != first {
			t.Errorf("offered %d, got %d, want %d", offered, e.ID(), first)
		}
	}
}

func TestEqualHashesAreNotEqualStacks(t *testing.T) {
	c := New(1 << 20)
	a, _ := c.add(&c.shards[0], 7, stack(1), 0)
	if b, known := c.add(&c.shards[0], 7, stack(2), 0); known || a == b {
		t.Error("a collision was taken for a hit")
	}
}

func TestTheCapOverflowsVisiblyUntilAPurge(t *testing.T) {
	c := New(1000)
	var last *Entry
	for i := range 100 {
		last, _ = c.GetOrAdd(stack(i), 0)
	}
	if s := c.Stats(); !last.Overflow() || s.Bytes > 1200 || s.Entries+s.Overflows != 100 {
		t.Errorf("overflow %t, %+v", last.Overflow(), s)
	}
	c.Purge(func(uintptr) bool { return true })
	if e, known := c.GetOrAdd(stack(99), 0); known || e.Overflow() {
		t.Error("a purge made no room")
	}
}

func TestPurgeUnusedSparesWhatWasHit(t *testing.T) {
	c := New(1 << 20)
	c.GetOrAdd(stack(1), 0)
	idle, _ := c.GetOrAdd(stack(2), 0)
	first := c.PurgeUnused()
	c.GetOrAdd(stack(1), 0)
	if second := c.PurgeUnused(); first != 0 || second != 1 {
		t.Errorf("purged %d, then %d", first, second)
	}
	if again, known := c.GetOrAdd(stack(2), 0); known ||
		again.ID() == idle.ID() || !slices.Equal(idle.PCs(), stack(2)) {
		t.Error("a purged entry came back, or changed")
	}
}

func TestPurgeUnderLookups(t *testing.T) {
	c := New(1 << 20)
	var kept [200]ids.Stack
	for i := range kept {
		e, _ := c.GetOrAdd(stack(i), 0)
		kept[i] = e.ID()
	}
	var over atomic.Bool
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for !over.Load() {
				for i := range 2 * len(kept) {
					if e, _ := c.GetOrAdd(stack(i), 0); !slices.Equal(e.PCs(), stack(i)) ||
						i < len(kept) && e.ID() != kept[i] {
						t.Errorf("stack %d has ID %d and counters %v", i, e.ID(), e.PCs())
						return
					}
				}
				runtime.Gosched()
			}
		})
	}
	for purged := 0; purged < 10_000 && !t.Failed(); runtime.Gosched() {
		purged += c.Purge(func(pc uintptr) bool { return pc >= uintptr(len(kept)) && pc < 1<<20 })
	}
	over.Store(true)
	group.Wait()
}

//go:noinline
func descend(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	descend(depth-1, f)
}

func BenchmarkCaptureAndHit(b *testing.B) {
	rt.Calibrate()
	c := New(1 << 20)
	descend(16, func() {
		var pcs [16]uintptr
		for b.Loop() {
			c.GetOrAdd(pcs[:rt.Callers(pcs[:])], 0)
		}
	})
}
