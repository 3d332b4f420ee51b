package explain_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A plant is a story of standing goroutines, which lasts for a second.
type plant struct{ Story }

// every calls f at the start of each period from one time to another.
func every(period, from, to int, f func(now int)) {
	for now := from; now+period <= to; now += period {
		f(now)
	}
}

// contend has goroutines 11 to 14 take turns with main.mu, from one time to another. Each has it for 10 ms.
func (p *plant) contend(from, to int) {
	every(10, from, to, func(now int) {
		holder := 11 + now/10%4
		p.Span(holder, now, now+10, "sleep", "main.lookUp:2,main.enrich:1")
		p.Hold(holder, now, now+10, "main.mu", "main.lookUp:3,main.enrich:1")
		p.Wait(11+(now/10+1)%4, max(now-20, from), now+10, "main.mu", "main.lookUp:1,main.enrich:1")
	})
}

func (p *plant) workers(from, to int) {
	for g := 11; g <= 14; g++ {
		p.Go(from, g, 1, "main.main:5")
	}
	p.contend(from, to)
	for g := 11; g <= 14; g++ {
		p.At(to, "go-end g=%d", g)
	}
}

// sink is a stage after the workers, which takes so many milliseconds for each of their items.
func (p *plant) sink(g, busy, from, to int) {
	p.Go(from, g, 1, "main.main:6")
	every(10, from, to, func(now int) {
		p.Span(g, now, now+busy, "syscall", "main.write:2")
		p.Sleep(g, now+busy, now+10, "chan receive", "main.write:1", 11+now/10%4)
	})
	p.At(to, "go-end g=%d", g)
}

func (p *plant) report(t *testing.T) *verdict.Report {
	t.Helper()
	c := verdict.NewCollector()
	return c.Report(p.Trace(t, 1000).Totals(t, c.Observers()...), query.Filter{})
}

// stagesOf spells the stages of r, with how busy each is to the nearest 5%.
func stagesOf(r *verdict.Report) (stages []string) {
	for _, s := range r.Stages {
		stages = append(stages, fmt.Sprintf("%d %s %.0f%%", s.Goroutines, s.Function, 5*math.Round(20*s.Busy)))
	}
	return stages
}

func TestAStageBoundsTheGainOnlyIfItKeepsPaceWithTheWaiters(t *testing.T) {
	for _, c := range []struct {
		name   string
		story  func(*plant)
		gain   float64
		limit  string
		stages []string
	}{
		{"nothing else", func(p *plant) {
			p.workers(0, 1000)
			p.Span(1, 0, 1000, "sleep", "main.main:9")
		}, 4, "load", []string{"4 main.enrich 25%", "1 main.main 0%"}},

		{"a stage after them", func(p *plant) {
			p.workers(0, 1000)
			p.sink(20, 7, 0, 1000)
		}, 1 / 0.7, "main.write", []string{"1 main.write 70%", "4 main.enrich 25%"}},

		{"a main goroutine that waits for that stage to finish", func(p *plant) {
			p.workers(0, 1000)
			p.sink(20, 7, 0, 1000)
			p.Sleep(1, 0, 1000, "WaitGroup", "main.main:7", 20)
		}, 1 / 0.7, "main.write", []string{"1 main.write 70%", "4 main.enrich 25%", "1 main.main 0%"}},

		{"a stage after them, for a part of the trace", func(p *plant) {
			p.workers(600, 1000)
			p.sink(20, 7, 600, 1000)
			p.Span(1, 0, 1000, "sleep", "main.main:9")
		}, 1 / 0.7, "main.write", []string{"1 main.write 70%", "4 main.enrich 25%", "1 main.main 0%"}},

		{"a busy stage that has nothing to do with them", func(p *plant) {
			p.workers(0, 1000)
			p.Go(0, 20, 1, "main.main:6")
			p.Span(20, 0, 1000, "running", "main.hash:1")
		}, 4, "load", []string{"1 main.hash 100%", "4 main.enrich 25%"}},

		{"a main goroutine that waits for them only as they start and stop", func(p *plant) {
			p.workers(0, 1000)
			p.Sleep(1, 0, 100, "chan receive", "main.main:7", 11)
			p.Span(1, 100, 900, "sleep", "main.main:8")
			p.Sleep(1, 900, 1000, "WaitGroup", "main.main:9", 14)
		}, 4, "load", []string{"4 main.enrich 25%", "1 main.main 0%"}},

		{"a longer serial phase", func(p *plant) {
			p.workers(0, 400)
			p.Sleep(1, 0, 400, "WaitGroup", "main.main:7", 14)
			p.Span(1, 400, 1000, "running", "main.link:1,main.main:8")
		}, 1 / 0.7, "main.main", []string{"1 main.main 70%"}},

		{"a shorter one", func(p *plant) {
			p.workers(0, 700)
			p.Sleep(1, 0, 700, "WaitGroup", "main.main:7", 14)
			p.Span(1, 700, 1000, "running", "main.link:1,main.main:8")
		}, 1 / (0.3 + 0.7/4), "main.main", []string{"1 main.main 30%", "4 main.enrich 25%"}},

		{"a reader that is idle on the network", func(p *plant) {
			p.workers(0, 1000)
			p.Go(0, 20, 1, "main.main:6")
			every(10, 0, 1000, func(now int) {
				p.Span(20, now, now+9, "network", "main.read:1")
				p.Sleep(20, now+9, now+10, "chan send", "main.read:2", 11+now/10%4)
			})
		}, 4, "load", []string{"4 main.enrich 25%", "1 main.read 0%"}},
	} {
		var p plant
		c.story(&p)
		r := p.report(t)
		Equal(t, c.name+": stages", stagesOf(r), c.stages)
		if l := r.Locks[0]; math.Abs(l.Ratio/c.gain-1) > 0.06 || l.Limit != c.limit {
			t.Errorf("%s: a gain of %.2f until %s, want %.2f until %s", c.name, l.Ratio, l.Limit, c.gain, c.limit)
		}
	}
}

