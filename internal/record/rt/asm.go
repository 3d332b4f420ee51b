//go:build (amd64 || arm64) && gc && !lcttrace_portable

package rt

import "unsafe"

const hasAssembly = true

// getg returns the runtime's record of the calling goroutine.
func getg() unsafe.Pointer

// walk stores up to limit return addresses at pcs by following frame pointers.
// It returns their number, or -1 if the chain left the goroutine's stack, as it
// does below a cgo callback. Assembly is never preempted, so the stack cannot
// move under it, and it reads nothing outside that stack.
//
//go:noescape
func walk(pcs *uintptr, limit int) int
