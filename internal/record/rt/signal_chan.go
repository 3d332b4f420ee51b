//go:build !gc || go1.28 || lcttrace_portable || race

package rt

// A Signal wakes the one goroutine that waits on it.
type Signal struct{ raised chan struct{} }

// NewSignal returns a signal that is not raised.
func NewSignal() *Signal { return &Signal{make(chan struct{}, 1)} }

// Raise ends the current Wait, or else the next. It never blocks.
func (s *Signal) Raise() {
	select {
	case s.raised <- struct{}{}:
	default:
	}
}

// Wait returns once the signal is raised, and lowers it.
func (s *Signal) Wait() { <-s.raised }
