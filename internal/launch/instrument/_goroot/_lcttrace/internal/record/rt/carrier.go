package rt

import (
	"runtime"
	"unsafe"
)

// In a patched GOROOT this file replaces the one of the same name. A goroutine has a
// field for its request.

type carrier struct{}

//go:norace
func carried() *Request { return (*Request)(runtime.LcttraceCurrentRequest()) }

//go:norace
func (r *Request) Carry() { runtime.LcttraceSetRequest(unsafe.Pointer(r)) }

//go:norace
func (r *Request) Drop() {
	if carried() == r {
		runtime.LcttraceSetRequest(unsafe.Pointer(r.Parent))
	}
}
