package sample

import (
	"fmt"
	"strings"
	"testing"
)

var doings = map[Activity]string{
	Running: "runs", Runnable: "is ready", TimeSleep: "naps", Select: "selects", Network: "reads",
	Handoff: "handoff", Unknown: "unknown",
}

// path spells the last so many ticks of g: for each run its ticks, g's own place if it is not
// the root, each hop with the place of its release, and the root.
func (g *routine) path(ticks int) (runs []string) {
	w := new(Walk)
	w.Run(g.w.Store, &g.Log, g.w.now-Time(ticks)*gap, g.w.now)
	place := func(ref Ref) string {
		if stack := w.Stack(ref); len(stack) > 0 {
			return string(rune(stack[0])) + " "
		}
		return ""
	}
	var last string
	var moments int
	for i := 0; i < Moments; i += w.RunAt(i) {
		m := w.Moments[i]
		text := place(m.Root) + doings[m.Doing]
		for id := m.Via; id != 0; id = w.Hop(id).Outer {
			text = fmt.Sprintf("%x %s> %s", w.Hop(id).Addr, place(w.Hop(id).Holder), text)
		}
		if m.Own != 0 {
			text = place(m.Own) + "> " + text
		}
		if text == last {
			runs = runs[:len(runs)-1]
		} else {
			moments = 0
		}
		last = text
		moments += w.RunAt(i)
		runs = append(runs, fmt.Sprint(moments*ticks/Moments, ": ", text))
	}
	return runs
}

var onA, onB = Target{Addr: lockA}, Target{Addr: lockB}

