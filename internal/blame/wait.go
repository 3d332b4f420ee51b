package blame

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A wait is what is known of a Wait while it is open.
type wait struct {
	lock    *lock
	g       *goroutine
	who     Goroutine
	stack   *symbol.Stack
	phase   string
	began   int64
	start   int64 // began, but not before the trace
	paused  int64 // the stream's total when it began
	count   int64 // for how many it stands
	read    bool
	rounded bool // by thinning
	resumed bool // the current chunk carries it on
}

func (a *Analysis) newWait() *wait {
	last := len(a.spare) - 1
	if last < 0 {
		return new(wait)
	}
	w := a.spare[last]
	a.spare = a.spare[:last]
	return w
}

// endWait ends w at now. enter is nil if it has none. rest is charged for the
// time since the lock last changed hands.
func (s *stream) endWait(w *wait, enter *event, now int64, rest *Blame) {
	l := w.lock
	cut := min(max(l.changed, w.start), now)
	if s.blind > cut {
		rest = s.callers.unknown
	}
	if s.waiters > l.waiters || len(s.queues) > 0 { // so the waiter may be holding up somebody elsewhere
		s.block(w.g, blockage{w.start, now, l, cut, rest})
	}
	s.emitWait(w, enter, now, cut, rest)
	s.withdraw(w)
}

func (s *stream) withdraw(w *wait) {
	i := slices.Index(w.g.waits, w)
	w.g.waits = append(w.g.waits[:i], w.g.waits[i+1:]...)
	s.spare = append(s.spare, w)
	s.waiters--
	for _, h := range w.g.held {
		h.spared = 0
	}
	l := w.lock
	l.waiters--
	if l.waiters == 0 {
		l.left = l.left[:0]
		l.forgotten = false
		l.owned = l.owned && l.owner.Whole // its release may now pass unseen
	}
}

// abandon ends a wait whose enter is missing, at the last time that it is known
// to have been open.
func (s *stream) abandon(w *wait, now int64) {
	if now-w.began < s.minWait { // left out for being short, not lost
		s.withdraw(w)
		return
	}
	s.endWait(w, nil, now, s.callers.unknown)
}

// account fills a.sums with all of [from, to), whether t covers it or not.
func (a *Analysis) account(t *timeline, from, to int64) {
	t.sum(from, to, &a.sums)
	if missing := float64(to-from) - a.sums.total; missing > 0.5 {
		a.sums.add(a.callers.unknown, missing)
	}
}

func (s *stream) emitWait(w *wait, enter *event, now, cut int64, rest *Blame) {
	from, to := s.clip(w.start, now)
	clippedAway := from > to || from == to && w.start < now
	if clippedAway || s.observer.Wait == nil {
		return
	}
	l := w.lock
	out := &s.wait
	*out = Wait{
		Lock:      l.Lock,
		Waiter:    s.callers.get(w.stack, &w.who, ""),
		Goroutine: w.who,
		Phase:     w.phase,
		Start:     from,
		End:       to,
		Age:       to - w.began,
		Cut:       now - w.start - (to - from),
		Length:    to - from,
		Weight:    1,
		Nanos:     to - from,
		Read:      w.read,
		Crowd:     l.waiters,
		Followed:  s.coverage.HasPaths(),
		Thinned:   l.sampled > w.start,
		Shares:    out.Shares[:0],
		analysis:  s.Analysis,
		timeline:  &l.timeline,
		cut:       min(max(cut, from), to),
		rest:      rest,
	}
	switch {
	case enter != nil:
		s.measure(out, enter, from == w.began && to == now)
	case l.closed:
		out.Open = true
		out.Holders = s.holders(l)
		if l.inferred != nil {
			out.Holders = l.inferred
		}
		out.Search = l.search
		out.Still = s.stillSince(max(l.lastChange, w.began))
		out.IsHung = s.isHung(out.Still, l.slowest)
	}
	if w.count > 1 {
		out.multiply(w.count)
	}
	if w.count > 1 && enter != nil {
		out.Earlier = min(w.count-1, 64) * (to - from)
	}
	s.account(&l.timeline, from, out.cut)
	s.sums.add(rest, float64(to-out.cut))
	if s.sums.total == 0 && out.Nanos > 0 { // thinning has rounded it to an instant
		s.sums.add(rest, 1)
	}
	out.scale = float64(out.Nanos) / s.sums.total
	out.Shares = s.sums.apportion(out.Nanos, out.Shares)
	if !out.Thinned { // or it may stand for that of other waits too
		out.Runnable = min(out.Runnable, out.Nanos)
	}
	out.Paused = min(s.paused-w.paused, out.Nanos)
	s.observer.Wait(out)
}

