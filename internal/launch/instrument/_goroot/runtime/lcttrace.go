// The files named lcttrace are added to package runtime by lcttrace. The edits in
// edits.go call them from the scheduler, and package rt calls what they export.
//
// A function that checks its stack can be preempted there, and the runtime
// counts on that not happening in places. So the hooks on the way into and out
// of every park are nosplit, until they find work to do for a user's goroutine.

package runtime

import (
	"internal/runtime/exithook"
	"unsafe"
)

// lcttraceState is a field of every goroutine.
type lcttraceState struct {
	born     int64
	readied  int64 // when it was last woken, if watched
	runnable int64 // while watched
	sleep    *lcttraceSleep
	unlisted lcttraceUnlisted
	request  unsafe.Pointer
	queued   lcttraceQueued
	tokens   lcttraceTokens
	pushed   uintptr // see LcttracePushed
	log      lcttraceLog
	depth    int16 // calls into the recorder, and locks of the recorder's that it holds
	waiting  bool  // for a lock
	watched  bool
	seen     bool // the recorder wants to hear of its end
	muted    bool // it must not enter the recorder
	own      bool // it is one of the recorder's
}

// LcttraceHooks are the recorder's functions that the runtime calls.
type LcttraceHooks struct {
	Park     func(lock *int32, start int64, how LcttraceHow) (parked unsafe.Pointer)
	Enter    func(lock *int32, start int64, parked unsafe.Pointer, how LcttraceHow)
	Acquire  func(lock *int32, how LcttraceHow)
	Release  func(lock *int32, how LcttraceHow)
	Claim    func(lock *int32)
	Tick     func(now int64, running bool) // on the sampler's thread
	Queued   func(queue *int32, kind LcttraceQueueKind, start, end int64, waits uint32)
	Returned func(queue *int32, kind LcttraceQueueKind, taken, now int64)
	Touch    func()

	BeginRequest func(name string, routed bool) unsafe.Pointer
	Route        func(name string)
	EndRequest   func(request unsafe.Pointer, count, goroutines int, nanos int64)

	Started func()
	GoEnd   func()
	Exit    func()
	Slept   func(kind LcttraceActivity, total, runnable int64, waker uint64, stack []uintptr)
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

// LcttraceCounter says that the recorder's clock is the CPU's counter, and not nanotime.
var LcttraceCounter bool

//go:nosplit
func lcttraceNow() int64 {
	if LcttraceCounter {
		return cputicks()
	}
	return nanotime()
}

func lcttraceMayEnter() bool {
	gp := getg()
	return gp.lcttrace.depth == 0 && !gp.lcttrace.muted && gp.m.locks == 0
}

// LcttraceEnter reports whether the caller may call the recorder. If so, it must call
// LcttraceLeave afterwards.
func LcttraceEnter() bool {
	if !lcttraceMayEnter() {
		return false
	}
	LcttraceHold()
	return true
}

// LcttraceHold is LcttraceEnter for a caller that is about to take a lock of the recorder's.
func LcttraceHold() { getg().lcttrace.depth++ }

// LcttraceLeave undoes LcttraceEnter or LcttraceHold.
func LcttraceLeave() {
	getg().lcttrace.depth--
	if lcttraceFrozen.Load() {
		Gosched() // for good, unless it is exempt
	}
}

// LcttraceMute keeps the caller out of the recorder until LcttraceUnmute.
func LcttraceMute()   { getg().lcttrace.muted = true }
func LcttraceUnmute() { getg().lcttrace.muted = false }

// lcttraceIsRunning reports whether this thread is doing the recorder's work, which
// stays out of the mutex and block profiles.
//
//go:nosplit
func lcttraceIsRunning() bool {
	gp := getg().m.curg
	return gp != nil && (gp.lcttrace.own || gp.lcttrace.depth > 0)
}

// LcttraceGo runs f on a goroutine that leak checks and stack dumps do not show.
func LcttraceGo(f func()) { go lcttraceRun(f) }

func lcttraceRun(f func()) {
	getg().lcttrace.own = true
	f()
}

// begin resets the state for a new goroutine, which may reuse an old one's record.
func (s *lcttraceState) begin(parent *g) {
	*s = lcttraceState{born: nanotime(), sleep: s.sleep}
	if parent != nil && LcttraceGate.Recording {
		s.request = parent.lcttrace.request
		s.tokens.share(&parent.lcttrace.tokens)
	}
}

// lcttraceEnd runs last on a goroutine.
func lcttraceEnd() {
	if getg().lcttrace.seen && LcttraceEnter() {
		lcttraceHooks.GoEnd()
		LcttraceLeave()
	}
}

// LcttraceIntroduce is rt.Introduce.
func LcttraceIntroduce() (age int64) {
	s := &getg().lcttrace
	if s.seen || s.born == 0 || lcttraceHooks.GoEnd == nil {
		return 0
	}
	s.seen = true
	return max(1, nanotime()-s.born)
}

// lcttraceGOROOT is the default of GOROOT. A program that lcttrace has launched is told
// of the real one, so that a go command it runs from there builds ordinary programs.
func lcttraceGOROOT() string {
	if real := gogetenv("LCTTRACE_GOROOT"); real != "" && defaultGOROOT != "" {
		return real
	}
	return defaultGOROOT
}