func TestPaths(t *testing.T) {
	for _, c := range []struct {
		name string
		play func(w *world, r, a, b *routine) // for eight ticks
		want []string
	}{
		{"its own time", func(w *world, r, _, _ *routine) {
			w.tick(2, r)
			r.sleep('n', TimeSleep)
			w.tick(4)
			r.ready(nil)
			w.tick(2)
			r.run()
		}, []string{"2: r runs", "4: n naps", "2: n is ready"}},

		{"an applier behind a lock", func(w *world, r, applier, holder *routine) {
			r.sleep('p', ChanReceive)
			applier.sleep('w', LockWait, onA)
			holder.nap('s', 6)
			holder.release(lockA, 0)
			applier.wake(holder)
			applier.place = 'a'
			w.tick(2, applier)
			r.wake(applier)
		}, []string{"6: p > 1000 s > s naps", "2: p > a runs"}},

		{"a lock inside a lock", func(w *world, r, middle, holder *routine) {
			r.sleep('o', LockWait, onA)
			middle.sleep('m', LockWait, onB)
			holder.nap('s', 8)
			holder.release(lockB, 0)
			middle.wake(holder)
			middle.release(lockA, 0)
			r.wake(middle)
		}, []string{"8: o > 1000 m > 2040 s > s naps"}},

		{"a barger is charged for its own hold only", func(w *world, r, barger, holder *routine) {
			r.sleep('o', LockWait, onA)
			barger.sleep('i', TimeSleep)
			holder.nap('h', 4)
			holder.release(lockA, 0)
			w.tick(2)
			barger.wake(nil)
			barger.ChangeHands(lockA)
			barger.nap('b', 2)
			barger.release(lockA, 0)
			r.wake(barger)
		}, []string{"4: o > 1000 h > h naps", "2: o > 1000 > handoff", "2: o > 1000 b > b naps"}},

		{"a reader is not charged for the writer before it", func(w *world, r, reader, writer *routine) {
			r.sleep('o', LockWait, onA)
			reader.sleep('i', TimeSleep)
			writer.nap('w', 4)
			writer.release(lockA, 0)
			reader.wake(nil)
			reader.nap('q', 4)
			reader.release(lockA, Reading)
			r.wake(reader)
		}, []string{"4: o > 1000 w > w naps", "4: o > 1000 q > q naps"}},

		{"a pool's waker was elsewhere", func(w *world, r, latecomer, holder *routine) {
			r.sleep('o', Select, Target{lockA, Database})
			stamp := w.now
			latecomer.sleep('i', Network)
			holder.nap('h', 7)
			w.LogReturn(&holder.Log, lockA, stamp, holder.at())
			latecomer.wake(nil)
			stamp = w.now + gap
			latecomer.nap('l', 1)
			w.LogReturn(&latecomer.Log, lockA, stamp, latecomer.at())
			r.wake(latecomer)
		}, []string{"7: o > 1000 h > h naps", "1: o > 1000 l > l naps"}},

		{"a backlog", func(w *world, r, consumer, _ *routine) {
			r.sleep('o', ChanSend, Target{lockA, Backlog})
			w.tick(8, consumer)
			r.wake(consumer)
		}, []string{"8: o > 1000 > a runs"}},

		{"before a goroutine began, its creator", func(w *world, r, creator, child *routine) {
			r.sleep('o', ChanReceive)
			creator.nap('c', 4)
			child.Begin(w.Store, &creator.Log)
			child.nap('k', 4)
			r.wake(child)
		}, []string{"4: o > c naps", "4: o > k naps"}},

		{"a timer's goroutine wakes on nobody's behalf", func(w *world, r, timer, _ *routine) {
			r.sleep('o', Select)
			w.tick(8)
			timer.Begin(w.Store, nil)
			r.wake(timer)
		}, []string{"8: o selects"}},

		{"nor does the poller", func(w *world, r, bystander, _ *routine) {
			r.sleep('o', Network)
			w.tick(8, bystander)
			r.wake(bystander)
		}, []string{"8: o reads"}},

		{"gathered replies are one sleep", func(w *world, r, quick, slow *routine) {
			r.sleep('g', ChanReceive)
			slow.sleep('s', TimeSleep)
			quick.nap('q', 4)
			r.wake(quick)
			r.sleep('g', ChanReceive)
			w.tick(4)
			slow.wake(nil)
			r.wake(slow)
		}, []string{"8: g > s naps"}},

		{"sleeps at two lines are not", func(w *world, r, quick, slow *routine) {
			r.sleep('f', ChanReceive)
			slow.sleep('s', TimeSleep)
			quick.nap('q', 4)
			r.wake(quick)
			r.sleep('g', ChanReceive)
			w.tick(4)
			slow.wake(nil)
			r.wake(slow)
		}, []string{"4: f > q naps", "4: g > s naps"}},

		{"a late signal stands for the ticks that it missed", func(w *world, r, _, _ *routine) {
			w.tick(3)
			w.tick(1, r)
			w.tick(4)
		}, []string{"4: r runs", "4: runs"}},

		{"what is overwritten is unknown", func(w *world, r, waker, _ *routine) {
			r.sleep('o', ChanReceive)
			waker.nap('x', 4)
			w.overwrite()
			waker.nap('n', 4)
			r.wake(waker)
		}, []string{"4: o > unknown", "4: o > n naps"}},

		{"and is not taken for hand-off", func(w *world, r, _, holder *routine) {
			r.sleep('o', LockWait, onA)
			holder.nap('h', 4)
			holder.release(lockA, 0)
			w.tick(4)
			w.overwrite()
			r.wake(holder)
		}, []string{"8: o > 1000 > unknown"}},
	} {
		w := newWorld()
		r := w.start('r')
		c.play(w, r, w.start('a'), w.start('b'))
		equal(t, c.name, r.path(8), c.want)
	}
}

func TestALongQueueIsOneHop(t *testing.T) {
	w := newWorld()
	queue := make([]*routine, 1000)
	for i := range queue {
		queue[i] = w.start('q')
		queue[i].sleep('q', ChanSend, Target{lockA, Backlog})
	}
	last := w.start('c')
	last.nap('c', 8)
	for _, g := range queue {
		g.wake(last)
		last = g
	}
	equal(t, "the path", last.path(8), []string{"8: q > 1000 > c naps"})
}

// Each holder naps at a and then at b. At any moment one is in the one, and one in the other.
func TestEveryHolderOfAPoolHasTheSameChance(t *testing.T) {
	w := newWorld()
	pool := Target{lockA, Database}
	early := 0
	const requests = 200
	for range requests {
		r, older, newer := w.start('r'), w.start('h'), w.start('h')
		r.sleep('o', Select, pool)
		stamp := w.now
		older.sleep('b', TimeSleep)
		newer.sleep('a', TimeSleep)
		w.tick(8)
		for _, holder := range []*routine{older, newer} {
			holder.wake(nil)
			w.LogReturn(&holder.Log, lockA, stamp, holder.at())
		}
		r.wake(older)
		if strings.HasSuffix(r.path(8)[0], "a naps") {
			early++
		}
	}
	equal(t, "about half", requests*4/10 < early && early < requests*6/10, true)
}