// stopBlur is by how much a stop of the process may seem to begin too early.
const stopBlur = 100e6

// stillSince returns for how long nothing has changed hands since then. Once all goroutines
// are asleep that is for ever. A stop of the process does not count.
func (s *stream) stillSince(then int64) int64 {
	then += s.table.StoppedSince(then - stopBlur)
	if s.allAsleep {
		return max(s.now-then, format.HangTime)
	}
	return s.now - then
}

// isHung reports whether a lock or a queue that has been still for so long may stay so. slowest is the longest that it
// has been before.
func (s *stream) isHung(still, slowest int64) bool {
	return s.allAsleep || still >= max(format.HangTime, 2*slowest)
}

// measure adds to w what its enter says. whole is false if w has been cut short.
func (s *stream) measure(w *Wait, enter *event, whole bool) {
	w.Thinned = w.Thinned || enter.is(format.Thinned)
	hasLength := enter.is(format.Thinned) && enter.Span > 0
	switch {
	case hasLength && enter.is(format.Weighted):
		w.Length = enter.Span
		w.Weight = float64(w.Nanos) / float64(enter.Span)
		w.Runnable = int64(float64(enter.Value) * w.Weight)
	case hasLength && whole:
		w.Length = enter.Span
		w.Nanos = enter.Span
		w.Age = enter.Span
		w.Runnable = enter.Value
	default: // a waiter is runnable at the end of its wait
		w.Runnable = s.overlap(enter.time-enter.Value, enter.time)
	}
}

// openWaits returns the waits that are open, longest first.
func (s *stream) openWaits() []*wait {
	var open []*wait
	for _, g := range s.goroutines {
		open = append(open, g.waits...)
	}
	slices.SortFunc(open, func(a, b *wait) int {
		return cmp.Or(
			cmp.Compare(a.began, b.began),
			cmp.Compare(a.who.ID, b.who.ID),
			cmp.Compare(a.lock.Object, b.lock.Object),
		)
	})
	return open
}

// finish counts the waits and holds that are still open up to the stream's end.
func (s *stream) finish() {
	open := s.openWaits()
	s.findHolders(open)
	for _, w := range open {
		s.closeLast(w.lock)
	}
	for _, w := range open {
		s.emitWait(w, nil, s.now, s.now, s.callers.unknown)
	}
	s.emitOpenHolds()
	s.finishQueues()
	s.emitCrowds()
	s.finishGraph(open)
	s.finishReleased()
	s.emitSightings()
}

// closeLast closes l's last segment, after those of the locks for which its holders
// wait. A lock that is already being closed ends the chain.
func (s *stream) closeLast(l *lock) {
	if l.closed {
		return
	}
	l.closed = true
	l.lastChange = l.changed
	var owners []ownership
	if !l.owned {
		owners = slices.Clone(l.left)
	}
	nobody := s.callers.unknown.Holder
	holders := s.holders(l)
	if l.inferred != nil && soleHolder(l.inferred) != nil {
		holders = l.inferred[:1]
	}
	for _, h := range holders {
		g := s.goroutines[h.Goroutine.ID]
		h.Orphaned = g != nil && g.ended
		o := ownership{caller: h.Acquirer(), g: g, from: h.Start, to: s.now}
		if h.Now != nil && s.hasCauses && s.stillSince(h.Start) >= format.HangTime {
			o.cause = s.callers.cause(h.Now.Doing, h.Now.Stack)
		}
		if g != nil && len(g.waits) > 0 {
			w := g.waits[0]
			s.closeLast(w.lock)
			if w.lock.changed == s.now && s.history < 2*maxHistory {
				s.block(g, blockage{w.start, s.now, w.lock, s.now, s.callers.unknown})
			} else if s.options.Causes { // it closes a cycle
				o.cause = s.callers.cause(format.LockWait, w.stack)
			}
		}
		owners = append(owners, o)
	}
	if len(holders) == 0 {
		owners = append(owners, ownership{caller: nobody, from: l.changed, to: s.now})
	}
	s.closeSegment(l, s.now, owners, s.callers.unknown)
}
