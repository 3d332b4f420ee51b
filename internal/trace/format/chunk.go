package format

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/metadata"
)

// Version is the format that this package writes, and the newest that it reads.
// Additions need no new version: a reader skips what it does not know.
const Version = 2

// Limits. The writer stays within them, and the decoder checks each before it
// allocates.
const (
	MaxChunkBytes = 32 << 20
	MaxEvents     = 1 << 20 // in a chunk
	MaxTable      = 1 << 20 // entries in one table
	MaxDepth      = 1024    // frames in a stack, after inlined calls are expanded
	MaxLabels     = 256     // in one set
	MaxElements   = 1 << 22 // frames and labels in a whole chunk
	MaxString     = 4096    // bytes
	MaxTime       = 1 << 56 // nanoseconds: over two years
)

// A Chunk is a self-contained part of a stream. Its events are in the order in
// which they happened, and lie between Start and End.
type Chunk struct {
	Header
	metadata.Tables
	Events  []Event
	Facts   []Fact   // on the lines that its stacks have
	Classes []string // of all the locks and queues that the program has, if this chunk lists them
	Skipped Skipped

	Omissions []Omission // what the build could not record
}

// Skipped counts what a later release wrote and this one does not know.
type Skipped struct {
	Events uint64 `json:"events"` // of an unknown kind
	Fields uint64 `json:"fields"` // known events and table entries that had more in them
	Tables uint64 `json:"tables"`
}

// A Header places a chunk in its stream.
type Header struct {
	Stream     ids.Stream
	Index      uint64
	Before     uint64 // events in all earlier chunks, so that a gap can be counted
	Start, End int64  // nanoseconds since Epoch
	Epoch      int64  // when the stream began, in Unix nanoseconds
	MinWait    int64  // shorter waits were not recorded

	All      bool // mode all was on
	Marker   bool // no events: waits that were open before are open still
	Final    bool // the file was finished in good order
	Imported bool // made from an execution trace
	Rotated  bool // the file was finished for the stream to go on in another
	Causes   bool // the recorder could tell what holders were doing
	Paths    bool // the recorder could follow requests through other goroutines
	Graph    bool // it has the wait graph: ticks, and the spans that cover them
	Sleeps   bool // the setting of that name was on
	HasFacts bool // the source has been asked about its stacks

	Process Process
	Cache   CacheStats
	Usage   Usage
}

// A Usage is what the process spent during a chunk, in nanoseconds.
type Usage struct {
	CPU      int64  // 0 if it is not known
	Overhead int64  // of that, an estimate of spinning for locks and scheduling, while somebody waited
	Cores    uint64 // that it could have used: GOMAXPROCS, or the machine's if they are fewer

	// These are known if HasWaits.
	HasWaits  bool
	RunQueue  int64  // that its threads were ready, and on the kernel's run queue
	Throttled int64  // that its cgroup was stopped by its quota
	Quota     uint64 // that quota, in thousandths of a core; 0 for none

	Own int64 // of CPU, the recorder's, by its own measure
}

// A Process is the program that wrote a stream.
type Process struct {
	PID      uint64
	Procs    uint64 // GOMAXPROCS
	Built    int64  // when the executable was last modified, in Unix nanoseconds
	Name     string
	Host     string
	Go       string // the Go version
	Platform string // GOOS/GOARCH
	Main     string // import path of the main package
	Revision string // the commit, if built from a clean checkout
	Tags     string // build tags
	Module   string // path of the main module
	Recorder string // the way in and the fast paths in use
}

// CacheStats are the stack cache's figures since the stream began.
type CacheStats struct{ Hits, Misses, Overflows, Purged, Entries, Bytes uint64 }

// Closing returns a marker that follows a chunk with header h and n events, and
// says that nothing happened from its end until the time end.
func Closing(h Header, n int, end int64, final bool) *Chunk {
	c := &Chunk{Header: h}
	c.Reset()
	c.Before += uint64(n)
	c.Start = h.End
	c.End = max(h.End, end)
	c.Usage = Usage{}
	c.Marker = true
	c.Final = final
	return c
}

// Clip cuts s to the longest string that a chunk may hold.
func Clip(s string) string { return s[:min(len(s), MaxString)] }

// Overflow is the one function in the stack that stands for those which the
// stack cache had no room for.
const Overflow = "(stack cache full)"

// Fits reports whether c, which encodes to size bytes, is within the limits on
// a whole chunk.
func (c *Chunk) Fits(size int) bool {
	elements := 0
	for _, frames := range c.Stacks {
		elements += len(frames)
	}
	for _, labels := range c.Labels {
		elements += len(labels)
	}
	return size-FrameSize <= MaxChunkBytes && len(c.Events) <= MaxEvents && elements <= MaxElements
}
