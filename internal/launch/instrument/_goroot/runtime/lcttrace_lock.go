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
		return !LcttraceStore.IsBetweenPoints(addr, how, w.start, w.end())
	default:
		now := lcttraceNow()
		return !LcttraceStore.IsBetweenPoints(addr, how, now, now)
	}
}

// LcttraceWanted reports whether anything has to be noted as lock changes hands.
func LcttraceWanted(lock *int32) bool {
	addr := sample.Addr(uintptr(unsafe.Pointer(lock)))
	return LcttraceGate.Recording && (!sample.Marked.Has(addr) || !getg().lcttrace.isCurrent(addr))
}

// isCurrent reports whether the goroutine has taken or released lock since the latest tick.
func (s *lcttraceState) isCurrent(lock sample.Addr) bool { return s.holds.IsCurrent(lock, s.stamp()) }

func (s *lcttraceState) stamp() sample.Time { return s.track.Stamp(LcttraceStore.Latest()) }

// take notes that the goroutine has just got lock.
func (s *lcttraceState) take(lock sample.Addr) {
	if !s.isCurrent(lock) {
		s.holds.Change(lock, s.stamp())
	}
}

// lcttraceMayRecord reports whether the caller may tell the recorder about lock.
func lcttraceMayRecord(lock *int32) bool { return lock != LcttraceUntraced && lcttraceMayEnter() }

// LcttraceAcquire notes that the caller has taken lock without a wait. It does not make
// the lock escape to the heap, since Go's TryLock does not.
func LcttraceAcquire(lock *int32, how sample.How) {
	if !lcttraceMayRecord(lock) {
		return
	}
	getg().lcttrace.take(lcttraceAddr(lock))
	if lcttraceIsDue(lock, how, nil) {
		LcttraceEnter()
		lcttraceHooks.Acquire((*int32)(noescape(unsafe.Pointer(lock))), how)
		LcttraceLeave()
	}
}

// LcttraceRelease notes that the caller is releasing lock.
func LcttraceRelease(lock *int32, how sample.How) {
	if !lcttraceMayRecord(lock) {
		return
	}
	s := &getg().lcttrace
	addr := lcttraceAddr(lock)
	stamp := s.stamp()
	since := s.holds.Change(addr, stamp)
	if how&sample.Queued != 0 {
		if since = LcttraceStore.HeldSince(addr, how, since, stamp); since < stamp {
			how |= sample.Sampled
		}
	}
	if how&sample.Sampled != 0 || lcttraceIsDue(lock, how, nil) {
		LcttraceEnter()
		lcttraceHooks.Release(lock, how, since)
		LcttraceLeave()
	}
}

// LcttraceClaim notes that the caller, a writer, now waits only for readers.
func LcttraceClaim(lock *int32) {
	if LcttraceGate.Recording && lcttraceIsDue(lock, sample.Queued, nil) && lcttraceTryEnter() {
		lcttraceHooks.Claim(lock)
		LcttraceLeave()
	}
}
