package runtime

import (
	"internal/runtime/sample"
	"internal/stringslite"
	"unsafe"
)

// A package outside the standard library can import only what it does already. So the build adds a file to it that
// links to these functions by name: _glue/runtime.go, which has what each is for.

//go:linkname lcttraceHasRequest
func lcttraceHasRequest() bool { return LcttraceGate.Recording && LcttraceCurrentRequest() != nil }

//go:linkname lcttraceBeginHTTP
func lcttraceBeginHTTP(method, uri, traceparent []byte) LcttraceRequest {
	text := func(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
	path, _, _ := stringslite.Cut(text(uri), "?")
	return LcttraceBeginRequest(sample.Beginning{
		Source: sample.HTTP, Name: text(method), Path: path, Traceparent: text(traceparent),
	})
}

//go:linkname lcttraceBeginCall
func lcttraceBeginCall(name string, ctx any) LcttraceRequest {
	b := sample.Beginning{Source: sample.Call, Name: name}
	b.Context, _ = ctx.(sample.Context)
	return LcttraceBeginRequest(b)
}

//go:linkname lcttraceEndRequest
func lcttraceEndRequest(r LcttraceRequest) { r.End() }

//go:linkname lcttraceRouteTo
func lcttraceRouteTo(pattern string) {
	LcttraceRoute(sample.Route{Pattern: pattern, Form: sample.PathOnly})
}

// lcttraceSpanFinder is nil in a program without OpenTelemetry's SDK.
var lcttraceSpanFinder func(ctx any)

//go:linkname lcttraceSetSpanFinder
func lcttraceSetSpanFinder(find func(ctx any)) { lcttraceSpanFinder = find }

//go:linkname lcttraceNoteSpan
func lcttraceNoteSpan(traceID [16]byte, spanID [8]byte, service string, isSampled bool, rank sample.OtelRank) {
	if lcttraceTryEnter() {
		lcttraceHooks.NoteSpan(sample.OtelSpan{
			TraceID: traceID, SpanID: spanID, Service: service, IsSampled: isSampled, Rank: rank,
		})
		LcttraceLeave()
	}
}
