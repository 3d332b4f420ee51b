package runtime

import "unsafe"

// A buffered channel is a pool if its users send and receive by turns, as they do with a
// semaphore, a lock or a free list. Otherwise it is a stream, and only a send that finds
// it full is a wait in a queue. A goroutine that receives from a stream is just idle.

// lcttraceChan fits in the padding of hchan, whose lock guards it.
type lcttraceChan struct {
	score int8 // up for each goroutine that takes turns, and down for each that does not
	flags uint8
}

const (
	// A channel with this score is a stream for good, and costs nothing more.
	lcttraceStream   = -16
	lcttraceTopScore = 32
)

const (
	lcttraceHasSent = 1 << iota
	lcttraceHasReceived
	lcttraceSendersWait
	lcttraceReceiversWait
)

// A lcttraceToken is a goroutine's latest operation on one channel.
type lcttraceToken struct {
	stamp int64
	key   uint32 // the channel's address, and these bits
}

const (
	lcttraceSent   = 1 << iota
	lcttraceShared // with a goroutine that it has started, which may give it back

	lcttraceTokenBits = lcttraceSent | lcttraceShared
)

// The second half of the tokens is for channels that have had waiters.
type lcttraceTokens [4]lcttraceToken

func lcttraceKey(queue *int32) uint32 { return uint32(uintptr(unsafe.Pointer(queue))) }

func (tokens *lcttraceTokens) find(queue *int32) *lcttraceToken {
	for i := range tokens {
		if tokens[i].key&^lcttraceTokenBits == lcttraceKey(queue) {
			return &tokens[i]
		}
	}
	return nil
}

func (tokens *lcttraceTokens) put(queue *int32, bits uint32, waitedFor bool) {
	t := tokens.find(queue)
	if t == nil && waitedFor {
		t = &tokens[2+lcttracePlace(queue)%2]
	} else if t == nil {
		t = &tokens[lcttracePlace(queue)%2]
	}
	*t = lcttraceToken{LcttraceTaken(queue), lcttraceKey(queue) | bits}
}

// share gives a new goroutine the tokens of the one that starts it.
func (tokens *lcttraceTokens) share(parent *lcttraceTokens) {
	for i := range parent {
		if t := &parent[i]; t.key != 0 && t.key&lcttraceShared == 0 {
			t.key |= lcttraceShared
			tokens[i] = *t
		}
	}
}

func (c *hchan) lcttraceID() *int32 { return (*int32)(unsafe.Pointer(c)) }

func (c *hchan) lcttraceCanQueue() bool {
	return LcttraceGate.Recording && c.dataqsiz != 0 && c.timer == nil && c.bubble == nil
}

func (c *hchan) lcttraceKind() LcttraceQueueKind {
	switch score := c.lcttrace.score; {
	case score < 0 || score == 0 && c.elemsize != 0:
		return lcttraceBacklog
	case c.dataqsiz == 1:
		return lcttraceChanLock
	default:
		return lcttracePool
	}
}

// lcttraceMoved notes that the caller has sent to c's buffer or received from it.
func (c *hchan) lcttraceMoved(sent bool, r *lcttraceReturn) {
	if c.lcttrace.score > lcttraceStream && LcttraceGate.Recording {
		c.lcttraceVote(getg(), sent, r)
	}
}

