package record

import (
	"cmp"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Request is the recorder's record of one.
type Request struct {
	rt.Request
	start     sample.Time // of the request, or of the part of a benchmark that is being timed
	tick      sample.Time // the latest, then
	flushed   sample.Time // when it first sent a part of its response; or 0
	goroutine ids.Goroutine
	timed     []interval // the parts of a benchmark for which its timer has run, and that cover a tick
	traceID   buffer.TraceID
	id        buffer.RequestID
	stream    streamSerial
	source    sample.Source
	depth     uint8 // of parents
	stopped   bool  // its timer is
	waited    bool  // a wait of its has been recorded, in a build that has no paths
}

type interval struct{ start, end sample.Time }

const (
	// maxTimed bounds the timed parts of a benchmark. Only one that keeps stopping its timer comes near.
	maxTimed = 1 << 12
	// maxNesting bounds the parents of a request, in case they never end.
	maxNesting = 8

	// A response that goes on for streamTime after its first flush is a stream.
	streamTime = time.Second
)

//go:norace
func requestOf(r *rt.Request) *Request { return rt.Containing[Request](r) }

//go:norace
func currentRequest() *Request { return requestOf(rt.CurrentRequest()) }

// served returns r or the nearest of its parents that an HTTP server has begun, or nil.
//
//go:norace
func (r *Request) served() *Request {
	for r != nil && r.source != sample.HTTP {
		r = requestOf(r.Outer())
	}
	return r
}

// BeginRequest begins a request of the caller's. traceparent is that header, or "". It returns
// nil if nothing is being recorded, or if the request has been begun already.
//
//go:norace
func BeginRequest(name string, source sample.Source, traceparent string) *Request {
	s := current()
	if s == nil {
		return nil
	}
	name = cmp.Or(name, "(unnamed)")
	parent, isNew := s.parentOf(name, source)
	if !isNew {
		return nil
	}
	r := &Request{stream: s.stream.serial, source: source, traceID: buffer.ParseTraceparent(traceparent)}
	if source == sample.HTTP {
		r.goroutine = self()
	}
	if parent != nil && parent.depth < maxNesting {
		r.Parent = &parent.Request
		r.depth = parent.depth + 1
	}
	rt.Hide()
	r.id = s.buffers.BeginRequest(buffer.RequestName{Text: name, Aside: parent != nil})
	rt.Show()
	r.Carry()
	r.begin(s)
	return r
}

//go:norace
func (r *Request) begin(s *session) {
	r.start = s.clock.Now()
	r.tick = rt.LatestTick()
}

// parentOf returns the request of which one that the caller begins is a part, or nil. A
// server's goroutines inherit the request that has started the server, which is no parent.
//
//go:norace
func (s *session) parentOf(name string, source sample.Source) (parent *Request, isNew bool) {
	parent = currentRequest()
	switch {
	case s.requestID(parent) == 0 || source == sample.Benchmark:
		return nil, true
	case source == sample.HTTP: // an HTTP/2 server may call that of package http
		served := parent.served()
		return nil, served == nil || served.goroutine != self()
	case source == sample.Task && parent.source == sample.Task: // the caller has handed that one on
		return requestOf(parent.Outer()), true
	case source == sample.RPC:
		return parent.served(), true
	default: // an interceptor may mark what is known anyway
		return parent, parent.source != sample.RPC || s.buffers.RequestName(parent.id) != name
	}
}

// Route names the caller's HTTP request after a pattern and, unless that is "", a method.
//
//go:norace
func Route(method, pattern string) {
	rt.Hide()
	if s := active.Load(); s != nil {
		if r := currentRequest().served(); s.requestID(r) != 0 {
			r.id = s.buffers.RenameRequest(r.id, buffer.RequestName{Method: method, Text: pattern})
		}
	}
	rt.Show()
}

// ChangeRequest notes what has become of r, or for HTTP's changes of the request that r is in.
//
//go:norace
func ChangeRequest(r *Request, change sample.Change) {
	if change == sample.Flush || change == sample.Discard {
		r = r.served()
	}
	s := current()
	if s == nil || s.requestID(r) == 0 || r.Ended {
		return
	}
	if change == sample.Discard {
		EndRequest(r, 0, 1, 0)
		return
	}
	rt.Hide()
	defer rt.Show()
	switch {
	case change == sample.Flush && r.flushed == 0:
		r.flushed = s.clock.Now()
		s.buffers.LeaveWork()
	case change == sample.StopTimer && !r.stopped:
		r.stopTimer(s.clock.Now())
	case change == sample.StartTimer && r.stopped:
		r.stopped = false
		r.begin(s)
	case change == sample.ResetTimer:
		r.timed = nil
		r.begin(s)
	}
}

//go:norace
func (r *Request) stopTimer(now sample.Time) {
	if !r.stopped && rt.LatestTick() != r.tick && len(r.timed) < maxTimed {
		r.timed = append(r.timed, interval{r.start, now})
	}
	r.stopped = true
}

// EndRequest ends r, which may be nil or have ended, as count requests on which so many
// goroutines have each spent the given time. A time of 0 is that since r began.
//
//go:norace
func EndRequest(r *Request, count, goroutines int, spent time.Duration) {
	if r == nil || r.Ended {
		return
	}
	r.Ended = true
	r.Drop()
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil || s.requestID(r) == 0 {
		return
	}
	now := s.clock.Now()
	if spent == 0 {
		spent = s.clock.Duration(now - r.start)
	}
	isStream := r.flushed != 0 && s.clock.Duration(now-r.flushed) > streamTime
	if isStream {
		r.id = s.buffers.RenameStream(r.id)
	}
	end := buffer.RequestEnd{
		Count:      int64(count),
		Goroutines: int64(goroutines),
		Nanos:      max(int64(spent), 1) * int64(goroutines),
		IsWork:     !s.buffers.IsAside(r.id) && r.flushed == 0,
	}
	if r.source == sample.Benchmark {
		r.stopTimer(now)
	}
	isWork := count > 0 && !isStream
	end.HasFinish = isWork && !r.stopped && rt.LatestTick() != r.tick
	isRare := s.buffers.EndRequest(r.id, end)
	if end.HasFinish || isWork && (r.waited || r.timed != nil) {
		s.putFinish(r, now, end, isRare)
	}
}

// putFinish records the end of r. Only a request of a rare latency keeps its trace ID, which is long.
//
//go:norace
func (s *session) putFinish(r *Request, now sample.Time, end buffer.RequestEnd, isRare bool) {
	e := buffer.Entry{Time: now}
	s.identify(&e)
	e.Request = r.id
	e.Labels = s.buffers.Intern(rt.CurrentLabels())
	for _, part := range r.timed {
		timed := e
		timed.Kind = format.Timed
		timed.Span = part.end - part.start
		timed.Value = int64(now - part.end)
		s.buffers.Put(&timed)
	}
	e.Kind = format.Finish
	e.Value = end.Nanos / end.Count
	if r.source == sample.Benchmark {
		e.Flags = format.Weighted
		e.Span = s.clock.Span(time.Duration(end.Nanos))
	}
	if s.buffers.IsAside(r.id) {
		e.Flags |= format.Aside
	}
	if isRare {
		s.buffers.NoteTraceID(r.id, r.traceID)
	}
	s.buffers.Put(&e)
}

// KindOf returns an ID that has only the name of the request for which a goroutine works. It runs without a
// goroutine, and so cannot ask which stream is being recorded.
//
//go:norace
func KindOf(carried *rt.Request) buffer.RequestID {
	if r := requestOf(carried.Live()); r != nil && r.stream == latestStream {
		return r.id.Anonymous()
	}
	return 0
}

// requestID returns the ID of r, or 0 if that is nil or of another stream.
//
//go:norace
func (s *stream) requestID(r *Request) buffer.RequestID {
	if r == nil || r.stream != s.serial {
		return 0
	}
	return r.id
}

func (*controller) Request(name string) (end func()) {
	r := BeginRequest(name, sample.Call, "")
	if r == nil {
		return func() {}
	}
	return func() { EndRequest(r, 1, 1, 0) }
}

func (*controller) Discard() { ChangeRequest(currentRequest(), sample.Discard) }
