package contention_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	sync "github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

// Waiters and holders that a report can tell apart.
func first(l sync.Locker)  { l.Lock(); defer l.Unlock() }
func second(l sync.Locker) { l.Lock(); defer l.Unlock() }
func letGo(l sync.Locker)  { l.Unlock() }
func dropIt(l sync.Locker) { l.Unlock() }

//go:noinline
func spawn(f func()) { go f() }

// collide makes first wait for l, which letGo releases.
func collide(l sync.Locker) {
	l.Lock()
	park.Contend(func() { first(l) }, func() { letGo(l) })
}

func bothModes(t *testing.T, f func(), want func(*testing.T, Trace)) {
	for _, mode := range []sync.Mode{sync.Contended, sync.All} {
		t.Run(string(mode), func(t *testing.T) { want(t, Record(t, sync.Options{Mode: mode}, f)) })
	}
}

func wantCode(by string, keys ...string) func(*testing.T, Trace) {
	return func(t *testing.T, trace Trace) { Equal(t, by, trace.Rows(t, by).Code(), keys) }
}

func TestEachInAQueueIsBlamedForThoseBehind(t *testing.T) {
	bothModes(t, func() {
		var mu sync.Mutex
		var g park.Group
		mu.Lock()
		g.Park(func() { first(&mu) })
		g.Park(func() { second(&mu) })
		letGo(&mu)
		g.Wait()
	}, wantCode("waiter,holder", "first letGo", "second first", "second letGo"))
}

func TestBothReadersAreBlamedForAWriterAndThoseBehindIt(t *testing.T) {
	bothModes(t, func() {
		var rw sync.RWMutex
		var g park.Group
		rw.RLock()
		rw.RLock()
		g.Park(func() { first(&rw) })
		g.Park(func() { second(rw.RLocker()) })
		letGo(rw.RLocker())
		dropIt(rw.RLocker())
		g.Wait()
	}, wantCode("mode,waiter,holder", "read second dropIt", "read second first",
		"read second letGo", "write first dropIt", "write first letGo"))
}

func TestAWriterBehindAWriterCountsOnce(t *testing.T) {
	bothModes(t, func() { collide(new(sync.RWMutex)) }, func(t *testing.T, trace Trace) {
		Equal(t, "waits", trace.Totals(t).Waits, 1)
		wantCode("waiter,holder", "first letGo")(t, trace)
	})
}

func middle(outer, inner sync.Locker) { outer.Lock(); second(inner); outer.Unlock() }

func TestTheRootOfAChain(t *testing.T) {
	bothModes(t, func() {
		var outer, inner sync.Mutex
		var g park.Group
		inner.Lock()
		g.Park(func() { middle(&outer, &inner) })
		g.Park(func() { first(&outer) })
		letGo(&inner)
		g.Wait()
	}, wantCode("waiter,holder,root", "first middle letGo", "first middle middle", "second letGo letGo"))
}

func condWaiter(c *sync.Cond) { c.L.Lock(); c.Wait(); c.L.Unlock() }

func TestOnlyReacquiringAfterCondWaitIsContention(t *testing.T) {
	bothModes(t, func() {
		var mu sync.Mutex
		var g park.Group
		c := sync.NewCond(&mu)
		g.ParkOn("sync.Cond.Wait", func() { condWaiter(c) })
		mu.Lock()
		if mu.TryLock() {
			t.Error("TryLock took a held lock")
		}
		sync.Mark("signalled")
		c.Signal()
		park.Until([]byte("[sync.Mutex.Lock"))
		letGo(&mu)
		g.Wait()
	}, wantCode("phase,waiter,holder", "signalled condWaiter letGo"))
}

func TestLabelsOnBothSides(t *testing.T) {
	if !rt.Transparent {
		t.Skip("the portable path reads no labels")
	}
	as := func(tenant string, f func(sync.Locker), l sync.Locker) func() {
		return func() { pprof.Do(context.Background(), pprof.Labels("tenant", tenant), func(context.Context) { f(l) }) }
	}
	bothModes(t, func() {
		var mu sync.Mutex
		mu.Lock()
		park.Contend(as("b", first, &mu), as("a", letGo, &mu))
	}, wantCode("holder-label:tenant,waiter-label:tenant", "a b"))
}

func TestALockThatIsNeverReleased(t *testing.T) {
	var mu sync.Mutex
	var g park.Group
	trace := Record(t, sync.Options{Mode: sync.All}, func() {
		mu.Lock()
		g.Park(func() { first(&mu) })
	})
	mu.Unlock()
	g.Wait()
	Equal(t, "open waits", trace.Totals(t).OpenWaits, 1)
	wantCode("waiter,holder", "first TestALockThatIsNeverReleased.func1")(t, trace)
}

