package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
	"unsafe"
)

// A LcttraceGoroutine is one as another has found it.
type LcttraceGoroutine struct {
	sample.Goroutine
	Labels  unsafe.Pointer
	Request unsafe.Pointer
	Lock    *int32 // or the queue
}

// lcttraceWaitsChanged is set if a wait for a lock or in a queue has begun or ended since the last scan.
var lcttraceWaitsChanged atomic.Bool

func lcttraceChangeWaits() {
	if !lcttraceWaitsChanged.Load() {
		lcttraceWaitsChanged.Store(true)
	}
}

// LcttraceHaveWaitsChanged is rt.HaveWaitsChanged.
func LcttraceHaveWaitsChanged() bool { return lcttraceWaitsChanged.Load() }

// LcttraceScan is rt.Waiters. It does not stop the world.
func LcttraceScan(yield func(*LcttraceGoroutine)) {
	lcttraceWaitsChanged.Store(false)
	lcttraceLeakTurns.beginMinor()
	defer lcttraceLeakTurns.endMinor()
	found := new(LcttraceGoroutine)
	pcs := make([]uintptr, sample.MaxDepth)
	forEachGRace(func(gp *g) {
		s := &gp.lcttrace
		if s.parked.lock == 0 && s.queued.kind == sample.NoQueue {
			return
		}
		parked, queued := s.parked, s.queued
		found.describe(gp, pcs)
		systemstack(func() { found.setWait(s, &parked, &queued) })
		if found.Lock != nil {
			yield(found)
			found.Lock = nil
		}
	})
}

// setWait sets the wait of the goroutine with the state s, unless that has gone on since it
// had these. Its own stack keeps the lock alive while it waits. The collector cannot end a
// cycle before the address is a pointer again, since this runs on the scheduler's stack.
func (found *LcttraceGoroutine) setWait(s *lcttraceState, parked *lcttraceParked, queued *lcttraceQueued) {
	switch {
	case parked.lock != 0 && *parked == s.parked:
		found.Lock = lcttracePointer(parked.lock)
		found.Start = parked.start
		found.How = parked.how
	case queued.queue != 0 && *queued == s.queued && !queued.isLogged && queued.sureKind() != sample.NoQueue:
		found.Lock = lcttracePointer(queued.queue)
		found.Start = max(s.track.Left(), s.track.RunningSince())
		found.Queue = queued.kind
		found.InUse = int64(queued.inUse)
	}
}

// lcttraceCensusDepth is deeper than the other stacks go, since a holder's frame may be anywhere.
const lcttraceCensusDepth = 1 << 14

// LcttraceCensus is rt.Census. It does not stop the world either.
func LcttraceCensus(yield func(*LcttraceGoroutine)) {
	found := new(LcttraceGoroutine)
	pcs := make([]uintptr, lcttraceCensusDepth)
	forEachGRace(func(gp *g) {
		status := readgstatus(gp) &^ _Gscan
		if status == _Gidle || status == _Gdead || status == _Gdeadextra || isSystemGoroutine(gp, false) {
			return
		}
		s := &gp.lcttrace
		found.describe(gp, pcs)
		if gp == getg() { // it may be the holder
			found.Stack = pcs[:callers(1, pcs)]
		}
		found.Whole = len(found.Stack) > 0 && len(found.Stack) < len(pcs)
		if len(found.Stack) == 0 && gp.startpc != 0 {
			pcs[0] = gp.startpc + 1 // as if it were a return address
			found.Stack = pcs[:1]
		}
		found.Seen = s.track.IsIntroduced()
		found.Loan = s.loan
		tokens := s.tokens // to look at them may change them
		if s.queued.queue != 0 {
			found.Loan.AskAgain(&tokens, s.queued.queue, s.queued.site)
		}
		// A dispatcher may have passed on what it took.
		if s.queued.queue == 0 || !s.queued.repeats || tokens.HasGivenBack(s.queued.queue) {
			found.Tokens = tokens
		}
		found.IsAsking = s.asking
		found.Parent = gp.parentGoid
		switch {
		case lcttraceFrozen.Load() && s.depth > 0: // it is ending the program, and waits for this trace
			found.Doing = sample.Running
		case status == _Gwaiting, status == _Gleaked:
			found.Doing = lcttraceActivityOf(gp.waitreason)
		case status == _Gsyscall:
			found.Doing = sample.Syscall
		default:
			found.Doing = sample.Running
		}
		if found.Doing != sample.Running {
			found.Since = s.track.Left()
		}
		yield(found)
	})
}

// describe sets all but the wait. A goroutine that is running gets no stack.
func (found *LcttraceGoroutine) describe(gp *g, pcs []uintptr) {
	// A stop of the world cannot take the P of a goroutine in a system call whose scan bit is
	// set, and then waits for that call to return. So none may begin meanwhile.
	noStop := readgstatus(gp)&^_Gscan == _Gsyscall && cansemacquire(&worldsema)
	depth := 0
	systemstack(func() { depth = lcttraceInspect(gp, pcs, noStop) })
	if noStop {
		semrelease(&worldsema)
	}
	*found = LcttraceGoroutine{Labels: gp.labels, Request: gp.lcttrace.request}
	found.ID = gp.goid
	found.Creator = gp.gopc
	found.Stack = pcs[:depth]
}

// lcttraceInspect returns the stack of gp, if that can be kept off a CPU for the time.
func lcttraceInspect(gp *g, pcs []uintptr, mayBeInSyscall bool) (depth int) {
	for range 100 { // the collector may have the scan bit
		status := readgstatus(gp) &^ _Gscan
		stopped := status == _Gwaiting || status == _Gleaked || status == _Grunnable
		if !stopped && (status != _Gsyscall || !mayBeInSyscall) {
			return 0
		}
		if castogscanstatus(gp, status, status|_Gscan) {
			if gp.waitreason == waitReasonCoroutine || gp.m != nil { // its latest stop was not seen
				depth = gcallers(gp, 0, pcs)
			} else {
				depth = lcttraceStackOf(gp, pcs)
			}
			casfrom_Gscanstatus(gp, status|_Gscan, status)
			return depth
		}
		osyield()
	}
	return 0
}
