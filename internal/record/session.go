package record

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/stackcache"
	"github.com/lcttrace/lcttrace/writer"
)

const (
	// stackBytes holds some 12,000 stacks of 30 frames.
	stackBytes = 4 << 20

	// longestSpin is more than Go lets a waiter spin before it parks.
	longestSpin = 10 * time.Microsecond

	// idleTime without an event deflates a monitor.
	idleTime = time.Second
)

// A session is a recording under one set of settings. Changing them replaces
// the session and its monitors, and keeps the stream.
type session struct {
	writer       *writer.Writer
	stacks       *stackcache.Cache
	serial       uint64
	all          bool
	only         []string
	minWait      rt.Ticks
	longestSpin  rt.Ticks
	ticksPerNano float64
	budget       budget
	monitors     monitors
}

var active atomic.Pointer[session]

// current returns the session, or nil if nothing is being recorded.
func current() *session {
	rt.Hide()
	s := active.Load()
	rt.Show()
	return s
}

//go:norace
func newSession(w *writer.Writer, stacks *stackcache.Cache, serial uint64, set *settings) *session {
	s := &session{
		writer: w, stacks: stacks, serial: serial, all: set.all,
		minWait: rt.ToTicks(set.minWait), longestSpin: rt.ToTicks(longestSpin), ticksPerNano: 1 / rt.Calibrate().NanosPerTick,
		only: make([]string, len(set.only)),
	}
	for i, text := range set.only {
		s.only[i] = rt.Clone(text)
	}
	s.budget.init(set.rate)
	return s
}

// activate makes s, which may be nil, the session.
func activate(s *session, sleeps bool) {
	rt.Hide()
	active.Store(s)
	rt.Show()
	rt.Divert(s != nil && s.all)
	rt.WatchSleeps(sleeps)
}

// flushed does the session's housekeeping, on the writer's goroutine.
func flushed(records int, over time.Duration) {
	rt.Hide()
	defer rt.Show()
	if s := active.Load(); s != nil {
		s.budget.press(records, over, runtime.GOMAXPROCS(0))
		s.monitors.deflateIdle(rt.Now() - rt.ToTicks(idleTime))
	}
}
