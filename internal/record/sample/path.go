package sample

import "math/bits"

// Moments is the number of evenly spaced moments at which a [Walk] looks.
const Moments = 64

// A momentSet has a bit for each, the earliest lowest.
type momentSet uint64

// A Moment says what a request was waiting for at one moment.
type Moment struct {
	Doing Activity // of the root
	Root  Ref      // the root's entry; 0 if it has none
	Own   Ref      // the sleep of the request's own goroutine; 0 if that is the root
	Via   HopID    // the last lock or queue on the way to the root
}

// A Hop is a lock or a queue on the way to a root.
type Hop struct {
	Target
	Waiter Ref   // the sleep of the goroutine that waited for it
	Holder Ref   // the call that released it; 0 if that is not known
	Outer  HopID // the one before it on the way
}

// A HopID counts the hops of a walk from 1; 0 for none.
type HopID uint8

const (
	maxHops = 255

	// maxWalkReads bounds the entries that a walk reads, at some 20 ns each.
	maxWalkReads = 1 << 14
)

// A Walk follows a request through the goroutines that it has waited for. At each moment it
// begins with the request's own goroutine. If that was asleep it goes on, at the same moment,
// to the holder of what it waited for, or else to the goroutine that woke it. It ends at the
// root: a goroutine that was running, runnable, or waiting for something other than a goroutine.
//
// Only the recorder uses it. It is large, and can be used again.
type Walk struct {
	Moments [Moments]Moment

	store      *Store
	from, span Time
	reads      int
	legs       [Moments]leg // yet to be followed; no two have a moment in common
	pending    int
	drawn      [Moments]Ref // scratch for holders
	hops       [maxHops + 1]Hop
	lastHop    HopID
	pcs        Stack
}

// A leg is some moments at which the walk has come to one goroutine.
type leg struct {
	moments momentSet
	link    Link
	own     Ref
	via     HopID
	sleeper Moment // what those moments are if a timer has started that goroutine
}

// Run walks the time from one tick to a later one, of the goroutine whose log is l.
//
//go:norace
func (w *Walk) Run(s *Store, l *Log, from, to Time) {
	w.store = s
	w.from = from
	w.span = max(to-from, 1)
	w.reads = 0
	w.lastHop = 0
	w.push(leg{moments: ^momentSet(0), link: l.heads, sleeper: Moment{Doing: Unknown}})
	for w.pending > 0 {
		w.pending--
		w.follow(w.legs[w.pending])
	}
}

// RunAt returns how many moments of the latest walk, from the one with index i on, are equal.
//
//go:norace
func (w *Walk) RunAt(i int) (n int) {
	for i+n < Moments && w.Moments[i+n] == w.Moments[i] {
		n++
	}
	return n
}

// Hop returns one of the latest walk's.
//
//go:norace
func (w *Walk) Hop(id HopID) Hop { return w.hops[id] }

// Stack returns that of the entry at ref, until the next call. It is empty if that is gone.
//
//go:norace
func (w *Walk) Stack(ref Ref) []uintptr {
	var e Entry
	if !w.store.rings.read(ref, &e, &w.pcs) {
		return nil
	}
	return w.pcs[:e.depth]
}

// after returns the moments that are later than t.
//
//go:norace
func (w *Walk) after(t Time) momentSet {
	elapsed := min(max(t-w.from, 0), w.span)
	return ^momentSet(0) << ((2*Moments*elapsed/w.span + 1) / 2)
}

// take removes from left, and returns, the moments that are later than t.
//
//go:norace
func (w *Walk) take(left *momentSet, t Time) momentSet {
	taken := *left & w.after(t)
	*left &^= taken
	return taken
}

//go:norace
func (w *Walk) push(l leg) {
	if l.moments != 0 {
		w.legs[w.pending] = l
		w.pending++
	}
}

//go:norace
func (w *Walk) set(moments momentSet, m Moment) {
	for ; moments != 0; moments &= moments - 1 {
		w.Moments[lowest(moments)] = m
	}
}

