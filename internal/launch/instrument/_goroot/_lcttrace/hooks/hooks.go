// Package hooks connects the recorder to a patched sync and runtime, which cannot
// import it.
package hooks

import (
	"context"
	"internal/runtime/sample"
	"runtime"
	"sync"
	"time"
	"unsafe"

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
		Enter:   enter,
		Acquire: record.Acquire,
		Release: record.ReleaseSince,
		Claim:   record.Claim,

		Queued:   record.Queued,
		Returned: record.Returned,

		Tick:     rt.OnTick,
		Describe: describe,

		BeginRequest:  beginRequest,
		BeginShift:    beginShift,
		EndShift:      endShift,
		Route:         record.Route,
		NoteSpan:      record.NoteSpan,
		ChangeRequest: changeRequest,
		EndRequest:    endRequest,

		Started: record.Started,
		Sync:    record.Sync,
		Exit:    record.Exit,
	})
	record.Auto()
}

func enter(l rt.Lock, start sample.Time, how sample.How) { record.Enter(l, start, nil, how) }

//go:norace
func describe(request, labels unsafe.Pointer, words *sample.Stack) (id uint32, size int) {
	return uint32(record.KindOf((*rt.Request)(request))), rt.PackLabels(labels, words[:])
}

func beginRequest(b sample.Beginning) unsafe.Pointer {
	if b.Context != nil {
		b.Context = context.LcttraceKnown(b.Context)
	}
	return unsafe.Pointer(record.BeginRequest(b))
}

func beginShift(task unsafe.Pointer) (unsafe.Pointer, sample.Time) {
	proxy, start := record.BeginShift((*record.Request)(task))
	return unsafe.Pointer(proxy), start
}

func endShift(task, proxy unsafe.Pointer, start sample.Time) {
	record.EndShift((*record.Request)(task), (*record.Request)(proxy), start)
}

func changeRequest(request unsafe.Pointer, change sample.Change) {
	record.ChangeRequest((*record.Request)(request), change)
}

func endRequest(request unsafe.Pointer, count, goroutines int, nanos int64) {
	record.EndRequest((*record.Request)(request), count, goroutines, time.Duration(nanos))
}
