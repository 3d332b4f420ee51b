package record

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Request is the recorder's record of one. The goroutines that it starts may change it without a lock. So a
// field of more than one word is set only as it begins, or by a benchmark's own goroutine.
type Request struct {
	rt.Request
	route
	start       sample.Time   // of its handler, or of the part of a benchmark that is being timed
	early       time.Duration // from its arrival until then
	tick        sample.Time   // the latest, as it arrived
	flushed     sample.Time   // when it first sent a part of its response; or 0
	goroutine   ids.Goroutine
	timed       []interval            // the parts of a benchmark for which its timer has run, and that cover a tick
	shifts      atomic.Pointer[shift] // the latest of a task
	displaced   *Request
	contextKey  any
	traceparent string
	span        *sample.OtelSpan
	id          buffer.RequestID
	stream      streamSerial
	source      sample.Source
	kinship     kinship
	depth       uint8 // of parents
	reach       uint8 // the longest line of parents and displaced tasks that it keeps alive
	isCounted   bool  // among the requests that are work, and are running
	isStream    bool
	isHandedOn  bool // it is a task that has ended, and its beginner had gone on to other work
	isUpgraded  bool // to a WebSocket, so it does not end with its handler
	stopped     bool // its timer is
	waited      bool // a wait of its has been recorded, in a build that has no paths
}

type interval struct{ start, end sample.Time }

// maxTimed bounds the timed parts of a benchmark. Only one that keeps stopping its timer comes near.
const maxTimed = 1 << 12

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

// BeginRequest begins a request of the caller's. It returns nil if nothing is being recorded, or if the
// request has been begun already, or is none of the program's own.
//
//go:norace
func BeginRequest(b sample.Beginning) *Request {
	s := current()
	if s == nil || isForProfile(b.Path) {
		return nil
	}
	name := cmp.Or(b.Name, "(unnamed)")
	parent, isNew := s.parentOf(name, b.Source)
	if !isNew {
		return nil
	}
	if b.Source == sample.RPC && parent.carries(name) {
		s.nameAfterCall(parent, name, b.IsStream)
		return nil
	}
	r := &Request{stream: s.stream.serial, source: b.Source, contextKey: b.ContextKey, traceparent: b.Traceparent}
	if b.Source == sample.HTTP {
		name = knownMethod(b.Name)
		r.route = route{method: name, path: b.Path}
	}
	if rt.Instrumented { // or else that may be slow, and no server has begun a request
		r.goroutine = self()
	}
	if b.Source == sample.Task {
		r.displace(currentRequest())
	}
	r.kinship = parent.kinshipOf(b.Context)
	r.isCounted = r.kinship == ownWork
	r.begin(s)
	if b.Arrived > s.began && b.Arrived < r.start {
		r.early = s.clock.Duration(r.start - b.Arrived)
		r.tick = min(r.tick, b.Arrived)
	}
	rt.Hide()
	r.id = s.buffers.BeginRequest(buffer.RequestName{Text: name, Aside: !r.isCounted})
	if b.IsStream {
		s.makeStream(r)
	}
	rt.Show()
	r.carryInside(parent)
	return r
}

//go:norace
func (r *Request) begin(s *session) {
	r.start = s.clock.Now()
	r.tick = rt.LatestTick()
}

// NoteSpan tells the caller's request of a span that may stand for it. That in the context of a part stands
// for the whole.
//
//go:norace
func NoteSpan(span sample.OtelSpan) {
	r := currentRequest()
	if r == nil || span.Rank == sample.InContext && r.kinship != ownWork {
		return
	}
	if r.span == nil || r.span.Rank < span.Rank {
		r.span = new(span)
	}
}

// ChangeRequest notes what has become of r, or for HTTP's changes of the request that r is in.
//
//go:norace
func ChangeRequest(r *Request, change sample.Change) {
	if change <= sample.Discard {
		r = r.served()
	}
	s := current()
	if s == nil || s.requestID(r) == 0 || r.Ended || r.isStream {
		return
	}
	if change == sample.Discard {
		EndRequest(r, 0, 1, 0)
		return
	}
	rt.Hide()
	defer rt.Show()
	switch now := s.clock.Now(); {
	case change == sample.Flush && r.flushed == 0:
		r.flushed = now
		s.stopCounting(r)
	case change == sample.Stream, change == sample.Upgrade, s.goesOnAfterFlush(r, now):
		r.isUpgraded = change == sample.Upgrade
		s.makeStream(r)
	case change == sample.StopTimer && !r.stopped:
		r.stopTimer(now)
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
	r.leave()
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil || s.requestID(r) == 0 {
		return
	}
	now := s.clock.Now()
	if spent == 0 {
		spent = r.early + s.clock.Duration(now-r.start)
	}
	if s.goesOnAfterFlush(r, now) {
		s.makeStream(r)
	}
	if r.hasLeftParent() {
		r.id = s.buffers.RenameRequest(r.id, buffer.RequestName{Text: s.buffers.RequestName(r.id)})
	}
	end := buffer.RequestEnd{
		Count:      int64(count),
		Goroutines: int64(goroutines),
		Nanos:      max(int64(spent), 1) * int64(goroutines),
		IsWork:     r.isCounted,
	}
	if r.source == sample.Benchmark {
		r.stopTimer(now)
	}
	isWork := count > 0 && !r.isStream
	end.HasFinish = isWork && !r.stopped && rt.LatestTick() != r.tick
	s.buffers.EndRequest(r.id, end)
	if end.HasFinish || isWork && (r.waited || r.timed != nil) {
		s.putFinish(r, now, end)
	}
}

// putFinish records the end of r. Only a request that is slow for its kind keeps its IDs, which are long.
//
//go:norace
func (s *session) putFinish(r *Request, now sample.Time, end buffer.RequestEnd) {
	e := buffer.Entry{Time: now}
	s.identify(&e)
	e.Request = r.id
	e.Labels = s.buffers.Intern(rt.CurrentLabels())
	for _, part := range r.timed {
		timed := e
		timed.Kind = format.Timed
		s.putPart(timed, part)
	}
	if r.isHandedOn {
		s.putShifts(r, e)
	}
	e.Kind = format.Finish
	e.Value = end.Nanos / end.Count
	e.Span = s.clock.Span(r.early)
	if r.source == sample.Benchmark {
		e.Flags = format.Weighted
		e.Span = s.clock.Span(time.Duration(end.Nanos))
	}
	if s.buffers.IsAside(r.id) {
		e.Flags |= format.Aside
	}
	if (r.span != nil || r.traceparent != "") && s.buffers.IsSlow(r.id, e.Value) {
		s.buffers.NoteSpan(r.id, r.ownSpan())
	}
	s.buffers.Put(&e)
}

// putPart records e as a part of the request that ends at its time.
//
//go:norace
func (s *session) putPart(e buffer.Entry, part interval) {
	e.Span = part.end - part.start
	e.Value = int64(max(e.Time-part.end, 0))
	s.buffers.Put(&e)
}

//go:norace
func (r *Request) ownSpan() *sample.OtelSpan {
	if r.span != nil {
		return r.span
	}
	return buffer.ParseTraceparent(r.traceparent)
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
	r := BeginRequest(sample.Beginning{Source: sample.Call, Name: name})
	if r == nil {
		return func() {}
	}
	return func() { EndRequest(r, 1, 1, 0) }
}

func (*controller) Discard() { ChangeRequest(currentRequest(), sample.Discard) }
