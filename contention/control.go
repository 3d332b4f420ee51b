package contention

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/record"
)

// A Mode says which lock operations are recorded.
type Mode string

const (
	// Contended records nothing for a lock that nobody waits for.
	Contended Mode = "contended"

	// All records every acquisition and release too, which gives hold times,
	// lock order and deadlock cycles. It is for tests and short investigations.
	All Mode = "all"
)

// Options configure a recording. With the zero Options the latest megabyte is
// kept in memory, for [Snapshot].
type Options struct {
	// Path is the trace file; %p in it stands for the process ID. A trace that
	// is already there is renamed, not overwritten.
	Path string

	// Writer gets the stream too, one chunk to a Write, from a goroutine of its
	// own. If it falls behind, chunks are dropped and counted.
	Writer io.Writer

	// Mode is Contended by default.
	Mode Mode

	// Only limits mode All to the locks whose [Name], or whose locking
	// function, contains one of these strings. They cannot contain commas.
	Only []string

	// MinWait leaves out shorter waits. Totals then omit them.
	MinWait time.Duration

	// Rate is the events a second that one lock may record before it is
	// thinned: 20,000 by default, at least 1,000, or negative for no limit.
	Rate int

	// RotateSize (in bytes) and RotateAge begin a new file at Path. MaxSize caps
	// all the files together, by deleting the oldest; with rotation or a
	// trigger it is 1 GiB by default.
	RotateSize int64
	RotateAge  time.Duration
	MaxSize    int64

	// Ring makes a flight recorder: this many bytes of the latest events stay
	// in memory, and Path is written only by a trigger or by [Stop].
	Ring int64

	// Trigger dumps the ring to a file beside Path when a wait passes this
	// length, ended or not, at most once in TriggerEvery (a minute by default).
	// What follows is written too, until a second after the wait has ended.
	// It implies a Ring of 4 MiB.
	Trigger, TriggerEvery time.Duration
}

func (o Options) settings() map[string]string {
	rate := ""
	if o.Rate < 0 {
		rate = "unlimited"
	} else if o.Rate > 0 {
		rate = strconv.Itoa(o.Rate)
	}
	return map[string]string{
		"out":           o.Path,
		"mode":          string(o.Mode),
		"only":          strings.Join(o.Only, ","),
		"min_wait":      o.MinWait.String(),
		"rate":          rate,
		"rotate_size":   strconv.FormatInt(o.RotateSize, 10),
		"rotate_age":    o.RotateAge.String(),
		"max_size":      strconv.FormatInt(o.MaxSize, 10),
		"ring":          strconv.FormatInt(o.Ring, 10),
		"trigger":       o.Trigger.String(),
		"trigger_every": o.TriggerEvery.String(),
	}
}

func wrap(err error) error {
	if err != nil {
		return fmt.Errorf("lcttrace: %w", err)
	}
	return nil
}

// Start begins recording. It fails if a recording is in progress, if the file
// cannot be created, or inside a testing/synctest bubble.
func Start(o Options) error { return wrap(record.Get().Start(o.settings(), o.Writer)) }

// Stop finishes the trace and ends lcttrace's goroutines. It returns the first
// error that writing met, and gives up on an output that stalls for two seconds.
// Without a recording it does nothing. [Start] may be called again.
func Stop() error { return wrap(record.Get().Stop()) }

// SetMode changes the mode of the recording in progress.
func SetMode(m Mode) error {
	return wrap(record.Get().Change(map[string]string{"mode": string(m)}))
}

// Snapshot writes what is in memory to w as a whole trace, with the waits that
// are open now. [Options.Ring] says how far back it reaches.
func Snapshot(w io.Writer) error { return wrap(record.Get().Snapshot(w)) }

// Mark begins a phase, such as "warm-up", which lasts until the next Mark. A
// report can group or filter waits by the phase in which they began.
func Mark(phase string) { record.Get().Mark(phase) }

// Request begins a request, and returns the function that ends it. Reports can then say
// what waiting costs each kind of request. The goroutines that the caller starts belong
// to the request while it lasts, and any goroutine may end it.
//
//	defer contention.Request("resize")()
//
// The name is that of a kind, such as a route or a method, and not of one request: after
// 256 names the rest are pooled. In a swapped build, pprof.Do inside a request takes its
// goroutine out of it.
func Request(name string) (end func()) { return record.Get().Request(name) }

// Name sets the class under which reports show a lock, in place of the one
// found in the source. Locks with one name make one row. It may be called
// before Start, and does not keep the lock alive.
func Name[L *Mutex | *RWMutex](lock L, class string) {
	switch l := any(lock).(type) {
	case *Mutex:
		record.Get().Name(&l.mu, class)
	case *RWMutex:
		record.Get().Name(&l.mu, class)
	}
}