func TestGoroutinesThatAreNotTheLastToFinishGainNothing(t *testing.T) {
	var p plant
	every(100, 0, 1000, func(now int) {
		slow, holder, waiter := 100+now, 101+now, 102+now
		for g := slow; g <= waiter; g++ {
			p.Go(now, g, 1, "sync.(*WaitGroup).Go:1")
		}
		p.Span(slow, now, now+100, "syscall", "main.slowPart:1")
		p.Span(holder, now, now+30, "sleep", "main.lookUp:2")
		p.Hold(holder, now, now+30, "main.mu", "main.lookUp:3")
		p.Wait(waiter, now, now+30, "main.mu", "main.lookUp:1")
		p.At(now+30, "go-end g=%d", holder)
		p.At(now+30, "go-end g=%d", waiter)
		p.At(now+100, "go-end g=%d", slow)
		p.Sleep(1, now, now+100, "WaitGroup", "main.main:7", slow)
	})
	r := p.report(t)
	Equal(t, "stages", stagesOf(r), []string{"1 main.main 100%"})
	Equal(t, "gain, verdict and site", []any{r.Locks[0].Ratio, r.Verdict.Kind, r.Verdict.Site.Function},
		[]any{1.0, verdict.Stage, "main.slowPart"})
}

func TestTheReceiverOfABacklogDoesNotBoundItsGain(t *testing.T) {
	var p plant
	p.Go(0, 20, 1, "main.main:6")
	p.Go(0, 30, 1, "main.main:7")
	every(10, 0, 1000, func(now int) {
		p.Span(20, now, now+10, "syscall", "main.write:2")
		p.Span(30, now, now+2, "syscall", "main.list:1")
		p.Sleep(30, now+2, now+10, "chan send", "main.list:2", 20, "lock=main.items backlog holder=main.write:1")
	})
	p.Sleep(1, 0, 1000, "WaitGroup", "main.main:8", 20)
	if gain := p.report(t).Queues[0].Ratio; math.Abs(gain-5) > 0.3 {
		t.Errorf("a sender that is busy for a fifth of its time gains %v", gain)
	}
}

