//go:build (amd64 || arm64) && gc && !go1.28 && !lcttrace_portable && !race

package rt

import (
	"syscall"
	"unsafe"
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
	var gap syscall.Timespec
	entersyscall()
	t.Tick(Now(), false)
	for ticks, unwanted := 0, 0; unwanted < restAfter && !t.stopped; ticks++ {
		random = random*6364136223846793005 + 1442695040888963407
		gap.Nsec = int64(shortestGap) + int64(random>>33)%int64(gapSpread)
		if ticks > enoughTicks {
			gap.Nsec *= slowdown
		}
		// A signal only makes one gap shorter.
		_, _, _ = syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&gap)), 0, 0)
		unwanted++
		if t.wanted {
			t.wanted = false
			unwanted = 0
		}
		t.Tick(Now(), true)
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
