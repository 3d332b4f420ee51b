package runtime

import "internal/runtime/sample"

// lcttraceQueued is a goroutine's wait in a queue, unless that is 0. A queue without a kind is
// a channel that may turn out to be a free list. The goroutine keeps the queue alive until
// it has called lcttraceLeaveQueue.
type lcttraceQueued struct {
	queue sample.Addr
	inUse int32       // the units of a pool that others had when it came
	site  sample.Site // of its latest sleep on a channel
	kind  sample.QueueKind

	repeats  bool // it asks where it has asked before, so it is no holder that wants more
	isServed bool // a channel has handed it what it waits for
	isLogged bool // a span stands for the wait
}

// lcttraceIsUser reports whether the caller is a goroutine of the program's, on real time.
func lcttraceIsUser() bool {
	gp := getg()
	return gp == gp.m.curg && gp.bubble == nil && !gp.lcttrace.own && gp.lcttrace.depth == 0
}

// lcttraceJoin begins the caller's wait, unless it has begun a surer one in the same select.
func lcttraceJoin(op *sample.Op, kind sample.QueueKind, inUse int64) {
	s := &getg().lcttrace
	w := &s.queued
	if w.queue != 0 && (w.kind != sample.NoQueue || kind == sample.NoQueue) || !lcttraceIsUser() {
		return
	}
	*w = lcttraceQueued{
		queue:   op.Queue,
		inUse:   int32(min(inUse, 1<<30)),
		site:    op.Site,
		kind:    kind,
		repeats: s.tokens.Repeats(op),
	}
	if kind != sample.NoQueue {
		lcttraceChangeWaits()
	}
}

// lcttraceJoinStream is lcttraceJoin for a send to a channel that is known to be no pool.
func lcttraceJoinStream(queue sample.Addr) {
	if w := &getg().lcttrace.queued; w.kind == sample.NoQueue && lcttraceIsUser() {
		*w = lcttraceQueued{queue: queue, kind: sample.Backlog, repeats: true}
		lcttraceChangeWaits()
	}
}

// sureKind returns what w waits for. A free list may have turned out to have idle receivers.
func (w *lcttraceQueued) sureKind() sample.QueueKind {
	if w.kind == sample.FreeList && !lcttraceChanAt(w.queue).lcttrace.IsFreeList() {
		return sample.NoQueue
	}
	return w.kind
}

// describe makes row, a sleep that is ending, a wait in w's queue. It returns false if there is none.
func (w *lcttraceQueued) describe(row *sample.Row) bool {
	if row.Queue = w.sureKind(); row.Queue == sample.NoQueue {
		return false
	}
	w.isLogged = true
	row.Target = w.queue
	row.GaveUp = row.Queue == sample.Backlog && !w.isServed
	return true
}

// lcttraceLeaveQueue comes after a sleep on channels, with nothing locked.
func lcttraceLeaveQueue() {
	getg().lcttrace.asking = false
	if getg().lcttrace.queued.queue != 0 {
		getg().lcttrace.queued.finish()
	}
}

func (w *lcttraceQueued) finish() {
	if kind := w.sureKind(); kind != sample.NoQueue {
		if kind.IsPool() {
			LcttraceStore.EndWait(w.queue)
		}
		lcttraceChangeWaits()
		if !w.isLogged {
			getg().lcttrace.queueWaits.Add()
		} else if lcttraceTryEnter() {
			lcttraceHooks.Queued(lcttracePointer(w.queue), kind)
			LcttraceLeave()
		}
	}
	w.queue = 0
	w.kind = sample.NoQueue
}

// A lcttraceReturn is a part of a pool that is given back, and that others have waited for, unless
// queue is nil.
type lcttraceReturn struct {
	queue *int32
	taken sample.Time
	kind  sample.QueueKind
}

// set makes r the return of what has the stamp taken, if anyone has waited at a tick since.
func (r *lcttraceReturn) set(to sample.Target, taken sample.Time) {
	if LcttraceStore.WasWaitedFor(to.Addr, taken) {
		*r = lcttraceReturn{lcttracePointer(to.Addr), taken, to.Queue}
	}
}

// report comes once none of the runtime's locks is held.
func (r *lcttraceReturn) report() {
	if r.queue != nil {
		r.record()
	}
}

func (r *lcttraceReturn) record() {
	if lcttraceIsUser() && lcttraceTryEnter() {
		lcttraceHooks.Returned(r.queue, r.kind, r.taken)
		LcttraceLeave()
	}
}
