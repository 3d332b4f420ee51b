// This file is added to package net/http by lcttrace. The edits in edits.go call it, and so
// do those that dependencies.go makes in routers and servers, which all import this package.

package http

import (
	"context"
	"internal/runtime/sample"
	"runtime"
)

// LcttraceBegin begins a request that is named by its method, until a router knows better.
func LcttraceBegin(r *Request) runtime.LcttraceRequest {
	runtime.LcttraceNoteServing()
	if !runtime.LcttraceGate.Recording || r.URL == nil {
		return runtime.LcttraceRequest{}
	}
	r.lcttraceIsServed = true
	return runtime.LcttraceBeginRequest(sample.Beginning{
		Source:      sample.HTTP,
		Name:        r.Method,
		Path:        r.URL.Path,
		Traceparent: r.Header.get("Traceparent"),
		ContextKey:  ServerContextKey,
	})
}

// LcttraceHandler makes each call of h a request, for a server that calls h itself.
func LcttraceHandler(h Handler) Handler {
	return HandlerFunc(func(w ResponseWriter, r *Request) {
		defer LcttraceBegin(r).End()
		h.ServeHTTP(w, r)
	})
}

// lcttraceRoute follows a router's choice for r, unless r is no copy of the request that is being served.
// A handler has then made it, for a sub-request.
func lcttraceRoute(r *Request, pattern string, form sample.RouteForm) {
	if r != nil && r.lcttraceIsServed && r.URL != nil {
		runtime.LcttraceRoute(sample.Route{Pattern: pattern, Path: r.URL.Path, Form: form})
	}
}

// LcttraceIsRecording lets a router skip the work of spelling a pattern.
func LcttraceIsRecording() bool { return runtime.LcttraceGate.Recording }

// LcttraceRoute follows a router's choice of a pattern that has no method.
func LcttraceRoute(r *Request, pattern string) { lcttraceRoute(r, pattern, sample.PathOnly) }

// LcttraceName follows the choice of a pattern that is a whole name, as a ServeMux's is.
func LcttraceName(r *Request, pattern string) { lcttraceRoute(r, pattern, sample.WholeName) }

// LcttraceProcedure follows the choice of a procedure of connect's.
func LcttraceProcedure(r *Request, name string, isStream bool) {
	LcttraceName(r, name)
	if isStream && r.lcttraceIsServed {
		runtime.LcttraceChangeRequest(sample.Stream)
	}
}

// LcttraceProcedureHandler returns h with a call of LcttraceProcedure before it.
func LcttraceProcedureHandler(h Handler, name string, isStream bool) Handler {
	return HandlerFunc(func(w ResponseWriter, r *Request) {
		LcttraceProcedure(r, name, isStream)
		h.ServeHTTP(w, r)
	})
}

// lcttraceOwnPrefix returns the prefix that StripPrefix is given, or "" if a client may have chosen it.
func lcttraceOwnPrefix(prefix string) string {
	if runtime.LcttraceHasServed() {
		return ""
	}
	return prefix
}

func lcttraceStrip(r *Request, prefix string) { lcttraceRoute(r, prefix, sample.PrefixOnly) }

// LcttraceFlush notes that a handler sends a part of its response ahead.
func LcttraceFlush() { runtime.LcttraceChangeRequest(sample.Flush) }

// lcttraceHijack notes that the handler of r takes over its connection.
func lcttraceHijack(r *Request) {
	if !runtime.LcttraceGate.Recording {
		return
	}
	if hasToken(r.Header.get("Upgrade"), "websocket") {
		runtime.LcttraceChangeRequest(sample.Upgrade)
	} else {
		runtime.LcttraceChangeRequest(sample.Discard)
	}
}

// LcttraceBeginCall begins a call of gRPC's. The contexts of its handler have a value for key.
func LcttraceBeginCall(
	ctx context.Context, key any, method string, isStream bool, traceparents []string,
) runtime.LcttraceRequest {
	b := sample.Beginning{Source: sample.RPC, Name: method, Context: ctx, ContextKey: key, IsStream: isStream}
	if len(traceparents) > 0 {
		b.Traceparent = traceparents[0]
	}
	return runtime.LcttraceBeginRequest(b)
}
