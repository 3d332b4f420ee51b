package sample

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const channel Addr = 0x4000

// play runs a script on one channel, and returns what its last sleeper waits for. A word
// is a goroutine's letter and then: > to send, < to receive, the same twice to do it further
// down its stack, ? after either to go to sleep for that, or +G to start the goroutine G.
func play(shape Shape, script string) (kind QueueKind, c *Channel, tokens map[byte]*Tokens) {
	c = new(NewChannel(shape))

	tokens = map[byte]*Tokens{}
	for word := range strings.FieldsSeq(script) {
		if tokens[word[0]] == nil {
			tokens[word[0]] = new(Tokens)
		}
		own := tokens[word[0]]
		action, sleeps := strings.CutSuffix(word[1:], "?")
		op := Op{Queue: channel, Goroutine: uint64(word[0]), Site: Site(len(action)), Send: action[0] == '>'}
		op.IsSingle = shape.IsSingle()
		if sleeps && op.Send {
			c.Use()
		}
		switch {
		case action[0] == '+':
			tokens[action[1]] = new(Tokens)
			tokens[action[1]].Inherit(own)
		case c.IsNew() && op.Send:
			own.NoteFirstSend(channel, 0)
		case c.IsNew() && !sleeps:
			c.Receive(own, channel)
		case c.IsNew():
			kind = NoQueue
		case sleeps && !c.IsWatched():
			kind = map[bool]QueueKind{true: Backlog}[op.Send]
			c.Reconsider()
		case sleeps:
			kind = c.Sleep(own, &op, shape)
		case c.IsWatched():
			c.Vote(own, &op)
		}
	}
	return kind, c, tokens
}

func TestWhatAChannelIs(t *testing.T) {
	var (
		signal = Shape{Capacity: 1}
		slots  = Shape{Capacity: 4}
		items  = Shape{Capacity: 4, HasData: true}
		single = Shape{Capacity: 1, HasData: true}
		times  = strings.Repeat
		turns  = "a< a> b< b> c< c> "
	)
	for _, c := range []struct {
		name   string
		shape  Shape
		script string
		want   QueueKind
	}{
		{"a lock, at its first wait", signal, "a> b>?", ChanLock},
		{"a lock of bools, after one use", single, "a> a< b> c>?", ChanLock},
		{"a lock of bools, whose first use had a waiter", single, "a> b>? a< b> c>?", ChanLock},
		{"a channel of replies that is used again", single, "a> b< a> c>?", Backlog},
		{"a semaphore", slots, "a> a< b> b< c>?", ChanPool},
		{"a semaphore of bools", items, "a> a< b> b< c>?", ChanPool},
		{"a dispatcher's semaphore", items, times("m> m+w w< ", 3) + "m>?", ChanPool},
		{"a semaphore whose holders take a second", slots, times("a> a>> a<< a< ", 9) + "a> a>>?", ChanPool},
		{"a producer that has filled it", slots, "p> p> p>?", Backlog},
		{"a producer and a consumer", slots, times("p> c< ", 3) + "p>?", Backlog},
		{"work from many senders", items, "a> b> c>?", Backlog},
		{"a free list", items, "m> m> " + turns + "d<?", FreeList},
		{"a free list whose holders take a second", items, "m> m> " + turns + "a< a<<?", FreeList},
		{"a free list that was warmed", items,
			times("m> ", 12) + times("m< ", 12) + times("m> ", 12) + times("w<? ", sleepsToRetry) + times(turns, 3) +
				"d<?",
			FreeList},

		{"idle workers", items, times("p> a< p> b< ", 3) + "a<?", NoQueue},
		{"a consumer that feeds itself", signal, times("c< c> ", 50) + "c< c<?", NoQueue},
		{"the same, asleep after its own send", signal, times("c< c> ", 50) + "c<?", NoQueue},
		{"replies from the goroutines that it starts", signal, times("s< s+a a> s< s+b b> s< s+c c> ", 9) + "s<?",
			NoQueue},
		{"workers that pass a signal on, and then idle", signal, "p> " + times(turns, 9) + "a< a<? b<?", NoQueue},
		{"workers that make more work", items, "p> " + times(turns+"a< a> a> b< b< ", 9) + "c<?", NoQueue},
	} {
		got, _, _ := play(c.shape, c.script)
		equal(t, c.name, got, c.want)
	}
}

func TestAStreamCostsNothingUntilItHasHadManySleeps(t *testing.T) {
	stream := strings.Repeat("p> c< ", 20)
	_, c, _ := play(Shape{Capacity: 1}, stream+strings.Repeat("c<? ", sleepsToRetry-1))
	equal(t, "watched, and timed", []bool{c.IsWatched(), c.MayBeFreeList()}, []bool{false, false})
	_, c, _ = play(Shape{Capacity: 1}, stream+strings.Repeat("c<? ", sleepsToRetry))
	equal(t, "watched again", c.IsWatched(), true)
}

