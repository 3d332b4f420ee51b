// Package otlp turns the paths of slow requests into spans of OpenTelemetry's, and writes or sends them as
// OTLP's JSON.
package otlp

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Options say which requests to export.
type Options struct {
	Filter     query.Filter
	TraceID    string // "" for any
	MinLatency time.Duration
}

// A Summary says what has been exported.
type Summary struct {
	*query.Totals
	Requests, Spans int
	Kept            int // the requests that have a trace ID, whether exported or not
}

// A Span is one part of a request's path.
type Span struct {
	request *explain.SlowRequest
	process *blame.Process
	part    explain.Part
	offset  int64 // from the request's start
}

// batchSize keeps a batch far below the limits that collectors have by default.
const batchSize = 512

// Export hands the spans to put, a batch at a time. It goes no further after an error of put's.
func Export(t query.Source, o Options, put func([]Span) error) (s Summary, err error) {
	var batch []Span
	var putErr error
	flush := func() {
		if putErr == nil && len(batch) > 0 {
			putErr = put(batch)
		}
		batch = nil
	}
	wanted := func(p *blame.Path) bool {
		isChosen := o.TraceID == "" || o.TraceID == p.Span.TraceID
		return isChosen && p.Span.SpanID != "" && p.Latency >= int64(o.MinLatency)
	}
	s.Totals, s.Kept, err = explain.EachTraced(t, o.Filter, wanted, func(r explain.SlowRequest, p *blame.Process) {
		spans := spansOf(&r, p)
		s.Requests += min(len(spans), 1)
		s.Spans += len(spans)
		if batch = append(batch, spans...); len(batch) >= batchSize {
			flush()
		}
	})
	if err != nil {
		return s, err
	}
	flush()
	return s, putErr
}

// spansOf leaves a gap where the filter has left out a step.
func spansOf(r *explain.SlowRequest, p *blame.Process) (spans []Span) {
	var offset int64
	for _, part := range r.Sequence() {
		if part.Main.Cause != query.Other {
			spans = append(spans, Span{r, p, part, offset})
		}
		offset += part.Nanos
	}
	return spans
}

// marshal returns spans as an ExportTraceServiceRequest.
func marshal(spans []Span) ([]byte, error) {
	type source struct {
		service string
		process *blame.Process
	}
	traces := ptrace.NewTraces()
	bySource := map[source]ptrace.SpanSlice{}
	for _, s := range spans {
		from := source{cmp.Or(s.request.Service, s.process.Name, "unknown_service"), s.process}
		if _, isKnown := bySource[from]; !isKnown {
			bySource[from] = addResource(traces, from.service, from.process)
		}
		if err := s.fill(bySource[from].AppendEmpty()); err != nil {
			return nil, err
		}
	}
	return new(ptrace.JSONMarshaler).MarshalTraces(traces)
}

// addResource returns the place for the spans of one service in one process.
func addResource(traces ptrace.Traces, service string, p *blame.Process) ptrace.SpanSlice {
	resource := traces.ResourceSpans().AppendEmpty()
	attributes := resource.Resource().Attributes()
	putText(attributes, "service.name", service)
	putText(attributes, "host.name", p.Host)
	attributes.PutInt("process.pid", int64(p.PID))
	scope := resource.ScopeSpans().AppendEmpty()
	scope.Scope().SetName("lcttrace")
	return scope.Spans()
}

func (s *Span) fill(out ptrace.Span) error {
	r := s.request
	traceID, badTrace := hex.DecodeString(r.TraceID)
	parent, badSpan := hex.DecodeString(r.SpanID)
	isWhole := len(traceID) == len(pcommon.TraceID{}) && len(parent) == len(pcommon.SpanID{})
	if badTrace != nil || badSpan != nil || !isWhole {
		return fmt.Errorf("a request has the malformed IDs %q and %q", r.TraceID, r.SpanID)
	}
	if r.Time.IsZero() {
		return errors.New("the trace does not say on what date it was recorded, which a span needs")
	}
	out.SetTraceID(pcommon.TraceID(traceID))
	out.SetParentSpanID(pcommon.SpanID(parent))
	out.SetSpanID(s.id())
	out.SetKind(ptrace.SpanKindInternal)
	out.SetName(s.name())
	start := r.Time.Add(time.Duration(s.offset))
	out.SetStartTimestamp(pcommon.NewTimestampFromTime(start))
	out.SetEndTimestamp(pcommon.NewTimestampFromTime(start.Add(time.Duration(s.part.Nanos))))

	row := &s.part.Main
	attributes := out.Attributes()
	putText(attributes, "lcttrace.request", r.Name)
	putText(attributes, "lcttrace.waits_in", row.WaitsIn)
	putText(attributes, "lcttrace.lock", row.Lock)
	putText(attributes, "lcttrace.through", row.Through)
	putText(attributes, "lcttrace.holder", row.Holder.Function)
	putText(attributes, "lcttrace.holder.line", row.Holder.Place())
	putText(attributes, "lcttrace.cause", row.Cause)
	if s.part.HasPlace() {
		putText(attributes, "lcttrace.cause.function", row.Place.Function)
		putText(attributes, "lcttrace.cause.line", row.Place.Place())
		putText(attributes, "lcttrace.cause.calls", row.Calls)
	}
	attributes.PutInt("lcttrace.request.samples", int64(r.Samples))
	return nil
}

// id is the same in each export, so that a tracing system can tell a span that it has already.
func (s *Span) id() (id pcommon.SpanID) {
	r := s.request
	text := fmt.Sprintln(r.TraceID, r.SpanID, r.Time.UnixNano(), r.Latency, s.offset)
	binary.BigEndian.PutUint64(id[:], xxhash.Sum64String(text)|1)
	return id
}

func (s *Span) name() string {
	name := s.part.DescribeRoot()
	if row := &s.part.Main; row.Holder.Function != "" {
		name = "waiting for " + row.Lock + ", held by " + symbol.Short(row.Holder.Function)
	} else if row.Lock != "" {
		name = "waiting for " + row.Lock
	}
	return strings.ToValidUTF8(name, "?")
}

func putText(attributes pcommon.Map, key, text string) {
	if text != "" {
		attributes.PutStr(key, strings.ToValidUTF8(text, "?"))
	}
}
