//go:build !amd64

package runtime

// lcttraceCounterNow is never called, since package rt uses the CPU's counter only on amd64.
//
//go:nosplit
func lcttraceCounterNow() int64 { return cputicks() }
