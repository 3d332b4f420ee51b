package sample

import (
	"fmt"
	"testing"
)

// A routine has the scheduler's part in a Track.
type routine struct {
	Track
	latest Time
}

func (g *routine) stop(now Time) {
	if g.MustTimeStop(g.latest) {
		g.Stop(now)
	}
}

func (g *routine) wake(now Time) {
	if g.HasMissedTick(g.latest) {
		g.WakeBy(9, 0)
		g.Ready(now)
	}
}

// run returns the spans of its restart.
func (g *routine) run(now Time, doing Activity) (spans []string) {
	if !g.HasMissedTick(g.latest) {
		return nil
	}
	asleep, runnable := Row{Doing: doing}, Row{}
	wasAsleep, wasRunnable := g.Restart(&asleep, &runnable, g.latest, now)
	if wasAsleep {
		spans = append(spans, fmt.Sprint("asleep from ", asleep.Begin, " until woken by ", asleep.Waker))
	}
	if wasRunnable {
		spans = append(spans, fmt.Sprint("runnable from ", runnable.Begin))
	}
	return spans
}

func TestOnlyWhatCoversATickIsASpan(t *testing.T) {
	g := &routine{latest: 1000}
	g.Begin(g.latest, 0)
	equal(t, "a start between ticks", g.run(1100, Runnable), nil)
	g.stop(1200)
	g.wake(1300)
	equal(t, "a sleep between ticks", g.run(1400, Cond), nil)
	equal(t, "a second reading of the clock", g.MustTimeStop(g.latest), false)

	g.stop(1500)
	g.latest = 2000
	g.wake(2100)
	equal(t, "a sleep over a tick", g.run(2200, Cond), []string{"asleep from 1200 until woken by 9"})

	g.stop(2500)
	g.wake(2600)
	g.latest = 3000
	equal(t, "runnable over a tick", g.run(3100, Cond), []string{"runnable from 2500"})

	g.stop(3500)
	g.latest = 4000
	g.wake(4100)
	g.latest = 5000
	equal(t, "both, and the poller is no waker", g.run(5100, Network),
		[]string{"asleep from 3500 until woken by 0", "runnable from 4100"})
}

func TestAGoroutineThatHasSeenNoTickGoesByItsCreator(t *testing.T) {
	var child Track
	child.Begin(1000, 7)
	equal(t, "before a tick", []any{child.Name(8, 1000), child.MustLogEnd(1000)}, []any{uint64(7), false})
	equal(t, "after one", []any{child.Name(8, 2000), child.MustLogEnd(2000)}, []any{uint64(8), true})
	child.Fold(2000, 5)
	equal(t, "after a span in a crowd", []any{child.Name(8, 2000), child.MustLogEnd(2000)}, []any{uint64(5), false})
	var start Row
	equal(t, "introductions", []bool{child.Introduce(&start), child.Introduce(&start)}, []bool{true, false})
	equal(t, "its start", start, Row{Kind: GoStartRow, Begin: 2000, Waker: 5})
}

func TestABriefSleepStandsForThoseBeforeIt(t *testing.T) {
	var c Count
	for range 10 {
		c.Add()
	}
	equal(t, "a long one, and then brief ones", []uint32{c.Take(false), c.Take(true), c.Take(true)},
		[]uint32{0, 9, 0})
}

func TestAHoldCountsFromTheLatestThingThatItCannotBeBefore(t *testing.T) {
	const lock, other = 0x1000, 0x2000
	var f FirstWaits
	var h Holds
	release := func(how How, stamp Time) Time { return f.HeldSince(lock, how, h.Change(lock, stamp), stamp) }
	f.Lead(lock, 150)
	equal(t, "one that took the fast path", release(0, 200), 150)
	h.Change(lock, 300)
	h.Change(other, 300)
	equal(t, "current", []bool{h.IsCurrent(other, 300), h.IsCurrent(other, 400), h.IsCurrent(lock, 300)},
		[]bool{true, false, false})
	equal(t, "one that took the slow path", release(0, 400), 300)
	equal(t, "one between two ticks", release(0, 400), 400)
	h = Holds{}
	equal(t, "a reader after that writer", release(Reading, 500), 400)
	h = Holds{}
	equal(t, "a second reader", release(Reading, 600), 400)
	equal(t, "one whose waiter has not yet said so", release(Forming, 700), 700)
	f.Claim(lock, 710, 780)
	equal(t, "a reader that may have come while the writer was waking", release(Reading, 800), 780)
}
