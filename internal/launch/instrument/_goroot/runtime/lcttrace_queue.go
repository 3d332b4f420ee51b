package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
)

// lcttraceQueued is a goroutine's wait in a queue, unless the target has no address. A target
// without a kind is a channel that may turn out to be a free list. The goroutine keeps the
// queue alive until it has called lcttraceLeaveQueue.
type lcttraceQueued struct {
	target     sample.Target
	start, end sample.Time // end is 0 until it has been handed something
	inUse      int32       // the units of a pool that others had when it came
	site       sample.Site // of its latest sleep on a channel
	sampled    bool        // it is among the sampler's waiters
	repeats    bool        // it asks where it has asked before, so it is no holder that wants more
}

func lcttraceQueueNow() sample.Time {
	if tick := LcttraceStore.Coarse(); tick != 0 {
		return tick
	}
	return lcttraceNow()
}

// lcttraceCountRecord follows each event on a queue.
func lcttraceCountRecord() {
	if LcttraceStore.CountRecord() && haveSysmon && LcttraceStore.Review(lcttraceNow(), nanotime()) {
		lcttraceSampler.raise(&lcttraceSampler.news)
	}
}

// lcttraceWriterTold is set if a flush is coming, which will find a new unlisted wait.
var lcttraceWriterTold atomic.Bool

// lcttraceTellWriter comes before a wait, with none of the runtime's locks held.
func lcttraceTellWriter() {
	if !lcttraceWriterTold.Load() && lcttraceIsUser() && lcttraceTryEnter() {
		lcttraceWriterTold.Store(true)
		lcttraceSampler.start()
		lcttraceHooks.Touch()
		LcttraceLeave()
	}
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
	if w.target.Addr != 0 && (w.target.Queue != sample.NoQueue || kind == sample.NoQueue) || !lcttraceIsUser() {
		return
	}
	*w = lcttraceQueued{
		target:  sample.Target{Addr: op.Queue, Queue: kind},
		start:   lcttraceQueueNow(),
		inUse:   int32(min(inUse, 1<<30)),
		site:    op.Site,
		repeats: s.tokens.Repeats(op),
	}
	if kind != sample.NoQueue && !lcttraceAnyUnlisted.Load() {
		lcttraceAnyUnlisted.Store(true)
	}
	if kind.IsPool() && lcttraceSampler.started.Load() != 0 { // no thread can be made while a channel is locked
		w.sampled = true
		lcttraceSampler.waiters.add(1)
		lcttraceSampler.raise(&lcttraceSampler.news)
	}
}

// lcttraceLeaveQueue comes after a channel operation that may have waited, with nothing locked.
func lcttraceLeaveQueue() {
	if getg().lcttrace.queued.target.Addr != 0 {
		getg().lcttrace.queued.finish()
	}
}

// kind returns what w waits for. A free list may have turned out to have idle receivers.
func (w *lcttraceQueued) kind() sample.QueueKind {
	if w.target.Queue == sample.FreeList && !lcttraceChanAt(w.target.Addr).lcttrace.IsFreeList() {
		return sample.NoQueue
	}
	return w.target.Queue
}

// stop notes that w ends now.
func (w *lcttraceQueued) stop() {
	w.end = lcttraceQueueNow()
	LcttraceStore.EndWait(w.target.Addr, w.end)
}

func (w *lcttraceQueued) finish() {
	if kind := w.kind(); kind != sample.NoQueue {
		if w.end == 0 {
			w.stop()
		}
		recorded := w.end > w.start && lcttraceTryEnter()
		waits := LcttraceStore.CountWait(w.target.Addr, recorded)
		if recorded {
			lcttraceHooks.Queued(lcttracePointer(w.target.Addr), kind, w.start, w.end, waits)
			LcttraceLeave()
			lcttraceCountRecord()
		}
	}
	if w.sampled {
		lcttraceSampler.waiters.add(-1)
	}
	w.target = sample.Target{}
}

// A lcttraceReturn is something given back that others have waited for, unless queue is nil.
type lcttraceReturn struct {
	queue *int32
	taken sample.Time
	kind  sample.QueueKind
}

// set makes r the return of what has the stamp taken, if anyone has waited since.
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
	if !lcttraceIsUser() || !lcttraceTryEnter() {
		return
	}
	if log, _ := LcttraceHolder(); r.kind.IsPool() && LcttraceStore.IsReturnOfInterest(log, r.taken) {
		r.log(log)
	}
	lcttraceHooks.Returned(r.queue, r.kind, r.taken, lcttraceQueueNow())
	LcttraceLeave()
	lcttraceCountRecord()
}

// log adds the hold that r ends to those of its pool.
func (r *lcttraceReturn) log(holder *sample.Log) {
	gp := getg()
	_, stack := LcttraceHolder()
	systemstack(func() {
		var pcs sample.Stack
		depth := copy(pcs[:], stack)
		if depth == 0 {
			depth = lcttraceCallersOf(gp, pcs[:])
		}
		LcttraceStore.LogReturn(holder, lcttraceAddr(r.queue), r.taken, lcttracePlace(gp.m, pcs[:depth]))
	})
}
