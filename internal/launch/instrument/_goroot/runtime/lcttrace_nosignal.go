//go:build !((linux || darwin) && (amd64 || arm64))

package runtime

// Here the sampler sends no signal. On the other Unixes it could not tell that a thread is in a raw system call.
func lcttraceMaySignal() bool { return false }

func lcttraceHandleSignal(gp *g, pc, sp, lr uintptr) {}
