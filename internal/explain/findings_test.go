package explain_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	sync "github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/explain"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

// slowWork stands for I/O. No program relies on it for its order.
func slowWork() { time.Sleep(30 * time.Millisecond) }

func visit(l sync.Locker) func() { return func() { l.Lock(); defer l.Unlock() } }

// within does work inside a critical section or, if fixed, just after it.
func within(fixed bool, unlock, work func()) {
	if fixed {
		unlock()
		work()
	} else {
		work()
		unlock()
	}
}

// Each program has the fault that its finding describes, or the fix that it advises.
var programs = map[string]func(g *park.Group, fixed bool){
	"long-holder": func(g *park.Group, fixed bool) {
		var mu sync.Mutex
		if fixed {
			slowWork()
			visit(&mu)()
			g.Go(visit(&mu))
			return
		}
		mu.Lock()
		g.Park(visit(&mu))
		slowWork()
		mu.Unlock()
	},
	"holder-blocked": func(g *park.Group, fixed bool) {
		var outer, inner sync.Mutex
		sync.Name(&outer, "outer")
		inner.Lock()
		g.Park(func() { outer.Lock(); within(fixed, outer.Unlock, visit(&inner)) })
		if fixed {
			g.Go(visit(&outer))
		} else {
			g.Park(visit(&outer))
		}
		slowWork()
		inner.Unlock()
	},
	"slow-reader": func(g *park.Group, fixed bool) {
		var rw sync.RWMutex
		arrive := g.Park
		if fixed {
			arrive = g.Go
		}
		rw.RLock()
		within(fixed, rw.RUnlock, func() {
			arrive(visit(&rw))
			for range 4 {
				arrive(visit(rw.RLocker()))
			}
			slowWork()
		})
	},
	"hot-instance": func(_ *park.Group, fixed bool) {
		var shards [8]sync.Mutex
		for key := range 64 {
			mu := &shards[key%8]
			if !fixed && key >= 8 {
				mu = &shards[0]
			}
			mu.Lock()
			park.Contend(visit(mu), func() { time.Sleep(3 * time.Millisecond); mu.Unlock() })
		}
	},
	"handoff": func(g *park.Group, fixed bool) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		var mu sync.Mutex
		for range 10 {
			mu.Lock()
			g.Park(visit(&mu))
			time.Sleep(2 * time.Millisecond)
			mu.Unlock()
			for began := time.Now(); !fixed &&
				time.Since(began) < 15*time.Millisecond; { //nolint:revive // It keeps the only CPU.
			}
			g.Wait()
		}
	},
}

func findings(t *testing.T, trace Trace) (kinds []string) {
	c := explain.NewCollector()
	for _, f := range c.Overview(trace.Totals(t, c.Observer())).Findings {
		kinds = append(kinds, string(f.Kind))
	}
	return kinds
}

func TestEachFindingAndItsFix(t *testing.T) {
	Builds(t) // an emulator makes every hold long
	for kind, program := range programs {
		for _, fixed := range []bool{false, true} {
			// The system may stop a holder for long, and the trace then rightly says something else.
			var kinds []string
			for try := 0; try < 5 && (try == 0 || slices.Contains(kinds, kind) == fixed); try++ {
				kinds = findings(t, Record(t, sync.Options{}, func() {
					var g park.Group
					program(&g, fixed)
					g.Wait()
				}))
			}
			if slices.Contains(kinds, kind) == fixed {
				t.Errorf("%s, fixed %t: found %q", kind, fixed, kinds)
			}
		}
	}
}

// Four goroutines take turns with one lock, and each has it for a microsecond.
func TestShortHolds(t *testing.T) {
	var text strings.Builder
	text.WriteString("chunk final\n")
	const turns = 20_000
	for g := 1; g < 4; g++ {
		fmt.Fprintf(&text, "0 contend lock=mu g=%d stack=w\n", 1+g)
	}
	for now := 1; now <= turns; now++ {
		holder, next := 1+(now-1)%4, 1+now%4
		fmt.Fprintf(&text, "%dus release lock=mu g=%d stack=h\n%[1]dus enter lock=mu g=%[3]d\n", now, holder, next)
		if now+3 <= turns {
			fmt.Fprintf(&text, "%dus contend lock=mu g=%d stack=w\n", now, holder)
		}
	}
	Equal(t, "findings", findings(t, Parse(t, text.String())), []string{"short-holds"})
}

func TestThresholds(t *testing.T) {
	hold := func(length, end string) string {
		return "chunk end=" + end + "\n0 contend lock=mu g=2 stack=w\n" + length +
			" release lock=mu g=1 stack=h\n" + length + " enter lock=mu g=2"
	}
	for trace, want := range map[string][]string{
		"chunk end=1s":                           nil,
		hold("9ms", "1s"):                        {"negligible"},
		hold("9ms", "0.9s"):                      {"long-holder"},
		hold("10ms", "1h"):                       {"long-holder"},
		hold("99us", "1ms"):                      nil,
		"chunk end=999ms\n0 contend lock=mu g=2": nil,
		"chunk end=1s\n0 contend lock=mu g=2":    {"still-waiting"},
	} {
		Equal(t, trace, findings(t, Parse(t, trace)), want)
	}
}

func TestReplicasHaveTheFindingsOfOne(t *testing.T) {
	replica := func(pid int) string {
		text := fmt.Sprintf("chunk stream=%d end=10s final\nprocess name=app pid=%[1]d\n", pid)
		for turn := range 64 {
			shard := 1 + turn
			if turn >= 8 {
				shard = 1
			}
			text += fmt.Sprintf(`%dms contend lock=shard#%d g=2 stack=w
				%dms release lock=shard#%[2]d g=1 stack=h
				%[3]dms enter lock=shard#%[2]d g=2
				`, 10*turn, shard, 10*turn+3)
		}
		return text
	}
	one := findings(t, Parse(t, replica(1)))
	Contains(t, strings.Join(one, " "), "hot-instance")
	Equal(t, "three replicas", findings(t, Parse(t, replica(1)+replica(2)+replica(3))), one)
}

// A sample says who had the lock at a point, and not that it had had it since the point before.
func TestSamplesFromSlowTicksAreNotLongHolds(t *testing.T) {
	const tick = 3_000_000
	var text strings.Builder
	text.WriteString("chunk end=900ms final\n0 contend lock=a g=1 stack=w\n")
	for at := tick; at < 300*tick; at += tick {
		for g := 3; g < 8; g++ {
			fmt.Fprintf(&text, "%d contend lock=a g=%d stack=w\n", at-tick/2, g)
		}
		fmt.Fprintf(&text, "%d release lock=a g=2 stack=h span=%d thinned\n", at, tick-1)
		for g := 3; g < 8; g++ {
			fmt.Fprintf(&text, "%d enter lock=a g=%d thinned\n", at, g)
		}
	}
	Equal(t, "the findings", findings(t, Parse(t, text.String())), []string{"short-holds"})
}
