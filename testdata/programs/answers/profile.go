package main

import (
	"os"
	"runtime/pprof"
)

// profile writes a CPU profile in which the recorder's hooks are hot, for the compiler to optimise by.
func profile() {
	pprof.StartCPUProfile(os.Stderr)
	defer pprof.StopCPUProfile()
	for _, part := range []func(){hot, busy, mixed} {
		over.Store(false)
		part()
	}
}
