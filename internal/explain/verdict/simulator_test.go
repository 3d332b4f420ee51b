package verdict_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A simulator runs goroutines in milliseconds of its own, and tells their story as the default mode records it. It
// knows nothing of the model.
type simulator struct {
	Story
	random *rand.Rand
	now    int
	due    map[int][]*goroutine // by time
	all    []*goroutine
}

type goroutine struct {
	*simulator
	id       int
	function string
	waker    int
	resume   func() (struct{}, bool)
	stop     func()
	yield    func(struct{}) bool
}

type ending struct{}

// start starts a goroutine that repeats step.
func (s *simulator) start(function string, step func(*goroutine)) {
	g := &goroutine{simulator: s, id: 10 + len(s.all), function: function}
	g.resume, g.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if p := recover(); p != nil && p != (ending{}) {
				panic(p)
			}
		}()
		for g.yield = yield; ; {
			step(g)
		}
	})
	s.Go(s.now, g.id, 1, function+"Start:1")
	s.all = append(s.all, g)
	s.due[s.now] = append(s.due[s.now], g)
}

// run runs the goroutines until end.
func (s *simulator) run(end int) {
	for ; s.now <= end; s.now++ {
		for i := 0; i < len(s.due[s.now]); i++ {
			s.due[s.now][i].resume()
		}
	}
	for _, g := range s.all {
		g.stop()
	}
}

// park returns once another has woken g, and says since when it has slept.
func (g *goroutine) park() (since int) {
	since = g.now
	if !g.yield(struct{}{}) {
		panic(ending{})
	}
	return since
}

func (g *goroutine) wake(other *goroutine) {
	other.waker = g.id
	g.due[g.now] = append(g.due[g.now], other)
}

// work takes about so many milliseconds, at the stack.
func (g *goroutine) work(mean int, stack string) {
	if mean == 0 {
		return
	}
	length := mean + g.random.IntN(2*(mean/4)+1) - mean/4
	g.due[g.now+length] = append(g.due[g.now+length], g)
	g.Span(g.id, g.park(), g.now, "syscall", stack)
}

// A resource is a lock, or with more slots a pool.
type resource struct {
	name         string
	slots, inUse int
	waiters      []*goroutine
}

// use has g keep a slot of r for about so many milliseconds.
func (g *goroutine) use(r *resource, mean int) {
	line := func(n int) string { return fmt.Sprintf("%sUse:%d,%s:1", r.name, n, g.function) }
	if r.inUse < r.slots {
		r.inUse++
	} else {
		r.waiters = append(r.waiters, g)
		if since := g.park(); r.slots == 1 && since < g.now {
			g.Wait(g.id, since, g.now, r.name, line(1))
		} else if since < g.now {
			g.Sleep(g.id, since, g.now, "chan send", line(1), g.waker, "pool lock="+r.name)
		}
	}
	began, inside := g.now, line(2)
	if r.slots == 1 { // the source says that this line is inside the lock
		inside = r.name + g.function
		g.Declare(`stack %s
			frame %sUse line=2 package=main
			fact inside class=%[2]s since=1
			frame %s line=1 package=main`, inside, r.name, g.function)
	}
	g.work(mean, inside)
	switch {
	case r.slots > 1:
		g.At(g.now, "returned lock=%s g=%d stack=%s text=pool span=%dms", r.name, g.id, line(3), g.now-began)
	case len(r.waiters) > 0:
		g.Hold(g.id, began, g.now, r.name, line(3))
	}
	if len(r.waiters) == 0 {
		r.inUse--
		return
	}
	g.wake(r.waiters[0])
	r.waiters = r.waiters[1:]
}

// A channel has only the number of its items.
type channel struct {
	name               string
	size, items        int
	senders, receivers []*goroutine
}

func (g *goroutine) send(c *channel) {
	switch {
	case len(c.receivers) > 0:
		g.wake(c.receivers[0])
		c.receivers = c.receivers[1:]
	case c.items < c.size:
		c.items++
	default:
		c.senders = append(c.senders, g)
		if since := g.park(); since < g.now {
			g.Sleep(g.id, since, g.now, "chan send", g.function+":3", g.waker, "backlog lock="+c.name)
		}
	}
}

func (g *goroutine) receive(c *channel) {
	switch {
	case len(c.senders) > 0:
		g.wake(c.senders[0])
		c.senders = c.senders[1:]
	case c.items > 0:
		c.items--
	default:
		c.receivers = append(c.receivers, g)
		if since := g.park(); since < g.now {
			g.Sleep(g.id, since, g.now, "chan receive", g.function+":2", g.waker)
		}
	}
}

// A network is a pipeline. If it has only one stage, the goroutines of that are clients, and each round is a request.
type network struct {
	seed      uint64
	resources []resource
	stages    []stage
}

type stage struct {
	name       string
	goroutines int
	work       int
	holds      []int // for so long with each resource; 0 for not at all
}

func randomNetwork(seed uint64) *network {
	random := rand.New(rand.NewPCG(seed, 0))
	n := &network{seed: seed}
	for i := range 1 + random.IntN(3) {
		r := resource{name: fmt.Sprint("main.lock", i), slots: 1}
		if random.IntN(3) == 0 {
			r = resource{name: fmt.Sprint("main.pool", i), slots: 2 + random.IntN(2)}
		}
		n.resources = append(n.resources, r)
	}
	for i := range 1 + random.IntN(3) {
		s := stage{name: fmt.Sprint("main.stage", i), goroutines: 1 + random.IntN(12), work: 4 + random.IntN(24)}
		s.holds = make([]int, len(n.resources))
		n.stages = append(n.stages, s)
	}
	for i, r := range n.resources {
		n.stages[random.IntN(len(n.stages))].holds[i] = r.slots * (4 + random.IntN(9))
	}
	return n
}

// without returns n, with nobody waiting for the resources or the stages of those names.
func (n *network) without(names ...string) *network {
	twin := &network{n.seed, slices.Clone(n.resources), slices.Clone(n.stages)}
	for i := range twin.resources {
		if slices.Contains(names, twin.resources[i].name) {
			twin.resources[i].slots = 1000
		}
	}
	for i := range twin.stages {
		if slices.Contains(names, twin.stages[i].name) {
			twin.stages[i].goroutines = 100
		}
	}
	return twin
}

// start starts the goroutines of n in s. They count in done the items that they finish.
func (n *network) start(s *simulator, done *int) {
	resources := slices.Clone(n.resources)
	channels := make([]channel, len(n.stages))
	for i, stage := range n.stages {
		channels[i] = channel{name: fmt.Sprint("main.items", i), size: 4}
		step := func(g *goroutine) {
			if i > 0 {
				g.receive(&channels[i-1])
			}
			began := g.now
			for j, length := range stage.holds {
				if length > 0 {
					g.use(&resources[j], length)
				}
			}
			g.work(stage.work, stage.name+":4")
			if len(n.stages) == 1 {
				g.Request(g.id, began, g.now, "order")
			}
			if i < len(n.stages)-1 {
				g.send(&channels[i])
			} else {
				*done++
			}
		}
		for range stage.goroutines {
			s.start(stage.name, step)
		}
	}
}

func newSimulator(seed uint64) *simulator {
	return &simulator{random: rand.New(rand.NewPCG(seed, 1)), due: map[int][]*goroutine{}}
}

// simulated is for how many milliseconds a network runs.
const simulated = 3000

// throughput returns the items that n finishes.
func (n *network) throughput() float64 {
	s, done := newSimulator(n.seed), 0
	n.start(s, &done)
	s.run(simulated)
	return float64(done)
}
