package record

import "github.com/lcttrace/lcttrace/internal/record/sample"

// A request may begin inside another. The inner one then has the waits, and may be only a part of the outer.

// maxNesting bounds the parents of a request, in case they never end.
const maxNesting = 8

// carryInside makes r the caller's request. When it ends, parent is again, which may be nil.
//
//go:norace
func (r *Request) carryInside(parent *Request) {
	if parent != nil && parent.depth < maxNesting {
		r.Parent = &parent.Request
		r.depth = parent.depth + 1
		r.reach = max(r.reach, parent.reach+1)
	}
	r.Carry()
}

// displace notes that the task r, which the caller is beginning, takes the place of its request, which may be nil.
// An earlier task has usually been handed on. But if r ends on the same goroutine, that goes on with the earlier.
//
//go:norace
func (r *Request) displace(earlier *Request) {
	if earlier != nil && earlier.source == sample.Task && earlier.reach < 2*maxNesting {
		r.displaced = earlier
		r.reach = earlier.reach + 1
	}
}

// leave ends r, and undoes carryInside.
//
//go:norace
func (r *Request) leave() {
	r.isHandedOn = r.source == sample.Task && (currentRequest() != r || r.goroutine != self())
	r.Ended = !r.isUpgraded
	r.Drop()
	if r.displaced != nil && !r.isHandedOn {
		r.displaced.Carry()
	}
}

// parentOf returns the request inside which the caller begins one, or nil. A
// server's goroutines inherit the request that has started the server, which is no parent.
//
//go:norace
func (s *session) parentOf(name string, source sample.Source) (parent *Request, isNew bool) {
	parent = currentRequest()
	switch {
	case s.requestID(parent) == 0 || source == sample.Benchmark:
		return nil, true
	case source == sample.HTTP: // an HTTP/2 server may call that of package http
		served := parent.served()
		return nil, served == nil || served.goroutine != self()
	case source == sample.Task && parent.source == sample.Task: // the caller has handed that one on
		for parent != nil && parent.source == sample.Task { // the proxy of a shift has another for its parent
			parent = requestOf(parent.Outer())
		}
		return parent, true
	case source == sample.RPC:
		return parent.served(), true
	case s.buffers.RequestName(parent.id) != name:
		return parent, true
	default: // an interceptor may mark what is known anyway, and a function may call itself
		isServers := parent.source == sample.HTTP || parent.source == sample.RPC
		return parent, !isServers && parent.goroutine != self()
	}
}

// A kinship says what a request is to the one inside which it begins.
type kinship uint8

const (
	ownWork kinship = iota
	part
	// Its context cannot tell. It is a part unless it outlasts the outer one.
	partIfInside
	// Its context does not come from the outer one's, but that one's own goroutine has begun it. It is a part if it
	// ends there too, as a plain call does.
	partIfCalled
)

// kinshipOf returns that of a request which the caller begins inside r. Both r and ctx may be nil.
//
//go:norace
func (r *Request) kinshipOf(ctx sample.Context) kinship {
	switch {
	case r == nil || r.isStream: // a message on a stream is work
		return ownWork
	case ctx == nil || r.contextKey == nil:
		return partIfInside
	case ctx.Value(r.contextKey) != nil:
		return part
	case r.goroutine == self():
		return partIfCalled
	default:
		return ownWork
	}
}

// hasLeftParent reports whether r, which the caller is ending, has turned out to be work of its own.
//
//go:norace
func (r *Request) hasLeftParent() bool {
	parent := requestOf(r.Parent)
	if parent == nil || r.kinship < partIfInside {
		return false
	}
	return parent.Ended || r.kinship == partIfCalled && parent.goroutine != self()
}
