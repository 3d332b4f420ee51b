package contention_test

import (
	"context"
	"io"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	sync "github.com/lcttrace/lcttrace/contention"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A ledger's two sides are equal whenever its lock is free.
type ledger struct {
	sync.RWMutex
	left, right int
}

func (l *ledger) use(t *testing.T, choice int) {
	if choice == 0 {
		l.Lock()
	}
	if choice == 0 || choice == 1 && l.TryLock() {
		l.left++
		runtime.Gosched()
		l.right++
		l.Unlock()
		return
	}
	if choice != 2 || !l.TryRLock() {
		l.RLock()
	}
	if l.left != l.right {
		t.Error("a reader saw a writer's work half done")
	}
	l.RUnlock()
}

// TestStress does all that can be done to a recording, while locks are in use.
func TestStress(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	ctx, cancel := context.WithCancel(context.Background())
	var shared atomic.Pointer[ledger]
	var group sync.WaitGroup
	var mu sync.Mutex
	var counted int
	var done, goal atomic.Int64
	shared.Store(new(ledger))
	for g := range uint64(8) {
		group.Go(func() {
			for r := rand.New(rand.NewPCG(g, 0)); ctx.Err() == nil; done.Add(1) {
				shared.Load().use(t, r.IntN(5))
				mu.Lock()
				counted++
				mu.Unlock()
				if r.IntN(50) == 0 {
					shared.Store(new(ledger))
				}
				if done.Load() > goal.Load() { // or 64 Ps on a few cores would starve the test
					time.Sleep(time.Millisecond)
				}
			}
		})
	}
	dir := t.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	modes := []sync.Mode{sync.Contended, sync.All}
	actions := []func(){
		func() { Check(t, sync.SetMode(modes[r.IntN(2)])) },
		func() { Check(t, sync.Snapshot(io.Discard)) },
		func() { sync.UnloadModule("github.com/lcttrace") },
		func() { sync.Name(&shared.Load().RWMutex, "ledger") },
		func() { sync.Mark("again") },
		func() { runtime.GOMAXPROCS([]int{1, 2, 64}[r.IntN(3)]) },
		runtime.GC,
	}
	for round := range 6 {
		start(t, sync.Options{
			Path:       filepath.Join(dir, "stress.lct"),
			RotateSize: 20_000,
			Mode:       modes[round%2],
			Rate:       1000,
		})
		for range 20 {
			goal.Store(done.Load() + 300)
			actions[r.IntN(len(actions))]()
			Eventually(t, "progress", func() bool { return done.Load() >= goal.Load() })
		}
		Check(t, sync.Stop())
	}
	cancel()
	group.Wait()
	Equal(t, "increments", int64(counted), done.Load())
	var waits float64
	for _, trace := range traceFiles(t, dir) {
		waits += trace.Totals(t).Waits
	}
	if waits == 0 {
		t.Error("nothing was recorded")
	}
}
