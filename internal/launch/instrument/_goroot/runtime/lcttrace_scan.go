package runtime

import "unsafe"

// A LcttraceGoroutine is an rt.Goroutine.
type LcttraceGoroutine struct {
	ID      uint64
	Creator uintptr
	Labels  unsafe.Pointer
	Request unsafe.Pointer
	Stack   []uintptr

	Lock  *int32
	Start int64
	How   LcttraceHow
	Queue LcttraceQueueKind

	Seen   bool
	Asleep int64
	Sleep  LcttraceActivity
	Took   [len(lcttraceTokens{})]uint32
}

// LcttraceScan is rt.Unlisted. It does not stop the world.
func LcttraceScan(yield func(*LcttraceGoroutine)) {
	lcttraceWriterTold.Store(false)
	if !lcttraceAnyUnlisted.Load() {
		return
	}
	lcttraceAnyUnlisted.Store(false)
	found := new(LcttraceGoroutine)
	pcs := make([]uintptr, lcttraceMaxDepth)
	forEachGRace(func(gp *g) {
		s := &gp.lcttrace
		wait := s.unlisted
		queued := s.queued
		if wait.lock == nil && (queued.queue == nil || queued.kind == lcttraceUndecided) {
			return
		}
		lcttraceAnyUnlisted.Store(true)
		found.describe(gp, pcs)
		// It may have gone on meanwhile.
		if wait.lock != nil && wait == s.unlisted {
			found.Lock = wait.lock
			found.Start = wait.start
			found.How = wait.how
			yield(found)
		} else if wait.lock == nil && queued == s.queued {
			found.Lock = queued.queue
			found.Start = queued.start
			found.Queue = queued.kind
			yield(found)
		}
	})
}

// LcttraceCensus is rt.Census. It does not stop the world either.
func LcttraceCensus(yield func(*LcttraceGoroutine)) {
	found := new(LcttraceGoroutine)
	pcs := make([]uintptr, lcttraceMaxDepth)
	forEachGRace(func(gp *g) {
		status := readgstatus(gp) &^ _Gscan
		if status == _Gidle || status == _Gdead || status == _Gdeadextra || isSystemGoroutine(gp, false) {
			return
		}
		s := &gp.lcttrace
		found.describe(gp, pcs)
		if len(found.Stack) == 0 {
			found.Stack = s.log.latestSample(pcs)
		}
		if gp == getg() { // it may be the holder
			found.Stack = pcs[:callers(1, pcs)]
		}
		found.Seen = s.seen
		if z := s.sleep; z != nil && z.start != 0 && status == _Gwaiting {
			found.Asleep = nanotime() - z.start
			found.Sleep = lcttraceActivityOf(gp.waitreason)
		}
		for i, t := range s.tokens {
			if t.key&lcttraceTokenBits == lcttraceSent {
				found.Took[i] = t.key &^ lcttraceTokenBits
			}
		}
		yield(found)
	})
}

// latestSample returns the stack of the latest sample in the log, in pcs, if there is one.
func (l *lcttraceLog) latestSample(pcs []uintptr) []uintptr {
	r := LcttraceLogReader{chain: lcttraceSamples, next: l.heads[lcttraceSamples]}
	if !r.follow() {
		return nil
	}
	return pcs[:copy(pcs, r.Stack())]
}

// describe sets all but the wait. A goroutine that is running gets no stack.
func (found *LcttraceGoroutine) describe(gp *g, pcs []uintptr) {
	depth := 0
	systemstack(func() {
		// The scan bit keeps gp off a CPU, and its stack in place. The collector may have it.
		for range 100 {
			status := readgstatus(gp) &^ _Gscan
			if status != _Gwaiting && status != _Grunnable && status != _Gsyscall {
				return
			}
			if castogscanstatus(gp, status, status|_Gscan) {
				depth = gcallers(gp, 0, pcs)
				casfrom_Gscanstatus(gp, status|_Gscan, status)
				return
			}
			osyield()
		}
	})
	*found = LcttraceGoroutine{ID: gp.goid, Creator: gp.gopc, Labels: gp.labels, Stack: pcs[:depth]}
	found.Request = gp.lcttrace.request
}
