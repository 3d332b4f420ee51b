package web

import (
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxKinds     = 50
	maxPathParts = 12
)

// A kind is a kind of request, with its path spelled out.
type kind struct {
	Name      string `json:"name"`
	Count     int64  `json:"count"`
	P50       int64  `json:"p50_ns"`
	P99       int64  `json:"p99_ns"`
	Aside     bool   `json:"not_work"`
	Total     int64  `json:"total_ns"` // 0 if there are too few samples for shares, like TailTotal
	TailTotal int64  `json:"tail_ns"`
	Margins   [2]int `json:"margins"` // of the two, in points
	Parts     []step `json:"parts"`
	Slow      []slow `json:"slow"`
}

// A step is a part of a path.
type step struct {
	Lock    string `json:"lock,omitempty"`
	Through string `json:"through,omitempty"`
	Holder  string `json:"holder,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Text    string `json:"text"` // what the root was doing
	Nanos   int64  `json:"ns"`
	Tail    int64  `json:"tail_ns"`
}

type slow struct {
	Start   int64  `json:"start_ns"`
	Latency int64  `json:"latency_ns"`
	TraceID string `json:"trace_id,omitempty"`
	Steps   []step `json:"steps"`
}

func kindsOf(requests []explain.Request, m *model) []kind {
	if len(requests) > maxKinds {
		m.omit("Only %d kinds of request are shown.", maxKinds)
	}
	kinds := []kind{}
	for _, r := range requests[:min(len(requests), maxKinds)] {
		k := kind{Name: spell.Clean(r.Name), Count: r.Count, P50: r.P50, P99: r.P99, Aside: r.Aside}
		k.Parts = []step{}
		k.Slow = []slow{}
		if r.IsStream { // it has no latency to divide, and the tree has its waits
			continue
		}
		if r.Path == nil {
			k.addOwnWaits(&r)
		} else {
			k.addPath(&r)
		}
		kinds = append(kinds, k)
	}
	return kinds
}

func (k *kind) addPath(r *explain.Request) {
	k.Margins = [2]int{explain.Margin(r.Samples), explain.Margin(r.TailSamples)}
	if explain.IsEnough(r.Samples) {
		k.Total = r.Total
		for _, p := range r.MainParts(maxPathParts) {
			k.Parts = append(k.Parts, stepOf(&p))
		}
	}
	if explain.IsEnough(r.TailSamples) {
		k.TailTotal = r.Tail.Total
	}
	for _, one := range r.Slow {
		s := slow{Start: one.Start, Latency: one.Latency, TraceID: spell.Clean(one.TraceID), Steps: []step{}}
		for _, row := range one.Steps {
			s.Steps = append(s.Steps, stepOf(&explain.Part{Lock: row.Lock, Nanos: row.Nanos, Main: row}))
		}
		k.Slow = append(k.Slow, s)
	}
}

func stepOf(p *explain.Part) step {
	s := step{
		Lock:    spell.Clean(p.Lock),
		Through: spell.Clean(symbol.Short(p.Main.Through)),
		Cause:   p.Main.Cause,
		Text:    spell.Clean(p.DescribeRoot()),
		Nanos:   p.Nanos,
		Tail:    p.Tail,
	}
	if p.Main.Holder.Function != "" {
		s.Holder = spell.Mention(p.Main.Holder)
	}
	return s
}

// addOwnWaits is addPath for a trace without paths, which has culprits only for the slowest.
func (k *kind) addOwnWaits(r *explain.Request) {
	k.Total = r.Total
	k.TailTotal = r.Tail.Total
	k.Parts = append(k.Parts, step{Text: "waiting for locks and queues, on their own goroutines", Nanos: r.Nanos})
	for _, c := range r.Tail.Culprits[:min(len(r.Tail.Culprits), maxPathParts)] {
		s := step{Lock: spell.Clean(c.Lock), Holder: spell.Mention(c.Holder), Tail: min(c.Nanos, k.TailTotal)}
		if c.Cause != nil {
			s.Cause = string(c.Cause.Kind)
			s.Text = spell.Clean(explain.Doing(c.Cause.Kind) + ", at " + c.Cause.Mention())
		}
		k.Parts = append(k.Parts, s)
	}
}
