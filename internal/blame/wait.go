package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// endWait ends w at now. e is its enter, or nil if it has none. rest is
// charged for the time since the lock last changed hands.
func (s *stream) endWait(w *wait, e *format.Event, now int64, rest *Blame) {
	l := w.lock
	cut := min(max(l.changed, w.start), now)
	if s.blind > cut {
		rest = s.cast.unknown
	}
	if s.waiters > l.waiters { // so the waiter may be holding up somebody elsewhere
		s.stall(w.g, stall{w.start, now, l, cut, rest.Root})
	}
	s.emitWait(w, e, now, cut, rest)
	s.withdraw(w)
}

func (s *stream) withdraw(w *wait) {
	l, i := w.lock, slices.Index(w.g.waits, w)
	w.g.waits, s.spare = append(w.g.waits[:i], w.g.waits[i+1:]...), append(s.spare, w)
	s.waiters--
	if l.waiters--; l.waiters == 0 {
		l.left = l.left[:0]
		l.owned = l.owned && l.owner.Whole // its release may now pass unseen
	}
}

func (s *stream) stall(g *goroutine, st stall) {
	if g.stalledAfter(st.start) {
		st.start = g.stalls[len(g.stalls)-1].end
	}
	if st.start < st.end {
		g.stalls = append(g.stalls, st)
		s.history++
	}
}

// abandon ends a wait whose enter is missing, at the last time that it is known
// to have been open.
func (s *stream) abandon(w *wait, now int64) {
	if now-w.began < s.minWait { // left out for being short, not lost
		s.withdraw(w)
		return
	}
	s.endWait(w, nil, now, s.cast.unknown)
}

// account fills the ledger with all of [from, to), whether t covers it or not.
func (s *stream) account(t *timeline, from, to int64) {
	t.sum(from, to, &s.ledger)
	if missing := float64(to-from) - s.ledger.total; missing > 0.5 {
		s.ledger.add(s.cast.unknown, missing)
	}
}

func (s *stream) emitWait(w *wait, e *format.Event, now, cut int64, rest *Blame) {
	l := w.lock
	from, to := max(w.start, s.filter.from), min(now, s.filter.to)
	if from > to || from == to && w.start < now || !s.filter.admitsLock(l.Lock) {
		return
	}
	cut = min(max(cut, from), to)
	s.account(&l.timeline, from, cut)
	s.ledger.add(rest, float64(to-cut))

	out := &s.wait
	*out = Wait{
		Lock: l.Lock, Waiter: s.cast.party(w.stack, &w.who, ""), Goroutine: w.who, Phase: w.phase,
		Start: from, End: to, Age: to - w.began, Length: to - from, Weight: 1, Nanos: to - from,
		Read: w.read, Shares: out.Shares[:0],
	}
	if e != nil && e.Flags&format.Thinned != 0 {
		out.Thinned = true
		if e.Flags&format.Weighted != 0 && e.Span > 0 {
			out.Length, out.Weight = e.Span, float64(to-from)/float64(e.Span)
		} else if from == w.began && to == now && e.Span > 0 {
			out.Length, out.Nanos, out.Age = e.Span, e.Span, e.Span
		}
		if s.ledger.total == 0 {
			s.ledger.add(rest, 1)
		}
	}
	if e != nil {
		out.Runnable = int64(float64(e.Value) * out.Weight)
	} else if out.Open = l.settled; out.Open {
		out.Holders = s.holders(l)
	}
	out.Shares = s.ledger.apportion(out.Nanos, out.Shares)
	if !s.filter.narrow(out) {
		return
	}
	out.Runnable, out.Paused = min(out.Runnable, out.Nanos), min(s.paused-w.paused, out.Nanos)

	t := &s.totals
	t.Nanos, t.Waits, t.Thinned = t.Nanos+out.Nanos, t.Waits+out.Weight, t.Thinned || out.Thinned
	t.Runnable, t.Paused = t.Runnable+out.Runnable, t.Paused+out.Paused
	if out.Open {
		t.OpenWaits++
	}
	for _, o := range s.observers {
		if o.Wait != nil {
			o.Wait(out)
		}
	}
}

// openWaits returns the waits that are open, longest first.
func (s *stream) openWaits() []*wait {
	var open []*wait
	for _, g := range s.goroutines {
		open = append(open, g.waits...)
	}
	slices.SortFunc(open, func(a, b *wait) int {
		return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.who.ID, b.who.ID), cmp.Compare(a.lock.Object, b.lock.Object))
	})
	return open
}

// finish counts the waits and holds that are still open up to the stream's end.
func (s *stream) finish() {
	open := s.openWaits()
	for _, w := range open {
		s.settle(w.lock)
	}
	for _, w := range open {
		s.emitWait(w, nil, s.now, s.now, s.cast.unknown)
	}
	s.emitOpenHolds()
}

// settle closes l's last segment, after those of the locks for which its holders
// wait. A lock that is already being settled ends the chain.
func (s *stream) settle(l *lock) {
	if l.settled {
		return
	}
	l.settled = true
	var tenures []tenure
	if !l.owned {
		tenures = slices.Clone(l.left)
	}
	holders := s.holders(l)
	for _, h := range holders {
		g := s.goroutines[h.Goroutine.ID]
		if g != nil && len(g.waits) > 0 {
			w := g.waits[0]
			if s.settle(w.lock); w.lock.changed == s.now && s.history < 2*maxHistory {
				s.stall(g, stall{w.start, s.now, w.lock, s.now, s.cast.unknown.Root})
			}
		}
		tenures = append(tenures, tenure{s.cast.party(h.Acquired, &h.Goroutine, ""), g, h.Start, s.now, false})
	}
	if len(holders) == 0 {
		tenures = append(tenures, tenure{s.cast.unknown.Holder, nil, l.changed, s.now, false})
	}
	s.closeSegment(l, s.now, tenures, s.cast.unknown)
}
