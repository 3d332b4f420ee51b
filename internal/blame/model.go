package blame

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// The names that stand where there is no function.
const (
	Handoff = "(handoff)"
	Spin    = "(spin)"
	Unknown = "(unknown)"
	Other   = "(other)"
	None    = "(none)"
)

// A Function is a metadata.Function with its references followed.
type Function struct {
	Name, File, Package string
	Module              metadata.Module
}

// A Frame is one logical call.
type Frame struct {
	*Function
	Line int
}

// A Stack is a call stack, innermost first. Equal stacks are one Stack.
type Stack struct {
	Frames []Frame
	Site   Frame // the innermost outside sync, the runtime and lcttrace

	party *Party // for a query that tells parties apart by stack alone
}

// A Process is the source of one stream.
type Process struct {
	format.Process
	Label string // unique among the processes of one analysis

	qualifier string // makes its IDs unique among them
}

// A Class is what the locks of one name have in common.
type Class struct{ Name string }

// A Lock is one instance.
type Lock struct {
	Class   *Class
	Process *Process
	Object  ids.Object
}

// A Goroutine is a goroutine as one event found it.
type Goroutine struct {
	ID      ids.Goroutine
	Creator *Stack // nil if unknown
	Labels  []metadata.Label

	asked *labelValues // of the labels that the query needs
}

// A Party is a waiter, holder or root, in as much detail as the query needs.
type Party struct {
	Stack     *Stack        // never nil: a pseudo-party has one frame with its name
	Goroutine ids.Goroutine // 0 if not needed or not known
	Asleep    string        // for a root, what it was sleeping on
	labels    *labelValues

	own *Blame // with itself as the root
}

// Name returns the party's function.
func (p *Party) Name() string {
	if p.Asleep != "" {
		return p.Stack.Site.Name + " (" + p.Asleep + ")"
	}
	return p.Stack.Site.Name
}

// A Blame says who held a lock, and who in the end held up that holder.
type Blame struct {
	Holder, Root *Party
	Via          *Class // the lock that the holder was waiting for, if any

	weight float64 // scratch for one sum or sweep
	count  int
}

// A Share is the part of one wait that is charged to one Blame.
type Share struct {
	*Blame
	Nanos int64
}

// A Wait runs from a contend to its enter. Times are nanoseconds from the start
// of the trace.
type Wait struct {
	Lock       *Lock
	Waiter     *Party
	Goroutine  Goroutine
	Phase      string
	Start, End int64 // cut to the trace and to the query's time range
	Age        int64 // from the contend to End, uncut

	// A thinned wait stands for Weight waits of Length each. Otherwise Weight is 1.
	Length int64
	Weight float64

	Nanos    int64 // the sum of Shares
	Shares   []Share
	Runnable int64 // of Nanos, spent woken but not yet running
	Paused   int64 // of Nanos, with the world stopped

	Read, Thinned bool
	Open          bool    // it had not ended when the trace did
	Holders       []*Hold // if Open, those known to hold the lock
}

// A Hold is the time for which one goroutine had a lock.
type Hold struct {
	Lock               *Lock
	Goroutine          Goroutine
	Acquired, Released *Stack // either may be nil
	Start, End         int64
	Wait               int64 // before Start, if Waited

	// Whole says that mode all saw the acquisition. Otherwise this is only the
	// part of the hold during which somebody waited.
	Whole bool

	Read, Try, Thinned bool
	Waited             bool // the acquisition was contended
	Open               bool // it had not ended when the trace did

	lock  *lock
	index int // in lock.readers
}

// Stack returns the releasing call, or else the acquiring one. It may be nil.
func (h *Hold) Stack() *Stack {
	if h.Released != nil {
		return h.Released
	}
	return h.Acquired
}

// A Sleep is a wait on a channel, Cond or WaitGroup.
type Sleep struct {
	Process      *Process
	Goroutine    Goroutine
	On           string
	Stack, Waker *Stack
	Start, End   int64
}

// A Note is a mark, pause or loss.
type Note struct {
	Kind       format.Kind
	Process    *Process
	Text       string
	Value      int64
	Start, End int64
}

// An Observer is told what the analysis finds. Any function may be nil. An
// argument and its slices are valid only during the call; what it points to
// beyond those, holds excepted, may be kept.
type Observer struct {
	// Aspects are those by which the observer tells parties apart.
	Aspects []Aspect

	Wait  func(*Wait)
	Hold  func(*Hold)
	Sleep func(*Sleep)
	Note  func(*Note)

	// Nest reports, in mode all, that h began while its goroutine had others.
	Nest func(h *Hold, others []*Hold)
}

// Totals describe a whole analysis, after the query's filter.
type Totals struct {
	Nanos            int64
	Waits            float64
	OpenWaits        int
	Runnable, Paused int64

	Origin      int64 // time zero, in Unix nanoseconds
	Start, End  int64 // of the trace
	Recorded    int64 // nanoseconds that chunks cover, summed over processes
	RecordedAll int64 // of those, in mode all
	Processes   []*Process
	Events      int64
	Lost        int64
	MinWait     int64 // shorter waits were not recorded

	Truncated bool // a stream lacks its end, or a part of its middle
	Thinned   bool
	Imported  bool
}

// Duration returns how long the trace lasts, without the gaps between files.
func (t *Totals) Duration() int64 { return min(t.End-t.Start, t.Recorded) }
