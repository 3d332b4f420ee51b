package runtime

import (
	"internal/bytealg"
	"internal/runtime/atomic"
	"internal/runtime/sample"
	"internal/stringslite"
)

// lcttraceCost is what the hooks in this package have taken.
var lcttraceCost struct {
	_ [128]byte

	standsFor atomic.Int64 // nanoseconds, of the latest sample

	// What they do between ticks is too brief to be timed. It is sampled, as any other code is.
	betweenTicks atomic.Int64 // nanoseconds
	forTicks     atomic.Int64 // on the recorder's clock

	_ [128]byte
}

// LcttraceHookTime is rt.HookTime.
func LcttraceHookTime() (betweenTicks, forTicks int64) {
	return lcttraceCost.betweenTicks.Load(), int64(float64(lcttraceCost.forTicks.Load()) * LcttraceNanosPerUnit)
}

// lcttraceChargeSample counts a sample that has found a thread at pc, if that is in a hook. It comes just after a tick,
// so work for that tick must be timed and not sampled: it would seem to go on until the next.
func lcttraceChargeSample(pc uintptr) {
	f := findfunc(pc)
	if !f.valid() {
		return
	}
	file, _ := funcline1(f, pc, false) // that of the innermost call, if it is inlined
	name := file[bytealg.LastIndexByteString(file, '/')+1:]
	if stringslite.HasPrefix(name, "lcttrace") || stringslite.Index(file, "internal/runtime/sample/") >= 0 {
		lcttraceCost.betweenTicks.Add(lcttraceCost.standsFor.Load())
	}
}

// lcttraceChargeDelay counts a sample that has found a thread in the recorder before its tick counts. A hot lock
// comes there only in that time, to read the clock, so the sample stands for no other.
func lcttraceChargeDelay() { lcttraceCost.forTicks.Add(int64(sample.TickDelay / LcttraceNanosPerUnit)) }

// lcttraceLongestRow is more than a thread takes to log one, unless it loses its CPU.
const lcttraceLongestRow = 1 << 16

// lcttraceChargeTick counts work for a tick, which the caller began at that time.
func lcttraceChargeTick(began sample.Time) {
	lcttraceCost.forTicks.Add(int64(min(max(lcttraceNow()-began, 0), lcttraceLongestRow)))
}
