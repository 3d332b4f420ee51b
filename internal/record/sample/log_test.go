package sample

import (
	"fmt"
	"testing"
)

const lockA, lockB Addr = 0x1000, 0x2040

// entries spells what r reads, as the ticks before and after the wake-up at each place.
func entries(r *Reader) (read []string) {
	for r.Next() {
		read = append(read, fmt.Sprintf("%c %d+%d", r.Stack()[0], (r.Woken-r.Start+1)/gap, (r.End-r.Woken+1)/gap))
	}
	return read
}

func (g *routine) inHold(lock Addr) []string {
	var r Reader
	r.Open(g.w.Store, &g.Log, lock)
	return entries(&r)
}

func TestAReleaseReadsItsOwnHold(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('x', 1)
	g.ChangeHands(lockA)
	equal(t, "at first", []bool{g.HasEntriesIn(w.Store, lockA), g.IsCurrent(lockA)}, []bool{false, true})
	g.sleep('s', ChanReceive)
	w.tick(3)
	g.ready(nil)
	w.tick(2)
	g.run()
	g.ChangeHands(lockB)
	g.place = 'c'
	w.tick(1, g)
	g.sleep('i', Syscall)
	w.tick(4)
	g.Return(w.Store, Syscall, g.at())
	equal(t, "the outer hold", g.inHold(lockA), []string{"i 4+0", "s 3+2", "c 1+0"})
	equal(t, "the inner one", g.inHold(lockB), []string{"i 4+0", "c 1+0"})
	equal(t, "a zero reader", entries(new(Reader)), nil)
}

func TestASleepBetweenTwoTicksIsNotLogged(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('x', 0)
	equal(t, "entries", g.inHold(lockA), nil)
}

func TestAHolderThatTookTheFastPathIsReadFromTheFirstWait(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('b', 2)
	w.Lead(lockA, w.now+1)
	g.nap('h', 3)
	equal(t, "entries", g.inHold(lockA), []string{"h 3+0"})
}

func TestAPoolsHolderIsReadFromItsStamp(t *testing.T) {
	w := newWorld()
	opener, closer := w.start('x'), w.start('y')
	opener.nap('b', 2)
	stamp := w.now + 1
	opener.nap('h', 3)
	var r Reader
	r.OpenSince(w.Store, &opener.Log, &closer.Log, stamp)
	equal(t, "entries", entries(&r), []string{"h 3+0"})
}

func TestAGoroutineIsNotChargedWithWhatItsCreatorDid(t *testing.T) {
	w := newWorld()
	parent, child := w.start('p'), w.start('c')
	w.tick(1, parent)
	child.Begin(w.Store, &parent.Log)
	var pcs Stack
	equal(t, "at first", []any{child.HasEntriesIn(w.Store, lockA), child.LatestSample(w.Store, &pcs)}, []any{false, 0})
	w.tick(1, child)
	equal(t, "entries", child.inHold(lockA), []string{"c 1+0"})
	equal(t, "its sample", pcs[:child.LatestSample(w.Store, &pcs)], []uintptr{'c'})
}

func TestAPlaceThatWasPassedOutlastsSamplesWithoutAStack(t *testing.T) {
	w := newWorld()
	g := w.start('p')
	g.Pass(w.Store, g.at())
	g.Sample(w.Store, Place{})
	var pcs Stack
	equal(t, "its place", pcs[:g.LatestSample(w.Store, &pcs)], []uintptr{'p'})
}

func TestACoroutinesSamplesAreItsCallers(t *testing.T) {
	w := newWorld()
	caller, coroutine := w.start('n'), w.start('y')
	caller.ChangeHands(lockA)
	coroutine.Continue(&caller.Log)
	w.tick(2, coroutine)
	caller.Continue(&coroutine.Log)
	equal(t, "entries", caller.inHold(lockA), []string{"y 1+0", "y 1+0"})
}

// overwrite fills the ring of episodes with the entries of a stranger.
func (w *world) overwrite() {
	stranger := w.start('?')
	for range ringWords/headerWords + 1 {
		stranger.Return(w.Store, Syscall, stranger.at())
	}
}

func TestAnOverwrittenEntryIsNotRead(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('o', 1)
	w.overwrite()
	g.nap('n', 1)
	equal(t, "entries", g.inHold(lockA), []string{"n 1+0"})
}

func TestADamagedDepthStaysInsideTheStack(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('x', 1)
	w.rings[0].words[5] |= 0xff << 16
	var r Reader
	r.Open(w.Store, &g.Log, lockA)
	r.Next()
	equal(t, "frames", len(r.Stack()), MaxDepth)
}

func TestManyLocksDoNotEachReadTheWholeLog(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	w.tick(10, g)
	read := 0
	for lock := range Addr(100) {
		read += len(g.inHold(8 + 8*lock))
	}
	equal(t, "entries", read, 10*readsPerEntry)
}

func TestASignalThatComesLateIsKnown(t *testing.T) {
	var l Log
	l.ChangeHands(lockA)
	l.ExpectSample()
	equal(t, "in time", l.HasChangedHands(), false)
	l.ChangeHands(lockA)
	equal(t, "late", l.HasChangedHands(), true)
}

func TestWhatWasLoggedBeforeAnybodyWaitedIsInNoHold(t *testing.T) {
	w := newWorld()
	g := w.start('x')
	g.nap('b', 2)
	w.Lead(lockA, w.now+1)
	equal(t, "before the first wait", g.HasEntriesIn(w.Store, lockA), false)
	g.nap('h', 1)
	equal(t, "after it", g.HasEntriesIn(w.Store, lockA), true)
}
