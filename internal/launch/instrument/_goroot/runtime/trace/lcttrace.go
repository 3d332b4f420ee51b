// This file is added to package runtime/trace by lcttrace. The edits in edits.go call it.

package trace

import (
	"context"
	"internal/runtime/sample"
	"runtime"
)

// A lcttraceTask is what a task is to the recorder.
type lcttraceTask struct {
	whole runtime.LcttraceRequest // of the outermost task in its context, which may be itself
	own   runtime.LcttraceRequest // that ends with it
}

// begin makes a task a request or, if its context has another task, a part of that one's.
func (t *lcttraceTask) begin(ctx context.Context, parent *Task, name string) {
	if parent == &bgTask {
		t.whole = runtime.LcttraceBeginRequest(sample.Beginning{Source: sample.Task, Name: name, Context: ctx})
		t.own = t.whole
		return
	}
	t.whole = parent.lcttrace.whole
	t.own = t.whole.Join()
}
