package sample

import "sync/atomic"

// MaxDepth is how many frames of a stack are kept, innermost first.
const MaxDepth = 64

// A Stack has room for the return addresses of one entry.
type Stack [MaxDepth]uintptr

// An Entry says what a goroutine did over some ticks: Before at those after Start and
// up to Woken, and After at the rest, up to End.
type Entry struct {
	Start, Woken, End Time
	Before, After     Activity

	depth    uint8
	serial   uint32 // its number in its goroutine's log
	logged   Time
	previous Ref

	target Target
	holds  Ref  // those of the target, up to the end of the sleep
	waker  Link // the log of the goroutine that ended the sleep, up to then
}

// A Link is the latest entries of a log, one for each chain. It outlives its goroutine.
type Link [chains]Ref

// These find no entry, and stand at the beginning of a chain.
const (
	startedByTimer Ref = iota + 1 // of the episodes of a goroutine that no goroutine has started
	noEpisodes                    // of those of a waker that has none, where 0 would say that there is no waker
	noHolds                       // of the holds of a target, where 0 would say that they are not logged
)

// A Ref finds an entry in the rings, for as long as that is not overwritten; 0 for none.
// It is the count of words before the entry, plus one, and then the index of the ring.
type Ref uint64

// A chain is one of the lists into which a log's entries are linked, latest first.
type chain uint8

// Samples have rings of their own, since a busy server's episodes would soon overwrite them.
const (
	episodes chain = iota // off a CPU, or in a system call
	samples               // running
	chains
)

// A Shard keeps threads from contending for one ring. Any number serves, such as a P's.
type Shard uint32

const (
	shards      = 8
	ringWords   = 1 << 17
	headerWords = 10
)

// A ring holds entries, each followed by its stack, and overwrites the oldest.
type ring struct {
	used  atomic.Int64
	laps  [2]Time                                    // the ends of the entries that began its latest two laps
	words [ringWords + headerWords + MaxDepth]uint64 // so that no entry wraps round
}

// The pages of a ring that no P uses are never touched.
type rings [chains * shards]ring

// add stores e and its stack.
//
//go:norace
func (rs *rings) add(c chain, shard Shard, e *Entry, pcs []uintptr) Ref {
	index := Ref(c)*shards + Ref(shard%shards)
	r := &rs[index]
	pcs = pcs[:min(len(pcs), MaxDepth)]
	size := int64(headerWords + len(pcs))
	at := r.used.Add(size) - size
	if lap := (at + size) / ringWords; lap != at/ringWords {
		r.laps[lap%2] = e.End
	}
	words := r.words[at%ringWords:]
	words[0] = uint64(e.Start)
	words[1] = uint64(e.Woken)
	words[2] = uint64(e.End)
	words[3] = uint64(e.logged)
	words[4] = uint64(e.previous)
	words[5] = uint64(e.serial)<<32 | uint64(e.target.Queue)<<24 | uint64(len(pcs))<<16 |
		uint64(e.Before)<<8 | uint64(e.After)
	words[6] = uint64(e.target.Addr)
	words[7] = uint64(e.holds)
	words[8] = uint64(e.waker[episodes])
	words[9] = uint64(e.waker[samples])
	for i, pc := range pcs {
		words[headerWords+i] = uint64(pc)
	}
	return Ref(at+1)*Ref(len(rs)) + index
}

// read copies the entry at ref to e, and its stack to pcs unless that is nil. It returns false
// if there is none or it has been overwritten, and the copy is then of no use.
//
//go:norace
func (rs *rings) read(ref Ref, e *Entry, pcs *Stack) bool {
	at := int64(ref/Ref(len(rs))) - 1
	if at < 0 {
		return false
	}
	r := &rs[ref%Ref(len(rs))]
	words := r.words[at%ringWords:]
	packed := words[5]
	*e = Entry{
		Start:    Time(words[0]),
		Woken:    Time(words[1]),
		End:      Time(words[2]),
		Before:   Activity(packed >> 8),
		After:    Activity(packed),
		depth:    min(uint8(packed>>16), MaxDepth),
		serial:   uint32(packed >> 32),
		logged:   Time(words[3]),
		previous: Ref(words[4]),
		target:   Target{Addr(words[6]), QueueKind(packed >> 24)},
		holds:    Ref(words[7]),
		waker:    Link{Ref(words[8]), Ref(words[9])},
	}
	for i := 0; pcs != nil && i < int(e.depth); i++ {
		pcs[i] = uintptr(words[headerWords+i])
	}
	return r.used.Add(0)-at <= ringWords // an addition, unlike a load, is ordered after the copy
}

// tickAfter returns a tick that is not before the overwritten entry at ref.
//
//go:norace
func (rs *rings) tickAfter(ref Ref) Time {
	r := &rs[ref%Ref(len(rs))]
	lap := (int64(ref/Ref(len(rs))) - 1) / ringWords
	next := max(lap+1, r.used.Load()/ringWords-1)
	return r.laps[next%2]
}
