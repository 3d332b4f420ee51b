package runtime

import (
	"internal/runtime/sample"
	"unsafe"
)

// A LcttraceRequest is an *rt.Request, or nil.
type LcttraceRequest struct{ request unsafe.Pointer }

// LcttraceCurrentRequest returns the caller's, which the goroutines that it starts inherit.
func LcttraceCurrentRequest() unsafe.Pointer { return getg().lcttrace.request }

// LcttraceSetRequest sets the caller's.
func LcttraceSetRequest(request unsafe.Pointer) { getg().lcttrace.request = request }

// LcttraceBeginRequest begins a request of the caller's.
func LcttraceBeginRequest(b sample.Beginning) (r LcttraceRequest) {
	if !LcttraceGate.Recording || !lcttraceTryEnter() {
		return r
	}
	if b.Source == sample.HTTP || b.Source == sample.RPC {
		b.Arrived = lcttraceTakeArrival()
	}
	r.request = lcttraceHooks.BeginRequest(b)
	LcttraceLeave()
	if r.request != nil && b.Context != nil && lcttraceSpanFinder != nil {
		lcttraceSpanFinder(b.Context)
	}
	return r
}

// A LcttraceShift is the caller's work on a task, in a region or an inner task. The zero one is none.
type LcttraceShift struct {
	task, proxy unsafe.Pointer
	start       sample.Time
}

// BeginShift has the caller work for the task r, until the result is ended.
func (r LcttraceRequest) BeginShift() (s LcttraceShift) {
	if r.request != nil && lcttraceTryEnter() {
		if s.proxy, s.start = lcttraceHooks.BeginShift(r.request); s.start != 0 {
			s.task = r.request
		}
		LcttraceLeave()
	}
	return s
}

// End ends s.
func (s LcttraceShift) End() {
	if s.task != nil && lcttraceTryEnter() {
		lcttraceHooks.EndShift(s.task, s.proxy, s.start)
		LcttraceLeave()
	}
}

// LcttraceRoute follows a router's choice for the caller's HTTP request.
func LcttraceRoute(choice sample.Route) {
	if LcttraceCurrentRequest() != nil && lcttraceTryEnter() {
		lcttraceHooks.Route(choice)
		LcttraceLeave()
	}
}

// LcttraceChangeRequest is [LcttraceRequest.Change] for the caller's.
func LcttraceChangeRequest(change sample.Change) {
	LcttraceRequest{LcttraceCurrentRequest()}.Change(change)
}

// Change tells the recorder what has become of r.
func (r LcttraceRequest) Change(change sample.Change) {
	if r.request != nil && lcttraceTryEnter() {
		lcttraceHooks.ChangeRequest(r.request, change)
		LcttraceLeave()
	}
}

// End ends r, on any goroutine.
func (r LcttraceRequest) End() { r.EndBatch(1, 1, 0) }

// EndBatch ends r as count requests, on which so many goroutines each spent nanos.
// A nanos of 0 is the time since r began.
func (r LcttraceRequest) EndBatch(count, goroutines int, nanos int64) {
	if r.request != nil && lcttraceTryEnter() {
		getg().lcttrace.loan.EndRequest(&getg().lcttrace.tokens)
		getg().lcttrace.arrived = 0 // what has woken it since was for this request
		lcttraceHooks.EndRequest(r.request, count, goroutines, nanos)
		LcttraceLeave()
	}
}
