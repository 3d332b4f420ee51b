package hang

import (
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
)

type searchState uint8

const (
	unseen searchState = iota
	onPath
	done
)

type goroutine struct {
	process *blame.Process
	id      ids.Goroutine
}

// A search walks the graph of who waits for whom, depth first.
type search struct {
	stuck       map[blame.Instance]*Stuck
	waiting     map[goroutine]*waiter
	firstWriter map[blame.Instance]*waiter
	path        []visit
	found       []Cycle
}

// A visit is a waiter, and the hold by which the search came to it.
type visit struct {
	*waiter
	holds *Call
}

// cycles returns the deadlocks in which a waiter that matches the filter is caught.
func (c *Collector) cycles() []Cycle {
	s := search{
		stuck:       c.stuck,
		waiting:     map[goroutine]*waiter{},
		firstWriter: map[blame.Instance]*waiter{},
		found:       []Cycle{},
	}
	for _, w := range c.waiters {
		w.state = unseen
		s.waiting[goroutine{w.lock.Process, w.Goroutine}] = w
		if !w.read && s.firstWriter[w.lock] == nil {
			s.firstWriter[w.lock] = w
		}
	}
	for _, w := range c.waiters {
		if w.matches {
			s.visit(w, nil)
		}
	}
	return s.found
}

func (s *search) visit(w *waiter, holds *Call) {
	if w == nil || w.state == done {
		return
	}
	if w.state == onPath {
		s.closeCycle(w, holds)
		return
	}
	w.state = onPath
	s.path = append(s.path, visit{w, holds})
	holders := s.stuck[w.lock].Holders
	if len(holders) > 0 && holders[0].Inferred && fitting(holders) > 1 { // any one of them may have it
		holders = nil
	}
	if w.read && len(holders) > 0 && holders[0].read {
		s.visit(s.firstWriter[w.lock], nil) // readers keep a reader out only through a writer
	} else {
		for i, h := range holders {
			s.visit(s.waiting[goroutine{w.lock.Process, h.Goroutine}], &holders[i])
		}
	}
	w.state = done
	s.path = s.path[:len(s.path)-1]
}

// closeCycle adds the cycle that has led back to w, through a hold of its own.
func (s *search) closeCycle(w *waiter, holds *Call) {
	first := slices.IndexFunc(s.path, func(v visit) bool { return v.waiter == w })
	cycle := Cycle{Kind: WaitFor}
	for i, v := range s.path[first:] {
		if i == 0 {
			v.holds = holds
		}
		if v.holds != nil && v.holds.Instance == v.Instance && v.holds.read && v.read {
			cycle.Kind = RecursiveRead
		}
		cycle.Inferred = cycle.Inferred || v.holds != nil && v.holds.Inferred
		cycle.Steps = append(cycle.Steps, Step{v.holds, v.Call})
	}
	s.found = append(s.found, cycle)
}
