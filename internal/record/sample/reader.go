package sample

// A Reader reads the part of a log that lies inside a hold. Only the recorder uses it.
// The zero Reader has no entries.
type Reader struct {
	Entry
	pcs Stack

	store  *Store
	heads  Link // what is left to read
	credit *int32
	chain  chain
	read   int    // from that chain
	after  uint32 // the serial of the last entry before the hold
	since  Time   // entries that were logged before it do not count either
}

// Open begins to read the entries of l that lie inside its hold of lock, and that were logged
// while somebody waited.
//
//go:norace
func (r *Reader) Open(s *Store, l *Log, lock Addr) {
	r.store = s
	r.heads = l.heads
	r.credit = &l.credit
	r.after = l.hold(lock).count
	r.since = s.queuedSince(lock)
}

// OpenSince begins to read the entries that l has logged since it got a stamp. The reading
// counts against the log of reader, which may be another goroutine's.
//
//go:norace
func (r *Reader) OpenSince(s *Store, l, reader *Log, stamp Time) {
	if l != reader {
		reader.credit = max(reader.credit, maxRead)
	}
	r.store = s
	r.heads = l.heads
	r.credit = &reader.credit
	r.after = l.born
	r.since = stamp
}

// Next reads an entry, and reports whether there was one. Each chain comes latest first.
//
//go:norace
func (r *Reader) Next() bool {
	for r.store != nil && r.chain < chains && *r.credit > 0 {
		intact := r.read < maxRead && r.store.rings.read(r.heads[r.chain], &r.Entry, &r.pcs)
		if intact && int32(r.serial-r.after) > 0 && r.logged >= r.since {
			r.heads[r.chain] = r.previous
			r.read++
			*r.credit--
			return true
		}
		r.chain++
		r.read = 0
	}
	return false
}

// Stack returns the entry's stack, until the next call of Next.
//
//go:norace
func (r *Reader) Stack() []uintptr { return r.pcs[:r.depth] }
