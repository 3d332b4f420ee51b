// Package hooks connects the recorder to a patched sync and runtime, which cannot
// import it.
package hooks

import (
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"_lcttrace/ids"
	"_lcttrace/internal/record"
	"_lcttrace/internal/record/rt"
)

func init() {
	if !rt.Transparent {
		os.Stderr.WriteString("lcttrace: not recording: this Go version's locks are not laid out as expected\n")
		return
	}
	sync.LcttraceRecorder = record.Get()
	runtime.LcttraceUntraced = sync.LcttracePoolsLock()
	runtime.LcttraceInstall(runtime.LcttraceHooks{
		Park:     park,
		Enter:    enter,
		Acquire:  record.Acquire,
		Release:  record.Release,
		Claim:    record.Claim,
		Tick:     rt.OnTick,
		Queued:   queued,
		Returned: returned,
		Touch:    record.Touch,

		BeginRequest: beginRequest,
		Route:        record.Route,
		EndRequest:   endRequest,

		Started: record.Started,
		GoEnd:   record.GoEnd,
		Exit:    record.Exit,
		Slept:   slept,
	})
	record.Auto()
}

func park(l rt.Lock, start int64, how rt.How) unsafe.Pointer {
	return unsafe.Pointer(record.Park(l, rt.Ticks(start), how))
}

func enter(l rt.Lock, start int64, parked unsafe.Pointer, how rt.How) {
	record.Enter(l, rt.Ticks(start), (*record.Wait)(parked), how)
}

func slept(kind runtime.LcttraceActivity, total, runnable int64, waker uint64, stack []uintptr) {
	record.Slept(record.Sleep{
		Kind:       rt.Activity(kind),
		Total:      time.Duration(total),
		Runnable:   time.Duration(runnable),
		Waker:      ids.Goroutine(waker),
		WakerStack: stack,
	})
}

func queued(queue rt.Lock, kind runtime.LcttraceQueueKind, start, end int64, waits uint32) {
	record.Queued(queue, rt.QueueKind(kind), rt.Ticks(start), rt.Ticks(end), int64(waits))
}

func returned(queue rt.Lock, kind runtime.LcttraceQueueKind, taken, now int64) {
	record.Returned(queue, rt.QueueKind(kind), rt.Ticks(taken), rt.Ticks(now))
}

func beginRequest(name string, routed bool) unsafe.Pointer {
	return unsafe.Pointer(record.BeginRequest(name, routed))
}

func endRequest(request unsafe.Pointer, count, goroutines int, nanos int64) {
	record.EndRequest((*rt.Request)(request), count, goroutines, time.Duration(nanos))
}
