//go:build (amd64 || arm64) && gc && !go1.28 && !lcttrace_portable && !race

package rt

import (
	"syscall"
	"unsafe"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// CanTick reports whether a [Ticker] ever runs.
const CanTick = true

// tickUntilRest ticks until nobody wants it. From entersyscall on it has no P, so it
// must not allocate, write a pointer or call anything that checks its stack.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (t *Ticker) tickUntilRest(random uint64) {
	var gap, used syscall.Timespec
	var before int64
	entersyscall()
	t.Tick(Now(), false)
	t.pace.Resume(Nanotime())
	t.pace.Tick(Nanotime(), sample.Demand{Thinning: true})
	for !t.pace.IsAtRest() && !t.stopped {
		random = random*6364136223846793005 + 1442695040888963407
		gap.Nsec = t.pace.Next(random >> 32)
		// A signal only makes one gap shorter.
		_, _, _ = syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&gap)), 0, 0)
		t.pace.Tick(Nanotime(), sample.Demand{Thinning: t.wanted, Stretch: int64(t.stretch)})
		t.wanted = false
		t.Tick(Now(), true)
		_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, ownThreadClock, uintptr(unsafe.Pointer(&used)), 0)
		now := used.Sec*1e9 + used.Nsec
		if before != 0 {
			t.spent += now - before
		}
		before = now
	}
	t.Tick(Now(), false)
	exitsyscall()
}

// entersyscall gives the caller's P away at once.
//
//go:linkname entersyscall runtime.entersyscallblock
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
