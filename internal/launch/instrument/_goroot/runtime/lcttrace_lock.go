package runtime

import (
	"internal/runtime/sample"
	"unsafe"
)

// LcttraceGate holds the operands of the fast paths, as in package rt. Its zero value
// is open. The padding keeps the program's busy variables off its cache line.
var LcttraceGate struct {
	_         [128]byte
	Free      int32
	Floor     int32
	Recording bool
	Serving   bool // a server has begun a request
	_         [128]byte
}

// LcttraceUntraced is the lock that is never traced: that of the pools, which the recorder uses.
var LcttraceUntraced *int32

func lcttraceIsMarked(lock *int32) bool {
	if sample.Marked.Has(lcttraceAddr(lock)) {
		return true
	}
	until := sample.Marked.HasUntil(lcttraceAddr(lock))
	return until != 0 && lcttraceNow() < until
}

// lcttraceIsDue reports whether the recorder may want a change of hands of lock. w is the wait
// that it ends, or nil.
func lcttraceIsDue(lock *int32, how sample.How, w *LcttraceWait) bool {
	addr := lcttraceAddr(lock)
	switch {
	case !sample.Marked.IsOnCommonGrid(addr):
		return !lcttraceIsMarked(lock)
	case w != nil:
		return !LcttraceStore.IsBetweenPoints(addr, how, w.start, w.paused)
	default:
		now := lcttraceNow()
		return !LcttraceStore.IsBetweenPoints(addr, how, now, now)
	}
}

// LcttraceWanted reports whether anything has to be noted as lock changes hands.
func LcttraceWanted(lock *int32) bool {
	return LcttraceGate.Recording && !getg().lcttrace.quiet.Has(lcttraceAddr(lock))
}

// change notes that the goroutine has just taken or released lock. It returns its stamp now, and that of the
// last time.
func (s *lcttraceState) change(lock sample.Addr) (previous, stamp sample.Time) {
	s.quiet.Copy(lock) // first, so that a tick meanwhile makes it stale
	stamp = s.track.Stamp(LcttraceStore.Latest())
	if s.holds.IsCurrent(lock, stamp) {
		return stamp, stamp
	}
	return s.holds.Change(lock, stamp), stamp
}

// lcttraceMayRecord reports whether the caller may tell the recorder about lock.
func lcttraceMayRecord(lock *int32) bool { return lock != LcttraceUntraced && lcttraceMayEnter() }

// LcttraceAcquire notes that the caller has taken lock without a wait. It does not make
// the lock escape to the heap, since Go's TryLock does not.
func LcttraceAcquire(lock *int32, how sample.How) {
	if !lcttraceMayRecord(lock) {
		return
	}
	LcttraceEnter()
	getg().lcttrace.change(lcttraceAddr(lock))
	if lcttraceIsDue(lock, how, nil) {
		lcttraceHooks.Acquire((*int32)(noescape(unsafe.Pointer(lock))), how)
	}
	LcttraceLeave()
}

// LcttraceForming returns sample.Forming if nobody sleeps on the semaphore of a lock that has a queue.
func LcttraceForming(sema *uint32) sample.How {
	if semtable.rootFor(sema).nwait.Load() == 0 {
		return sample.Forming
	}
	return 0
}

// LcttraceRelease notes that the caller is releasing lock.
func LcttraceRelease(lock *int32, how sample.How) {
	if !lcttraceMayRecord(lock) {
		return
	}
	LcttraceEnter()
	addr := lcttraceAddr(lock)
	since, stamp := getg().lcttrace.change(addr)
	if how&sample.Queued != 0 {
		if since = LcttraceStore.HeldSince(addr, how, since, stamp); since < stamp {
			how |= sample.Sampled
		}
	}
	if how&sample.Sampled != 0 || lcttraceIsDue(lock, how, nil) {
		lcttraceHooks.Release(lock, how, since)
	}
	LcttraceLeave()
}
