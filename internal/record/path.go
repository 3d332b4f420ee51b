package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	// A long request gets a walk for each walkTime, up to maxWalks.
	walkTime = 250 * time.Millisecond
	maxWalks = 8

	// maxSteps bounds the entries of one path. Only a benchmark that keeps stopping its timer comes near.
	maxSteps = 1 << 12
)

// putPath records the path of r, if it has spanned a tick and is drawn. head has the time
// of its end and its latency, and so many goroutines have spent that time.
//
//go:norace
func (s *session) putPath(r *Request, head *buffer.Entry, goroutines int64) {
	steps := r.steps
	r.steps = nil
	weight := float64(goroutines)
	from, to := rt.Sampled(r.tick, r.start)
	switch {
	case r.stopped:
	case r.source == sample.Benchmark:
		steps = s.appendPath(steps, r)
	case from < to:
		chance := s.buffers.PathChance(r.id, head.Value, s.clock.Duration(to-from))
		if float64(randomAt(head.Time)) < chance*(1<<32) {
			steps = s.appendPath(nil, r)
			weight /= chance
		}
	}
	if len(steps) == 0 {
		return
	}
	head.Kind = format.Path
	s.identify(head)
	head.Request = r.id
	head.Labels = s.buffers.Intern(rt.CurrentLabels())
	for i := range steps {
		steps[i].Time = head.Time
		head.Span += sample.Time(weight * float64(steps[i].Span))
	}
	s.buffers.PutPath(buffer.Path{Head: *head, Steps: steps, TraceID: r.traceID})
}

// appendPath appends the steps of the caller's path since r began, earliest first.
//
//go:norace
//go:noinline
func (s *session) appendPath(steps []buffer.Entry, r *Request) []buffer.Entry {
	from, to := rt.Sampled(r.tick, r.start)
	if from >= to || len(steps) >= maxSteps {
		return steps
	}
	w, _ := s.walks.Get().(*sample.Walk)
	if w == nil {
		w = new(sample.Walk)
	}
	walks := min(1+(to-from)/s.clock.Span(walkTime), maxWalks)
	each := (to - from) / walks
	for i := range walks {
		rt.Follow(w, from+i*each, from+(i+1)*each)
		steps = s.appendSteps(steps, w, each)
	}
	s.walks.Put(w)
	return steps
}

// appendSteps appends a step for each run of like moments of w, which stand for span together.
// The hops of a step come before it, unless they are those of the step before.
//
//go:norace
func (s *session) appendSteps(steps []buffer.Entry, w *sample.Walk, span sample.Time) []buffer.Entry {
	var previous sample.Moment
	var hops int64
	for i := 0; i < sample.Moments; i += w.RunAt(i) {
		m := w.Moments[i]
		step := buffer.Entry{Kind: format.Step, Doing: m.Doing, Span: span / sample.Moments * sample.Time(w.RunAt(i))}
		step.Stack = s.sampledStack(w.Stack(m.Root))
		step.Holder = s.sampledStack(w.Stack(m.Own))
		if m.Via != previous.Via {
			before := len(steps)
			steps = s.appendHops(steps, w, m.Via)
			hops = int64(len(steps) - before)
		}
		step.Value = hops
		previous = m
		if i > 0 && continues(&steps[len(steps)-1], &step) {
			steps[len(steps)-1].Span += step.Span
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// continues reports whether next says what last does, as two samples at one place do.
//
//go:norace
func continues(last, next *buffer.Entry) bool {
	return last.Kind == format.Step && last.Doing == next.Doing && last.Value == next.Value &&
		last.Stack == next.Stack && last.Holder == next.Holder
}

// appendHops appends the hop with that ID, after those that lead to it.
//
//go:norace
func (s *session) appendHops(steps []buffer.Entry, w *sample.Walk, id sample.HopID) []buffer.Entry {
	if id == 0 {
		return steps
	}
	hop := w.Hop(id)
	steps = s.appendHops(steps, w, hop.Outer)
	m := monitorAt(hop.Addr)
	if m == nil {
		return steps
	}
	e := buffer.Entry{Kind: format.Through, Queue: hop.Queue}
	m.describe(&e)
	e.Stack = s.sampledStack(w.Stack(hop.Waiter))
	e.Holder = s.sampledStack(w.Stack(hop.Holder))
	return append(steps, e)
}
