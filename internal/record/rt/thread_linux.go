package rt

import (
	"syscall"
	"unsafe"
)

// ownThreadClock is CLOCK_THREAD_CPUTIME_ID.
const ownThreadClock = 3

func thread() int { return syscall.Gettid() }

// threadTime returns the nanoseconds of CPU that a thread of this process has used, or 0.
func threadTime(thread int) int64 {
	const ofThread, ofScheduler = 4, 2
	clock := ^thread<<3 | ofThread | ofScheduler
	var used syscall.Timespec
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, uintptr(clock), uintptr(unsafe.Pointer(&used)), 0)
	return used.Nano()
}
