package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// An omission is something that the trace will lack, because a dependency could not be edited.
// The list only grows, as packages are initialised.
type lcttraceOmission struct {
	what, pkg, why string
	next           *lcttraceOmission
}

var lcttraceOmissions atomic.Pointer[lcttraceOmission]

// lcttraceOmit is called by a file that the build adds to such a dependency. That file links to
// it by name, since it can import only what the dependency does.
//
//go:linkname lcttraceOmit
func lcttraceOmit(what, pkg, why string) {
	o := &lcttraceOmission{what, pkg, why, lcttraceOmissions.Load()}
	for !lcttraceOmissions.CompareAndSwap(o.next, o) { // a plugin may be loaded at any time
		o.next = lcttraceOmissions.Load()
	}
}

// LcttraceOmissions is rt.Omissions.
func LcttraceOmissions(yield func(what, pkg, why string)) {
	for o := lcttraceOmissions.Load(); o != nil; o = o.next {
		yield(o.what, o.pkg, o.why)
	}
}
