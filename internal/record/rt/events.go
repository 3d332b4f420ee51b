package rt

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Pause is one stop of the world, on the clock of [Nanotime].
type Pause struct {
	ID         uint64
	Start, End int64
	Reason     string
}

// An Activity is what a goroutine was doing.
type Activity = SleepKind

// A SleepKind is an [Activity], under the name that package writer has released.
type SleepKind uint8

// The activities. The first five are kinds of sleep.
const (
	ChanSend Activity = iota
	ChanReceive
	Select
	Cond
	WaitGroup
	Running
	AwaitingCPU
	Syscall
	Cgo
	Network
	TimeSleep
	LockWait
	Collector
	WorldStop
)

func (k SleepKind) String() string {
	return string([...]format.Doing{
		ChanSend:    format.ChanSend,
		ChanReceive: format.ChanReceive,
		Select:      format.Select,
		Cond:        format.Cond,
		WaitGroup:   format.WaitGroup,
		Running:     format.Running,
		AwaitingCPU: format.Runnable,
		Syscall:     format.Syscall,
		Cgo:         format.Cgo,
		Network:     format.Network,
		TimeSleep:   format.TimeSleep,
		LockWait:    format.LockWait,
		Collector:   format.Collector,
		WorldStop:   format.WorldStop,
	}[k])
}

// A Logged is an entry in a goroutine's log: it did one thing from Start, and another
// from Woken to End. The times are those of ticks.
type Logged struct {
	Start, Woken, End Ticks
	Before, After     Activity
}

// A Goroutine is one as another has found it. It is valid during the call that yields it.
type Goroutine struct {
	ID      uint64
	Creator uintptr
	Labels  *Labels
	Request *Request
	Stack   []uintptr // empty if it was running

	// Its wait.
	Lock  Lock
	Start Ticks
	How   How
	Queue QueueKind // 0 for a lock

	// Only a census has these.
	Seen   bool          // it has had an event
	Asleep time.Duration // so far, if sleeps are watched
	Sleep  Activity
	Took   [4]uint32 // the low halves of the addresses of channels to which it has sent last
}

// A QueueKind says what goroutines queue for.
type QueueKind uint8

// The kinds of queue.
const (
	Backlog QueueKind = iota + 1
	ChanPool
	ChanLock
	Semaphore
	Database
)

// The circumstances of a lock operation.
const (
	Reading  How = 1 << iota // the lock is wanted or held for reading
	Trying                   // by TryLock or TryRLock
	Queued                   // others are known to be waiting
	Released                 // the lock is free already, and may have been taken again
	Slept                    // the waiter has parked, and may not have said so
	Drawn                    // the wait has been drawn for the sample already
	HasLog                   // the holder's log has entries that may lie inside the hold
)
