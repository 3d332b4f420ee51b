// This file is added to package runtime/trace by lcttrace. The edits in edits.go call it.

package trace

import (
	"context"
	"internal/runtime/sample"
	"runtime"
)

// A lcttraceTask is what a task is to the recorder: a request or, if its context has another task, a shift on that.
type lcttraceTask struct {
	whole       runtime.LcttraceRequest // of the outermost task in its context
	shift       runtime.LcttraceShift
	isOutermost bool
}

func (t *lcttraceTask) begin(ctx context.Context, parent *Task, name string) {
	if t.isOutermost = parent == &bgTask; t.isOutermost {
		t.whole = runtime.LcttraceBeginRequest(sample.Beginning{Source: sample.Task, Name: name, Context: ctx})
		return
	}
	t.whole = parent.lcttrace.whole
	t.shift = t.whole.BeginShift()
}

func (t *lcttraceTask) end() {
	if t.isOutermost {
		t.whole.End()
	}
	t.shift.End()
}

// lcttraceTaskOf returns the request of the outermost task in ctx, which may be none.
func lcttraceTaskOf(ctx context.Context) (whole runtime.LcttraceRequest) {
	if !runtime.LcttraceGate.Recording {
		return whole
	}
	if t, ok := context.LcttraceKnown(ctx).Value(traceContextKey{}).(*Task); ok {
		whole = t.lcttrace.whole
	}
	return whole
}

// A lcttraceRegion is what a region is to the recorder.
type lcttraceRegion struct {
	shift  runtime.LcttraceShift
	isNoop bool // to Go's tracer
}

// noop returns the region of a program that Go's tracer is not tracing.
func (r lcttraceRegion) noop() *Region {
	if r.shift == (runtime.LcttraceShift{}) {
		return noopRegion
	}
	return &Region{lcttrace: lcttraceRegion{r.shift, true}}
}
