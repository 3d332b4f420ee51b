package graph

import (
	"math"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A sleeper waits for a minute for a waker that does three things in turn, beside a thousand goroutines that
// wake ten times a second.
func TestALongWaitIsFollowedInFlatMemory(t *testing.T) {
	const second, gap, end = int64(1e9), int64(5e6), int64(60e9)
	table := Table{Limit: 1 << 16}
	sleeper, waker := table.Goroutine(2, nil), table.Goroutine(3, nil)
	steps := map[int64]format.Doing{15 * second: format.Syscall, 45 * second: format.Network, end: format.TimeSleep}
	var since int64
	most := 0
	for now := gap; now <= end; now += gap {
		table.AddTick(now-1, gap)
		for id := now / gap % 20; id < 1000; id += 20 {
			g := table.Goroutine(ids.Goroutine(10+id), nil)
			table.Add(g, Span{Begin: now - 20*gap, End: now, Doing: format.TimeSleep})
		}
		brief := table.Goroutine(ids.Goroutine(now), nil) // each starts the next
		table.Start(brief, table.goroutines[ids.Goroutine(now-gap)], now-gap)
		table.End(brief, now)
		if doing, ends := steps[now]; ends {
			table.Add(waker, Span{Begin: since, End: now, Doing: doing})
			since = now
		}
		if now%(second/2) == 0 {
			table.Advance(now)
			table.Tell(nil, now-second/2)
			table.Forget(now - second/2)
			most = max(most, table.size)
		}
	}
	table.Add(sleeper, Span{End: end, Doing: format.Cond, Waker: waker})

	seconds := map[format.Doing]float64{}
	first, limit := table.Ticks(0, end)
	var way Way
	for look := range table.Looks(first, limit, 0, end, 512, 1) {
		table.Follow(&way, sleeper, look.Tick, end)
		seconds[way.Root.Doing] += float64(look.End-look.Begin) / float64(second)
	}
	for doing, want := range map[format.Doing]float64{format.Syscall: 15, format.Network: 30, format.TimeSleep: 15} {
		if math.Abs(seconds[doing]-want) > 5 || len(seconds) != 3 {
			t.Errorf("%s has %.1f s of %v", doing, seconds[doing], seconds)
		}
	}
	ancestors := 0
	for g := table.goroutines[ids.Goroutine(end)]; g != nil; g = g.parent {
		ancestors++
	}
	if most > 2*table.Limit || ancestors > 2000 {
		t.Errorf("the table had a size of %d, and a goroutine has %d ancestors", most, ancestors)
	}
}

func TestLongHoldsTakeRoomOnceAndAreDrawnLikeOthers(t *testing.T) {
	var table Table
	for now := int64(10); now <= 10_000; now += 10 {
		table.AddTick(now-1, 10)
	}
	long, brief := table.Goroutine(2, nil), table.Goroutine(3, nil)
	for object := range ids.Object(1000) {
		table.AddHold(object, Hold{End: 10_000, Goroutine: long})
	}
	if table.size != 2000 {
		t.Errorf("1,000 ticks and 1,000 holds have a size of %d", table.size)
	}
	for now := int64(20); now <= 10_000; now += 20 {
		table.AddHold(7, Hold{Begin: now - 20, End: now, Goroutine: brief})
	}
	drawn := 0
	for i := range Tick(1000) {
		if hold, _ := table.holdAt(&Span{Target: &Target{Lock: metadata.Lock{Object: 7}}}, i); hold.Goroutine == long {
			drawn++
		}
	}
	if drawn < 450 || drawn > 550 {
		t.Errorf("one of two holders is drawn at %d ticks of 1,000", drawn)
	}
}

func TestGoroutinesThatAreOnlyMentionedAreForgotten(t *testing.T) {
	table := Table{Limit: 1 << 10}
	for now := int64(10); now <= 500_000; now += 10 {
		child := table.Goroutine(ids.Goroutine(now), nil)
		table.Start(child, table.Goroutine(ids.Goroutine(now+1), nil), now-5)
		table.End(child, now)
		table.Tell(nil, now)
		table.Forget(now)
	}
	if len(table.goroutines) > 8*table.Limit {
		t.Errorf("it knows of %d", len(table.goroutines))
	}
}

func TestAGoroutineThatIsItsOwnAncestorLosesItsParent(t *testing.T) {
	a, b := &Goroutine{isForgotten: true}, &Goroutine{isForgotten: true}
	a.parent, b.parent = b, a
	child := &Goroutine{parent: a}
	child.skipForgottenParents()
	if child.parent != nil || a.parent != nil || b.parent != nil {
		t.Error("the cycle is left for the next child to walk")
	}
}
