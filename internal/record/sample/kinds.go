package sample

// A Time is a reading of, or a distance on, the recorder's clock. Its unit is that of the
// CPU's counter where that can be trusted, and otherwise the nanosecond.
type Time int64

// An Addr is the address of a lock or a queue; 0 for none.
type Addr uintptr

// placeBits is the size, in bits, of the tables that have a place for each busy lock.
const placeBits = 8

// place returns a's place in such a table. Two addresses may have the same.
//
//go:nosplit
//go:norace
func (a Addr) place() uint32 { return uint32(a) * 0x9e3779b1 >> (32 - placeBits) }

// cacheLine keeps two words from sharing a line, or a pair that the CPU fetches together.
const cacheLine = 128

// An Activity is what a goroutine was doing.
type Activity uint8

// The activities.
const (
	ChanSend Activity = iota
	ChanReceive
	Select
	Cond
	WaitGroup
	LockWait
	Coroutine
	Running
	Runnable
	Syscall
	Cgo
	Network
	TimeSleep
	Collector // waiting for the garbage collector, or being scanned by it
	WorldStop

	Unknown

	NumActivities
)

// IsSleep reports whether a is a sleep on a channel, a Cond or a WaitGroup.
//
//go:nosplit
//go:norace
func (a Activity) IsSleep() bool { return a <= WaitGroup }

// HasWaker reports whether the goroutine that ends a is what it has waited for. Timers and the poller
// run on whichever goroutine is at hand.
//
//go:norace
func (a Activity) HasWaker() bool { return a <= Coroutine }

// A QueueKind says what goroutines queue for.
type QueueKind uint8

// The kinds of queue.
const (
	NoQueue   QueueKind = iota
	Backlog             // room in a channel that carries work
	ChanPool            // a place in a channel that serves as a semaphore
	ChanLock            // likewise, with room for one
	FreeList            // an item of a channel whose users take one and put it back
	Semaphore           // that of golang.org/x/sync
	Database            // a connection of database/sql
)

// IsPool reports whether what is waited for has holders, who give it back.
//
//go:norace
func (k QueueKind) IsPool() bool { return k > Backlog }

// A Target is the lock or the queue for which a goroutine sleeps. The zero Target is none.
type Target struct {
	Addr  Addr
	Queue QueueKind
}

// A How is a set of circumstances of a lock operation.
type How uint8

// The circumstances.
const (
	Reading  How = 1 << iota // the lock is wanted or held for reading
	Trying                   // by TryLock or TryRLock
	Queued                   // others are known to be waiting
	Released                 // the lock is free already, and may have been taken again
	Slept                    // the waiter has parked, and may not have said so
	Drawn                    // the wait has been drawn for the sample already
	Sampled                  // the hold has covered a tick, or a sample of its holder
	Forming                  // the queue has only just begun, and may not have been noted
)

// A Goroutine is one as another has found it.
type Goroutine struct {
	ID      uint64
	Creator uintptr   // the return address of its go statement
	Stack   []uintptr // empty if it was running

	// Its wait.
	Start Time
	How   How
	Queue QueueKind
	InUse int64 // the units of the pool that had been taken when it came

	// Only a census has these.
	Whole    bool     // the stack is its present one, and goes all the way down
	Seen     bool     // it has had an event
	Doing    Activity // Running stands for runnable too
	Since    Time     // it has been doing that since about then, unless it is running
	Tokens   Tokens
	Loan     Loan
	Parent   uint64 // that has started it
	IsAsking bool   // it has made a channel, has sent something, and now sleeps on that for the first time
}

// A Taker is the call that has a connection of a database.
type Taker struct {
	Goroutine uint64
	Stack     []uintptr
}
