package rt

import (
	"context"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
)

func TestTheFastPathsPassTheirChecks(t *testing.T) {
	can := Calibrate()
	if can.GoroutineID != hasAssembly || can.FramePointers != hasAssembly || Transparent != linked || useHandles != linked {
		t.Errorf("%+v, transparent locks %t, weak handles %t", can, Transparent, useHandles)
	}
}

func TestSelfIsWhatATracebackPrints(t *testing.T) {
	Calibrate()
	var group sync.WaitGroup
	for range 100 {
		group.Go(func() {
			id, creator := Self()
			if id == 0 || id != printedID() || hasAssembly && runtime.FuncForPC(creator).Name() != "sync.(*WaitGroup).Go" {
				t.Errorf("goroutine %d has ID %d and creator %#x", printedID(), id, creator)
			}
		})
	}
	group.Wait()
}

// This is what a Go release that moves or repeats a field would cause.
func TestWithoutASoleOffsetSelfFallsBack(t *testing.T) {
	Calibrate()
	defer func(offset uintptr) { idOffset = offset }(idOffset)
	for _, candidates := range []uint64{0, 0b1010} {
		idOffset = soleOffset(candidates)
		if id, _ := Self(); id != printedID() {
			t.Errorf("candidates %b give ID %d, not %d", candidates, id, printedID())
		}
	}
}

func TestLabelsHaveTheExpectedLayout(t *testing.T) {
	if !linked {
		t.Skip("the portable path reads no labels")
	}
	pprof.Do(context.Background(), pprof.Labels("b", "2", "a", "1"), func(context.Context) {
		if got := CurrentLabels().Pairs(); !slices.Equal(got, []string{"a", "1", "b", "2"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestWeakTellsADeadLockFromItsSuccessor(t *testing.T) {
	Calibrate()
	type box struct {
		sync.Mutex
		_ *int
	}
	dead := map[uintptr]Weak{}
	for reused := 0; reused < 100; runtime.GC() {
		for range 100 {
			m := &new(box).Mutex
			if old, ok := dead[Addr(m)]; ok {
				if reused++; old.Is(m) {
					t.Fatal("a new lock was taken for the old one")
				}
			}
			if dead[Addr(m)] = MakeWeak(m); !dead[Addr(m)].Is(m) {
				t.Fatal("a live lock is not itself")
			}
		}
	}
}
