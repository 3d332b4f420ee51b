// This file is added to package runtime/trace by lcttrace. The edits in edits.go call it.

package trace

import (
	"internal/runtime/sample"
	"runtime"
)

type lcttraceRequest = runtime.LcttraceRequest

// lcttraceBegin makes t a request, unless it is a part of another task.
func (t *Task) lcttraceBegin(parent uint64, name string) {
	if parent == bgTask.id {
		t.lcttrace = runtime.LcttraceBeginRequest(name, sample.Task, "")
	}
}
