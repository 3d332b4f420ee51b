package format

import "strings"

// StreamSuffix ends the name of a request that stays open, such as a WebSocket.
const StreamSuffix = " (stream)"

// An OtelSpan is the span of OpenTelemetry's that stands for a request. The zero OtelSpan is none.
type OtelSpan struct {
	TraceID string `json:"trace_id,omitempty"` // both in hexadecimal
	SpanID  string `json:"span_id,omitempty"`  // "" if the span was not sent to the tracing system
	Service string `json:"service,omitempty"`  // "" if it is the caller's span, from a traceparent header
}

// Text returns s as a [Finish] has it.
func (s OtelSpan) Text() string {
	return Clip(strings.TrimSpace(s.TraceID + " " + s.SpanID + " " + s.Service))
}

// ParseOtelSpan undoes [OtelSpan.Text].
func ParseOtelSpan(text string) (s OtelSpan) {
	s.TraceID, text, _ = strings.Cut(text, " ")
	s.SpanID, s.Service, _ = strings.Cut(text, " ")
	return s
}