func TestWhomAnOperationRelieves(t *testing.T) {
	shape := Shape{Capacity: 2}
	for script, want := range map[string][2]QueueKind{
		"a> a<":                   {NoQueue, NoQueue},
		"a> a< a> b> c>?":         {NoQueue, ChanPool},
		"m> a< a> b< b> c< c> a<": {FreeList, NoQueue},
	} {
		_, c, _ := play(shape, script)
		equal(t, script, [2]QueueKind{c.Relieves(true, shape), c.Relieves(false, shape)}, want)
	}
}

func TestWhatAGoroutineHolds(t *testing.T) {
	for _, c := range []struct {
		script string
		kind   QueueKind
		want   int
	}{
		{"a>", ChanPool, 1},
		{"a> a>> a<<", ChanPool, 1},
		{"a> a<", ChanPool, 0},
		{"a> a+b", ChanPool, 0},
		{"b> b+a", ChanPool, 0},
		{"m> a<", FreeList, 1},
		{"b>", ChanPool, 0},
	} {
		_, _, tokens := play(Shape{Capacity: 2}, c.script+" a<?")
		equal(t, c.script, tokens['a'].ownUnits(c.kind), c.want)
	}
}

func TestAGoroutineGivesBackWithTheStampOfItsCreator(t *testing.T) {
	for kind, want := range map[QueueKind][]any{Semaphore: {Time(7), true, 0}, Database: {Time(0), false, 3}} {
		var parent, child Tokens
		parent.Take(&Op{Queue: channel, Stamp: 7}, kind, 3)
		child.Inherit(&parent)
		stamp, known := child.GiveBack(channel, 3)
		equal(t, "stamp, and what the parent has", []any{stamp, known, parent.ownUnits(kind)}, want)
		parent.GiveBack(channel, 3)
		equal(t, "at last", parent.ownUnits(kind), 0)
	}
}

func TestAWorkerKeepsWhatItsDispatcherTookBesideAnotherQueue(t *testing.T) {
	for other := range Addr(100) {
		var parent, child Tokens
		parent.Take(&Op{Queue: channel, Stamp: 7}, Semaphore, 1)
		child.Inherit(&parent)
		results := Channel{flags: hasWaiters}
		results.Vote(&child, &Op{Queue: 0x8000 + 96*other, Send: true})
		stamp, _ := child.GiveBack(channel, 1)
		equal(t, "its stamp", stamp, 7)
	}
}

func TestChannelsThatAreUsedOnceLeaveAPoolsTokenAlone(t *testing.T) {
	var tokens Tokens
	tokens.Take(&Op{Queue: channel}, Semaphore, 1)
	for reply := range Addr(100) {
		new(Channel).Vote(&tokens, &Op{Queue: 0x8000 + 96*reply})
	}
	equal(t, "its key", tokens.Find(channel).Key(), uint32(channel))
}

func (ts *Tokens) ownUnits(kind QueueKind) int {
	if units, isShared := ts.Holds(channel, kind); !isShared {
		return units
	}
	return 0
}

// A goroutine with a routine has the same tokens at each step as one that has every operation voted on.
func TestARoutineLeavesTheSameTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var skipped int
	for range 200 {
		var channels [2]Channel
		var tokens [2]Tokens
		op := Op{Queue: channel, Stamp: 1}
		for range 200 {
			op.Send = op.Send == (random.IntN(100) == 0) // by turns, but for a leak now and then
			op.Stamp += Time(random.IntN(20) / 19)
			if op.Site = 1; op.Send {
				op.Site += Site(random.IntN(30) / 29)
			}
			op.Move = MoveOf(channel, op.Send, uintptr(op.Site)<<12, op.Stamp)
			channels[0].Vote(&tokens[0], &op)
			if tokens[1].Routine.Repeats(op.Move) {
				skipped++
			} else {
				channels[1].Vote(&tokens[1], &op)
			}
			if census := tokens[1]; *census.All() != *tokens[0].All() {
				t.Fatalf("after %+v the tokens are %v, want %v", op, census.All(), tokens[0].All())
			}
		}
	}
	if skipped < 10_000 {
		t.Errorf("only %d of 40,000 operations were routine", skipped)
	}
}

func TestAChannelForOneReplyIsNotWatched(t *testing.T) {
	for shape, want := range map[Shape][3]bool{
		{Capacity: 1, HasData: true}: {false, true, true},
		{Capacity: 2, HasData: true}: {true, true, true},
		{Capacity: 1}:                {true, true, true},
	} {
		c := NewChannel(shape)
		if got := [3]bool{c.Use(), c.Use(), c.Use()}; got != want {
			t.Errorf("of %+v the operations that are watched are %v, want %v", shape, got, want)
		}
	}
}

// Its first send has not been seen.
func TestTheHolderOfOneItemIsKnownByItsLastOperation(t *testing.T) {
	var c Channel
	var tokens Tokens
	for _, send := range []bool{false, true} {
		c.Vote(&tokens, &Op{Queue: channel, Send: send, IsSingle: true})
	}
	if units, _ := tokens.Holds(channel, ChanLock); units != 1 {
		t.Errorf("it holds %d", units)
	}
}
