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

// LcttraceBeginRequest begins a request of the caller's. traceparent is that header, or "".
func LcttraceBeginRequest(name string, source sample.Source, traceparent string) (r LcttraceRequest) {
	if LcttraceGate.Recording && lcttraceTryEnter() {
		r.request = lcttraceHooks.BeginRequest(name, source, traceparent)
		LcttraceLeave()
	}
	return r
}

// LcttraceRoute gives the caller's HTTP request a better name. The method may be "".
func LcttraceRoute(method, pattern string) {
	if LcttraceCurrentRequest() != nil && lcttraceTryEnter() {
		lcttraceHooks.Route(method, pattern)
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
		lcttraceHooks.EndRequest(r.request, count, goroutines, nanos)
		LcttraceLeave()
	}
}
