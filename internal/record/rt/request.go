package rt

// A Request is a piece of work that a goroutine is doing, with those that it starts.
// Its fields are the recorder's.
type Request struct {
	carrier
	Parent *Request // that was running when it began
	Start  Ticks
	ID     uint32
	Stream uint32
	Depth  uint8 // of parents
	Routed bool  // it may be renamed
	Waited bool  // a wait of its has been recorded
	Ended  bool
}

// CurrentRequest returns the innermost of the caller's requests that has not ended, or nil.
//
//go:norace
func CurrentRequest() *Request { return carried().live() }

//go:norace
func (r *Request) live() *Request {
	for r != nil && r.Ended {
		r = r.Parent
	}
	return r
}