func TestAWayThroughAFoldedCrowdIsUnknown(t *testing.T) {
	var p plant
	p.Go(0, 20, 1, "main.main:6")
	p.At(90, `span g=21 span=90ms text=select stack=main.await:1 value=70000 weighted`)
	p.Sleep(1, 0, 100, "chan receive", "main.main:8", 20)
	row := p.report(t).Stages[0].Path[0]
	Equal(t, "what a waker without spans was doing", row.Cause, "(unknown)")
}

// A dispatcher starts a goroutine for each item, under a limit of four. Those take turns with the lock, and
// hand their results to a writer.
func TestGoroutinesForOneItemWorkForTheirDispatcher(t *testing.T) {
	var p plant
	p.Go(0, 10, 1, "main.main:5")
	p.Go(0, 20, 1, "main.main:6")
	p.Go(0, 30, 1, "main.main:7")
	every(10, 0, 1000, func(now int) {
		g, born := 100+now/10, max(now-30, 0)
		p.Go(born, g, 10, "main.dispatch:2")
		p.Span(g, now, now+10, "sleep", "main.lookUp:2")
		p.Hold(g, now, now+10, "main.mu", "main.lookUp:3")
		if now+10 < 1000 {
			p.Wait(g+1, max(now-20, 0), now+10, "main.mu", "main.lookUp:1")
		}
		p.At(now+10, "returned lock=main.slots g=%d stack=main.lookUp:4 text=pool span=%dms", g, now+10-born)
		p.At(now+10, "go-end g=%d", g)
		p.Sleep(10, now, now+10, "chan send", "main.dispatch:1", g, "lock=main.slots pool")
		p.Span(20, now, now+2, "syscall", "main.write:2")
		p.Sleep(20, now+2, now+10, "chan receive", "main.write:1", g)
		p.Span(30, now, now+1, "syscall", "main.list:1")
		p.Sleep(30, now+1, now+10, "chan send", "main.list:2", 10, "lock=main.items backlog holder=main.dispatch:3")
	})
	r := p.report(t)
	Equal(t, "the other stages", stagesOf(r)[1:], []string{"1 main.write 20%", "1 main.list 10%"})
	if s := r.Stages[0]; s.Function != "main.dispatch" || math.Abs(s.Busy-0.25) > 0.05 { // its holders are drawn
		t.Errorf("%s is busy for %v, want main.dispatch for 0.25", s.Function, s.Busy)
	}
	Equal(t, "the verdict", []any{r.Verdict.Kind, r.Verdict.Lock}, []any{verdict.Fix, "main.mu"})
	for _, q := range r.Queues {
		Equal(t, "what is to be gained from "+q.Name, q.Ratio < 1.05, true)
	}
}

// serve has goroutine 20 do what it is told for each of two clients in turn.
func (p *plant) serve(doing string) {
	p.Go(0, 20, 1, "main.main:6")
	every(10, 0, 1000, func(now int) {
		p.Span(20, now, now+10, doing, "main.answer:1")
		p.Sleep(11+now/10%2, max(now-10, 0), now+10, "chan receive", "main.ask:1", 20)
	})
}

func TestAStageSetsThePaceIfOthersWaitForItsWork(t *testing.T) {
	for doing, want := range map[string]verdict.Kind{
		"syscall": verdict.Stage, "select": verdict.AllClear, "network": verdict.AllClear,
	} {
		var p plant
		p.serve(doing)
		Equal(t, "the verdict on one in "+doing, p.report(t).Verdict.Kind, want)
	}
	var p plant
	p.Go(0, 11, 1, "main.main:6")
	p.Span(1, 0, 1000, "running", "main.main:9")
	p.Sleep(11, 0, 1000, "chan receive", "main.await:1", 1)
	Equal(t, "the verdict on one that only gives the signal to stop", p.report(t).Verdict.Kind, verdict.AllClear)
}

