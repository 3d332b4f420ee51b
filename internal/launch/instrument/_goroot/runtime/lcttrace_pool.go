package runtime

import (
	"internal/runtime/sample"
	"unsafe"
)

// A LcttracePool is a semaphore or a database, whose own code says what its users do.
type LcttracePool struct {
	Queue unsafe.Pointer
	Kind  sample.QueueKind
}

func (p LcttracePool) addr() sample.Addr { return sample.Addr(uintptr(p.Queue)) }

// Stamp returns the time to note for something that is taken from p now.
func (p LcttracePool) Stamp() sample.Time { return LcttraceStore.Latest() }

// Ask notes that the caller has got so many units. If it must wait for them, in the select
// that comes next, then units are those that others have.
//
//go:noinline
func (p LcttracePool) Ask(units int64, mustWait bool) {
	if !LcttraceGate.Recording {
		return
	}
	op := sample.Op{Queue: p.addr(), Stamp: p.Stamp(), Send: true}
	s := &getg().lcttrace
	if p.Kind == sample.Semaphore && framepointer_enabled {
		var caller uintptr
		op.Site, caller = lcttraceCallersSite()
		s.loan.Take(&s.tokens, &op, caller)
	}
	if mustWait {
		lcttraceJoin(&op, p.Kind, units)
	} else {
		s.tokens.Take(&op, p.Kind, units)
	}
}

// lcttraceCallersSite returns the site of a call of a semaphore, which a library often makes for
// the program. It leaves out the frames up to the semaphore's own. caller is the return address of that call.
//
//go:noinline
func lcttraceCallersSite() (site sample.Site, caller uintptr) {
	const own = 3
	var pcs [own + 5]uintptr
	for _, pc := range pcs[own:max(lcttraceCallers(pcs[:]), own)] {
		site = site*31 + sample.Site(pc)
	}
	return site, pcs[own]
}

// GiveBack notes that the caller gives back so many units, which got the stamp taken. Only
// a database knows that. For a semaphore the caller's own token says, as far as it can.
func (p LcttracePool) GiveBack(units int64, taken sample.Time, anyWaiters bool) {
	if !LcttraceGate.Recording {
		return
	}
	own, known := getg().lcttrace.tokens.GiveBack(p.addr(), units)
	switch {
	case p.Kind == sample.Database:
	case known:
		taken = own
	default:
		taken = p.Stamp()
	}
	if anyWaiters {
		LcttraceStore.EndWait(p.addr())
	}
	var r lcttraceReturn
	r.set(sample.Target{Addr: p.addr(), Queue: p.Kind}, taken)
	r.report()
}

// A LcttraceOpener is the call that has taken a connection of a database. It is to blame if that is never given
// back, or if it has left rows or a transaction for their context to close.
type LcttraceOpener struct {
	id    uint64
	depth int
	pcs   [24]uintptr
}

// Note makes the caller the opener.
func (o *LcttraceOpener) Note() {
	if LcttraceGate.Recording {
		o.id = getg().goid
		o.depth = lcttraceCallers(o.pcs[:])
	}
}

// ActFor makes the caller, which ends soon after, give back on behalf of o.
func (o *LcttraceOpener) ActFor() { getg().lcttrace.opener = o }

// LcttraceLoans are the connections that a database has in use. The database's lock guards them, but a census reads
// them without. So the list only grows, to the most that have been in use at once.
type LcttraceLoans struct{ all, free *LcttraceLoan }

// A LcttraceLoan is one connection, while it is in use.
type LcttraceLoan struct {
	LcttraceOpener
	next, nextFree *LcttraceLoan
}

// Take returns a loan that has no opener yet.
//
//go:norace
func (ls *LcttraceLoans) Take() *LcttraceLoan {
	l := ls.free
	if l == nil {
		l = &LcttraceLoan{next: ls.all}
		publicationBarrier()
		ls.all = l
	}
	ls.free = l.nextFree
	return l
}

// Return undoes Take.
//
//go:norace
func (ls *LcttraceLoans) Return(l *LcttraceLoan) {
	l.id = 0
	l.nextFree = ls.free
	ls.free = l
}

// LcttraceTakers is rt.Takers.
func LcttraceTakers(database *int32, yield func(sample.Taker)) {
	for l := (*LcttraceLoans)(unsafe.Pointer(database)).all; l != nil; l = l.next {
		if id := l.id; id != 0 {
			yield(sample.Taker{Goroutine: id, Stack: l.pcs[:l.depth]})
		}
	}
}

// LcttraceOpenerOfCaller is rt.Opener.
func LcttraceOpenerOfCaller() (id uint64, stack []uintptr) {
	if o := getg().lcttrace.opener; o != nil {
		return o.id, o.pcs[:o.depth]
	}
	return 0, nil
}
