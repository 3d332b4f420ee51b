package buffer

import (
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// DoingOf returns the text for one of the recorder's activities.
func DoingOf(a sample.Activity) format.Doing { return doings[a] }

var doings = [sample.NumActivities]format.Doing{
	sample.ChanSend:    format.ChanSend,
	sample.ChanReceive: format.ChanReceive,
	sample.Select:      format.Select,
	sample.Cond:        format.Cond,
	sample.WaitGroup:   format.WaitGroup,
	sample.Running:     format.Running,
	sample.Runnable:    format.Runnable,
	sample.Syscall:     format.Syscall,
	sample.Cgo:         format.Cgo,
	sample.Network:     format.Network,
	sample.TimeSleep:   format.TimeSleep,
	sample.LockWait:    format.LockWait,
	sample.Coroutine:   format.Coroutine,
	sample.Collector:   format.Collector,
	sample.WorldStop:   format.WorldStop,
	sample.Unknown:     format.Unknown,
}

// FlagOf returns the flag of a span that has waited in a queue of that kind, or 0 for none.
func FlagOf(k sample.QueueKind) format.Flags {
	switch {
	case k.IsPool():
		return format.InPool
	case k == sample.Backlog:
		return format.InBacklog
	default:
		return 0
	}
}