func TestAHelperDoesNotMakeItsCallersOneStage(t *testing.T) {
	for _, c := range []struct {
		creator string
		stacks  []string
		want    []string
	}{
		{"sync.(*WaitGroup).Go:1",
			[]string{"main.read:1,sync.(*WaitGroup).Go.func1:2", "main.write:1,sync.(*WaitGroup).Go.func1:2"},
			[]string{"1 main.read 100%", "1 main.write 100%"}},
		{"main.spawn:1",
			[]string{"main.read:1,main.spawn.func1:2", "main.write:1,main.spawn.func1:2",
				"main.write:3,main.spawn.func1:2"},
			[]string{"1 main.read 100%", "2 main.write 100%"}},
		{"golang.org/x/sync/errgroup.(*Group).Go:1",
			[]string{"main.read:1,golang.org/x/sync/errgroup.(*Group).Go.func1:2"},
			[]string{"1 main.read 100%"}},
		{"main.main:1", []string{"main.decode:1,main.work:2", "main.encode:1,main.work:3"},
			[]string{"2 main.work 100%"}},
	} {
		var p plant
		for i, stack := range c.stacks {
			p.Go(0, 11+i, 1, c.creator)
			p.Span(11+i, 0, 1000, "running", stack)
		}
		Equal(t, "the stages of "+c.creator, stagesOf(p.report(t)), c.want)
	}
}

func TestGoroutinesThatNeverWakeCountAsIdle(t *testing.T) {
	var p plant
	p.Go(0, 11, 1, "main.main:5")
	p.Span(11, 0, 1000, "syscall", "main.work:2")
	p.Declare("goroutine 12 creator=main.main:5")
	p.At(800, `found g=12 stack=main.work:1 text="chan receive" span=800ms value=3`)
	p.Span(1, 0, 1000, "sleep", "main.main:9")
	p.Sleep(12, 0, 1000, "chan receive", "main.work:1", 1)
	Equal(t, "stages", stagesOf(p.report(t)), []string{"5 main.work 20%", "1 main.main 0%"})
}

func TestAStageNamesTheCallsThatItComputesIn(t *testing.T) {
	var p plant
	every(100, 0, 1000, func(now int) {
		for i := range 12 { // none of these is worth naming
			p.Span(1, now+5*i, now+5*i+5, "running", fmt.Sprintf("main.pass%d:1,main.link:2,main.main:3", i))
		}
		p.Span(1, now+60, now+95, "running", "main.lex:1,main.parse:2,main.main:4")
		p.Span(1, now+95, now+100, "running", "main.parse:3,main.main:4")
	})
	var calls []string
	for _, c := range p.report(t).Stages[0].Calls {
		calls = append(calls, fmt.Sprint(c.Function, " ", math.Round(float64(c.Nanos)/1e7)))
	}
	Equal(t, "calls, and their percentages", calls, []string{"main.link 60", "main.lex 35"})
}

func TestGoroutinesThatHaveWokenSinceACensusAreNotBlocked(t *testing.T) {
	var p plant
	p.At(500, `found g=11 stack=main.work:1 text=select span=400ms value=2`)
	p.Sleep(11, 100, 700, "select", "main.work:1", 1)
	Equal(t, "those that are left", p.report(t).Blocked[0].Goroutines, 2)
}

func TestAStageIsIdleWhileItWaitsForInputFromShortLivedGoroutines(t *testing.T) {
	for starter, want := range map[int]string{21: "1 main.apply 10%", 20: "1 main.apply 100%"} {
		var p plant
		p.Go(0, 20, 1, "main.main:6")
		p.Go(0, 21, 1, "main.main:7")
		every(10, 0, 1000, func(now int) {
			g := 100 + now
			p.Span(21, now, now+10, "network", "main.accept:1")
			p.Go(now, g, starter, "main.start:2")
			p.Span(g, now, now+9, "syscall", "main.handle:1")
			p.Sleep(20, now, now+9, "chan receive", "main.apply:1", g)
			p.Span(20, now+9, now+10, "syscall", "main.apply:2")
			p.At(now+10, "go-end g=%d", g)
		})
		Contains(t, fmt.Sprint(stagesOf(p.report(t))), want)
	}
}

