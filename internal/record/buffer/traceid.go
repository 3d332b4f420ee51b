package buffer

import "encoding/hex"

// A TraceID is that of a W3C traceparent; zero for none.
type TraceID [16]byte

// ParseTraceparent returns the trace ID in a header such as 00-ID-PARENT-01, or zero.
//
//go:norace
func ParseTraceparent(header string) (id TraceID) {
	const start, end, length = 3, 35, 55
	if len(header) < length || header[start-1] != '-' || header[end] != '-' {
		return TraceID{}
	}
	if _, err := hex.Decode(id[:], []byte(header[start:end])); err != nil {
		return TraceID{}
	}
	return id
}

// String returns the ID as the header has it, or "".
func (id TraceID) String() string {
	if id == (TraceID{}) {
		return ""
	}
	return hex.EncodeToString(id[:])
}

type traced struct {
	request RequestID
	id      TraceID
}

// NoteTraceID keeps the trace ID of a request, if it has one, for the entry of its end.
//
//go:norace
func (s *Set) NoteTraceID(request RequestID, id TraceID) {
	if id != (TraceID{}) {
		s.traceIDs.push(traced{request, id})
	}
}

// TraceIDs adds those that have been noted since the last call to byRequest.
//
//go:norace
func (s *Set) TraceIDs(byRequest map[RequestID]TraceID) {
	for _, t := range s.traceIDs.drain() {
		byRequest[t.request] = t.id
	}
}
