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
func (s *stream) acquire(e *format.Event, now int64, l *lock, a *actor, stack *Stack, waited bool, since int64) {
	var h *Hold
	switch {
	case e.Flags&format.Read == 0:
		s.disown(l)
		for len(l.readers) > 0 { // their releases are missing
			s.dismiss(l.readers[0], nil)
		}
		if l.owned = l.full || l.waiters > 0 && e.Flags&format.Thinned == 0; !l.owned {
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
		Lock: l.Lock, Goroutine: a.Goroutine, Acquired: stack, Start: now, Whole: l.full, Waited: waited,
		Read: e.Flags&format.Read != 0, Try: e.Flags&format.Try != 0, lock: l, index: len(l.readers) - 1,
	}
	if waited {
		h.Wait = now - since
	}
	if !l.full {
		return
	}
	g := a.state
	g.held = slices.DeleteFunc(g.held, s.isVoid)
	if len(g.held) > 0 && !s.isVoid(h) {
		for _, o := range s.observers {
			if o.Nest != nil {
				o.Nest(h, g.held)
			}
		}
	}
	g.held = append(slices.Delete(g.held, 0, max(0, len(g.held)+1-maxHeld)), h)
}

// isVoid reports whether h may have been released without a trace.
func (s *stream) isVoid(h *Hold) bool { return h.Start < s.blind || h.Whole && h.Start < s.allSince }

// letGo ends the hold that a release belongs to, and returns it if it is whole.
func (s *stream) letGo(l *lock, a *actor, read bool) *Hold {
	var h *Hold
	switch {
	case !read && l.owned:
		h = &l.owner
	case read && len(l.readers) > 0:
		h = l.readers[0] // unless the goroutine has its own: a lock has no owner
		for _, own := range a.state.held {
			if own.lock == l && own.Read {
				h = own
			}
		}
	default:
		return nil
	}
	if s.dismiss(h, a); !h.Whole || s.isVoid(h) {
		return nil
	}
	return h
}

func (s *stream) disown(l *lock) {
	if l.owned {
		s.dismiss(&l.owner, nil)
	}
}

// dismiss removes h from its lock and its goroutine, which is likely to be a.
func (s *stream) dismiss(h *Hold, a *actor) {
	if l := h.lock; h.Read {
		last := l.readers[len(l.readers)-1]
		l.readers[h.index], last.index = last, h.index
		l.readers = l.readers[:len(l.readers)-1]
	} else {
		l.owned = false
	}
	if !h.Whole {
		return
	}
	var g *goroutine
	if a != nil && a.ID == h.Goroutine.ID {
		g = a.state
	} else if g = s.goroutines[h.Goroutine.ID]; g == nil {
		return
	}
	if i := slices.Index(g.held, h); i >= 0 {
		g.held = slices.Delete(g.held, i, i+1)
	}
}

// holders returns the holds that l is known to have.
func (s *stream) holders(l *lock) []*Hold {
	if l.owned && !s.isVoid(&l.owner) {
		return []*Hold{&l.owner}
	}
	return l.readers // trim has dismissed the void ones
}

func (s *stream) emitHold(h *Hold) {
	if !s.wantsHolds || !s.filter.admitsHold(h, s.phase) {
		return
	}
	h.Start, h.End = max(h.Start, s.filter.from), min(h.End, s.filter.to)
	for _, o := range s.observers {
		if o.Hold != nil {
			o.Hold(h)
		}
	}
}

func (s *stream) emitOpenHolds() {
	var open []*Hold
	for _, l := range s.locks {
		open = append(open, s.holders(l)...)
	}
	slices.SortFunc(open, func(a, b *Hold) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Lock.Object, b.Lock.Object), cmp.Compare(a.Goroutine.ID, b.Goroutine.ID))
	})
	for _, h := range open {
		h.End, h.Open = s.now, true
		s.emitHold(h)
	}
}