// A batcher waits for the calls of a client that it has not started. That does not make the reader of a connection,
// which it has started, its own.
func TestAGoroutineWorksForItsStarterOnlyIfThatWaitsForItsOwn(t *testing.T) {
	for starter, want := range map[int]bool{21: true, 20: false} {
		var p plant
		p.Go(0, 20, 1, "main.main:6")
		p.Go(0, 21, 1, "main.main:7")
		p.Span(21, 0, 1000, "network", "main.accept:1")
		p.Go(300, 30, 20, "main.dial:1")
		p.Span(30, 300, 700, "syscall", "main.readLoop:1")
		p.At(700, "go-end g=30")
		every(10, 0, 1000, func(now int) {
			g := 100 + now
			p.Go(now, g, starter, "main.start:2")
			p.Span(g, now, now+10, "syscall", "main.call:1")
			p.At(now+10, "go-end g=%d", g)
			p.Sleep(20, now, now+10, "WaitGroup", "main.batch:1", g)
		})
		stages := fmt.Sprint(stagesOf(p.report(t)))
		Equal(t, "whether the reader stands, in "+stages, strings.Contains(stages, "main.readLoop"), want)
	}
}

// A reader hands a worker a burst of items, and then waits for the network.
func TestAStageBehindABacklogIsIdleWhileItWaitsForItsSender(t *testing.T) {
	var p plant
	p.Go(0, 20, 1, "main.main:6")
	p.Go(0, 21, 1, "main.main:7")
	every(100, 0, 1000, func(now int) {
		p.Span(20, now, now+20, "syscall", "main.work:2")
		p.Sleep(21, now, now+20, "chan send", "main.read:2", 20, "lock=main.items backlog holder=main.work:1")
		p.Span(21, now+20, now+100, "network", "main.read:1")
		p.Sleep(20, now+20, now+100, "chan receive", "main.work:1", 21)
	})
	Equal(t, "stages", stagesOf(p.report(t)), []string{"1 main.work 20%", "1 main.read 0%"})
}

func TestAStageIsBusyWhileItSleepsWithALockThatOthersWant(t *testing.T) {
	var p plant
	p.Go(0, 20, 1, "main.main:6")
	every(100, 0, 1000, func(now int) {
		p.Span(20, now, now+40, "sleep", "main.refresh:2")
		p.Hold(20, now, now+40, "main.mu", "main.refresh:3")
		p.Span(20, now+40, now+100, "sleep", "main.refresh:4")
		for g := 100 + now; g < 103+now; g++ {
			p.Go(now, g, 1, "main.main:7")
			p.Wait(g, now, now+40, "main.mu", "main.get:1")
			p.At(now+40, "go-end g=%d", g)
		}
	})
	Equal(t, "stages", stagesOf(p.report(t)), []string{"1 main.refresh 40%"})
}

func TestAGoroutineThatWaitsForASignalDoesNotHideTheStageThatGivesIt(t *testing.T) {
	var p plant
	for g := 11; g <= 13; g++ {
		p.Go(0, g, 1, fmt.Sprint("main.main:", g))
	}
	every(10, 0, 1000, func(now int) {
		p.Span(11, now, now+1, "syscall", "main.read:1")
		p.Sleep(11, now+1, now+10, "chan send", "main.read:2", 12)
		p.Span(12, now, now+10, "syscall", "main.enrich:1")
	})
	p.Sleep(13, 0, 1000, "chan receive", "main.watch:1", 12)
	Equal(t, "the verdict", p.report(t).Verdict.Kind, verdict.Stage)
}

func TestStagesThatEndLaterHaveNotGatheredEachOthersReplies(t *testing.T) {
	var p plant
	for g := 11; g <= 13; g++ {
		p.Go(0, g, 1, fmt.Sprint("main.main:", g))
		p.At(1000, "go-end g=%d", g)
	}
	every(100, 0, 1000, func(now int) {
		p.Span(11, now, now+70, "syscall", "main.read:1")
		p.Span(11, now+70, now+100, "sleep", "main.read:2")
		p.Span(12, now, now+100, "network", "main.listen:1")
		p.Sleep(13, now, now+70, "select", "main.merge:1", 11)
		p.Sleep(13, now+70, now+100, "select", "main.merge:1", 12)
	})
	stages := p.report(t).Stages
	merge := stages[slices.IndexFunc(stages, func(s explain.Stage) bool { return s.Function == "main.merge" })]
	Equal(t, "the first root, and its percentage",
		[]any{merge.Path[0].Function, math.Round(float64(merge.Path[0].Nanos) / 1e7)}, []any{"main.read", 70.0})
}