// lcttraceVote notes an operation of gp's, and reports whether that has undone its last.
// r, which may be nil, is set if gp has given back what others waited for.
func (c *hchan) lcttraceVote(gp *g, sent bool, r *lcttraceReturn) (undone bool) {
	if c.lcttrace.score <= lcttraceStream || !c.lcttraceCanQueue() {
		return false
	}
	state := &c.lcttrace
	var bits uint32
	var seen uint8 = lcttraceHasReceived
	var waiters uint8 = lcttraceSendersWait // for whom this is a giving back
	if sent {
		bits = lcttraceSent
		seen = lcttraceHasSent
		waiters = lcttraceReceiversWait
	}
	const bothWays = lcttraceHasSent | lcttraceHasReceived
	switch last := gp.lcttrace.tokens.find(c.lcttraceID()); {
	case last == nil:
	case last.key&lcttraceSent != bits:
		undone = true
		state.score = min(state.score+1, lcttraceTopScore)
		if r != nil && state.flags&waiters != 0 {
			*r = lcttraceReturnOf(c.lcttraceID(), c.lcttraceKind(), last.stamp)
		}
	case last.key&lcttraceShared == 0 && state.flags&bothWays == bothWays: // filling a pool is no vote
		state.score -= 2
	}
	state.flags |= seen
	gp.lcttrace.tokens.put(c.lcttraceID(), bits, state.flags&^bothWays != 0)
	return undone
}

// lcttraceBeforeSend comes before c is locked for a send that may block.
func (c *hchan) lcttraceBeforeSend() {
	if !lcttraceWriterTold.Load() && c.lcttraceCanQueue() && full(c) {
		lcttraceTellWriter()
	}
}

// lcttraceBeforeSelect comes before a select that may block, and returns to pc.
func lcttraceBeforeSelect(sends []scase, pc uintptr) {
	if !LcttraceGate.Recording {
		return
	}
	if getg().lcttrace.pushed != 0 {
		lcttraceJoinSemaphore(pc)
	}
	for _, send := range sends {
		if send.c != nil {
			send.c.lcttraceBeforeSend()
		}
	}
}

// lcttraceAwaitSend comes as the caller is about to sleep until it can send.
func (c *hchan) lcttraceAwaitSend() {
	if !c.lcttraceCanQueue() {
		return
	}
	c.lcttrace.flags |= lcttraceSendersWait
	kind := c.lcttraceKind()
	if c.lcttrace.score == 0 { // one goroutine that has filled it by itself is a producer
		last := getg().lcttrace.tokens.find(c.lcttraceID())
		if last != nil && last.key&lcttraceTokenBits == lcttraceSent {
			kind = lcttraceBacklog
		}
	}
	lcttraceJoin(c.lcttraceID(), kind)
}

// lcttraceAwaitReceive comes as the caller is about to sleep until it can receive.
func (c *hchan) lcttraceAwaitReceive() {
	state := c.lcttrace
	switch {
	case state.score < 0 || state.flags&lcttraceHasReceived == 0 || !c.lcttraceCanQueue():
	case state.score > 0 && state.flags&lcttraceReceiversWait != 0:
		lcttraceJoin(c.lcttraceID(), c.lcttraceKind())
	default:
		lcttraceJoin(c.lcttraceID(), lcttraceUndecided)
	}
}

// lcttraceHandOver notes that the caller is sending to, or receiving from, the sleeper gp.
func (c *hchan) lcttraceHandOver(gp *g, sent bool, r *lcttraceReturn) {
	if !c.lcttraceCanQueue() {
		return
	}
	queue := c.lcttraceID()
	w := &gp.lcttrace.queued
	if w.queue == queue && w.kind == lcttraceUndecided {
		last := getg().lcttrace.tokens.find(queue)
		if last != nil && last.key&lcttraceSent == 0 && c.lcttrace.score >= 0 {
			c.lcttrace.flags |= lcttraceReceiversWait
			w.kind = lcttracePool
		}
	}
	waited := w.queue == queue && w.kind != lcttraceUndecided
	var since int64
	if waited {
		since = max(LcttraceTaken(queue), w.start)
		w.end = lcttraceStateOf(queue).endWait(queue)
	}
	undone := c.lcttraceVote(getg(), sent, r)
	c.lcttraceVote(gp, !sent, nil)
	if waited && undone && c.lcttrace.score > 0 {
		w.kind = c.lcttraceKind()
	}
	if waited && !undone { // the waiter has waited for the caller to come round
		*r = lcttraceReturnOf(queue, w.kind, since)
	}
}
