package buffer

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// An Entry is an event as the recorder saw it, with nothing looked up yet.
//
// An entry of kind Contend is a whole wait, from Time to End. It becomes two events.
type Entry struct {
	Time, End sample.Time
	Span      sample.Time
	Value     int64 // on the clock for a wait, a hold or a part of a benchmark
	Goroutine ids.Goroutine
	Waker     ids.Goroutine
	Object    ids.Object
	Creator   uintptr // return address of the go statement
	Monitor   MonitorSerial
	Stack     StackID
	Holder    StackID
	Labels    LabelsID
	Request   RequestID
	Kind      format.Kind
	Flags     format.Flags
	Doing     sample.Activity
	Queue     sample.QueueKind
	Marks     Marks
}

// A StackID is an ids.Stack. Those count up from 1, one for each distinct stack.
type StackID uint32

// A MonitorSerial counts monitors from 1.
type MonitorSerial uint32

// ID returns the monitor's ID in a trace.
func (m MonitorSerial) ID() ids.Monitor {
	if m == 0 {
		return 0
	}
	return ids.NewMonitor(uint16(m), 1+uint64(m>>16))
}

// Marks tell the writer what the format has no flag for.
type Marks uint8

const (
	// Full: mode all covers the lock.
	Full Marks = 1 << iota

	// NotFirst: a thinned wait's enter was not the first change of hands in its cell.
	NotFirst

	// AfterTheFact: the release was timed when the lock was free already, so the next
	// enter may have an earlier time.
	AfterTheFact

	// AwaitsRelease: the previous holder had reason to record its release.
	AwaitsRelease

	// OneOfMany: the wait stands for sample.MajorEvery times as much.
	OneOfMany
)

// Events returns the number of events that e becomes.
func (e *Entry) Events() int64 {
	if e.End != 0 {
		return 2
	}
	return 1
}
