// Package hooks connects the recorder to a patched sync and runtime, which cannot
// import it.
package hooks

import (
	isync "internal/sync"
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
	h := &isync.LcttraceHooks
	h.Begin = begin
	h.Park = park
	h.Enter = enter
	h.Acquire = acquire
	h.Release = release
	h.Claim = claim
	sync.LcttraceRecorder = record.Get()
	runtime.LcttraceInstall(runtime.LcttraceHooks{GoEnd: record.GoEnd, Exit: record.Exit, Slept: slept})
	record.Auto()
}

// mayRecord reports whether the caller may tell the recorder about l. If so, it must
// call runtime.LcttraceLeave afterwards.
func mayRecord(l rt.Lock) bool { return l != sync.LcttracePoolsLock() && runtime.LcttraceEnter() }

func begin(l rt.Lock) (start int64) {
	if mayRecord(l) {
		start = int64(record.Begin())
		runtime.LcttraceLeave()
	}
	return start
}

func park(l rt.Lock, start int64, how isync.LcttraceHow) unsafe.Pointer {
	runtime.LcttraceHold()
	w := record.Park(l, rt.Ticks(start), how)
	runtime.LcttraceLeave()
	return unsafe.Pointer(w)
}

func enter(l rt.Lock, start int64, parked unsafe.Pointer, how isync.LcttraceHow) {
	runtime.LcttraceHold()
	record.Enter(l, rt.Ticks(start), (*record.Wait)(parked), how)
	runtime.LcttraceLeave()
}

func acquire(l rt.Lock, how isync.LcttraceHow) {
	if mayRecord(l) {
		record.Acquire(l, how)
		runtime.LcttraceLeave()
	}
}

func release(l rt.Lock, how isync.LcttraceHow) {
	if mayRecord(l) {
		record.Release(l, how)
		runtime.LcttraceLeave()
	}
}

func claim(l rt.Lock) {
	if mayRecord(l) {
		record.Claim(l)
		runtime.LcttraceLeave()
	}
}

func slept(kind runtime.LcttraceSleepKind, total, runnable int64, waker uint64, stack []uintptr) {
	record.Slept(record.Sleep{
		Kind:       rt.SleepKind(kind),
		Total:      time.Duration(total),
		Runnable:   time.Duration(runnable),
		Waker:      ids.Goroutine(waker),
		WakerStack: stack,
	})
}