func TestStartingInMidWaitInventsNothing(t *testing.T) {
	var mu sync.Mutex
	var g park.Group
	mu.Lock()
	g.Park(func() { first(&mu) })
	totals := Record(t, sync.Options{}, func() {
		mu.Unlock()
		g.Wait()
	}).Totals(t)
	Equal(t, "waiting", totals.Nanos, 0)
}

func TestAWaitLastsWhatItsGoroutineSaw(t *testing.T) {
	var atLeast, atMost time.Duration
	var holder ids.Goroutine
	trace := Record(t, sync.Options{}, func() {
		var mu sync.Mutex
		began := time.Now()
		mu.Lock()
		park.Contend(func() { first(&mu) }, func() {
			parked := time.Now()
			time.Sleep(20 * time.Millisecond)
			atLeast = time.Since(parked)
			holder = ids.CurrentGoroutine()
			mu.Unlock()
		})
		atMost = time.Since(began)
	})
	if got := trace.Rows(t, "holder-goroutine")[fmt.Sprint(holder)]; got < atLeast*99/100 || got > atMost*101/100 {
		t.Errorf("got %v, want from %v to %v", got, atLeast, atMost)
	}
}

func TestNamedInstancesMakeOneRow(t *testing.T) {
	locks := make([]sync.RWMutex, 20)
	for i := range locks {
		sync.Name(&locks[i], "shard")
	}
	trace := Record(t, sync.Options{}, func() {
		for i := range locks {
			collide(&locks[i])
		}
	})
	wantCode("lock", "shard")(t, trace)
	Equal(t, "instances", len(trace.Rows(t, "instance")), len(locks))
}

func panicker(l sync.Locker) {
	defer func() { _ = recover() }()
	defer l.Unlock()
	var p *int
	*p++
}

func TestADeferredUnlockDuringANilDereference(t *testing.T) {
	bothModes(t, func() {
		var mu sync.Mutex
		mu.Lock()
		park.Contend(func() { first(&mu) }, func() { panicker(&mu) })
	}, wantCode("holder", "panicker"))
}

func TestAGoroutineThatIsOnlyAnUnlockIsNamedByItsCreator(t *testing.T) {
	rt.Calibrate()
	if _, creator := rt.Self(); creator == 0 {
		t.Skip("public API gives no creator")
	}
	bothModes(t, func() {
		var mu sync.Mutex
		mu.Lock()
		park.Contend(func() { first(&mu) }, func() { spawn(mu.Unlock) })
	}, wantCode("holder", "spawn"))
}

func TestUncontendedLocksRecordNothingButInModeAll(t *testing.T) {
	use := func() {
		var chosen, other sync.RWMutex
		sync.Name(&chosen, "chosen")
		for range 10 {
			first(&chosen)
			first(chosen.RLocker())
			second(&other)
		}
	}
	for want, o := range map[int]sync.Options{
		0:  {},
		30: {Mode: sync.All},
		20: {Mode: sync.All, Only: []string{"chosen"}},
		10: {Mode: sync.All, Only: []string{".second"}},
	} {
		holds := 0
		trace := Record(t, o, use)
		trace.Totals(t, query.Observer{Hold: func(*blame.Hold) { holds++ }})
		Equal(t, fmt.Sprint("holds, enters and releases with ", o), []int{
			holds, trace.Count(t, format.Enter), trace.Count(t, format.Release),
		}, []int{want, want, want})
	}
}

func TestMinWaitLeavesOutShortWaits(t *testing.T) {
	totals := Record(t, sync.Options{MinWait: time.Hour}, func() { collide(new(sync.Mutex)) }).Totals(t)
	Equal(t, "waiting and minimum", []int64{totals.Nanos, totals.MinWait}, []int64{0, int64(time.Hour)})
}

// hammer keeps l contended until the result is called.
func hammer(l sync.Locker, goroutines int) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for ctx.Err() == nil {
				l.Lock()
				runtime.Gosched()
				l.Unlock()
			}
		})
	}
	return func() { cancel(); group.Wait() }
}

func rareHolder(l sync.Locker, d time.Duration) {
	l.Lock()
	park.Contend(func() { second(l) }, func() { time.Sleep(d); letGo(l) })
}

func TestALongWaitSurvivesThinning(t *testing.T) {
	const long = 30 * time.Millisecond
	trace := Record(t, sync.Options{Rate: 1000}, func() {
		var mu sync.Mutex
		defer hammer(&mu, 4)()
		Eventually(t, "thinning", func() bool { return snapshot(t).Totals(t).Thinned })
		rareHolder(&mu, long)
	})
	if got := trace.Rows(t, "waiter,holder")["second letGo"]; got < long*9/10 {
		t.Errorf("the long holder is charged %v of %v", got, long)
	}
}