//go:norace
func lowest(moments momentSet) int { return bits.TrailingZeros64(uint64(moments)) }

//go:norace
func (w *Walk) read(ref Ref, e *Entry) bool {
	w.reads++
	return w.reads <= maxWalkReads && w.store.rings.read(ref, e, nil)
}

// follow goes back through one goroutine's episodes. Between those it was running.
//
//go:norace
func (w *Walk) follow(l leg) {
	var running momentSet
	var e Entry
	var gather gathering
	left := l.moments
	ref := l.link[episodes]
	for ; left != 0 && w.read(ref, &e); ref = e.previous {
		if l.own == 0 {
			gather.join(&e, w.Stack(ref))
		}
		running |= w.take(&left, e.End)
		w.set(w.take(&left, e.Woken), Moment{e.After, ref, l.own, l.via})
		if asleep := w.take(&left, e.Start); asleep != 0 {
			w.sleep(l, asleep, ref, &e)
		}
	}
	switch ref {
	case 0, noEpisodes:
		running |= left
	case startedByTimer:
		w.set(left, l.sleeper)
	default:
		w.set(left, Moment{Unknown, 0, l.own, l.via})
	}
	w.run(l, running, left)
}

// run gives samples to the moments at which the goroutine was running, and to those at which
// it may have been. A signal that comes late stands for the ticks that it has missed.
//
//go:norace
func (w *Walk) run(l leg, running, maybe momentSet) {
	var e Entry
	m := Moment{Running, 0, l.own, l.via}
	for ref := l.link[samples]; running|maybe != 0 && w.read(ref, &e); ref = e.previous {
		w.set(w.take(&running, e.End), m)
		w.take(&maybe, e.End)
		sampled := w.take(&running, e.Start) | w.take(&maybe, e.Start)
		if sampled != 0 {
			m.Root = ref
			w.set(sampled, m)
		}
	}
	w.set(running, m)
}

// sleep goes on from the moments at which the goroutine of l was in the episode e.
//
//go:norace
func (w *Walk) sleep(l leg, moments momentSet, ref Ref, e *Entry) {
	self := Moment{e.Before, ref, l.own, l.via}
	if l.own == 0 {
		l.own = ref
	}
	if e.target.Addr != 0 {
		moments = w.holders(l, moments, ref, e)
		if moments == 0 {
			return
		}
		l.via = w.hop(Hop{e.target, ref, 0, l.via})
		self.Via = l.via
	}
	switch {
	case e.Before == LockWait && e.holds != 0:
		w.set(moments, Moment{Handoff, 0, l.own, l.via})
	case e.waker == Link{}:
		w.set(moments, self)
	default:
		w.push(leg{moments, e.waker, l.own, l.via, self})
	}
}

// holders goes on to whoever had the target of the sleep e at the moments, and returns those
// at which nobody is known to have had it. Its waker would not do: that may have barged in
// at the last, or be only the last of many readers.
//
//go:norace
func (w *Walk) holders(l leg, moments momentSet, ref Ref, e *Entry) momentSet {
	held, isWhole := w.drawHolds(moments, e)
	for left := held; left != 0; {
		hold := w.drawn[lowest(left)]
		var same momentSet
		for rest := left; rest != 0; rest &= rest - 1 {
			if w.drawn[lowest(rest)] == hold {
				same |= rest & -rest
			}
		}
		left &^= same
		var h Entry
		via := w.hop(Hop{e.target, ref, hold, l.via})
		if unknown := (Moment{Unknown, 0, l.own, via}); w.store.rings.read(hold, &h, nil) {
			w.push(leg{same, h.waker, l.own, via, unknown})
		} else {
			w.set(same, unknown)
		}
	}
	if rest := moments &^ held; !isWhole && rest != 0 {
		w.set(rest, Moment{Unknown, 0, l.own, w.hop(Hop{e.target, ref, 0, l.via})})
		return 0
	}
	return moments &^ held
}

