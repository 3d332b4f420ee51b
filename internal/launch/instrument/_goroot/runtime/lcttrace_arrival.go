package runtime

import "internal/runtime/sample"

// An overloaded server's requests wait long before their handlers begin. The runtime first knows of one when the
// poller finds its connection readable, or else when a goroutine is started for it. A goroutine keeps that moment,
// its arrival, until it next sleeps: all that it does until then is on the way to the handler.
//
// Only a program that has served a request reads the clock for this.

// lcttraceArrive runs as the poller wakes gp, which has waited to read or to accept.
func lcttraceArrive(gp *g) {
	if LcttraceGate.Serving && LcttraceGate.Recording {
		gp.lcttrace.arrived = lcttraceNow()
		gp.lcttrace.hasPassed = false
	}
}

// passArrival returns the arrival of a goroutine that this one starts. The first has what woke this one.
// The input of any other may have come since.
func (s *lcttraceState) passArrival() sample.Time {
	if s.arrived == 0 || s.hasPassed {
		return lcttraceNow()
	}
	s.hasPassed = true
	return s.arrived
}

// LcttraceNoteServing comes with each request of a server's, whether or not that is recorded.
func LcttraceNoteServing() {
	if !LcttraceGate.Serving { // a write would take the gate out of every other CPU's cache
		LcttraceGate.Serving = true
	}
}

// LcttraceHasServed reports whether there has been one.
func LcttraceHasServed() bool { return LcttraceGate.Serving }

// lcttraceTakeArrival returns the arrival of a request that a server begins, or 0 if that is not known.
func lcttraceTakeArrival() sample.Time {
	LcttraceNoteServing()
	s := &getg().lcttrace
	arrived := s.arrived
	s.arrived = 0
	return arrived
}
