package contention_test

import (
	"reflect"
	"runtime"
	stdsync "sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	sync "github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

func TestSizesAndMethodsAreThoseOfSync(t *testing.T) {
	shape := func(lock any) (parts []any) {
		v := reflect.ValueOf(lock)
		for m := range v.Type().Methods() {
			parts = append(parts, m.Name, v.Method(m.Index).Type())
		}
		return append(parts, v.Elem().Type().Size(), v.Elem().Type().Align())
	}
	Equal(t, "Mutex", shape(new(sync.Mutex)), shape(new(stdsync.Mutex)))
	Equal(t, "RWMutex", shape(new(sync.RWMutex)), shape(new(stdsync.RWMutex)))
}

func TestDeadLocksAreCollectedAndLeaveNoHistory(t *testing.T) {
	type big struct {
		mu sync.Mutex
		_  [1 << 20]byte
	}
	const n = 10
	trace := Record(t, sync.Options{}, func() {
		for i := range n {
			b := new(big)
			if i == 0 {
				sync.Name(&b.mu, "named")
			}
			collide(&b.mu)
			ref := weak.Make(b)
			Eventually(t, "the object to be collected", func() bool { runtime.GC(); return ref.Value() == nil })
		}
		Eventually(t, "retirements", func() bool { return snapshot(t).Count(t, format.Retire) >= n })
	})
	Equal(t, "instances", len(trace.Rows(t, "instance")), n)
	wantCode("lock", "first", "named")(t, trace)
	if trace.Count(t, format.Pause) < n {
		t.Error("the collections' pauses are missing")
	}
}

func TestUnrelatedLocksAreNotSerialised(t *testing.T) {
	trace := Record(t, sync.Options{}, func() {
		// More than there are monitors, all waited for at once.
		locks := make([]sync.Mutex, 5000)
		var group sync.WaitGroup
		for i := range locks {
			locks[i].Lock()
			group.Go(func() { first(&locks[i]) })
		}
		Eventually(t, "the waiters", func() bool { return snapshot(t).Totals(t).OpenWaits == len(locks) })
		collide(new(sync.Mutex))
		for i := range locks {
			letGo(&locks[i])
		}
		group.Wait()
	})
	if totals := trace.Totals(t); totals.Waits != 5001 || totals.OpenWaits != 0 {
		t.Errorf("got %+v", totals)
	}
}

func TestABubbleHasRealTime(t *testing.T) {
	trace := Record(t, sync.Options{Mode: sync.All}, func() {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			mu.Lock()
			time.Sleep(1000 * time.Hour)
			letGo(&mu)
			sync.Mark("bubble")
			collide(&mu)
			Fails(t, sync.Start(sync.Options{}), "bubble")
		})
	})
	if totals := trace.Totals(t); totals.Waits != 1 || totals.End > int64(time.Hour) {
		t.Errorf("got %+v", totals)
	}
}

func TestEventsAllocateNothing(t *testing.T) {
	if !rt.Direct || !rt.Calibrate().GoroutineID {
		t.Skip("the fallbacks allocate")
	}
	var mu sync.Mutex
	var rw sync.RWMutex
	turn := make(chan struct{})
	var g park.Group
	g.Go(func() {
		for range turn {
			first(&mu)
			turn <- struct{}{}
		}
	})
	bothModes(t, func() {
		use := func() {
			first(&rw)
			first(rw.RLocker())
			mu.Lock()
			turn <- struct{}{}
			runtime.Gosched()
			mu.Unlock()
			<-turn
		}
		// The count includes the cleanups of earlier tests' locks, until they end.
		Eventually(t, "a round without allocations", func() bool { return testing.AllocsPerRun(500, use) == 0 })
	}, func(t *testing.T, trace Trace) {
		if waits := trace.Totals(t).Waits; waits < 100 {
			t.Errorf("only %v waits were measured", waits)
		}
	})
	close(turn)
	g.Wait()
}

func BenchmarkUncontended(b *testing.B) {
	for _, mode := range []sync.Mode{sync.Contended, sync.All} {
		b.Run(string(mode), func(b *testing.B) {
			var mu sync.Mutex
			Check(b, sync.Start(sync.Options{Mode: mode}))
			for b.Loop() {
				mu.Lock()
				mu.Unlock() //nolint:staticcheck // The pair is what is measured.
			}
			Check(b, sync.Stop())
		})
	}
}
