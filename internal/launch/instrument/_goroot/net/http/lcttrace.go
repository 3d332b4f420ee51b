// This file is added to package net/http by lcttrace. The edits in edits.go call it, and so
// do those that dependencies.go makes in routers and servers, which all import this package.

package http

import (
	"internal/runtime/sample"
	"runtime"
	"strings"
)

// LcttraceBegin begins a request that is named by its method, until a router knows better.
// A request for a profile is none, since it lasts for as long as it is asked to.
func LcttraceBegin(r *Request) runtime.LcttraceRequest {
	if !runtime.LcttraceGate.Recording || r.URL != nil && strings.Contains(r.URL.Path, "/debug/pprof/") {
		return runtime.LcttraceRequest{}
	}
	return runtime.LcttraceBeginRequest(lcttraceMethod(r), sample.HTTP, r.Header.get("Traceparent"))
}

// LcttraceHandler makes each call of h a request, for a server that calls h itself.
func LcttraceHandler(h Handler) Handler {
	return HandlerFunc(func(w ResponseWriter, r *Request) {
		defer LcttraceBegin(r).End()
		h.ServeHTTP(w, r)
	})
}

// lcttraceMethod keeps what a client has made up from becoming a name.
func lcttraceMethod(r *Request) string {
	switch r.Method {
	case MethodGet, MethodHead, MethodPost, MethodPut, MethodPatch, MethodDelete, MethodConnect, MethodOptions:
		return r.Method
	default:
		return "(other method)"
	}
}

// lcttraceRoute follows a ServeMux's choice of a handler. For a redirect r.Pattern may be a
// path of the client's, so only a pattern that was registered counts.
func lcttraceRoute(r *Request) {
	if r.pat != nil {
		runtime.LcttraceRoute("", r.pat.str)
	}
}

// LcttraceIsRecording lets a router skip the work of spelling a pattern.
func LcttraceIsRecording() bool { return runtime.LcttraceGate.Recording }

// LcttraceRoute follows another router's choice of a handler. The pattern has no method.
func LcttraceRoute(r *Request, pattern string) {
	if r != nil && pattern != "" {
		runtime.LcttraceRoute(lcttraceMethod(r), pattern)
	}
}

// LcttraceFlush notes that a handler sends a part of its response ahead.
func LcttraceFlush() { runtime.LcttraceChangeRequest(sample.Flush) }

func lcttraceHijack() { runtime.LcttraceChangeRequest(sample.Discard) }

// LcttraceBeginCall begins a unary call of gRPC's.
func LcttraceBeginCall(method string, traceparents []string) runtime.LcttraceRequest {
	traceparent := ""
	if len(traceparents) > 0 {
		traceparent = traceparents[0]
	}
	return runtime.LcttraceBeginRequest(method, sample.RPC, traceparent)
}
