package sample

// A Move is a hash of an operation on a channel: the channel, the latest tick and, for a send, the line.
type Move uint32

// MoveOf returns one.
//
//go:nosplit
//go:norace
func MoveOf(queue Addr, send bool, pc uintptr, latest Time) Move {
	if !send {
		pc = 0
	}
	return Move(queue) + Move(pc) + Move(latest)
}

// A Routine is two operations of a goroutine's that undo each other, on a channel that is known to be a pool. Until
// the next tick it can do those by turns, and nothing needs to be noted but which is next.
type Routine struct {
	next Move // 0 until both are known
	both Move // their sum

	// Of the first.
	move Move
	key  uint32
	site Site
	send bool
}

// Repeats reports whether m is next, and if so takes that step.
//
//go:nosplit
//go:norace
func (r *Routine) Repeats(m Move) bool {
	if m != r.next {
		return false
	}
	r.next = r.both - m
	return true
}

// learn notes an operation that has been voted on. isTurn says that it has undone the goroutine's last on that channel.
//
//go:norace
func (r *Routine) learn(op *Op, isTurn bool) {
	if isTurn && op.Move != 0 && r.move != 0 && r.key == uint32(op.Queue) && r.send != op.Send {
		r.next = r.move
		r.both = r.move + op.Move
		return
	}
	*r = Routine{move: op.Move, key: uint32(op.Queue), site: op.Site, send: op.Send}
}

// endRoutine brings the tokens up to date, if the goroutine is half way through its routine.
//
//go:norace
func (ts *Tokens) endRoutine() {
	r := &ts.Routine
	isHalfWay := r.next != r.move
	r.next = 0
	r.move = 0
	if t := ts.find(Addr(r.key)); t != nil && isHalfWay {
		t.move(&Op{Stamp: t.Stamp, Site: r.site, Send: r.send}, 1)
	}
}
