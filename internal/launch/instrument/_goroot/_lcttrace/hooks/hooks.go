// Package hooks connects the recorder to a patched sync and runtime, which cannot
// import it.
package hooks

import (
	"internal/runtime/sample"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"_lcttrace/ids"
	"_lcttrace/internal/record"
	"_lcttrace/internal/record/process"
	"_lcttrace/internal/record/rt"
)

func init() {
	if !rt.Transparent {
		process.Warn("not recording: this Go version's locks are not laid out as expected")
		return
	}
	sync.LcttraceRecorder = record.Get()
	runtime.LcttraceUntraced = sync.LcttracePoolsLock()
	runtime.LcttraceInstall(runtime.LcttraceHooks{
		Park:    park,
		Enter:   enter,
		Acquire: record.Acquire,
		Release: record.Release,
		Claim:   record.Claim,
		Tick:    rt.OnTick,

		Queued:   record.Queued,
		Returned: record.Returned,
		Touch:    record.Touch,
		Slept:    slept,

		BeginRequest:  beginRequest,
		Route:         record.Route,
		ChangeRequest: changeRequest,
		EndRequest:    endRequest,

		Started: record.Started,
		GoEnd:   record.GoEnd,
		Sync:    record.Sync,
		Exit:    record.Exit,
	})
	record.Auto()
}

func park(l rt.Lock, start sample.Time, how sample.How) unsafe.Pointer {
	return unsafe.Pointer(record.Park(l, start, how))
}

func enter(l rt.Lock, start sample.Time, parked unsafe.Pointer, how sample.How) {
	record.Enter(l, start, (*record.Wait)(parked), how)
}

func slept(kind sample.Activity, total, runnable int64, waker uint64, stack []uintptr) {
	record.Slept(record.Sleep{
		Kind:       kind,
		Total:      time.Duration(total),
		Runnable:   time.Duration(runnable),
		Waker:      ids.Goroutine(waker),
		WakerStack: stack,
	})
}

func beginRequest(name string, source sample.Source, traceparent string) unsafe.Pointer {
	return unsafe.Pointer(record.BeginRequest(name, source, traceparent))
}

func changeRequest(request unsafe.Pointer, change sample.Change) {
	record.ChangeRequest((*record.Request)(request), change)
}

func endRequest(request unsafe.Pointer, count, goroutines int, nanos int64) {
	record.EndRequest((*record.Request)(request), count, goroutines, time.Duration(nanos))
}
