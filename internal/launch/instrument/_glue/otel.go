package glue

import (
	"context"

	"go.opentelemetry.io/otel/trace"
)

func init() {
	lcttraceSetSpanFinder(func(ctx interface{}) {
		lcttraceTell(trace.SpanFromContext(context.LcttraceKnown(ctx)), lcttraceInContext)
	})
}

// lcttraceStarted follows the start of a span. A client's or a producer's is only a part of a request.
func lcttraceStarted(span trace.Span, kind trace.SpanKind) {
	switch kind {
	case trace.SpanKindServer, trace.SpanKindConsumer:
		lcttraceTell(span, lcttraceOfServer)
	case trace.SpanKindInternal, trace.SpanKindUnspecified:
		lcttraceTell(span, lcttraceStartedInside)
	}
}

// lcttraceTell calls only the methods of this package's own spans, since another's may be a mock.
func lcttraceTell(span trace.Span, rank lcttraceRank) {
	if !lcttraceHasRequest() {
		return
	}
	switch span.(type) {
	case *recordingSpan, nonRecordingSpan:
		service, _ := span.TracerProvider().(*TracerProvider).resource.Set().Value("service.name")
		ids := span.SpanContext()
		lcttraceNoteSpan(ids.TraceID(), ids.SpanID(), service.AsString(), ids.IsSampled(), rank)
	}
}
