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
	if p.Kind == sample.Semaphore && framepointer_enabled {
		op.Site = lcttraceCallersSite()
	}
	if mustWait {
		lcttraceJoin(&op, p.Kind, units)
	} else {
		getg().lcttrace.tokens.Take(&op, p.Kind, units)
	}
}

// lcttraceCallersSite returns the site of a call of a semaphore, which a library often makes for
// the program. It leaves out the frames up to the semaphore's own.
//
//go:noinline
func lcttraceCallersSite() (site sample.Site) {
	const own = 3
	var pcs [own + 5]uintptr
	for _, pc := range pcs[own:max(lcttraceCallers(pcs[:]), own)] {
		site = site*31 + sample.Site(pc)
	}
	return site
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

// A LcttraceOpener is the call that has opened rows or a transaction. If those are left for
// their context to close, another goroutine gives the connection back, and this is to blame.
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

// LcttraceOpenerOfCaller is rt.Opener.
func LcttraceOpenerOfCaller() (id uint64, stack []uintptr) {
	if o := getg().lcttrace.opener; o != nil {
		return o.id, o.pcs[:o.depth]
	}
	return 0, nil
}
