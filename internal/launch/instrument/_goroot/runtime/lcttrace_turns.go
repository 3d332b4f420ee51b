package runtime

import "internal/runtime/atomic"

// Go measures two things that the recorder's own goroutines would distort, so those take turns with them.
var (
	// The leak profile looks for goroutines that wait for something which nobody else can reach.
	// A scan for open waits holds pointers to just those things. The search has priority.
	lcttraceLeakTurns lcttraceTurns

	// A fuzzer counts the branches that all goroutines take while it tries an input, and the
	// recorder runs the standard library's code too. The recorder has priority.
	lcttraceFuzzTurns lcttraceTurns
)

// lcttraceTurns keeps two kinds of work apart. Each counts itself in before it looks for the
// other. They seldom meet, so they wait by polling.
type lcttraceTurns struct {
	major atomic.Int32 // the work that has priority, including that which is waiting to begin
	minor atomic.Int32 // the work that gives way

	// Nobody waits beyond this time, so neither kind can hold the other up for long.
	deadline atomic.Int64
}

// beginMajor begins work that has priority. The deadline is nanos after the start of a run of such work.
func (t *lcttraceTurns) beginMajor(nanos int64) {
	if t.major.Add(1) == 1 {
		t.deadline.Store(nanotime() + nanos)
	}
	for t.mustWaitFor(&t.minor) {
		lcttraceNap()
	}
}

func (t *lcttraceTurns) beginMinor() {
	t.minor.Add(1)
	for t.mustWaitFor(&t.major) {
		t.minor.Add(-1)
		lcttraceNap()
		t.minor.Add(1)
	}
}

func (t *lcttraceTurns) endMajor() { t.major.Add(-1) }
func (t *lcttraceTurns) endMinor() { t.minor.Add(-1) }

func (t *lcttraceTurns) mustWaitFor(other *atomic.Int32) bool {
	return other.Load() > 0 && nanotime() < t.deadline.Load() && !lcttraceFrozen.Load()
}

// lcttraceNap sleeps for 100 µs. Inside a synctest bubble, time.Sleep would be on a fake clock.
func lcttraceNap() {
	var never note
	notetsleepg(&never, 100e3)
}

// The patience of each, in nanoseconds. A search for leaks is a whole collection.
const (
	lcttraceLeakPatience = 60e9
	lcttraceFuzzPatience = 1e9
)

// LcttraceBeginChore is rt.BeginChore.
func LcttraceBeginChore() { lcttraceFuzzTurns.beginMajor(lcttraceFuzzPatience) }

// LcttraceEndChore is rt.EndChore.
func LcttraceEndChore() { lcttraceFuzzTurns.endMajor() }

// LcttraceBeginInput comes before a fuzzer resets its counters for an input.
func LcttraceBeginInput() { lcttraceFuzzTurns.beginMinor() }

// LcttraceEndInput comes once it has read them.
func LcttraceEndInput() { lcttraceFuzzTurns.endMinor() }
