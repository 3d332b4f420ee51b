// The files named lcttrace are added to package runtime by lcttrace. They are glue: the
// edits in edits.go call them from the scheduler, package rt calls what they export, and
// package sample makes the decisions.
//
// A function that checks its stack can be preempted there, and the runtime
// counts on that not happening in places. So the hooks on the way into and out
// of every park are nosplit, until they find work to do for a user's goroutine.
// Most have none to do, so the test for that is kept small enough to be inlined.

package runtime

import (
	"internal/runtime/exithook"
	"internal/runtime/sample"
	"unsafe"
)

// lcttraceState is a field of every goroutine. It has no pointer to a lock or a channel,
// which would hide the goroutine from Go's leak profile.
type lcttraceState struct {
	track    sample.Track
	holds    sample.Holds
	quiet    sample.Quiet
	tokens   sample.Tokens
	loan     sample.Loan
	wanted   sample.Addr // the lock that it waits for, parked or not
	parked   lcttraceParked
	queued   lcttraceQueued
	writing  LcttraceWait // for an RWMutex, once it has the writers' Mutex
	runnable sample.Time  // while watched
	arrived  sample.Time  // see lcttrace_arrival.go
	request  unsafe.Pointer
	opener   *LcttraceOpener // for whom it gives back a connection

	made               uint32       // the low bits of the channel that it last made, until it sleeps on that
	sleeps, queueWaits sample.Count // on channels, Conds and WaitGroups; of those, in queues
	depth              int16        // calls into the recorder, and locks of the recorder's that it holds
	spared             int8         // reasons for which the exit must not freeze it
	writer             lcttraceWriter

	away      bool // it is off its thread or in a system call, or has yet to log that it was
	watched   bool // its time spent runnable is being counted
	yielded   bool // it last left its thread to sleep, and was not preempted
	paused    bool // it last left its thread for the world to be stopped
	unsampled bool // it has been running where no signal could take its stack
	hasSent   bool // on a channel, or by a system call, since it last made a channel
	asking    bool // its latest sleep on channels was on the one that it had made, after that
	hasPassed bool // its arrival on, to a goroutine that it has started
	muted     bool // it must not enter the recorder
	own       bool // it is one of the recorder's
	system    bool // it is known to be that, or one of the runtime's
}

// LcttraceStore has the latest tick, the rows of the wait graph, and what is known of locks and queues.
var LcttraceStore sample.Store

// LcttraceHooks are the recorder's functions that the runtime calls. Package record
// documents them.
type LcttraceHooks struct {
	Enter   func(lock *int32, start sample.Time, how sample.How)
	Acquire func(lock *int32, how sample.How)
	Release func(lock *int32, how sample.How, since sample.Time)
	Claim   func(lock *int32)

	Queued   func(queue *int32, kind sample.QueueKind)
	Returned func(queue *int32, kind sample.QueueKind, taken sample.Time)

	// These run without a goroutine.
	Tick     func(now sample.Time, running bool)
	Describe func(request, labels unsafe.Pointer, words *sample.Stack) (id uint32, size int)

	BeginRequest  func(sample.Beginning) unsafe.Pointer
	BeginShift    func(task unsafe.Pointer) (proxy unsafe.Pointer, start sample.Time)
	EndShift      func(task, proxy unsafe.Pointer, start sample.Time)
	Route         func(sample.Route)
	NoteSpan      func(sample.OtelSpan)
	ChangeRequest func(request unsafe.Pointer, change sample.Change)
	EndRequest    func(request unsafe.Pointer, count, goroutines int, nanos int64)

	Started func()
	Sync    func()
	Exit    func()
}

var lcttraceHooks LcttraceHooks

// LcttraceInstall connects the recorder.
func LcttraceInstall(hooks LcttraceHooks) {
	lcttraceHooks = hooks
	exithook.Add(exithook.Hook{RunOnFailure: true, F: hooks.Exit})
}

// lcttraceStarted runs between the last init function and main.
func lcttraceStarted() {
	if lcttraceHooks.Started != nil {
		lcttraceHooks.Started()
	}
}

// The recorder's clock is the CPU's counter, or else nanotime. These are set before recording begins.
var (
	LcttraceCounter      bool
	LcttraceNanosPerUnit float64
)

//go:nosplit
func lcttraceNow() sample.Time {
	if LcttraceCounter {
		return sample.Time(lcttraceCounterNow())
	}
	return sample.Time(nanotime())
}

//go:nosplit
func lcttraceAddr(lock *int32) sample.Addr { return sample.Addr(uintptr(unsafe.Pointer(lock))) }

// lcttracePointer undoes lcttraceAddr. Something else must be keeping the memory alive.
func lcttracePointer(addr sample.Addr) *int32 { return *(**int32)(unsafe.Pointer(&addr)) }

func lcttraceMayEnter() bool {
	gp := getg()
	return gp.lcttrace.depth == 0 && !gp.lcttrace.muted && gp.m.locks == 0
}

// lcttraceTryEnter reports whether the caller may call the recorder. If so, it must call
// LcttraceLeave afterwards.
func lcttraceTryEnter() bool {
	if !lcttraceMayEnter() {
		return false
	}
	LcttraceEnter()
	return true
}

// LcttraceEnter comes before a call of the recorder, or before a lock of the recorder's is taken.
func LcttraceEnter() { getg().lcttrace.depth++ }

// LcttraceLeave undoes LcttraceEnter.
func LcttraceLeave() {
	getg().lcttrace.depth--
	if lcttraceFrozen.Load() {
		Gosched() // for good, unless it is exempt
	}
}

// LcttraceMute keeps the caller out of the recorder until LcttraceUnmute.
func LcttraceMute() { getg().lcttrace.muted = true }

// LcttraceUnmute undoes LcttraceMute.
func LcttraceUnmute() { getg().lcttrace.muted = false }

// lcttraceIsRunning reports whether this thread is doing the recorder's work, which
// stays out of the mutex and block profiles.
//
//go:nosplit
func lcttraceIsRunning() bool {
	mp := getg().m
	return mp.lcttrace.isSampler || mp.curg != nil && (mp.curg.lcttrace.own || mp.curg.lcttrace.depth > 0)
}

// LcttraceGo runs f on a goroutine that leak checks and stack dumps do not show.
func LcttraceGo(f func()) { go lcttraceRun(f) }

func lcttraceRun(f func()) {
	getg().lcttrace.own = true
	f()
}

// begin resets the state for a new goroutine, which may reuse an old one's record.
func (s *lcttraceState) begin(parent *g) {
	*s = lcttraceState{away: true}
	if parent == nil || !LcttraceGate.Recording {
		return
	}
	if parent != parent.m.curg { // timers run on the scheduler's stack
		s.track.Begin(LcttraceStore.Latest(), 0)
		lcttraceSampler.raise(&lcttraceSampler.active)
		return
	}
	s.request = parent.lcttrace.request
	if LcttraceGate.Serving {
		s.arrived = parent.lcttrace.passArrival()
	}
	s.tokens.Inherit(&parent.lcttrace.tokens)
	s.loan = parent.lcttrace.loan
	s.track.Begin(LcttraceStore.Latest(), lcttraceName(parent))
}

// lcttraceGOROOT is the default of GOROOT. A program that lcttrace has launched is told
// of the real one, so that a go command it runs from there builds ordinary programs.
func lcttraceGOROOT() string {
	if root := gogetenv("LCTTRACE_GOROOT"); root != "" && defaultGOROOT != "" {
		return root
	}
	return defaultGOROOT
}
