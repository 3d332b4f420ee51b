package record

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/stackcache"
)

// maxDepth is how many physical frames are kept, innermost first.
const maxDepth = sample.MaxDepth

// scratch has room for a stack on each P. On a goroutine's own stack that room would
// be a quarter of the whole, and make it grow. Pages that no P uses are never touched.
var scratch [256][maxDepth]uintptr

// stack returns the ID of the caller's stack.
//
//go:norace
//go:noinline
func (s *session) stack() buffer.StackID {
	var known *stackcache.Entry
	p := rt.Pin()
	if p < len(scratch) {
		if n := rt.Walk(scratch[p][:]); n > rt.WalkFrames {
			known = s.stacks.Get(scratch[p][rt.WalkFrames:n])
		}
	}
	rt.Unpin(p)
	if known == nil {
		known = s.addStack()
	}
	return buffer.StackID(known.ID())
}

// addStack is the slower way, which may allocate, and unwinds where Walk cannot. It
// leaves out one frame more than stack does, its own, so that both find one entry.
//
//go:norace
//go:noinline
func (s *session) addStack() *stackcache.Entry {
	var pcs [maxDepth + 1]uintptr
	n := rt.Walk(pcs[:])
	skip := rt.WalkFrames + 1
	if n <= skip {
		n = rt.Callers(pcs[:])
		skip = 0
	}
	e, _ := s.stacks.GetOrAdd(pcs[skip:n], 0)
	return e
}

func self() ids.Goroutine {
	id, _ := rt.Self()
	return ids.Goroutine(id)
}

// identify makes the caller the goroutine of e.
//
//go:norace
func (s *stream) identify(e *buffer.Entry) {
	id, creator := rt.Self()
	e.Goroutine = ids.Goroutine(id)
	e.Creator = creator
	r := currentRequest()
	e.Request = s.requestID(r)
	if r != nil && !rt.Instrumented && !r.waited && e.Kind == format.Contend {
		r.waited = true
	}
}

// put records e as the caller's event on the lock of m, which may be nil.
//
//go:norace
func (s *session) put(m *monitor, e *buffer.Entry) {
	if m != nil {
		m.describe(e)
	}
	s.identify(e)
	e.Labels = s.buffers.Intern(rt.CurrentLabels())
	if e.Flags&format.Thinned == 0 { // or it is never known as a holder that has ended
		rt.Introduce()
	}
	s.buffers.Put(e)
}
