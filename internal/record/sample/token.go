package sample

// A Site is a hash of where a goroutine is: its line, and how much of its stack it is using. It
// tells a loop that comes back to one operation from a call that does the same further down.
type Site uint16

// A Token is a goroutine's latest operation on one queue. Taking from a semaphore or a
// database counts as a send, and giving back as a receive.
type Token struct {
	Stamp   Time   // the latest tick then
	key     uint32 // the low half of the queue's address; 0 for none
	site    Site
	balance int8 // its sends less its receives, as far as that fits
	flags   tokenFlags
}

type tokenFlags uint8

const (
	sent      tokenFlags = 1 << iota
	shared               // a goroutine that it has started since may be the one to undo it
	inherited            // it is a copy of such a token
	personal             // it is never shared
	givenBack            // the goroutine has undone one of its own sends
	single               // its queue has one item, so its last operation says all
)

// Tokens are those of one goroutine.
type Tokens struct {
	Routine Routine

	// The second half is for queues that have had waiters or turns, so that channels which are used once do not
	// push those out.
	tokens [4]Token

	first Token // the latest send to a new channel, which is no token until that is used again
}

// NoteFirstSend notes the goroutine's send to a new channel.
//
//go:nosplit
//go:norace
func (ts *Tokens) NoteFirstSend(queue Addr, stamp Time) {
	ts.first.key = uint32(queue)
	ts.first.Stamp = stamp
}

//go:nosplit
//go:norace
func (ts *Tokens) settleFirstSend(queue Addr) {
	if ts.first.key == uint32(queue) {
		ts.first.key = 0
		ts.put(&Op{Queue: queue, Stamp: ts.first.Stamp, Send: true, IsSingle: true}, 1, true)
	}
}

// All returns them all, some of which may be none.
//
//go:norace
func (ts *Tokens) All() *[4]Token {
	ts.update()
	return &ts.tokens
}

// Find returns the token for queue, or nil.
//
//go:nosplit
//go:norace
func (ts *Tokens) Find(queue Addr) *Token {
	ts.update()
	return ts.find(queue)
}

//go:nosplit
//go:norace
func (ts *Tokens) update() {
	if ts.Routine.next != 0 {
		ts.endRoutine()
	}
}

//go:nosplit
//go:norace
func (ts *Tokens) find(queue Addr) *Token {
	for i := range ts.tokens {
		if ts.tokens[i].key == uint32(queue) {
			return &ts.tokens[i]
		}
	}
	return nil
}

// put notes an operation that moves so many units, and returns its token.
//
//go:nosplit
//go:norace
func (ts *Tokens) put(op *Op, units int, matters bool) *Token {
	t := ts.Find(op.Queue)
	if t == nil {
		t = ts.spare(op.Queue, matters)
		*t = Token{key: uint32(op.Queue)}
	}
	if op.IsSingle {
		t.flags |= single
	}
	t.move(op, units)
	return t
}

//go:nosplit
//go:norace
func (t *Token) move(op *Op, units int) {
	t.Stamp = op.Stamp
	t.site = op.Site
	if !op.Send && t.balance > 0 {
		t.flags |= givenBack
	}
	t.flags = t.flags&(givenBack|single) | sent
	if !op.Send {
		t.flags &^= sent
		units = -units
	}
	if t.flags&single != 0 {
		t.balance = 0
	}
	t.balance = int8(min(max(int(t.balance)+units, -maxBalance), maxBalance))
}

const maxBalance = 127

// spare returns the token to replace.
//
//go:nosplit
//go:norace
func (ts *Tokens) spare(queue Addr, matters bool) *Token {
	half, first := ts.tokens[:2], uint32(0)
	if matters || half[0].mayHold() { // a choice that cannot be predicted would double the cost of a new channel
		first = queue.place() % 2
	}
	if matters {
		half = ts.tokens[2:]
	}
	if half[first].mayHold() && !half[1-first].mayHold() {
		return &half[1-first]
	}
	return &half[first]
}

// mayHold reports whether t may stand for a part of a pool: its goroutine's own, or one that a dispatcher took for it.
//
//go:norace
func (t *Token) mayHold() bool { return t.balance != 0 || t.IsInherited() && t.isSend() }

// Take notes that the goroutine has taken so many units of a semaphore or a database.
//
//go:norace
func (ts *Tokens) Take(op *Op, kind QueueKind, units int64) {
	op.Send = true
	t := ts.put(op, int(min(units, maxBalance)), true)
	if kind == Database { // package sql starts a goroutine for each transaction
		t.flags |= personal
	}
}

// GiveBack undoes [Tokens.Take]. It returns the stamp of that, if it is known.
//
//go:norace
func (ts *Tokens) GiveBack(queue Addr, units int64) (stamp Time, known bool) {
	t := ts.Find(queue)
	if t == nil {
		return 0, false
	}
	if t.balance > 0 {
		t.flags |= givenBack
	}
	t.balance = int8(max(int64(t.balance)-units, 0))
	return t.Stamp, true
}

// Inherit gives a new goroutine the tokens of the one that starts it, which has taken
// something on its behalf if it is a dispatcher.
//
//go:norace
func (ts *Tokens) Inherit(parent *Tokens) {
	all := parent.All()
	for i := range all {
		if t := &all[i]; t.key != 0 && t.flags&(shared|personal) == 0 {
			t.flags |= shared
			ts.tokens[i] = *t
			ts.tokens[i].flags = t.flags&^givenBack | inherited
			ts.tokens[i].balance = 0
		}
	}
}

// Key returns the low half of the address of the token's queue.
//
//go:norace
func (t *Token) Key() uint32 { return t.key }

// Holds returns how many units of a pool the goroutine has taken and not given back. If shared,
// it has started goroutines since, one of which may be the one to do that.
//
//go:norace
func (ts *Tokens) Holds(queue Addr, kind QueueKind) (units int, isShared bool) {
	t := ts.Find(queue)
	switch {
	case t == nil:
		return 0, false
	case kind == FreeList:
		units = -int(t.balance)
	default:
		units = int(t.balance)
	}
	return max(units, 0), t.flags&shared != 0
}

// HasGivenBack reports whether the goroutine has ever given back a part of the pool that it had taken itself.
//
//go:norace
func (ts *Tokens) HasGivenBack(pool Addr) bool {
	t := ts.Find(pool)
	return t != nil && t.flags&givenBack != 0
}

// IsInherited reports whether the token is a copy of that of the goroutine's creator.
//
//go:norace
func (t *Token) IsInherited() bool { return t.flags&inherited != 0 }

// Repeats reports whether op is the goroutine's last operation on its queue once more, at the
// same site. A producer or a consumer does that, and the user of a pool does not.
//
//go:norace
func (ts *Tokens) Repeats(op *Op) bool {
	t := ts.Find(op.Queue)
	return t != nil && t.flags&(shared|personal) == 0 && t.isSend() == op.Send && t.site == op.Site
}

//go:norace
func (t *Token) isSend() bool { return t.flags&sent != 0 }
