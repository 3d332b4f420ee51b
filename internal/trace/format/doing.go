package format

import "github.com/lcttrace/lcttrace/internal/record/sample"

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

	// These stand where a path has no root.
	Handoff Doing = "handoff" // the lock was free, and its next holder was not running yet
	Unknown Doing = "unknown"
)

// DoingOf returns the text for one of the recorder's activities.
func DoingOf(a sample.Activity) Doing { return doings[a] }

var doings = [sample.NumActivities]Doing{
	sample.ChanSend:    ChanSend,
	sample.ChanReceive: ChanReceive,
	sample.Select:      Select,
	sample.Cond:        Cond,
	sample.WaitGroup:   WaitGroup,
	sample.Running:     Running,
	sample.Runnable:    Runnable,
	sample.Syscall:     Syscall,
	sample.Cgo:         Cgo,
	sample.Network:     Network,
	sample.TimeSleep:   TimeSleep,
	sample.LockWait:    LockWait,
	sample.Collector:   Collector,
	sample.WorldStop:   WorldStop,
	sample.Handoff:     Handoff,
	sample.Unknown:     Unknown,
}

// A QueueKind is the text of an event on a queue. The values are released.
type QueueKind string

const (
	Pool    QueueKind = "pool"    // of things that are taken and given back
	Backlog QueueKind = "backlog" // of sends to a full channel
)

// KindOf returns the text for one of the recorder's kinds of queue, or "" for none.
func KindOf(k sample.QueueKind) QueueKind {
	switch {
	case k.IsPool():
		return Pool
	case k == sample.Backlog:
		return Backlog
	default:
		return ""
	}
}
