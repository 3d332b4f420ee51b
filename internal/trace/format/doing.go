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
