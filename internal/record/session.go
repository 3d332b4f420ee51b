package record

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/stackcache"
	"github.com/lcttrace/lcttrace/writer"
)

const (
	// stackBytes holds some 25,000 stacks of 30 frames.
	stackBytes = 8 << 20

	// maxRounding is more than thinning rounds a time down by: two slow ticks.
	maxRounding = 18 * time.Millisecond
)

// Serial numbers count from 1. Monitors have them in place of pointers, which would
// keep the buffers of a finished recording alive.
type (
	streamSerial  uint32
	sessionSerial uint32
)

var (
	lastSerial   atomic.Uint32
	latestStream streamSerial // set before it records
)

// A stream is a recording from its start to its stop.
type stream struct {
	serial  streamSerial
	clock   buffer.Clock
	began   sample.Time
	buffers *buffer.Set
	stacks  *stackcache.Cache
	ticker  *rt.Ticker
	writer  *writer.Writer
	waits   sync.Pool // of *Wait

	isFake bool // its clock is

	// These are the writer's own.
	governor     governor
	counted      hookTime
	betweenTicks int64                 // of what the stream has spent
	pools        map[uint32]waitedPool // an open wait for each, by the low half of its address
}

// newStream begins a stream. But for tests, fake is nil.
//
//go:norace
func newStream(interval time.Duration, fake func() sample.Time) *stream {
	buffers := buffer.New(fake)
	s := &stream{
		serial:   streamSerial(lastSerial.Add(1)),
		clock:    buffers.Clock,
		began:    buffers.Clock.Now(),
		buffers:  buffers,
		stacks:   stackcache.New(stackBytes),
		ticker:   new(rt.Ticker),
		pools:    map[uint32]waitedPool{},
		isFake:   fake != nil,
		governor: governor{used: time.Duration(rt.CPUTime())},
	}
	s.counted.betweenTicks, s.counted.forTicks = rt.HookTime()
	latestStream = s.serial
	if fake == nil {
		s.ticker.Start(rt.Durations{Certain: s.clock.Span(longWait), Delay: s.clock.Span(sample.TickDelay)})
	}
	buffers.Waiters = s.waiters
	buffers.Graph = s.graph
	buffers.Adopt = s.adopt
	buffers.Look = s.look
	s.writer = writer.New(writer.Config{
		Interval: interval,
		Grid:     s.clock.Span(maxRounding),
		Buffers:  buffers,
		Stacks:   s.stacks,
		Flushed:  s.flushed,
	})
	return s
}

// close ends the stream. Its session goes on until the writer has closed, so that the
// waits in the last chunk have their releases.
func (s *stream) close() {
	_ = s.writer.Close() // each output's error goes to whoever attached it
	activate(nil)
	s.ticker.Stop()
}

// flushed does the housekeeping, for the writer.
func (s *stream) flushed(entries int, over time.Duration) {
	rt.Hide()
	defer rt.Show()
	if session := s.session(); session != nil {
		session.budget.press(entries, s.clock.Span(over), runtime.GOMAXPROCS(0))
		session.govern(entries, over)
		session.sweep()
		sample.Marked.SetCommonGrid(session.budget.floor)
	}
}

// A session is a stream under one set of settings. Changing them replaces the
// session, and so every monitor.
type session struct {
	*stream
	serial sessionSerial
	all    bool
	sleeps bool
	only   []string
	budget budget

	// Durations, on the stream's clock.
	minWait, longWait, longestSpin, lateness sample.Time

	_      [rt.CacheLine]byte
	shedAt float64     // the load at which a lock was last shed
	swept  sample.Time // the writer's own
}

var active atomic.Pointer[session]

// current returns the session, or nil if nothing is being recorded.
func current() *session {
	rt.Hide()
	s := active.Load()
	rt.Show()
	return s
}

// IsActive reports whether this copy of the package is recording.
func IsActive() bool { return current() != nil }

//go:norace
func newSession(stream *stream, set *settings) *session {
	s := &session{
		stream:      stream,
		serial:      sessionSerial(lastSerial.Add(1)),
		all:         set.all,
		sleeps:      set.sleeps,
		only:        make([]string, len(set.only)),
		minWait:     stream.clock.Span(set.minWait),
		longWait:    stream.clock.Span(longWait),
		longestSpin: stream.clock.Span(longestSpin),
		lateness:    stream.clock.Span(lateness),
	}
	for i, text := range set.only {
		s.only[i] = rt.Clone(text)
	}
	s.budget.init(set.rate, &stream.clock)
	return s
}

// activate makes s, which may be nil, the session.
func activate(s *session) {
	rt.Hide()
	active.Store(s)
	rt.Show()
	sample.Marked.SetCommonGrid(0)
	rt.SetGate(s != nil, s != nil && s.all)
	if s != nil {
		sample.Marked.SetCommonGrid(s.budget.floor)
		s.buffers.Sleeps.Store(s.sleeps)
		rt.StartGraph(s.sleeps)
	}
}
