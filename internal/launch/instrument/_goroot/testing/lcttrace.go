// This file is added to package testing by lcttrace. The edits in edits.go call it.

package testing

import (
	"internal/runtime/sample"
	"runtime"
)

// A lcttraceRun is one run of a benchmark's function.
type lcttraceRun struct {
	request    runtime.LcttraceRequest
	goroutines int
}

func (b *B) lcttraceBegin() {
	request := runtime.LcttraceBeginRequest(sample.Beginning{Source: sample.Benchmark, Name: b.name})
	b.lcttrace = lcttraceRun{request, 1}
}

func (r *lcttraceRun) startTimer() { r.request.Change(sample.StartTimer) }
func (r *lcttraceRun) stopTimer()  { r.request.Change(sample.StopTimer) }
func (r *lcttraceRun) resetTimer() { r.request.Change(sample.ResetTimer) }

// lcttraceEnd counts each iteration of a run as a request.
func (b *B) lcttraceEnd() {
	iterations := b.N
	if b.hasSub.Load() || b.name == "Main" {
		iterations = 0
	}
	b.lcttrace.request.EndBatch(iterations, b.lcttrace.goroutines, int64(b.Elapsed()))
}
