package runtime

import "unsafe"

// A LcttraceRequest is an *rt.Request, or nil.
type LcttraceRequest struct{ request unsafe.Pointer }

// LcttraceCurrentRequest and LcttraceSetRequest get and set the caller's, which the
// goroutines that it starts inherit.
func LcttraceCurrentRequest() unsafe.Pointer    { return getg().lcttrace.request }
func LcttraceSetRequest(request unsafe.Pointer) { getg().lcttrace.request = request }

// LcttraceBeginRequest begins a request of the caller's. If routed, LcttraceRoute may rename it.
func LcttraceBeginRequest(name string, routed bool) (r LcttraceRequest) {
	if LcttraceGate.Recording && LcttraceEnter() {
		r.request = lcttraceHooks.BeginRequest(name, routed)
		LcttraceLeave()
	}
	return r
}

// LcttraceRoute gives the caller's request a better name.
func LcttraceRoute(name string) {
	if LcttraceCurrentRequest() != nil && LcttraceEnter() {
		lcttraceHooks.Route(name)
		LcttraceLeave()
	}
}

// End ends r, on any goroutine.
func (r LcttraceRequest) End() { r.EndBatch(1, 1, 0) }

// EndBatch ends r as count requests, on which so many goroutines each spent nanos.
// A nanos of 0 is the time since r began.
func (r LcttraceRequest) EndBatch(count, goroutines int, nanos int64) {
	if r.request != nil && LcttraceEnter() {
		lcttraceHooks.EndRequest(r.request, count, goroutines, nanos)
		LcttraceLeave()
	}
}
