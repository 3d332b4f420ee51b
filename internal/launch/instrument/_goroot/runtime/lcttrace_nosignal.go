//go:build !(unix && (amd64 || arm64))

package runtime

func lcttraceMaySignal() bool { return false }

func lcttraceHandleSignal(gp *g, pc, sp, lr uintptr) {}
