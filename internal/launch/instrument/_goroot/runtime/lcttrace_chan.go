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

// lcttraceSite returns the site of the call that has this stack pointer and return address.
func lcttraceSite(sp, pc uintptr) sample.Site { return sample.Site((getg().stack.hi-sp)<<6 + pc) }

// lcttraceNoteReceiver notes the address from which the caller is about to receive. Unlike
// chansend, chanrecv is not told that.
func lcttraceNoteReceiver(pc uintptr) { getg().lcttrace.receiver = sample.Site(pc) }

func lcttraceReceiver() uintptr { return uintptr(getg().lcttrace.receiver) }

func (c *hchan) lcttraceOp(gp *g, send bool, site sample.Site) sample.Op {
	addr := c.lcttraceAddr()
	return sample.Op{Queue: addr, Goroutine: gp.goid, Stamp: LcttraceStore.Stamp(addr), Site: site, Send: send}
}

// lcttraceMoved notes that the caller, from the call at sp and pc, has sent to c's buffer or received
// from it. c is locked, here and below. r is set if it has given back what others waited for.
func (c *hchan) lcttraceMoved(send bool, sp, pc uintptr, r *lcttraceReturn) {
	if c.lcttrace.IsWatched() && LcttraceGate.Recording {
		c.lcttraceVote(send, sp, pc, r)
	}
}

// lcttraceVote does the work of lcttraceMoved, and reports whether the caller has undone its last operation.
func (c *hchan) lcttraceVote(send bool, sp, pc uintptr, r *lcttraceReturn) bool {
	if !c.lcttrace.IsWatched() || !c.lcttraceCanQueue() {
		return false
	}
	op := c.lcttraceOp(getg(), send, lcttraceSite(sp, pc))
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
func (c *hchan) lcttraceSleep(send bool, sp, pc uintptr) {
	if c.dataqsiz != 0 {
		c.lcttraceQueueUp(send, sp, pc)
	}
}

func (c *hchan) lcttraceQueueUp(send bool, sp, pc uintptr) {
	if !c.lcttraceCanQueue() {
		return
	}
	s := &getg().lcttrace
	op := c.lcttraceOp(getg(), send, lcttraceSite(sp, pc))
	kind := c.lcttrace.Sleep(&s.tokens, &op, c.lcttraceShape())
	s.queued.site = op.Site
	if kind != sample.NoQueue || c.lcttrace.MayBeFreeList() {
		lcttraceJoin(&op, kind, int64(c.dataqsiz))
	}
}

// lcttraceHandOver notes that the caller is about to send to, or receive from, the sleeper gp.
func (c *hchan) lcttraceHandOver(gp *g, send bool, sp, pc uintptr, r *lcttraceReturn) {
	if !c.lcttraceCanQueue() {
		return
	}
	w := &gp.lcttrace.queued
	waits := w.target.Addr == c.lcttraceAddr()
	var since sample.Time
	if waits {
		since = max(LcttraceStore.LatestWait(w.target.Addr), w.start)
	}
	if waits && (w.target.Queue != sample.NoQueue || c.lcttrace.IsFreeList()) {
		w.stop()
	}
	undone := c.lcttraceVote(send, sp, pc, r)
	if c.lcttrace.IsWatched() {
		op := c.lcttraceOp(gp, !send, w.site)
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
