package runtime

import (
	"internal/runtime/sample"
	"unsafe"
)

// lcttraceChan is a field of every channel, and fits in its padding.
type lcttraceChan = sample.Channel

func (c *hchan) lcttraceAddr() sample.Addr { return sample.Addr(uintptr(unsafe.Pointer(c))) }

// lcttraceChanAt undoes lcttraceAddr, for a channel that a goroutine is waiting for.
func lcttraceChanAt(addr sample.Addr) *hchan { return (*hchan)(unsafe.Pointer(lcttracePointer(addr))) }

func (c *hchan) lcttraceCanQueue() bool {
	return LcttraceGate.Recording && c.dataqsiz != 0 && c.timer == nil && c.bubble == nil
}

func (c *hchan) lcttraceShape() sample.Shape {
	return sample.Shape{Capacity: c.dataqsiz, HasData: c.elemsize != 0}
}

// lcttraceDepth returns how much of the caller's stack lies above sp.
func lcttraceDepth(sp uintptr) sample.Depth { return sample.Depth((getg().stack.hi - sp) / 4) }

func (c *hchan) lcttraceOp(gp *g, send bool, depth sample.Depth) sample.Op {
	addr := c.lcttraceAddr()
	return sample.Op{Queue: addr, Goroutine: gp.goid, Stamp: LcttraceStore.Stamp(addr), Depth: depth, Send: send}
}

// lcttraceMoved notes that the caller, from the frame at sp, has sent to c's buffer or received
// from it. c is locked, here and below. r is set if it has given back what others waited for.
func (c *hchan) lcttraceMoved(send bool, sp uintptr, r *lcttraceReturn) {
	if c.lcttrace.IsWatched() && LcttraceGate.Recording {
		c.lcttraceVote(send, sp, r)
	}
}

// lcttraceVote does the work of lcttraceMoved, and reports whether the caller has undone its last operation.
func (c *hchan) lcttraceVote(send bool, sp uintptr, r *lcttraceReturn) bool {
	if !c.lcttrace.IsWatched() || !c.lcttraceCanQueue() {
		return false
	}
	op := c.lcttraceOp(getg(), send, lcttraceDepth(sp))
	stamp, undone := c.lcttrace.Vote(&getg().lcttrace.tokens, &op)
	if undone {
		if kind := c.lcttrace.Relieves(send, c.lcttraceShape()); kind != sample.NoQueue {
			r.set(sample.Target{Addr: op.Queue, Queue: kind}, stamp)
		}
	}
	return undone
}

// lcttraceBeforeSend comes before c is locked for a send that may block.
func (c *hchan) lcttraceBeforeSend() {
	if !lcttraceWriterTold.Load() && c.lcttraceCanQueue() && full(c) {
		lcttraceTellWriter()
	}
}

// lcttraceBeforeReceive is the same for a receive.
func (c *hchan) lcttraceBeforeReceive() {
	if c.lcttrace.IsFreeList() && LcttraceGate.Recording && empty(c) {
		lcttraceTellWriter()
	}
}

// lcttraceBeforeSelect is the same for a select, whose first cases are the sends.
func lcttraceBeforeSelect(cases []scase, sends int) {
	if !LcttraceGate.Recording || lcttraceWriterTold.Load() {
		return
	}
	for i, each := range cases {
		switch {
		case each.c == nil:
		case i < sends:
			each.c.lcttraceBeforeSend()
		default:
			each.c.lcttraceBeforeReceive()
		}
	}
}

// lcttraceSleep comes as the caller is about to sleep until it can send or receive.
func (c *hchan) lcttraceSleep(send bool, sp uintptr) {
	if !c.lcttraceCanQueue() {
		return
	}
	s := &getg().lcttrace
	op := c.lcttraceOp(getg(), send, lcttraceDepth(sp))
	kind := c.lcttrace.Sleep(&s.tokens, &op, c.lcttraceShape())
	s.queued.depth = op.Depth
	if kind != sample.NoQueue || c.lcttrace.MayBeFreeList() {
		lcttraceJoin(&op, kind, int64(c.dataqsiz))
	}
}

// lcttraceHandOver notes that the caller is about to send to, or receive from, the sleeper gp.
func (c *hchan) lcttraceHandOver(gp *g, send bool, sp uintptr, r *lcttraceReturn) {
	if !c.lcttraceCanQueue() {
		return
	}
	w := &gp.lcttrace.queued
	waits := w.target.Addr == c.lcttraceAddr()
	var since sample.Time
	if waits {
		since = max(LcttraceStore.Stamp(w.target.Addr), w.start)
	}
	if waits && (w.target.Queue != sample.NoQueue || c.lcttrace.IsFreeList()) {
		w.stop()
	}
	undone := c.lcttraceVote(send, sp, r)
	if c.lcttrace.IsWatched() {
		op := c.lcttraceOp(gp, !send, w.depth)
		c.lcttrace.Vote(&gp.lcttrace.tokens, &op)
	}
	if !waits || w.end == 0 {
		return
	}
	if undone || send {
		w.target.Queue = c.lcttrace.Relieves(send, c.lcttraceShape())
	}
	if !undone && w.target.Queue != sample.NoQueue { // the waiter has waited for the caller to come round
		r.set(w.target, since)
	}
}
