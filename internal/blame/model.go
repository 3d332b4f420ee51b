package blame

import (
	"strconv"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// A Process is the source of one stream.
type Process struct {
	format.Process
	Label     string // unique among the processes of one analysis
	Qualifier string // follows an ID to make it unique among them; often empty
}

// A Class is what the locks of one name have in common.
type Class struct {
	Name   string
	Serial uint64 // for hashing
}

// A Lock is one instance.
type Lock struct {
	Class   *Class
	Process *Process
	Object  ids.Object

	// Function is the one that usually locks it, unless the trace itself gave its class.
	Function string
}

// Unnamed reports whether l has no class but the name of a function, or none at all.
func (l *Lock) Unnamed() bool { return l.Class.Name == l.Function || l.Class.Name == symbol.Unknown }

// String returns the class and the number of the instance.
func (l *Lock) String() string {
	return l.Class.Name + "#" + strconv.FormatUint(uint64(l.Object), 10) + l.Process.Qualifier
}

// An Instance identifies a lock, even if its class changes.
type Instance struct {
	Process *Process
	Object  ids.Object
}

// Instance returns l's identity.
func (l *Lock) Instance() Instance { return Instance{l.Process, l.Object} }

// A Goroutine is a goroutine as one event found it.
type Goroutine struct {
	ID      ids.Goroutine
	Creator *symbol.Stack // nil if unknown
	Labels  []metadata.Label
	Request Request

	wanted *labelValues // of the labels that the options ask for
}

// A Request is the one for which a goroutine works. The zero Request is none.
type Request struct {
	Name   string
	Serial uint32

	mayBeOmitted bool // it is none, but the build could not record all requests
}

// A Hold is the time for which one goroutine had a lock.
type Hold struct {
	Lock               *Lock
	Goroutine          Goroutine
	Phase              string
	Acquired, Released *symbol.Stack // either may be nil
	Start, End         int64
	Cut                int64 // how much of it lies outside the options' time range
	Wait               int64 // before Start, if Waited

	// Whole says that mode all saw the acquisition. Otherwise this is only the
	// part of the hold during which somebody waited.
	Whole bool

	// Blur is 0 unless the hold is a sample of a thinned lock. Then it may have
	// begun up to this much after Start.
	Blur int64

	// Hot says that the lock was sampled by ticks, as only one with very short holds is.
	Hot bool

	Read, Try bool
	Waited    bool // the acquisition was contended
	Open      bool // it had not ended when the trace did
	Orphaned  bool // it is open, and its goroutine has ended

	// These are for the holder of a lock whose waits are open.
	Inferred  bool      // from where its goroutine is, and the source
	Now       *Sighting // of that goroutine, or nil
	IsTaking  bool      // Acquired is the call that took its part of a pool, and not just where it is
	HasGoneOn bool      // to other work, with that part
	Units     int64     // that it has of a pool; 0 if that is not known

	spared  int64 // the end of the latest loss, if its release cannot have been among that
	callers *callers
	stream  *stream // while it is being released
	lock    *lock
	index   int // in lock.readers
}

// Stack returns the releasing call, or else the acquiring one. It may be nil.
func (h *Hold) Stack() *symbol.Stack {
	if h.Released != nil {
		return h.Released
	}
	return h.Acquired
}

// Waiters returns how many were waiting for the lock as h ended. A pool's are not known, and count as one.
func (h *Hold) Waiters() int {
	if h.lock == nil {
		return 1
	}
	return h.lock.waiters
}

// Holder returns the caller that is charged for the hold.
func (h *Hold) Holder() *Caller { return h.callers.get(h.Stack(), &h.Goroutine, "") }

// Acquirer returns the caller that began the hold.
func (h *Hold) Acquirer() *Caller { return h.callers.get(h.Acquired, &h.Goroutine, "") }

// A SleepReason says what a goroutine slept on, such as "chan send".
type SleepReason string

// A Sleep is a wait on a channel, Cond or WaitGroup.
type Sleep struct {
	Process        *Process
	Goroutine      Goroutine
	Phase          string // in which it began
	On             SleepReason
	Sleeper, Waker *Caller
	Start, End     int64
	Open           bool // it had not ended when the trace did

	// It stands for Weight sleeps, which took Nanos together.
	Weight  float64
	Nanos   int64
	Sampled bool // those are estimates
}

// A Note is a mark, a pause, a loss, or news of requests. A count of those has the
// times of its chunk, or of its one request, cut to the range.
type Note struct {
	Kind       format.Kind
	Process    *Process
	Phase      string
	Text       string
	Value      int64
	Start, End int64

	Nanos   int64  // that the requests took, inside the range
	Early   int64  // of that, before their handlers, as far as that is known
	Latency int64  // their mean
	Serial  uint32 // of the request that has finished
	Aside   bool   // they are no work of their own: parts of other requests, or streams
}

// An Observer is told what the analysis finds. Any function may be nil. An
// argument and its slices are valid only during the call; what it points to
// beyond those, holds excepted, may be kept.
type Observer struct {
	Wait  func(*Wait)
	Hold  func(*Hold)
	Sleep func(*Sleep)
	Note  func(*Note)

	// Queue is Wait for pools and backlogs. Those come late, and out of turn.
	Queue func(*Wait)

	// Loan is Hold for the parts of a pool.
	Loan func(*Hold)

	// Path is told of the requests that have been sampled. Those come late too.
	Path func(*Path)
	// Stint is told of all the time of every goroutine, and of each request once more.
	Stint func(*Stint)

	// Sighting comes at the end.
	Sighting func(*Sighting)

	// Nest reports, in mode all, that h began while its goroutine had others.
	Nest func(h *Hold, others []*Hold)
}

// Coverage says how much of what happened a trace can tell.
type Coverage struct {
	Origin         int64 // time zero, in Unix nanoseconds
	Start, End     int64 // of the trace
	Recorded       int64 // nanoseconds that chunks cover, summed over processes
	RecordedAll    int64 // of those, in mode all
	RecordedCauses int64 // of those, by a recorder that can tell causes
	RecordedPaths  int64 // of those, by a recorder that can follow requests
	RecordedGraph  int64 // of those, with the wait graph
	Load           Load
	Loads          Loads
	Stopped        int64                 // nanoseconds for which the processes were stopped, at least
	CPU, OwnCPU    int64                 // nanoseconds that the processes used, and their recorders
	Samples        map[symbol.Site]int64 // of what each holder was doing, if causes were asked for
	Classes        map[string]bool       // that the programs have, if they say
	Processes      []*Process
	Events         int64
	Lost           int64
	Skipped        format.Skipped
	MinWait        int64 // shorter waits were not recorded

	Truncated bool // a stream lacks its end, or a part of its middle
	CountsCut bool // the range cuts a chunk, so the counts of quick requests are estimates
	Imported  bool
	Unseen    int64 // waits that slept, and whose holder's release is not in the trace
	Forgetful bool  // history passed its limit, so that some holders are unknown
	Shed      []Shed
	Omissions format.Omissions // each once
}

// A Shed is a lock that mode all gave up, and when.
type Shed struct {
	Lock *Lock
	Time int64
}

// Duration returns how long the trace lasts, without the gaps between files.
func (c *Coverage) Duration() int64 { return min(c.End-c.Start, c.Recorded) }

// HasPaths reports whether all the requests of the trace could be followed.
func (c *Coverage) HasPaths() bool { return c.RecordedPaths > 0 && c.RecordedPaths == c.Recorded }

// HasGraph reports whether all of the trace has the wait graph.
func (c *Coverage) HasGraph() bool { return c.RecordedGraph > 0 && c.RecordedGraph == c.Recorded }
