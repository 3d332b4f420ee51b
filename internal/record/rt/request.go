package rt

import "unsafe"

// A Request is a goroutine's piece of work, which the goroutines that it starts share. It is
// the first field of the recorder's own record.
type Request struct {
	carrier
	Parent *Request // that was running when it began
	Ended  bool
}

// CurrentRequest returns the innermost of the caller's requests that has not ended, or nil.
//
//go:norace
func CurrentRequest() *Request { return carried().Live() }

// Live returns r, which may be nil, or the innermost of its parents that has not ended.
//
//go:norace
func (r *Request) Live() *Request {
	for r != nil && r.Ended {
		r = r.Parent
	}
	return r
}

// Outer returns the innermost of r's parents that has not ended, or nil.
//
//go:norace
func (r *Request) Outer() *Request { return r.Parent.Live() }

// Containing returns the record of type T whose first field is r, which may be nil.
//
//go:norace
//go:nocheckptr
func Containing[T any](r *Request) *T { return (*T)(unsafe.Pointer(r)) }
