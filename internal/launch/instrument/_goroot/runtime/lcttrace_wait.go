package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A LcttraceWait is the recorder's part of a wait for a lock. The zero one has not begun.
//
// A hot lock has a million waits a second, and few of them are kept. So while a lock has
// nothing to record, its waits are unlisted: they do not enter the recorder unless they
// are drawn for the sample, and [LcttraceScan] finds those that are open.
type LcttraceWait struct {
	start  int64
	paused int64          // until then it last spun or slept, if that is known
	parked unsafe.Pointer // the recorder's, unless the wait is unlisted
	slept  bool
	scale  uint8 // for how many waits its time spent runnable stands
}

// lcttraceUnlisted is a goroutine's unlisted wait, unless lock is nil.
type lcttraceUnlisted struct {
	lock  *int32
	start int64
	how   LcttraceHow
}

// lcttraceAnyUnlisted is set if the next scan may find something.
var lcttraceAnyUnlisted atomic.Bool

// One in lcttraceWatchEvery unlisted waits pays to have its time spent runnable counted.
const lcttraceWatchEvery = 8

// Begin notes that the caller has to wait for lock, unless it has said so already.
func (w *LcttraceWait) Begin(lock *int32) {
	if w.start == 0 && LcttraceGate.Recording {
		w.begin(lock)
	}
}

func (w *LcttraceWait) begin(lock *int32) {
	if lcttraceMayRecord(lock) {
		w.start = lcttraceNow()
		getg().lcttrace.waiting = true
	}
}

// Retry notes that the caller has spun or slept, and will try for the lock again. If it
// gets it, [LcttraceWait.End] need not read the clock while others wait.
func (w *LcttraceWait) Retry() {
	if w.start != 0 {
		w.paused = lcttraceNow()
	}
}

// Begun reports whether the wait is being recorded.
func (w *LcttraceWait) Begun() bool { return w.start != 0 }

// Lead notes that the caller is about to be the only one in lock's queue. A holder
// that took the fast path has had the lock since before this wait began.
func (w *LcttraceWait) Lead(lock *int32) {
	if w.start != 0 {
		first := &lcttraceFirstWaits[lcttracePlace(lock)]
		first.lock = uintptr(unsafe.Pointer(lock))
		first.start = w.start
	}
}

// lcttraceFirstWaits says since when a lock has had a queue. Its words race harmlessly.
var lcttraceFirstWaits [256]struct {
	lock  uintptr
	start int64
}

// Park notes that the caller is about to sleep.
func (w *LcttraceWait) Park(lock *int32, how LcttraceHow) {
	if w.start != 0 && !w.slept {
		w.park(lock, how)
	}
}

func (w *LcttraceWait) park(lock *int32, how LcttraceHow) {
	s := &getg().lcttrace
	w.slept = true
	listed := !lcttraceIsSampled(lock)
	if listed {
		LcttraceHold()
		w.parked = lcttraceHooks.Park(lock, w.start, how)
		LcttraceLeave()
		w.scale = 1
	} else {
		s.unlisted = lcttraceUnlisted{lock, w.start, how}
		if cheaprandn(lcttraceWatchEvery) == 0 {
			w.scale = lcttraceWatchEvery
		}
	}
	s.watched = w.scale != 0
	s.runnable = 0
	lcttraceAddWaiters(1)
	if !listed && !lcttraceAnyUnlisted.Load() {
		lcttraceAnyUnlisted.Store(true)
	}
	lcttraceSampler.tell()
}

// End notes that the caller has lock, whether or not it had to wait.
func (w *LcttraceWait) End(lock *int32, how LcttraceHow) {
	if w.start == 0 {
		if LcttraceWanted(lock) {
			LcttraceAcquire(lock, how)
		}
		return
	}
	s := &getg().lcttrace
	s.log.settle(lock)
	if w.slept {
		how |= LcttraceSlept
		s.runnable *= int64(w.scale)
	}
	switch {
	case w.parked != nil || !lcttraceIsSampled(lock):
		w.enter(lock, how)
	case w.isDrawn():
		w.enter(lock, how|LcttraceDrawn)
	}
	w.finish(s)
}

// isDrawn draws the wait for the sample, with a chance in proportion to its length.
func (w *LcttraceWait) isDrawn() bool {
	if w.paused == 0 {
		w.paused = lcttraceNow()
	}
	length := w.paused - w.start
	return length >= int64(LcttraceSampled.Certain) || int64(cheaprandn(LcttraceSampled.Gap)) < length
}

func (w *LcttraceWait) enter(lock *int32, how LcttraceHow) {
	LcttraceHold()
	lcttraceHooks.Enter(lock, w.start, w.parked, how)
	LcttraceLeave()
}

func (w *LcttraceWait) finish(s *lcttraceState) {
	s.waiting = false
	if w.slept {
		s.watched = false
		s.unlisted.lock = nil
		lcttraceAddWaiters(-1)
	}
}

// LcttraceRunnable is rt.Runnable.
func LcttraceRunnable() int64 { return getg().lcttrace.runnable }

// lcttraceWake runs on the goroutine that is about to make gp runnable.
//
//go:nosplit
func lcttraceWake(gp *g) {
	s := &gp.lcttrace
	if s.watched {
		s.readied = lcttraceNow()
	} else if s.sleep != nil && s.sleep.start != 0 {
		s.sleep.wake()
	}
}

// lcttraceResume runs first after a park. If a garbage collection's worker were
// preempted here, it would lose the P that has its orders.
//
//go:nosplit
func lcttraceResume() {
	if s := &getg().lcttrace; s.readied != 0 {
		s.runnable += max(0, lcttraceNow()-s.readied)
		s.readied = 0
	}
}
