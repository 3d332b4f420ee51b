package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

// A queue is something other than a lock for which goroutines line up. Its waits are
// all unlisted, and are recorded when they end. So is each return of what was waited for.

// A LcttraceQueueKind is an rt.QueueKind.
type LcttraceQueueKind uint8

const (
	lcttraceUndecided LcttraceQueueKind = iota // it counts only if a pool is what ends the wait
	lcttraceBacklog
	lcttracePool
	lcttraceChanLock
	lcttraceSemaphore
	LcttraceDatabase
)

// lcttraceQueued is a goroutine's wait in a queue, unless queue is nil.
type lcttraceQueued struct {
	queue      *int32
	start, end int64 // end is 0 until it has been handed something
	kind       LcttraceQueueKind
}

// lcttraceQueues has what is known of the queues that have had waiters lately. Two that
// share a place cost each other some precision, as do races.
var lcttraceQueues [256]lcttraceQueueState

type lcttraceQueueState struct {
	waited atomic.Int64 // the end of the latest wait
	queue  uintptr
	waits  uint32 // since the last one that was recorded
	_      [44]byte
}

func lcttraceStateOf(queue *int32) *lcttraceQueueState { return &lcttraceQueues[lcttracePlace(queue)] }

// A burst of lcttraceBurst records within lcttraceBurstTime nanoseconds is too many. The
// clock of all queues is then the sampler's tick for a while, and only what spans a tick is kept.
const (
	lcttraceBurst     = 128
	lcttraceBurstTime = 6_400_000
)

var lcttraceQueueBudget struct {
	records atomic.Uint32
	since   atomic.Int64
}

func lcttraceQueueNow() int64 {
	if tick := lcttraceSampler.coarse.Load(); tick != 0 {
		return tick
	}
	return lcttraceNow()
}

func lcttraceSpend() {
	b := &lcttraceQueueBudget
	if b.records.Add(1)%lcttraceBurst != 0 {
		return
	}
	now := nanotime()
	tooMany := now-b.since.Swap(now) < lcttraceBurstTime
	if tooMany && haveSysmon && lcttraceSampler.coarse.CompareAndSwap(0, lcttraceNow()) {
		lcttraceSampler.tell()
	}
}

// lcttraceWriterTold is set if a flush is coming, which will find a new unlisted wait.
var lcttraceWriterTold atomic.Bool

// lcttraceTellWriter comes before a wait, with nothing locked.
func lcttraceTellWriter() {
	if !lcttraceWriterTold.Load() && lcttraceIsUser() && LcttraceEnter() {
		lcttraceWriterTold.Store(true)
		lcttraceHooks.Touch()
		LcttraceLeave()
	}
}

// lcttraceIsUser reports whether the caller is a goroutine of the program's, on real time.
func lcttraceIsUser() bool {
	gp := getg()
	return gp == gp.m.curg && gp.bubble == nil && !gp.lcttrace.own && gp.lcttrace.depth == 0
}

// lcttraceJoin begins the caller's wait, unless it has begun another in the same select.
func lcttraceJoin(queue *int32, kind LcttraceQueueKind) {
	w := &getg().lcttrace.queued
	if w.queue != nil && (w.kind != lcttraceUndecided || kind == lcttraceUndecided) || !lcttraceIsUser() {
		return
	}
	*w = lcttraceQueued{queue: queue, start: lcttraceQueueNow(), kind: kind}
	if kind != lcttraceUndecided && !lcttraceAnyUnlisted.Load() {
		lcttraceAnyUnlisted.Store(true)
	}
}

// LcttraceJoin comes before a select that waits for a pool.
func LcttraceJoin(queue *int32, kind LcttraceQueueKind) {
	if LcttraceGate.Recording {
		lcttraceTellWriter()
		lcttraceJoin(queue, kind)
	}
}

// lcttraceLeaveQueue comes after a channel operation that may have waited, with nothing locked.
func lcttraceLeaveQueue() {
	if getg().lcttrace.queued.queue != nil {
		getg().lcttrace.queued.finish()
	}
}

