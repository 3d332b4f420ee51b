package sample

// Holds say since when a goroutine may have had its locks, for the few that it last took or released
// on a slow path. Nobody knows who has a lock until it is released. So the release compares a
// [Track.Stamp] with the one noted here, and tells the recorder only if the hold has covered a tick.
// The zero Holds are empty.
type Holds struct {
	stamps [4]Time   // the latest first
	locks  [4]uint32 // the low halves of their addresses
}

// IsCurrent reports whether [Holds.Change] has nothing to do.
//
//go:nosplit
//go:norace
func (h *Holds) IsCurrent(lock Addr, stamp Time) bool {
	return h.locks[0] == uint32(lock) && h.stamps[0] == stamp
}

// Change notes that the goroutine has just taken or released lock. It returns the stamp of the last
// time that it did, or 0 if that has been forgotten.
//
//go:norace
func (h *Holds) Change(lock Addr, stamp Time) (previous Time) {
	i := 0
	for i < len(h.locks)-1 && h.locks[i] != uint32(lock) {
		i++
	}
	if h.locks[i] == uint32(lock) {
		previous = h.stamps[i]
	}
	for ; i > 0; i-- {
		h.locks[i] = h.locks[i-1]
		h.stamps[i] = h.stamps[i-1]
	}
	h.locks[0] = uint32(lock)
	h.stamps[0] = stamp
	return previous
}

// HeldSince returns from when on others have waited for a hold of lock, which is ending with the
// stamp. previous is from [Holds.Change]. A holder that took the fast path has no note of that, but
// came before the first waiter and after the last exclusive holder. If nobody has waited for it at
// a tick or a sample, the result is not before stamp.
//
//go:norace
func (f *FirstWaits) HeldSince(lock Addr, how How, previous, stamp Time) Time {
	first := &f.places[lock.place()]
	if how&Forming != 0 { // first may still tell of an earlier queue
		return stamp
	}
	if previous >= stamp || first.lock != lock {
		return previous
	}
	since := max(previous, first.start, first.released)
	if how&Reading != 0 {
		return max(since, first.claimed)
	}
	first.released = stamp
	return since
}
