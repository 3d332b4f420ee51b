package rt

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/lcttrace/lcttrace/internal/goid"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

func TestTheFastPathsPassTheirChecks(t *testing.T) {
	can := Calibrate()
	if can.GoroutineID != hasAssembly || can.FramePointers != hasAssembly || Transparent != linked {
		t.Errorf("%+v, transparent locks %t", can, Transparent)
	}
	if useHandles != linked || useAllocations != linked || useLabels != linked {
		t.Errorf("weak handles %t, allocations %t, labels %t", useHandles, useAllocations, useLabels)
	}
}

func TestSelfIsWhatATracebackPrints(t *testing.T) {
	Calibrate()
	var group sync.WaitGroup
	for range 100 {
		group.Go(func() {
			id, creator := Self()
			if id == 0 || id != goid.Printed() ||
				hasAssembly && runtime.FuncForPC(creator).Name() != "sync.(*WaitGroup).Go" {
				t.Errorf("goroutine %d has ID %d and creator %#x", goid.Printed(), id, creator)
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
		if id, _ := Self(); id != goid.Printed() {
			t.Errorf("candidates %b give ID %d, not %d", candidates, id, goid.Printed())
		}
	}
}

// These are what a Go release would cause that keeps labels in another way.
func TestLabelsOfAnotherLayoutFailTheCheck(t *testing.T) {
	want := []Label{{"a", "1"}, {"b", "2"}}
	type inMap struct {
		labels map[string]string
		_      [2]uintptr
	}
	type hashed struct {
		hash       uint64
		key, value string
	}
	for name, set := range map[string]unsafe.Pointer{
		"none":          nil,
		"a map":         unsafe.Pointer(&inMap{labels: map[string]string{"a": "1", "b": "2"}}),
		"wider entries": unsafe.Pointer(&[]hashed{{7, "a", "1"}, {8, "b", "2"}}),
		"values first":  unsafe.Pointer(&[]Label{{"1", "a"}, {"2", "b"}}),
	} {
		if hasLayout(set, want) {
			t.Errorf("%s passes", name)
		}
	}
	if !hasLayout(unsafe.Pointer(&Labels{want}), want) {
		t.Error("the expected layout fails")
	}
}

func TestALifeTellsADeadLockFromItsSuccessor(t *testing.T) {
	Calibrate()
	type box struct {
		_ *int
		sync.Mutex
	}
	dead := map[sample.Addr]Life{}
	for reused := 0; reused < 100; runtime.GC() {
		for range 100 {
			b := new(box)
			escaped = b
			l := LockOf(&b.Mutex)
			if old, ok := dead[Addr(l)]; ok {
				reused++
				if old.Lasts() {
					t.Fatal("a new lock was taken for the old one")
				}
			}
			life := Watch(l)
			dead[Addr(l)] = life
			if !life.Lasts() {
				t.Fatal("a live lock is not itself")
			}
			runtime.KeepAlive(b)
		}
	}
}

var escaped any

func TestTheLocksOfOneAllocationShareAWeakPointer(t *testing.T) {
	Calibrate()
	if !useAllocations {
		t.Skip("public API cannot find an allocation")
	}
	locks := make([]sync.Mutex, 100_000)
	escaped = locks
	locks[99_999].Lock()
	first := Watch(LockOf(&locks[0]))
	last := Watch(LockOf(&locks[99_999]))
	if first.allocation != last.allocation || first.MayBeHeld() || !last.MayBeHeld() {
		t.Errorf("got %+v and %+v", first, last)
	}
}

func TestTheTickerRestsAndWakes(t *testing.T) {
	Calibrate()
	if !CanTick {
		t.Skip("there is no ticker here")
	}
	var ticker Ticker
	ticker.Start(Durations{})
	defer ticker.Stop()
	l := new(int32)
	for range 2 {
		for !ticker.Running() {
			ticker.Want()
			runtime.Gosched()
		}
		sample.Marked.Set(Addr(l), sample.Marked.Epoch())
		for ticker.Running() || ticker.woken.Load() {
			runtime.Gosched()
		}
		if previous, latest := ticker.Cell(Now()); IsMarked(l) || previous >= latest {
			t.Errorf("sampled %t, after ticks at %d and %d", IsMarked(l), previous, latest)
		}
	}
}

func TestWhatALibraryKeepsInPlaceOfLabelsIsLeftAlone(t *testing.T) {
	if Calibrate(); !useLabels {
		t.Skip("this build does not read labels")
	}
	type storage struct {
		words [3]uintptr
		id    int
	}
	for _, words := range [][3]uintptr{{0, 0x52545449, 7}, {}, {1, 1, 1}} {
		done := make(chan bool)
		go func() {
			own := unsafe.Pointer(&storage{words: words})
			setLabels(own)
			new(Request).Carry()
			done <- CurrentLabels() == nil && CurrentRequest() == nil && getLabels() == own
		}()
		if !<-done {
			t.Errorf("%x was taken for labels, or replaced", words)
		}
	}
}

func TestPackedLabelsAreWholeOrLeftOut(t *testing.T) {
	if !useLabels {
		t.Skip("this build has no labels")
	}
	kept := []Label{{"a", ""}, {"tenant", "exactly 16 bytes"}}
	labels := Labels{list: []Label{kept[0], {"long", strings.Repeat("x", 1000)}, kept[1]}}
	words := make([]uintptr, 64)
	size := PackLabels(unsafe.Pointer(&labels), words)
	if got := UnpackLabels(words[:size]).list; !slices.Equal(got, kept) {
		t.Errorf("got %v, want %v", got, kept)
	}
}

func TestAWaitIsNotDatedByTheTicksOfAnEarlierRun(t *testing.T) {
	var ticker Ticker
	for _, now := range []sample.Time{10, 20, 30, 1000, 1010, 1020} {
		ticker.Tick(now, now != 10 && now != 30 && now != 1000)
	}
	for time, want := range map[sample.Time]sample.Time{5: 1000, 500: 1000, 1005: 1000, 1015: 1010} {
		if _, latest := ticker.Cell(time); latest != want {
			t.Errorf("the cell of %d ends at %d, want %d", time, latest, want)
		}
	}
}
