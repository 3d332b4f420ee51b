package buffer

import (
	"encoding/hex"
	"strings"

	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// ParseTraceparent returns the caller's span that a header such as 00-TRACE-SPAN-01 names, or nil.
//
//go:norace
func ParseTraceparent(header string) *sample.OtelSpan {
	fields := strings.Split(header, "-")
	var span sample.OtelSpan
	var version, flags [1]byte
	for i, value := range [][]byte{version[:], span.TraceID[:], span.SpanID[:], flags[:]} {
		if i == len(fields) || len(fields[i]) != 2*len(value) {
			return nil
		}
		if _, err := hex.Decode(value, []byte(fields[i])); err != nil {
			return nil
		}
	}
	if span.TraceID == [16]byte{} || span.SpanID == [8]byte{} {
		return nil
	}
	span.IsSampled = flags[0]&1 != 0
	return &span
}

type traced struct {
	request RequestID
	span    *sample.OtelSpan
}

// NoteSpan keeps the span of a request, which may be nil, for the entry of its end.
//
//go:norace
func (s *Set) NoteSpan(request RequestID, span *sample.OtelSpan) {
	if span != nil {
		s.spans.push(traced{request, span})
	}
}

// Spans adds those that have been noted since the last call to byRequest.
//
//go:norace
func (s *Set) Spans(byRequest map[RequestID]format.OtelSpan) {
	for _, t := range s.spans.drain() {
		noted := *t.span // the race detector must not see the original
		span := format.OtelSpan{TraceID: hex.EncodeToString(noted.TraceID[:])}
		if noted.IsSampled {
			span.SpanID = hex.EncodeToString(noted.SpanID[:])
			span.Service = noted.Service
		}
		byRequest[t.request] = span
	}
}
