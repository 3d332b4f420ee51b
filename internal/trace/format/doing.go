package format

// A Doing says what a goroutine was doing. It is the text of a span.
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
	Coroutine   Doing = "coroutine" // the other side of an iter.Pull has its thread
	Collector   Doing = "gc"        // waiting for it, or being scanned by it
	WorldStop   Doing = "pause"     // stopped with all the others

	// These stand where a path has no root.
	Handoff Doing = "handoff" // the lock was free, and its next holder was not running yet
	Stopped Doing = "stopped" // with the whole process
	Unknown Doing = "unknown"
)

// ProcessStop is the text of a pause in which the recorder has overslept, as it does when the process is stopped.
const ProcessStop = "process stopped"

// A QueueKind is the text of an event on a queue. The values are released.
type QueueKind string

const (
	Pool    QueueKind = "pool"    // of things that are taken and given back
	Backlog QueueKind = "backlog" // of sends to a full channel
)

// IsSleep reports whether d is a sleep on a channel, a Cond or a WaitGroup.
func (d Doing) IsSleep() bool { return d.IsOnChannel() || d == Cond || d == WaitGroup }

// IsOnChannel reports whether d is a send, a receive or a select.
func (d Doing) IsOnChannel() bool { return d == ChanSend || d == ChanReceive || d == Select }

// QueueOf returns the kind of queue that a span with these flags has waited in, or "".
func QueueOf(f Flags) QueueKind {
	switch {
	case f&InPool != 0:
		return Pool
	case f&InBacklog != 0:
		return Backlog
	default:
		return ""
	}
}