// drawHolds puts in w.drawn a hold of e's target for each of the moments that has any, and returns
// those. Of several readers or holders of a pool each has the same chance. To take the first in
// the chain would favour the starts of holds. isWhole is false if some could not be read.
//
//go:norace
func (w *Walk) drawHolds(moments momentSet, e *Entry) (held momentSet, isWhole bool) {
	var h Entry
	for ref := e.holds; ref > noHolds; ref = h.previous {
		if !w.read(ref, &h) {
			return held, w.reads <= maxWalkReads && !w.store.mayHaveLost(ref, e.Start)
		}
		if moments&^w.after(h.Woken) == 0 { // it was released before them, as all further ones were
			break
		}
		if h.target.Addr != e.target.Addr {
			continue
		}
		covered := moments & w.after(h.Start) &^ w.after(h.End)
		for rest := covered; rest != 0; rest &= rest - 1 {
			i := lowest(rest)
			if held&(1<<i) == 0 || Mix(uint64(ref)+uint64(e.Start)) < Mix(uint64(w.drawn[i])+uint64(e.Start)) {
				w.drawn[i] = ref
			}
		}
		held |= covered
	}
	return held, true
}

// hop adds h. Waiters for one target that stand behind each other make one hop.
//
//go:norace
func (w *Walk) hop(h Hop) HopID {
	if outer := w.hops[h.Outer]; h.Outer != 0 && outer.Addr == h.Addr {
		if h.Holder == outer.Holder || w.lastHop == maxHops {
			return h.Outer
		}
		h.Waiter = outer.Waiter
		h.Outer = outer.Outer
	}
	if w.lastHop == maxHops {
		return h.Outer
	}
	w.lastHop++
	w.hops[w.lastHop] = h
	return w.lastHop
}

// A gathering is sleeps of a request's own goroutine that follow one another at one line,
// as when it collects replies. They are one sleep, which the last waker has ended.
type gathering struct {
	place uintptr // a hash of their stack
	start Time    // of the earliest so far
	waker Link
}

// join takes the episodes latest first, and gives e the waker of its gathering.
//
//go:norace
func (g *gathering) join(e *Entry, stack []uintptr) {
	if e.Before > WaitGroup || e.target.Addr != 0 || e.waker == (Link{}) {
		*g = gathering{}
		return
	}
	var place uintptr
	for _, pc := range stack {
		place = place*31 + pc
	}
	if place == g.place && g.start <= e.End+1 && g.waker != (Link{}) {
		e.waker = g.waker
	}
	*g = gathering{place, e.Start, e.waker}
}

// The budget for walks.
const (
	walksPerSecond = 400 // that are drawn in proportion to their time
	walksPerBucket = 2   // of latency, in a chunk; so the rare and slow are all walked
	walksPerChunk  = 400 // beyond these all chances fall
	mostWalks      = 4096
)

// A Candidate is a request that has spanned a tick, and what is known of the others in its chunk.
type Candidate struct {
	Nanos   int64 // that its samples stand for
	Peak    int64 // requests that have been running at once
	Alike   int64 // candidates of its kind and latency, itself included
	Slowest bool  // none of its kind has been slower
	Walks   int64 // so far
}

// Chance returns the chance with which c is to be walked. Its path then stands for the
// inverse of that, so the sums are unbiased.
//
//go:norace
func (c Candidate) Chance() float64 {
	chance := float64(c.Nanos) / 1e9 * walksPerSecond / float64(max(c.Peak, 1))
	chance = max(chance, walksPerBucket/float64(c.Alike))
	if c.Slowest || chance > 1 {
		chance = 1
	}
	if c.Walks >= mostWalks {
		return 0
	}
	if excess := float64(c.Walks) / walksPerChunk; excess > 1 {
		return chance / (excess * excess)
	}
	return chance
}
