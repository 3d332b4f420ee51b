package sample

// A Channel is the evidence on how a buffered channel is used. It fits in the padding of the
// runtime's record, whose lock guards it.
//
// A goroutine that cannot send is held up in any case. The score only says by what: by the
// holders of a semaphore if users send and receive by turns, and otherwise by a consumer.
//
// A goroutine that cannot receive is usually idle, and turns alone prove nothing. An idle
// consumer may feed its own channel, or start a goroutine that replies. So receivers count
// as waiting only once several goroutines have each put back an item that they took
// themselves, and only until one of them comes back for another item without doing so.
type Channel struct {
	score int8
	flags channelFlags
}

type channelFlags uint8

const (
	hasSent channelFlags = 1 << iota
	hasReceived
	hasWaiters // a send has had to wait

	// Two bits count the changes of the goroutine that puts an item back, and the last three
	// are a hash of the latest such goroutine.
	returnersShift = iota
	returners      = 3 << returnersShift
	returnerShift  = returnersShift + 2
	returner       = 7 << returnerShift
)

// What an operation adds to the score, given the same goroutine's last.
const (
	turnVote   = 2  // it undoes that
	nestedVote = -1 // it does the same at another site, as one who takes a second item would
	repeatVote = -4 // it does the same again
)

const (
	topScore = 64

	// At streamScore a channel is a stream, and its operations are not looked at, so that they
	// cost nothing. After sleepsToRetry sleeps that cover a tick it gets retryScore, and so a new chance.
	streamScore   = -32
	sleepsToRetry = 16
	retryScore    = -8

	// A channel with room for one item is most often made for one reply. So it has newScore, and is not watched,
	// until that has been received or a second sender comes.
	newScore = -64
)

// NewChannel returns the evidence on one that has just been made.
//
//go:nosplit
//go:norace
func NewChannel(shape Shape) (c Channel) {
	if shape.IsSingle() {
		c.score = newScore
	}
	return c
}

// An Op is a goroutine's operation on a queue.
type Op struct {
	Queue     Addr
	Goroutine uint64
	Stamp     Time // the latest tick
	Site      Site
	Send      bool

	Move     Move // 0 if it is not to be repeated unseen
	IsSingle bool // the queue has room for one item, and its first operations have not been seen
}

// IsWatched reports whether the channel's operations are to be given to [Channel.Vote].
//
//go:nosplit
//go:norace
func (c *Channel) IsWatched() bool { return c.score > streamScore }

// Use ends a new channel's time as one, and reports whether the channel was watched.
//
//go:nosplit
//go:norace
func (c *Channel) Use() bool {
	if c.score == newScore {
		c.score = 0
		return false
	}
	return c.score > streamScore
}

// IsNew reports whether a send to the buffer is to be noted by [Tokens.NoteFirstSend].
//
//go:nosplit
//go:norace
func (c *Channel) IsNew() bool { return c.score == newScore }

// Receive is [Channel.Use] for a receive from the buffer, by the goroutine with the tokens.
//
//go:nosplit
//go:norace
func (c *Channel) Receive(tokens *Tokens, queue Addr) bool {
	if c.score == newScore && tokens.first.key == uint32(queue) {
		tokens.first.key = 0
		c.score = turnVote
		return false
	}
	return c.Use()
}

// Vote notes an operation of the goroutine that has the tokens. If that undoes its last one,
// Vote returns the stamp of that.
//
//go:nosplit
//go:norace
func (c *Channel) Vote(tokens *Tokens, op *Op) (stamp Time, undone bool) {
	const bothWays = hasSent | hasReceived
	tokens.settleFirstSend(op.Queue)
	switch last := tokens.Find(op.Queue); {
	case last == nil:
	case last.isSend() != op.Send:
		stamp, undone = last.Stamp, true
		c.add(turnVote)
		if op.Send && last.flags&inherited == 0 {
			c.countReturner(op.Goroutine)
		}
	case last.flags&shared != 0: // a goroutine that it has started may have undone the last
	case c.flags&bothWays != bothWays: // it may be filling a pool
	case last.site != op.Site:
		c.add(nestedVote)
	default:
		c.add(repeatVote)
		c.flags &^= returners
	}
	if op.Send {
		c.flags |= hasSent
	} else {
		c.flags |= hasReceived
	}
	tokens.put(op, 1, c.flags&hasWaiters != 0 || c.score > 0)
	tokens.Routine.learn(op, undone && stamp == op.Stamp && c.score == topScore)
	return stamp, undone
}

//go:nosplit
//go:norace
func (c *Channel) add(vote int8) {
	c.score = min(c.score+vote, topScore)
	if !c.IsWatched() {
		c.score = streamScore - sleepsToRetry + 1
	}
}

//go:nosplit
//go:norace
func (c *Channel) countReturner(goroutine uint64) {
	hash := channelFlags(goroutine%7+1) << returnerShift
	if c.flags&returner != hash && c.flags&returners != returners {
		c.flags += 1 << returnersShift
	}
	c.flags = c.flags&^returner | hash
}

// IsFreeList reports whether a goroutine that cannot receive is waiting for a pool.
//
//go:nosplit
//go:norace
func (c *Channel) IsFreeList() bool { return c.score > 0 && c.flags&returners == returners }

// MayBeFreeList reports whether a sleep to receive is worth timing.
//
//go:norace
func (c *Channel) MayBeFreeList() bool { return c.score >= 0 && c.flags&hasReceived != 0 }

// Relieves returns the queue whose waiters a send or a receive would let on, if it has had any.
//
//go:nosplit
//go:norace
func (c *Channel) Relieves(send bool, shape Shape) QueueKind {
	switch {
	case send && c.IsFreeList():
		return FreeList
	case !send && c.flags&hasWaiters != 0:
		return c.sendersQueue(shape)
	default:
		return NoQueue
	}
}

// A Shape is what the type and the capacity of a channel say.
type Shape struct {
	Capacity uint
	HasData  bool // its elements have a size
}

// IsSingle reports whether the channel has room for one item.
//
//go:nosplit
//go:norace
func (s Shape) IsSingle() bool { return s.Capacity == 1 && s.HasData }

// sendersQueue returns what a goroutine that cannot send is waiting for.
//
//go:nosplit
//go:norace
func (c *Channel) sendersQueue(shape Shape) QueueKind {
	switch {
	case c.score < 0 || c.score == 0 && shape.HasData:
		return Backlog
	case shape.Capacity == 1:
		return ChanLock
	default:
		return ChanPool
	}
}

// Reconsider notes that a sleep on a stream has covered a tick.
//
//go:norace
func (c *Channel) Reconsider() {

	c.score++
	if c.IsWatched() {
		c.score = retryScore
	}
}

// Sleep notes that the goroutine with the tokens is about to sleep until it can do op. It
// returns what the goroutine waits for, as far as that is known. The channel must be watched.
//
//go:norace
func (c *Channel) Sleep(tokens *Tokens, op *Op, shape Shape) QueueKind {
	repeats := tokens.Repeats(op)
	switch {
	case op.Send && repeats && c.score == 0: // it has filled the channel by itself
		c.flags |= hasWaiters
		return Backlog
	case op.Send:
		c.flags |= hasWaiters
		return c.sendersQueue(shape)
	case repeats:
		c.flags &^= returners
		return NoQueue
	case c.IsFreeList():
		return FreeList
	default:
		return NoQueue
	}
}
