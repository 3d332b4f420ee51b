package glue

// The files of this directory are added to packages outside the standard library, under their package clauses.
// They are compiled for the version of the language that the package's module names, which may be old.
// This one comes with any other, and links to the patched runtime.

import "unsafe"

type lcttraceRequest struct{ request unsafe.Pointer }

// lcttraceHasRequest reports whether the caller may be working for a request that is being recorded.
//
//go:linkname lcttraceHasRequest runtime.lcttraceHasRequest
func lcttraceHasRequest() bool

// lcttraceBeginHTTP begins a request. The memory of its arguments must not be reused until that ends.
//
//go:linkname lcttraceBeginHTTP runtime.lcttraceBeginHTTP
func lcttraceBeginHTTP(method, uri, traceparent []byte) lcttraceRequest

// lcttraceBeginCall begins a call of a function as a request. ctx may be nil, or of any type.
//
//go:linkname lcttraceBeginCall runtime.lcttraceBeginCall
func lcttraceBeginCall(name string, ctx interface{}) lcttraceRequest

//go:linkname lcttraceEndRequest runtime.lcttraceEndRequest
func lcttraceEndRequest(lcttraceRequest)

// lcttraceRouteTo follows a router's choice of a pattern that has no method.
//
//go:linkname lcttraceRouteTo runtime.lcttraceRouteTo
func lcttraceRouteTo(pattern string)

// lcttraceSetSpanFinder has find called with the context of each request that begins with one.
//
//go:linkname lcttraceSetSpanFinder runtime.lcttraceSetSpanFinder
func lcttraceSetSpanFinder(find func(ctx interface{}))

// lcttraceNoteSpan tells the caller's request of a span of OpenTelemetry's.
//
//go:linkname lcttraceNoteSpan runtime.lcttraceNoteSpan
func lcttraceNoteSpan(traceID [16]byte, spanID [8]byte, service string, isSampled bool, rank lcttraceRank)

// A lcttraceRank is a sample.OtelRank.
type lcttraceRank uint8

const (
	lcttraceStartedInside lcttraceRank = iota
	lcttraceInContext
	lcttraceOfServer
)
