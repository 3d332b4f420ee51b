package flow

// A Sketch is a flow in a trace that has no wait graph, as the events of locks give it.
type Sketch struct {
	Name       string
	Requests   *Requests
	Begin, End int64
	Time       float64 // of its goroutines
	Waits      []SketchedWait
}

// A SketchedWait is waiting for some classes in turn.
type SketchedWait struct {
	Classes  []string
	Nanos    float64
	WantsCPU float64 // the part of it for which the root was running, or was ready to
}

func (s *Sketch) group() *Group {
	g := &Group{Function: s.Name, begin: s.Begin, end: s.End, total: s.Time}
	owner := g
	if s.Requests != nil {
		owner = nil
	}
	for _, w := range s.Waits {
		var turns []turn
		for _, class := range w.Classes {
			turns = append(turns, turn{class: class, how: locks})
		}
		g.legs = append(g.legs,
			leg{of: owner, turns: turns, ending: running, amount: amount{nanos: w.Nanos * w.WantsCPU}},
			leg{of: owner, turns: turns, ending: idling, amount: amount{nanos: w.Nanos * (1 - w.WantsCPU)}})
	}
	g.active.Add(s.Begin, s.End, s.Time)
	return g
}
