// This file is added to package net/http by lcttrace. The edits in edits.go call it.

package http

import "runtime"

// lcttraceBegin begins a request that is named by its method, until a ServeMux knows better.
// Nothing that a client has made up becomes a name.
func lcttraceBegin(r *Request) runtime.LcttraceRequest {
	name := "(other method)"
	switch r.Method {
	case MethodGet, MethodHead, MethodPost, MethodPut, MethodPatch, MethodDelete, MethodConnect, MethodOptions:
		name = r.Method
	}
	return runtime.LcttraceBeginRequest(name, true)
}

// lcttraceRoute follows the choice of a handler. For a redirect r.Pattern may be a path
// of the client's, so only a pattern that was registered counts.
func lcttraceRoute(r *Request) {
	if r.pat != nil {
		runtime.LcttraceRoute(r.pat.str)
	}
}
