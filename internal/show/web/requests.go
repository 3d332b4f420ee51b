package web

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxKinds     = 50
	maxPathParts = 12
	maxSteps     = 12 // of one request
	maxTraced    = 2000
)

// A kind is a kind of request, with its path spelled out.
type kind struct {
	Name      string `json:"name"`
	Count     int64  `json:"count"`
	P50       int64  `json:"p50_ns"`
	P99       int64  `json:"p99_ns"`
	Aside     bool   `json:"not_work"`
	IsPoll    bool   `json:"long_poll,omitempty"`
	IsStream  bool   `json:"stream,omitempty"` // its total is its waiting
	Total     int64  `json:"total_ns"`         // 0 if there are too few samples for shares, like TailTotal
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
	Text    string `json:"text"`            // what the root was doing
	Place   string `json:"place,omitempty"` // of that, or with a lock of its holder's release
	Nanos   int64  `json:"ns"`
	Tail    int64  `json:"tail_ns"`
	After   int64  `json:"after_ns,omitempty"` // the start of its one request
}

func (s step) worth() int64 { return s.Nanos }

type slow struct {
	Name      string        `json:"name"`
	Goroutine ids.Goroutine `json:"g"`
	Start     int64         `json:"start_ns"`
	Latency   int64         `json:"latency_ns"`
	TraceID   string        `json:"trace_id,omitempty"`
	Process   string        `json:"process"`
	Steps     []step        `json:"steps"` // the longest, in the order of time
}

func (s slow) worth() int64 { return s.Latency }

func newSlow(r *explain.SlowRequest) slow {
	steps := keeper[step]{room: maxSteps}
	var elapsed int64
	for _, part := range r.Sequence() {
		if steps.admits(part.Nanos) {
			s := stepOf(&part)
			s.After = elapsed
			steps.add(s)
		}
		elapsed += part.Nanos
	}
	kept := append([]step{}, steps.best(0)...)
	slices.SortFunc(kept, func(a, b step) int { return cmp.Compare(a.After, b.After) })
	return slow{spell.Clean(r.Name), r.Goroutine, r.Start, r.Latency, spell.Clean(r.TraceID), r.Process, kept}
}

// traced is a part of the second pass: the requests that can be found by their trace IDs.
type traced struct{ keeper[slow] }

func (t *traced) observer() query.Observer {
	wanted := func(p *blame.Path) bool { return t.admits(p.Latency) }
	return explain.Traced(wanted, func(r explain.SlowRequest, _ *blame.Process) { t.add(newSlow(&r)) })
}

// export adds the requests to m. Each step of detail halves them.
func (t *traced) export(m *model, detail int) {
	m.Traced = append([]slow{}, t.best(detail)...)
	if t.omitted > 0 {
		m.omit("Only the slowest %s can be found by trace ID.", spell.Plural(len(m.Traced), "request"))
	}
}

// kindsOf returns the kinds that the page has room for. The one that the verdict names comes first.
func kindsOf(r *verdict.Report, l *library, m *model) []kind {
	requests := slices.Clone(r.Requests)
	if f := r.Verdict.Sufferers; f != nil {
		putFirst(requests, func(r explain.Request) bool { return r.Name == f.Name })
	}
	if len(requests) > maxKinds {
		m.omit("Only %d kinds of request are shown.", maxKinds)
	}
	kinds := []kind{}
	for _, r := range requests[:min(len(requests), maxKinds)] {
		k := kind{Name: spell.Clean(r.Name), Count: r.Count, P50: r.P50, P99: r.P99, Aside: r.Aside, IsPoll: r.IsPoll}
		k.Parts = []step{}
		k.Slow = []slow{}
		switch {
		case r.IsStream:
			k.addStream(&r)
		case r.Path == nil:
			k.addOwnWaits(&r)
		default:
			k.addPath(&r, l)
		}
		kinds = append(kinds, k)
	}
	return kinds
}

func (k *kind) addPath(r *explain.Request, l *library) {
	k.Margins = [2]int{explain.Margin(r.Samples), explain.Margin(r.TailSamples)}
	if explain.IsEnough(r.Samples) {
		k.Total = r.Total
		for _, p := range r.MainParts(maxPathParts) {
			k.Parts = append(k.Parts, l.linkedStep(&p))
		}
	}
	if explain.IsEnough(r.TailSamples) {
		k.TailTotal = r.Tail.Total
	}
	for _, one := range r.Slow {
		k.Slow = append(k.Slow, newSlow(&one))
		for _, row := range one.Steps {
			l.linked[row.Holder] = true
		}
	}
}

// linkedStep is stepOf, and has l find the source that the step leads to.
func (l *library) linkedStep(p *explain.Part) step {
	l.linked[p.Main.Holder] = true
	if p.Lock == "" && p.HasPlace() {
		l.addSnippet(p.Main.Place)
	}
	return stepOf(p)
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
		s.Place = p.Main.Holder.Place()
	} else if p.Lock == "" && p.HasPlace() {
		s.Place = p.Main.Place.Place()
	}
	return s
}

// addOwnWaits is addPath for a trace without paths, which has culprits only for the slowest.
func (k *kind) addOwnWaits(r *explain.Request) {
	k.Total = r.Total
	k.TailTotal = r.Tail.Total
	k.Parts = append(k.Parts, step{Text: "waiting for locks and queues, on their own goroutines", Nanos: r.Nanos})
	for _, c := range r.Tail.Culprits[:min(len(r.Tail.Culprits), maxPathParts)] {
		s := culpritStep(&c)
		s.Tail = min(c.Nanos, k.TailTotal)
		k.Parts = append(k.Parts, s)
	}
}

func (k *kind) addStream(r *explain.Request) {
	k.IsStream = true
	k.Total = r.Nanos
	for _, c := range r.Culprits[:min(len(r.Culprits), maxPathParts)] {
		s := culpritStep(&c)
		s.Nanos = c.Nanos
		k.Parts = append(k.Parts, s)
	}
}

func culpritStep(c *explain.Culprit) step {
	s := step{Lock: spell.Clean(c.Lock), Holder: spell.Mention(c.Holder), Place: c.Holder.Place()}
	if c.Cause != nil {
		s.Cause = string(c.Cause.Kind)
		s.Text = spell.Clean(explain.Doing(c.Cause.Kind) + ", at " + c.Cause.Mention())
	}
	return s
}
