package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// maxHeld is how many of a goroutine's latest holds count for lock order.
const maxHeld = 64

// acquire notes who has l now. Outside mode all that is known only while others
// wait, since only then would a release be recorded.
func (s *stream) acquire(e *event, l *lock, waited bool, since int64) {
	var h *Hold
	switch {
	case !e.is(format.Read):
		s.disown(l)
		for len(l.readers) > 0 { // their releases are missing
			s.removeHold(l.readers[0], nil)
		}
		l.owned = l.full || l.waiters > 0 && !e.is(format.Thinned)
		if !l.owned {
			return
		}
		h = &l.owner
	case l.full:
		h = new(Hold)
		l.readers = append(l.readers, h)
	default:
		return
	}
	*h = Hold{
		Lock:      l.Lock,
		Goroutine: e.by.Goroutine,
		Phase:     s.phase(),
		Acquired:  e.stack,
		Start:     e.time,
		Whole:     l.full,
		Waited:    waited,
		Read:      e.is(format.Read),
		Try:       e.is(format.Try),
		callers:   &s.callers,
		lock:      l,
		index:     len(l.readers) - 1,
	}
	if waited {
		h.Wait = e.time - since
	}
	if l.full {
		s.nest(e.by.state, h)
	}
}

// nest adds h to the holds of g, and reports it if there are others.
func (s *stream) nest(g *goroutine, h *Hold) {
	g.held = slices.DeleteFunc(g.held, s.isVoid)
	inRange := s.from <= h.Start && h.Start <= s.to
	if len(g.held) > 0 && !s.isVoid(h) && inRange && s.observer.Nest != nil {
		s.observer.Nest(h, g.held)
	}
	if len(g.held) == maxHeld {
		g.held = slices.Delete(g.held, 0, 1)
	}
	g.held = append(g.held, h)
}

// isVoid reports whether h may have been released without a trace.
func (s *stream) isVoid(h *Hold) bool {
	return h.Start < s.blind && h.spared != s.blind || h.Whole && h.Start < s.allSince
}

// lose notes that events from now until end may be missing. A goroutine that is waiting
// already releases nothing meanwhile, so its holds stand for as long as it waits.
func (s *stream) lose(end int64) {
	end = max(end, s.blind)
	for _, g := range s.goroutines {
		for _, h := range g.held {
			if len(g.waits) > 0 && !s.isVoid(h) {
				h.spared = end
			}
		}
	}
	s.blind = end
}

// endHold ends the hold that a release belongs to, and returns it if it is whole.
func (s *stream) endHold(l *lock, by *eventGoroutine, read bool) *Hold {
	var h *Hold
	switch {
	case !read && l.owned:
		h = &l.owner
	case read && len(l.readers) > 0:
		h = l.readers[0] // unless the goroutine has its own: a lock has no owner
		for _, own := range by.state.held {
			if own.lock == l && own.Read {
				h = own
			}
		}
	default:
		return nil
	}
	s.removeHold(h, by)
	if !h.Whole || s.isVoid(h) {
		return nil
	}
	return h
}

func (s *stream) disown(l *lock) {
	if l.owned {
		s.removeHold(&l.owner, nil)
	}
}

// removeHold takes h from its lock and from its goroutine, which is often likely.
func (s *stream) removeHold(h *Hold, likely *eventGoroutine) {
	l := h.lock
	if h.Read {
		last := l.readers[len(l.readers)-1]
		last.index = h.index
		l.readers[h.index] = last
		l.readers = l.readers[:len(l.readers)-1]
	} else {
		l.owned = false
	}
	if !h.Whole {
		return
	}
	var g *goroutine
	if likely != nil && likely.ID == h.Goroutine.ID {
		g = likely.state
	} else {
		g = s.goroutines[h.Goroutine.ID]
	}
	if g != nil {
		g.held = slices.DeleteFunc(g.held, func(held *Hold) bool { return held == h })
	}
}

func (s *stream) dropHolds(l *lock, goes func(*Hold) bool) {
	if l.owned && goes(&l.owner) {
		s.disown(l)
	}
	for _, h := range slices.Backward(l.readers) {
		if goes(h) {
			s.removeHold(h, nil)
		}
	}
}

// holders returns the holds that l is known to have.
func (s *stream) holders(l *lock) []*Hold {
	if l.owned && !s.isVoid(&l.owner) {
		return []*Hold{&l.owner}
	}
	return l.readers // sweepIdle has removed the void ones
}

// Pieces returns what the goroutine did during h, as far as somebody waited meanwhile. Where it
// waited for another lock, a piece has that as its Via.
func (h *Hold) Pieces() (pieces []Piece) {
	s := h.stream
	if s == nil || s.ending.caller == nil {
		return nil
	}
	o := s.ending
	o.activities = slices.Clone(o.activities)
	s.edges = s.edges[:0]
	s.addOwner(h.lock, o)
	for pair := range slices.Chunk(s.edges, 2) {
		if from, to := max(pair[0].time, h.Start), min(pair[1].time, h.End); from < to {
			pieces = append(pieces, Piece{from, to, pair[0].blame, pair[0].weight})
		}
	}
	slices.SortStableFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Start, b.Start) })
	return pieces
}

func (s *stream) emitHold(h *Hold, observe func(*Hold)) {
	from, to := s.clip(h.Start, h.End)
	if observe == nil || from > to {
		return
	}
	h.Cut = h.End - max(h.Start, s.start) - (to - from)
	h.Start = from
	h.End = to
	h.Phase = s.phase()
	observe(h)
}

func (s *stream) emitOpenHolds() {
	var open []*Hold
	for _, l := range s.locks {
		open = append(open, s.holders(l)...)
	}
	slices.SortFunc(open, func(a, b *Hold) int {
		return cmp.Or(
			cmp.Compare(a.Start, b.Start),
			cmp.Compare(a.Lock.Object, b.Lock.Object),
			cmp.Compare(a.Goroutine.ID, b.Goroutine.ID),
		)
	})
	for _, h := range open {
		h.End = s.now
		h.Open = true
		s.emitHold(h, s.observer.Hold)
	}
}
