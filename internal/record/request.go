package record

import (
	"cmp"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// maxNesting bounds the parents of a request, in case they never end.
const maxNesting = 8

// BeginRequest begins a request of the caller's. If routed, [Route] may rename it. It
// returns nil if nothing is being recorded.
//
//go:norace
func BeginRequest(name string, routed bool) *rt.Request {
	s := current()
	if s == nil {
		return nil
	}
	r := &rt.Request{Stream: uint32(s.stream.serial), Routed: routed}
	if parent := rt.CurrentRequest(); parent != nil && parent.Depth < maxNesting {
		r.Parent = parent
		r.Depth = parent.Depth + 1
	}
	rt.Hide()
	r.ID = uint32(s.buffers.BeginRequest(cmp.Or(name, "(unnamed)")))
	rt.Show()
	r.Carry()
	r.Start = s.clock.Now()
	return r
}

// Route renames the caller's request, if that is allowed.
//
//go:norace
func Route(name string) {
	rt.Hide()
	if s := active.Load(); s != nil {
		if r := rt.CurrentRequest(); s.requestID(r) != 0 && r.Routed {
			r.ID = uint32(s.buffers.RenameRequest(buffer.RequestID(r.ID), name))
		}
	}
	rt.Show()
}

// EndRequest ends r, which may be nil or have ended, as count requests on which so many
// goroutines have each spent the given time. A time of 0 is that since r began.
//
//go:norace
func EndRequest(r *rt.Request, count, goroutines int, spent time.Duration) {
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
		spent = time.Duration(float64(now-r.Start) * s.clock.NanosPerTick)
	}
	nanos := max(int64(spent), 1) * int64(goroutines)
	s.buffers.EndRequest(buffer.RequestID(r.ID), int64(count), int64(goroutines), nanos)
	if r.Waited && count > 0 {
		e := buffer.Entry{Kind: format.Finish, Time: now, Value: nanos / int64(count)}
		s.identify(&e)
		e.Request = buffer.RequestID(r.ID)
		s.buffers.Put(&e)
	}
}

// requestID returns the ID of r, or 0 if that is nil or of another stream.
//
//go:norace
func (s *stream) requestID(r *rt.Request) buffer.RequestID {
	if r == nil || r.Stream != uint32(s.serial) {
		return 0
	}
	return buffer.RequestID(r.ID)
}

func (*controller) Request(name string) (end func()) {
	r := BeginRequest(name, false)
	if r == nil {
		return func() {}
	}
	return func() { EndRequest(r, 1, 1, 0) }
}
