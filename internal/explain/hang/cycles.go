package hang

import (
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
)

const (
	unseen = iota
	onPath
	done
)

// cycles searches the graph of who waits for whom, depth first.
func (c *Collector) cycles() []Cycle {
	type goroutine struct {
		process *blame.Process
		id      ids.Goroutine
	}
	waiting, firstWriter := map[goroutine]*waiter{}, map[instance]*waiter{}
	for _, w := range c.waiters {
		w.state, waiting[goroutine{w.lock.process, w.Goroutine}] = unseen, w
		if w.Mode == "write" && firstWriter[w.lock] == nil {
			firstWriter[w.lock] = w
		}
	}
	cycles := []Cycle{}
	var path []Step
	var visit func(w *waiter, holds *Call)
	visit = func(w *waiter, holds *Call) {
		if w != nil && w.state == onPath {
			steps := slices.Clone(path[slices.IndexFunc(path, func(s Step) bool { return s.Wants.Goroutine == w.Goroutine }):])
			steps[0].Holds = holds
			cycles = append(cycles, newCycle(steps))
		}
		if w == nil || w.state != unseen {
			return
		}
		w.state, path = onPath, append(path, Step{holds, w.Call})
		holders := c.stuck[w.lock].Holders
		if w.Mode == "read" && len(holders) > 0 && holders[0].Mode == "read" {
			visit(firstWriter[w.lock], nil) // readers keep a reader out only through a writer
		} else {
			for i, h := range holders {
				visit(waiting[goroutine{w.lock.process, h.Goroutine}], &holders[i])
			}
		}
		w.state, path = done, path[:len(path)-1]
	}
	for _, w := range c.waiters {
		visit(w, nil)
	}
	return cycles
}

func newCycle(steps []Step) Cycle {
	for _, s := range steps {
		if s.Holds != nil && s.Holds.Instance == s.Wants.Instance && s.Holds.Mode == "read" && s.Wants.Mode == "read" {
			return Cycle{"recursive-read", steps}
		}
	}
	return Cycle{"wait-for", steps}
}
