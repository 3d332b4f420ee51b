package format

// A Doing says what a goroutine was doing. It is the text of an activity or a sleep.
type Doing string

// The texts that this release writes.
const (
	Running     Doing = "running"
	Runnable    Doing = "runnable"
	Syscall     Doing = "syscall"
	Cgo         Doing = "cgo"
	Network     Doing = "network"
	TimeSleep   Doing = "sleep"
	ChanSend    Doing = "chan send"
	ChanReceive Doing = "chan receive"
	Select      Doing = "select"
	Cond        Doing = "Cond"
	WaitGroup   Doing = "WaitGroup"
	LockWait    Doing = "lock"
	Collector   Doing = "gc"    // waiting for it, or being scanned by it
	WorldStop   Doing = "pause" // stopped with all the others
)

// A QueueKind is the text of an event on a queue. The values are released.
type QueueKind string

const (
	Pool    QueueKind = "pool"    // of things that are taken and given back
	Backlog QueueKind = "backlog" // of sends to a full channel
)
