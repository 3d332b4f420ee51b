package runtime

import (
	"internal/runtime/sample"
	"unsafe"
)

// The rows of the wait graph wait for the writer in LcttraceStore.Log. Whatever adds to that
// runs on the scheduler's stack, in a signal handler or on the sampler's thread. So it cannot be
// preempted, and makes no goroutine's stack grow.

// LcttraceOpenLog maps the log's pages, unless it has done so before, and reports whether they are
// there. They are not Go's memory, so they count against no limit that the program has set.
func LcttraceOpenLog() bool {
	for i, page := range LcttraceStore.Log.Pages {
		if page == nil {
			page = (*sample.Page)(sysAllocOS(unsafe.Sizeof(*page), "lcttrace"))
		}
		if page == nil {
			return false
		}
		LcttraceStore.Log.Pages[i] = page
	}
	return true
}

// LcttraceDrain is rt.Drain.
func LcttraceDrain(read func(sample.Batch)) {
	batch := LcttraceStore.Log.Turn(lcttraceNap)
	read(batch)
	spare := batch.Spare()
	start := unsafe.Pointer(unsafe.SliceData(spare))
	skipped := alignUp(uintptr(start), physPageSize) - uintptr(start)
	if size := uintptr(len(spare)) * unsafe.Sizeof(sample.Row{}); size >= skipped+physPageSize {
		size = alignDown(size-skipped, physPageSize)
		sysUnusedOS(add(start, skipped), size)
		sysUsedOS(add(start, skipped), size)
	}
}

// lcttraceIsUrgent reports whether gp is the recorder's, and the log is filling. It then goes ahead of
// the goroutines in the global queue, which may be a million that are all about to add rows.
//
//go:nosplit
func lcttraceIsUrgent(gp *g) bool {
	return gp.lcttrace.own && LcttraceGate.Recording && LcttraceStore.Log.IsFilling()
}

// lcttraceHasRows reports whether gp runs the program's code, and so is a part of the wait graph.
func lcttraceHasRows(gp *g) bool {
	s := &gp.lcttrace
	if s.track.IsIntroduced() {
		return true
	}
	isCallback := gp.lockedm != 0 && gp.lockedm.ptr().isextra
	s.system = s.system || !isCallback && isSystemGoroutine(gp, true)
	return !s.system
}

// lcttraceSpan returns a span of gp's that ends now.
func lcttraceSpan(gp *g, pcs []uintptr) sample.Row {
	return sample.Row{
		Kind:   sample.SpanRow,
		End:    lcttraceNow(),
		Stack:  LcttraceStore.Log.Intern(pcs),
		Target: gp.lcttrace.wanted,
	}
}

// lcttraceLog adds a row of gp's, after that of its start.
func lcttraceLog(gp *g, row *sample.Row) {
	row.Goroutine = gp.goid
	row.Creator = gp.gopc
	gp.lcttrace.quiet = sample.Quiet{}
	if lcttraceMayWakeThread() {
		lcttraceSampler.raise(&lcttraceSampler.active)
	}
	if log := &LcttraceStore.Log; row.Kind == sample.SpanRow && log.IsCrowded() && log.Fold(row) {
		gp.lcttrace.track.Fold(LcttraceStore.Latest(), row.Waker)
		return
	}
	lcttraceIntroduce(gp, row.End)
	lcttraceAdd(row)
}

func lcttraceIntroduce(gp *g, now sample.Time) {
	start := sample.Row{End: now, Goroutine: gp.goid, Creator: gp.gopc}
	if gp.lcttrace.track.Introduce(&start) {
		lcttraceAdd(&start)
	}
}

func lcttraceAdd(row *sample.Row) {
	isBrief := row.Kind != sample.TickRow && LcttraceStore.IsBrief(row.Begin)
	if LcttraceStore.Log.Add(row, isBrief) && lcttraceMayWakeThread() {
		LcttraceFilling.Raise()
	}
}

// lcttraceMayWakeThread reports whether the caller is not a signal handler, in which macOS forbids that. A handler
// need wake none: the sampler has just signalled, and adds a row of its own at each sample.
func lcttraceMayWakeThread() bool { return getg() != getg().m.gsignal }

// LcttraceIntroduce is rt.Introduce.
func LcttraceIntroduce() {
	if gp := getg(); !gp.lcttrace.track.IsIntroduced() && LcttraceGate.Recording {
		gp.lcttrace.depth++ // which keeps the signal handler from doing the same
		systemstack(func() {
			if lcttraceHasRows(gp) && !LcttraceStore.Log.IsCrowded() {
				lcttraceIntroduce(gp, lcttraceNow())
			}
		})
		gp.lcttrace.depth--
	}
}

// lcttraceEnd runs on the scheduler's stack as gp ends.
func lcttraceEnd(gp *g) {
	s := &gp.lcttrace
	s.away = true // a signal would add a row after the last
	LcttraceStore.EndLoan(&s.loan, &s.tokens)
	if s.track.MustLogEnd(LcttraceStore.Latest()) && lcttraceHasRows(gp) {
		now := lcttraceNow()
		lcttraceLog(gp, &sample.Row{Kind: sample.GoEndRow, Begin: now, End: now})
	}
}
