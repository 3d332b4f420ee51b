package hang

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// The default mode does not record who has a lock. But once a wait is long, the trace
// says where every goroutine is, and the source says which of those places are inside
// a critical section of the lock's class.

func (c *Collector) sighting(s *blame.Sighting) {
	c.sightings[s.Process] = append(c.sightings[s.Process], *s)
}

// A suspect is a goroutine that may have a lock.
type suspect struct {
	blame.Sighting
	waiter *waiter // nil unless it waits for a lock or a pool
}

// findHolders says where the known holders are now, and infers those that are not known.
func (c *Collector) findHolders() {
	suspects := map[*blame.Process]*lineup{}
	for instance, s := range c.stuck {
		if suspects[s.process] == nil {
			suspects[s.process] = c.lineUp(s.process)
		}
		l := suspects[s.process]
		for i := range s.Holders {
			if found, ok := l.byID[s.Holders[i].Goroutine]; ok && (found.waiter != nil || found.Time >= s.since) {
				s.Holders[i].place(found)
			}
		}
		if l.allAsleep {
			s.still = max(s.still, hangTime)
		}
		if len(s.Holders) == 0 && !s.isQueue && l.looked >= s.since+minStill {
			l.infer(s, instance)
		}
	}
}

// minStill is for how long a lock must have kept its holder before a look, for the look to count.
const minStill = int64(50 * time.Millisecond)

// A lineup is the goroutines of one process.
type lineup struct {
	looked    int64 // when
	allAsleep bool
	byID      map[ids.Goroutine]suspect
	byClass   map[string][]suspect // that they are inside a section of
	paired    map[string]bool      // classes whose every waiter would release it in the same function
}

func (c *Collector) lineUp(p *blame.Process) *lineup {
	l := &lineup{
		looked:  math.MinInt64,
		byID:    map[ids.Goroutine]suspect{},
		byClass: map[string][]suspect{},
		paired:  map[string]bool{},
	}
	waitingAt := map[symbol.Frame]bool{}
	for _, w := range c.waiters {
		if w.lock.Process == p {
			l.add(suspect{blame.Sighting{Goroutine: w.Goroutine, Stack: w.stack}, w})
			waitingAt[w.stack.Site] = true
			paired, known := l.paired[w.Lock]
			l.paired[w.Lock] = (paired || !known) && opensSection(w.stack, w.Lock)
		}
	}
	for _, seen := range c.sightings[p] {
		l.looked = seen.Time
		l.allAsleep = seen.AllAsleep
		_, isWaiter := l.byID[seen.Goroutine]
		if seen.Stack != nil && !isWaiter && (seen.Goroutine != 0 || !waitingAt[seen.Stack.Site]) {
			l.add(suspect{Sighting: seen})
		}
	}
	return l
}

func (l *lineup) add(s suspect) {
	if s.Goroutine != 0 {
		l.byID[s.Goroutine] = s
	}
	for class := range s.sections() {
		l.byClass[class] = append(l.byClass[class], s)
	}
}

// opensSection reports whether the source shows the lock that stack takes being released
// by the same function.
func opensSection(stack *symbol.Stack, class string) bool {
	return slices.ContainsFunc(stack.FactsOn(slices.Index(stack.Frames, stack.Site)), func(c format.Claims) bool {
		return c.Role == format.Inside && c.Class == class && int(c.Since) == stack.Site.Line
	})
}

// sections returns, for each class that s is inside a section of, the line that took it.
func (s *suspect) sections() map[string]symbol.Site {
	var taken map[string]symbol.Site
	// A goroutine in Cond.Wait has let go of its innermost lock.
	letGo := slices.ContainsFunc(s.Stack.Frames, func(f symbol.Frame) bool { return f.Name == "sync.(*Cond).Wait" })
	for i, f := range s.Stack.Frames {
		for _, c := range slices.Backward(s.Stack.FactsOn(i)) {
			switch {
			case c.Role != format.Inside && c.Role != format.Keeps:
			case s.waiter != nil && s.waiter.Lock == c.Class && int(c.Since) == f.Line: // it is still asking
			case letGo:
				letGo = false
			default:
				if taken == nil {
					taken = map[string]symbol.Site{}
				}
				taken[c.Class] = symbol.Site{Function: f.Name, File: f.File, Line: int(c.Since)}
			}
		}
	}
	return taken
}

// maxInferred bounds the holders that are listed for one lock.
const maxInferred = 16

func (l *lineup) infer(s *Stuck, instance blame.Instance) {
	waitsHere := func(x suspect) bool { return x.waiter != nil && x.waiter.lock == instance }
	var fits []suspect
	for _, x := range l.byClass[s.Lock] {
		if !waitsHere(x) {
			fits = append(fits, x)
		}
		if len(fits) == maxInferred {
			break
		}
	}
	if fits == nil { // one of its own waiters may have taken it before
		fits = l.byClass[s.Lock][:min(len(l.byClass[s.Lock]), maxInferred)]
	}
	for _, x := range fits {
		holder := Call{
			Lock:      s.Lock,
			Instance:  s.Instance,
			Mode:      symbol.Unknown,
			Goroutine: x.Goroutine,
			Nanos:     s.still,
			Site:      x.sections()[s.Lock],
			Inferred:  true,
			alike:     x.More,
		}
		holder.Stack = []symbol.Site{holder.Site}
		holder.place(x)
		s.Holders = append(s.Holders, holder)
	}
	s.leaked = len(fits) == 0 && l.paired[s.Lock]
}

// fitting returns the number of goroutines that holders stand for.
func fitting(holders []Call) (n int64) {
	for _, h := range holders {
		n += 1 + h.alike
	}
	return n
}

// place notes where the holder c is now.
func (c *Call) place(s suspect) {
	c.Now = symbol.Calls(s.Stack)
	c.now = s.Stack.Outside().Site.Site()
	if s.waiter != nil {
		c.BlockedOn = s.waiter.Lock
	} else {
		c.BlockedOn = blockedOn(s.Stack)
	}
}

// blockers spells the runtime's functions in which a goroutine may be blocked.
var blockers = map[string]string{
	"runtime.chansend":  "a channel send",
	"runtime.chansend1": "a channel send",
	"runtime.chanrecv":  "a channel receive",
	"runtime.chanrecv1": "a channel receive",
	"runtime.chanrecv2": "a channel receive",
	"runtime.selectgo":  "a select",
	"runtime.block":     "an empty select",
	"runtime.cgocall":   "a call into C",
}

// blockedOn returns what a goroutine at stack waits for, or "" if it is computing.
func blockedOn(stack *symbol.Stack) string {
	top := stack.Frames[0]
	if top.Name != "runtime.gopark" && top.Package != "syscall" && blockers[top.Name] == "" {
		return ""
	}
	callee, ok := stack.Callee(stack.Outside().Site)
	if !ok {
		callee = top
	}
	return cmp.Or(blockers[callee.Name], blockers[top.Name], spell.Short(callee.Name))
}
