package sample

// A part of a pool that is never given back has no event. So that it can be named where it was taken, a goroutine
// remembers that of the oldest part that it has, and leaves word if it ends with one.

// A Loan is where a goroutine has taken a part of a pool. The zero Loan is none.
type Loan struct {
	pc   uintptr // the return address of the call that took it
	key  uint32  // as in a [Token]
	site Site

	// IsForgotten says that the goroutine has gone on with it: to the end of its request, or to the same call again.
	IsForgotten bool
}

// isOpen reports whether the goroutine with the tokens has the part still, and has started none that may give it back.
//
//go:norace
func (l *Loan) isOpen(ts *Tokens) bool {
	if l.key == 0 {
		return false
	}
	t := ts.Find(Addr(l.key))
	return t != nil && t.balance > 0 && (t.flags&shared == 0 || l.IsForgotten)
}

// Take comes before the goroutine with the tokens takes a part of a pool, from pc.
//
//go:norace
func (l *Loan) Take(ts *Tokens, op *Op, pc uintptr) {
	if !l.isOpen(ts) {
		*l = Loan{pc: pc, key: uint32(op.Queue), site: op.Site}
	}
}

// EndRequest notes that the goroutine's request ends. One that has never given a part back may pass them on.
//
//go:norace
func (l *Loan) EndRequest(ts *Tokens) { l.IsForgotten = l.isOpen(ts) && ts.HasGivenBack(Addr(l.key)) }

// AskAgain notes that the goroutine waits for a pool at the site.
//
//go:norace
func (l *Loan) AskAgain(ts *Tokens, pool Addr, site Site) {
	l.IsForgotten = l.IsForgotten || l.isOpen(ts) && l.key == uint32(pool) && l.site == site
}

// PC returns where the goroutine took its part of the pool with that key, or 0.
//
//go:norace
func (l *Loan) PC(key uint32) uintptr {
	if l.key != key {
		return 0
	}
	return l.pc
}

// EndLoan notes that the goroutine with the loan and the tokens ends.
//
//go:norace
func (s *Store) EndLoan(l *Loan, ts *Tokens) {
	if l.key == 0 {
		return
	}
	// One that it has started may have been left to give it back.
	if t := ts.Find(Addr(l.key)); t != nil && t.mayHold() && (t.flags&shared == 0 || t.IsInherited()) {
		s.queues[Addr(l.key).place()].abandoned = *l
	}
}

// Abandoned returns where the part of the pool with that key was taken, that a goroutine has last ended with; or 0.
//
//go:norace
func (s *Store) Abandoned(key uint32) uintptr { return s.queues[Addr(key).place()].abandoned.PC(key) }
