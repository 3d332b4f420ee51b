// This file is added to package testing by lcttrace. The edits in edits.go call it.

package testing

import "runtime"

func (b *B) lcttraceBegin() runtime.LcttraceRequest {
	b.lcttraceGoroutines = 1
	return runtime.LcttraceBeginRequest(b.name, false)
}

// lcttraceEnd counts each iteration of a run as a request.
func (b *B) lcttraceEnd(r runtime.LcttraceRequest) {
	iterations := b.N
	if b.hasSub.Load() || b.name == "Main" {
		iterations = 0
	}
	r.EndBatch(iterations, b.lcttraceGoroutines, int64(b.Elapsed()))
}
