package explain

import (
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A SlowRequest is one request, and where its time went.
type SlowRequest struct {
	Name    string    `json:"name"`
	Start   int64     `json:"start_ns"`
	Time    time.Time `json:"time,omitzero"` // Start, on the clock
	Latency int64     `json:"latency_ns"`
	Early   int64     `json:"before_handler_ns,omitempty"`
	format.OtelSpan
	Process string    `json:"process"`
	Samples int       `json:"samples,omitempty"`
	Steps   []PathRow `json:"steps"` // earliest first; they add up to the latency

	Goroutine ids.Goroutine `json:"-"` // that has ended it
}

func newSlowRequest(p *blame.Path, stepRows []*PathRow) SlowRequest {
	r := SlowRequest{
		Name:     p.Goroutine.Request.Name,
		Start:    p.End - p.Latency,
		Time:     dateOf(p.Origin, p.End-p.Latency),
		Latency:  p.Latency,
		Early:    p.Early,
		OtelSpan: p.Span,
		Process:  p.Process.Label,
		Samples:  p.Looks,

		Goroutine: p.Goroutine.ID,
	}
	for i := range stepRows {
		row := *stepRows[i]
		length := p.Steps[i].End - p.Steps[i].Start
		if n := len(r.Steps); n > 0 && compareRows(r.Steps[n-1], row) == 0 {
			r.Steps[n-1].Nanos += length
		} else {
			row.Nanos = length
			r.Steps = append(r.Steps, row)
		}
	}
	return r
}

// dateOf returns a time of a trace on the clock, or the zero Time if origin, its time zero, is no date.
func dateOf(origin, nanos int64) time.Time {
	if origin <= firstDate {
		return time.Time{}
	}
	return time.Unix(0, origin+nanos).UTC()
}

// Parts returns the steps of r as they are told, the longest first.
func (r *SlowRequest) Parts() []Part { return partsOf(r.Steps, nil) }

// Sequence is Parts in the order of time. Steps are one part only while they follow each other, and have one holder.
func (r *SlowRequest) Sequence() (parts []Part) {
	for steps := r.Steps; len(steps) > 0; {
		n := 1
		for n < len(steps) && keyOf(steps[n]) == keyOf(steps[0]) && steps[n].Holder == steps[0].Holder {
			n++
		}
		parts = append(parts, partsOf(steps[:n], nil)...)
		steps = steps[n:]
	}
	return parts
}

// Traced returns an observer that calls visit with each request that has kept a trace ID, and that wanted accepts. The
// request lasts, and process does too.
func Traced(wanted func(*blame.Path) bool, visit func(r SlowRequest, process *blame.Process)) query.Observer {
	var cache rowCache
	return query.Observer{Aspects: causeAspects, Path: func(p *blame.Path) {
		if p.Span.TraceID != "" && wanted(p) {
			visit(newSlowRequest(p, cache.appendRows(nil, p)), p.Process)
		}
	}}
}

// EachTraced analyses t with [Traced]. It returns how many requests have kept a trace ID.
func EachTraced(
	t query.Source, f query.Filter, wanted func(*blame.Path) bool, visit func(r SlowRequest, process *blame.Process),
) (totals *query.Totals, kept int, err error) {
	count := func(p *blame.Path) bool {
		kept++
		return wanted(p)
	}
	totals, err = t.Analyze(f, Traced(count, visit))
	return totals, kept, err
}
