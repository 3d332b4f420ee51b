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
		waiting:     c.waiting(),
		firstWriter: map[blame.Instance]*waiter{},
		found:       []Cycle{},
	}
	for _, w := range c.waiters {
		w.state = unseen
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
	holders := s.sureHolders(w.lock)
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

// sureHolders returns the holders of a lock that keep its waiters out for as long as they wait
// themselves.
func (s *search) sureHolders(lock blame.Instance) []Call {
	stuck := s.stuck[lock]
	holders := stuck.Holders
	isElsewhere := func(h Call) bool {
		w := s.waiting[goroutine{lock.Process, h.Goroutine}]
		return w == nil || w.lock != lock
	}
	switch {
	case stuck.isPool && !stuck.isHung: // its waiters may be about to give up
		return nil
	case stuck.leaks() != nil:
		return nil
	case stuck.isShared(): // any one holder that goes on frees it
		if stuck.heldUnits() != stuck.inUse || slices.ContainsFunc(holders, isElsewhere) {
			return nil
		}
		return holders[:min(len(holders), 1)]
	case len(holders) > 1 && stuck.isHung && !slices.ContainsFunc(holders, func(h Call) bool { return !h.read }):
		return holders // readers have it together
	case len(holders) > 0 && holders[0].Inferred && fitting(holders) > 1: // any one of them may have it
		if slices.ContainsFunc(holders, isElsewhere) {
			return nil
		}
		return holders[:1]
	default:
		return holders
	}
}

// isShared reports whether s is a pool that several goroutines can have at once.
func (s *Stuck) isShared() bool { return s.isPool && (s.inUse > 1 || len(s.Holders) > 1) }

func (s *Stuck) heldUnits() (units int64) {
	for _, h := range s.Holders {
		units += max(h.units, 1)
	}
	return units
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
		if s.stuck[v.lock].isShared() {
			cycle.Kind = WholePool
		}
		cycle.Inferred = cycle.Inferred || v.holds != nil && v.holds.Inferred
		cycle.Steps = append(cycle.Steps, Step{v.holds, v.Call})
	}
	isAlike := func(a, b Step) bool { return a.Wants.Instance == b.Wants.Instance && a.Wants.Site == b.Wants.Site }
	if !slices.ContainsFunc(s.found, func(c Cycle) bool { return slices.EqualFunc(c.Steps, cycle.Steps, isAlike) }) {
		s.found = append(s.found, cycle)
	}
}
