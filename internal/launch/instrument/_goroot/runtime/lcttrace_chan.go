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

// lcttraceNoteSender notes that the caller is about to send.
func lcttraceNoteSender() {
	if s := &getg().lcttrace; !s.hasSent { // a store would hold up the atomic operation that follows
		s.hasSent = true
	}
}

// lcttraceReceiver returns the address from which chanrecv's caller was called, or 0 where there are no frame pointers.
// Unlike chansend, chanrecv is not told that. It is nosplit, so the stack cannot move meanwhile.
//
//go:noinline
//go:nosplit
func lcttraceReceiver() uintptr {
	if !framepointer_enabled {
		return 0
	}
	fp := lcttraceCallersFrame(lcttraceCallersFrame(getfp()))
	return (*(**[2]uintptr)(unsafe.Pointer(&fp)))[1]
}

// lcttraceDescribe fills in op. To return one would copy it, which costs as much as the rest of a vote.
func (c *hchan) lcttraceDescribe(op *sample.Op, gp *g, send bool, site sample.Site) {
	op.Queue = c.lcttraceAddr()
	op.Goroutine = gp.goid
	op.Stamp = LcttraceStore.Latest()
	op.Site = site
	op.Send = send
	op.IsSingle = c.lcttraceShape().IsSingle()
}

// lcttraceSent comes with each send to c's buffer, and reports whether that is of any interest. c is locked, here
// and below. This and the next two are inlined.
func (c *hchan) lcttraceSent() bool {
	if c.lcttrace.IsNew() {
		getg().lcttrace.tokens.NoteFirstSend(c.lcttraceAddr(), LcttraceStore.Latest())
	}
	return c.lcttrace.IsWatched()
}

// lcttraceReceived is the same for a receive.
func (c *hchan) lcttraceReceived() bool {
	return c.lcttrace.Receive(&getg().lcttrace.tokens, c.lcttraceAddr())
}

// lcttraceRepeats reports whether the caller's operation, from the call at pc, is the next of its routine.
func (c *hchan) lcttraceRepeats(send bool, pc uintptr) bool {
	return getg().lcttrace.tokens.Routine.Repeats(sample.MoveOf(c.lcttraceAddr(), send, pc, LcttraceStore.Latest()))
}

// lcttraceVote notes that the caller, from the call at sp and pc, has sent to c's buffer or received from it. It
// reports whether that has undone its last operation. r is set if it has given back what others waited for.
func (c *hchan) lcttraceVote(send bool, sp, pc uintptr, r *lcttraceReturn) bool {
	if !c.lcttrace.IsWatched() || !c.lcttraceCanQueue() {
		return false
	}
	var op sample.Op
	c.lcttraceDescribe(&op, getg(), send, lcttraceSite(sp, pc))
	op.Move = sample.MoveOf(op.Queue, send, pc, op.Stamp)
	if s := &getg().lcttrace; send && c.elemsize == 0 {
		s.loan.Take(&s.tokens, &op, pc)
	}
	stamp, undone := c.lcttrace.Vote(&getg().lcttrace.tokens, &op)
	if undone {
		if kind := c.lcttrace.Relieves(send, c.lcttraceShape()); kind.IsPool() {
			r.set(sample.Target{Addr: op.Queue, Queue: kind}, stamp)
		}
	}
	return undone
}

// lcttraceMade notes that the caller has made c. If it sends something and then sleeps on c, it waits for an answer.
func (c *hchan) lcttraceMade() {
	c.lcttrace = sample.NewChannel(c.lcttraceShape())
	s := &getg().lcttrace
	s.made = uint32(c.lcttraceAddr())
	s.hasSent = false
}

// LcttraceMakeDone makes the channel of a context, on which no answer comes.
func LcttraceMakeDone() chan struct{} {
	s := &getg().lcttrace
	made, hasSent := s.made, s.hasSent
	done := make(chan struct{})
	s.made, s.hasSent = made, hasSent
	return done
}

// lcttraceSleep comes as the caller is about to sleep until it can send or receive. It reports whether that may
// be a wait in a queue.
func (c *hchan) lcttraceSleep(send bool) (mayQueue bool) {
	if s := &getg().lcttrace; s.made == uint32(c.lcttraceAddr()) {
		s.made = 0
		s.asking = s.hasSent && !send && c.timer == nil
	}
	return LcttraceGate.Recording && c.dataqsiz != 0 && (send || c.lcttrace.IsWatched())
}

func (c *hchan) lcttraceQueueUp(send bool, sp, pc uintptr) {
	if !c.lcttraceCanQueue() {
		return
	}
	if c.lcttrace.Use(); !c.lcttrace.IsWatched() {
		lcttraceJoinStream(c.lcttraceAddr())
		return
	}
	s := &getg().lcttrace
	var op sample.Op
	c.lcttraceDescribe(&op, getg(), send, lcttraceSite(sp, pc))
	kind := c.lcttrace.Sleep(&s.tokens, &op, c.lcttraceShape())
	s.queued.site = op.Site
	if send && c.elemsize == 0 {
		s.loan.Take(&s.tokens, &op, pc)
	}
	if kind != sample.NoQueue || c.lcttrace.MayBeFreeList() {
		lcttraceJoin(&op, kind, int64(c.dataqsiz))
	}
}

// lcttraceWantsHandOver comes as the caller is about to send to, or receive from, the sleeper gp. On a stream
// that matters only if the sleep has covered a tick.
func (c *hchan) lcttraceWantsHandOver(gp *g) bool {
	return c.dataqsiz != 0 && (c.lcttrace.Use() || gp.lcttrace.track.HasMissedTick(LcttraceStore.Latest()))
}

func (c *hchan) lcttraceHandOver(gp *g, send bool, sp, pc uintptr, r *lcttraceReturn) {
	if !c.lcttraceCanQueue() {
		return
	}
	w := &gp.lcttrace.queued
	if !c.lcttrace.IsWatched() {
		w.isServed = w.queue == c.lcttraceAddr()
		c.lcttrace.Reconsider()
		return
	}
	var since sample.Time
	if w.queue == c.lcttraceAddr() && (w.kind != sample.NoQueue || c.lcttrace.IsFreeList()) {
		since = max(LcttraceStore.LatestWait(w.queue), gp.lcttrace.track.Left())
		w.isServed = true
		LcttraceStore.EndWait(w.queue)
	}
	undone := c.lcttraceVote(send, sp, pc, r)
	if c.lcttrace.IsWatched() {
		var op sample.Op
		c.lcttraceDescribe(&op, gp, !send, w.site)
		c.lcttrace.Vote(&gp.lcttrace.tokens, &op)
	}
	if w.queue != c.lcttraceAddr() || !w.isServed {
		return
	}
	if undone || send {
		w.kind = c.lcttrace.Relieves(send, c.lcttraceShape())
	}
	if !undone && w.kind.IsPool() { // the waiter has waited for the caller to come round
		r.set(sample.Target{Addr: w.queue, Queue: w.kind}, since)
	}
}
