//go:build unix

package rt

import "syscall"

// CPUTime returns the nanoseconds of CPU that the process has used, or 0 if that is not known.
func CPUTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it leaves zeros if it fails
	return usage.Utime.Nano() + usage.Stime.Nano()
}
