//go:build !unix

package rt

// CPUTime returns the nanoseconds of CPU that the process has used, or 0 if that is not known.
func CPUTime() int64 { return 0 }