func (w *lcttraceQueued) finish() {
	if w.kind != lcttraceUndecided {
		q := lcttraceStateOf(w.queue)
		if w.end == 0 {
			w.end = q.endWait(w.queue)
		}
		q.waits++
		if w.end > w.start && LcttraceEnter() {
			waits := q.waits
			q.waits = 0
			if lcttraceSampler.coarse.Load() == 0 {
				waits = 0
			}
			lcttraceHooks.Queued(w.queue, w.kind, w.start, w.end, waits)
			LcttraceLeave()
			lcttraceSpend()
		}
	}
	w.queue = nil
}

// endWait notes that a wait ends now, and returns the time.
func (q *lcttraceQueueState) endWait(queue *int32) int64 {
	now := lcttraceQueueNow()
	if addr := uintptr(unsafe.Pointer(queue)); q.waited.Load() != now || q.queue != addr {
		q.queue = addr
		q.waited.Store(now)
	}
	return now
}

// LcttraceTaken returns the stamp for something that is taken from a queue now. No wait
// has ended between then and now.
func LcttraceTaken(queue *int32) int64 { return lcttraceStateOf(queue).waited.Load() }

// A lcttraceReturn is something given back that others have waited for, unless queue is nil.
type lcttraceReturn struct {
	queue *int32
	taken int64
	kind  LcttraceQueueKind
}

// lcttraceReturnOf returns the return of what has the stamp taken, if anyone has waited since.
func lcttraceReturnOf(queue *int32, kind LcttraceQueueKind, taken int64) lcttraceReturn {
	if q := lcttraceStateOf(queue); q.queue == uintptr(unsafe.Pointer(queue)) && q.waited.Load() > taken {
		return lcttraceReturn{queue, taken, kind}
	}
	return lcttraceReturn{}
}

// report comes once nothing is locked.
func (r *lcttraceReturn) report() {
	if r.queue != nil {
		r.record()
	}
}

func (r *lcttraceReturn) record() {
	if lcttraceIsUser() && LcttraceEnter() {
		lcttraceHooks.Returned(r.queue, r.kind, r.taken, lcttraceQueueNow())
		LcttraceLeave()
		lcttraceSpend()
	}
}

// LcttraceReturn notes that the caller gives back what has the stamp taken.
func LcttraceReturn(queue *int32, kind LcttraceQueueKind, taken int64, anyWaiters bool) {
	if !LcttraceGate.Recording {
		return
	}
	if anyWaiters {
		lcttraceStateOf(queue).endWait(queue)
	}
	r := lcttraceReturnOf(queue, kind, taken)
	r.report()
}

// The semaphore of golang.org/x/sync cannot be patched, since it is in the module cache.
// But a waiter puts itself on a container/list and then selects, and the address of
// that list serves as the semaphore's identity. Whoever lets it in closes a channel.

// LcttracePushed notes the list to which the caller has just added.
func LcttracePushed(list unsafe.Pointer) { getg().lcttrace.pushed = uintptr(list) }

func lcttraceIsSemaphore(pc uintptr) bool {
	f := findfunc(pc)
	return f.valid() && stringslite.HasPrefix(funcname(f), "golang.org/x/sync/semaphore.(*Weighted).")
}

// lcttraceJoinSemaphore comes before a select that returns to pc. If that is in Acquire,
// the list is alive, and is the one that was added to last.
func lcttraceJoinSemaphore(pc uintptr) {
	s := &getg().lcttrace
	if lcttraceIsSemaphore(pc) {
		LcttraceJoin(*(**int32)(unsafe.Pointer(&s.pushed)), lcttraceSemaphore)
	}
	s.pushed = 0
}

// lcttraceAdmit comes before gp is woken by a close that returns to pc.
func lcttraceAdmit(gp *g, pc uintptr) {
	w := &gp.lcttrace.queued
	if w.queue == nil || w.kind != lcttraceSemaphore || !lcttraceIsSemaphore(pc) {
		return
	}
	taken := max(LcttraceTaken(w.queue), w.start)
	if own := getg().lcttrace.tokens.find(w.queue); own != nil {
		taken = own.stamp
		*own = lcttraceToken{}
	}
	w.end = lcttraceStateOf(w.queue).endWait(w.queue)
	gp.lcttrace.tokens.put(w.queue, 0, true)
	r := lcttraceReturnOf(w.queue, w.kind, taken)
	r.report()
}
