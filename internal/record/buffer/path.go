package buffer

import (
	"encoding/hex"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Path is the entries on one request's path. They go to the writer together, since a
// goroutine may move from one P's block to another's.
type Path struct {
	Head    Entry
	Steps   []Entry
	TraceID TraceID
}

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

// PathChance returns the chance with which a request is to be walked. It has ended with
// a latency in nanoseconds, and its samples stand for the time sampled.
//
//go:norace
func (s *Set) PathChance(id RequestID, latency int64, sampled time.Duration) float64 {
	t := &s.requests
	kind := t.kind(id)
	c := sample.Candidate{
		Nanos:   int64(sampled),
		Peak:    t.all.peak.Load(),
		Alike:   kind.buckets[format.LatencyBucket(latency)].candidates.Add(1),
		Slowest: latency > kind.slowest.Load(),
		Walks:   t.walks.Load(),
	}
	if c.Slowest {
		kind.slowest.Store(latency)
	}
	return c.Chance()
}

// PutPath adds a path to the stream.
//
//go:norace
func (s *Set) PutPath(p Path) {
	if s.IsAside(p.Head.Request) {
		p.Head.Flags = format.Aside
	}
	s.requests.walks.Add(1)
	s.paths.push(p)
	s.Touch()
}

// Paths appends the entries of the paths that were put since the last call, and notes their
// trace IDs by request.
//
//go:norace
func (s *Set) Paths(entries []Entry, traceIDs map[RequestID]TraceID) []Entry {
	s.requests.walks.Store(0)
	paths := s.paths.drain()
	for i := range paths {
		p := &paths[i]
		entries = append(entries, p.Head)
		for j := range p.Steps { //nolint:staticcheck // The race detector would see append read them all.
			entries = append(entries, p.Steps[j])
		}
		if p.TraceID != (TraceID{}) {
			traceIDs[p.Head.Request] = p.TraceID
		}
	}
	return entries
}
