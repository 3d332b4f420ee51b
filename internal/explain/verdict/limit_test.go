package verdict_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func textOf(v *verdict.Verdict) string {
	return strings.Join([]string{v.Headline, v.Evidence, v.Cost, v.Gain, v.Advice}, " ")
}

// each calls f at the start of each period of a second, with the number of that.
func each(period int, f func(now, i int)) {
	for now := 0; now+period <= 1000; now += period {
		f(now, now/period)
	}
}

// asleep declares a stack that is blocked in a function of a library or of the runtime, under those of the program.
func asleep(s *Story, name, function string, callers ...string) string {
	pkg := function[:strings.LastIndex(function, "/")+1]
	pkg += strings.Split(function[len(pkg):], ".")[0]
	text := fmt.Sprintf("stack %s\nframe %q package=%s", name, function, pkg)
	for i, caller := range callers {
		text += fmt.Sprintf("\nframe %s package=main file=main.go line=%d", caller, 10*(i+1))
	}
	s.Declare("%s", text)
	return name
}

// calls has goroutines 11 to 14 each serve a request in 40 ms, of which it sleeps at the stack for 30 until waker, if
// that is not 0, ends that.
func calls(s *Story, doing, stack string, waker func(g int) int) {
	for g := 11; g <= 14; g++ {
		s.Go(0, g, 1, "main.main:1")
		each(40, func(now, _ int) {
			s.Sleep(g, now, now+30, doing, stack, waker(g))
			s.Span(g, now+30, now+40, "syscall", "main.work:1,main.serve:2")
			s.Request(g, now, now+40, "get")
		})
	}
}

// reader is goroutine 20, which is always on the network.
func reader(s *Story) func(int) int {
	s.Go(0, 20, 1, "net/http.(*Transport).dialConn:1")
	each(10, func(now, _ int) { s.Span(20, now, now+10, "network", "net/http.(*persistConn).readLoop:1") })
	return func(int) int { return 20 }
}

// borrow has so many goroutines from 30 on have the pool db all the time, each for loans of its own length. Four
// requests wait for it meanwhile.
func borrow(s *Story, stack string, holders map[string]int) {
	g := 30
	for function, length := range holders {
		each(length, func(now, _ int) {
			s.Span(g, now, now+length, "network", function+":1")
			s.At(now+length, "returned lock=db g=%d stack=%s:2 text=pool span=%dms", g, function, length)
		})
		g++
	}
	for g := 11; g <= 14; g++ {
		each(40, func(now, _ int) {
			s.Sleep(g, now, now+30, "select", stack, 30, "pool lock=db")
			s.Span(g, now+30, now+40, "syscall", "main.work:1")
			s.Request(g, now, now+40, "get")
		})
	}
}

// broadcast has goroutines 11 and 12 take turns with a lock, under which each does one thing for 10 ms.
func broadcast(s *Story, doing, stack string) {
	s.Go(0, 11, 1, "main.main:1")
	s.Go(0, 12, 1, "main.main:1")
	each(10, func(now, i int) {
		s.Span(11+i%2, now, now+10, doing, stack)
		s.Hold(11+i%2, now, now+10, "main.mu", "main.publish:3")
		s.Wait(12-i%2, now, now+10, "main.mu", "main.publish:1")
	})
}

func TestEachKindOfLimit(t *testing.T) {
	const getConn = "net/http.(*Transport).getConn"
	for _, c := range []struct {
		name     string
		story    func(*Story)
		kind     verdict.Kind
		speedup  float64
		capacity int64
		want     []string
	}{
		{"too few connections to a host", func(s *Story) {
			calls(s, "select", asleep(s, "at", getConn, "main.fetch", "main.serve"), reader(s))
		}, verdict.Capacity, 4, 0, []string{"main.fetch (main.go:10) waits for a connection", "Raise MaxConnsPerHost"}},

		{"connections that are dialled again and again", func(s *Story) {
			calls(s, "select", asleep(s, "at", getConn, "main.fetch", "main.serve"), reader(s))
			each(10, func(now, i int) {
				for g := 100 + 2*i; g < 102+2*i; g++ {
					s.Go(now, g, 11, "net/http.(*Transport).startDialConnForLocked:1")
					s.Span(g, now, now+10, "network", "net/http.(*Transport).dialConnFor:1")
					s.At(now+10, "go-end g=%d", g)
				}
			})
		}, verdict.Capacity, 4, 0, []string{"Raise MaxIdleConnsPerHost"}},

		{"a slow server is no limit of ours", func(s *Story) {
			calls(s, "select", asleep(s, "at", "net/http.(*persistConn).roundTrip", "main.fetch"), reader(s))
		}, verdict.AllClear, 0, 0, []string{"get spends 75% of its time", "on the network"}},

		{"a rate limiter", func(s *Story) {
			stack := asleep(s, "at", "golang.org/x/time/rate.(*Limiter).wait", "main.fetch")
			calls(s, "select", stack, func(int) int { return 0 })
		}, verdict.Capacity, 4, 0, []string{"rate.Limiter"}},

		{"requests that wait for one another", func(s *Story) {
			calls(s, "Cond", "main.admit:1,main.serve:1", func(g int) int { return 11 + (g+1)%4 })
		}, verdict.Unclear, 0, 0, []string{"waits for other requests", "main.admit"}},

		{"a pool with equal holders", func(s *Story) {
			stack := asleep(s, "at", "database/sql.(*DB).conn", "main.list")
			borrow(s, stack, map[string]int{"main.a": 8, "main.b": 10})
		}, verdict.Capacity, 4, 2, []string{"all 2 are in use, and no holder stands out", "Raise SetMaxOpenConns"}},

		{"a pool with one slow holder", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.export": 100, "main.b": 10})
		}, verdict.Fix, 4, 2, []string{"Fix main.export", "for far longer than the others"}},

		{"a slow holder that shares its helper", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.withTx:5,main.export": 100, "main.withTx:5,main.b": 10})
		}, verdict.Fix, 4, 2, []string{"Fix main.export (main.go:2): through main.withTx, it keeps its part"}},

		{"equal holders that share one", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.withTx:5,main.a": 8, "main.withTx:5,main.b": 10})
		}, verdict.Capacity, 4, 2, []string{"all 2 are in use"}},

		{"a pool whose other holders are too quick to be seen", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.export": 100})
			s.At(900, "queued lock=db g=15 stack=main.list:1 text=pool span=1ms value=3 open")
		}, verdict.Fix, 4, 3, []string{"Fix main.export", "for far longer than the others"}},

		{"a pool of one slot", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.flush": 10})
		}, verdict.Fix, 4, 1, []string{"which is a lock", "A second slot would let two in at once"}},

		{"a pool whose holders wait for jobs", func(s *Story) {
			idle := asleep(s, "idle", "runtime.chanrecv", "main.work")
			waker := reader(s)(0)
			s.Go(0, 10, 1, "main.main:1")
			each(20, func(now, i int) {
				s.Go(now, 100+i, 10, "main.dispatch:2")
				s.Sleep(100+i, now, now+20, "chan receive", idle, waker)
				s.At(now+20, "returned lock=slots g=%d stack=main.work:3 text=pool span=20ms", 100+i)
				s.At(now+20, "go-end g=%d", 100+i)
				s.Sleep(10, now, now+20, "chan send", "main.dispatch:1", 100+i, "pool lock=slots")
			})
		}, verdict.AllClear, 0, 0, nil},

		{"a holder that reads from the network", func(s *Story) {
			broadcast(s, "network", asleep(s, "at", "internal/poll.(*FD).Read", "main.publish"))
		}, verdict.Fix, 2, 0, []string{"Fix main.publish"}},

		{"a holder that computes, beside a goroutine that has a CPU to itself", func(s *Story) {
			s.CPUs = "cores=3 cpu=200ms"
			broadcast(s, "running", "main.publish:2")
			s.Go(0, 20, 1, "main.main:2")
			each(10, func(now, _ int) { s.Span(20, now, now+10, "running", "main.hash:1") })
		}, verdict.Fix, 2, 0, nil},

		{"a job that keeps a lock for half of the time, and so takes most of a request's", func(s *Story) {
			s.Go(0, 20, 1, "main.main:2")
			each(100, func(now, _ int) {
				s.Span(20, now, now+50, "syscall", "main.export:2")
				s.Hold(20, now, now+50, "main.mu", "main.export:3")
				s.Span(20, now+50, now+100, "sleep", "main.export:4")
				for g := 11; g <= 14; g++ {
					s.Wait(g, now, now+50, "main.mu", "main.serve:1")
					s.Span(g, now+50, now+55, "syscall", "main.serve:2")
					s.Request(g, now, now+55, "get")
				}
			})
		}, verdict.Fix, 2.1, 0, []string{"Fix main.export", "get spends 91% of its time"}},

		{"a source that sleeps", func(s *Story) {
			s.Go(0, 10, 1, "main.main:1")
			s.Go(0, 20, 1, "main.main:2")
			each(10, func(now, _ int) {
				s.Span(10, now, now+10, "sleep", "main.publish:1")
				s.Span(20, now, now+2, "syscall", "main.consume:2")
				s.Sleep(20, now+2, now+10, "chan receive", "main.consume:1", 10)
			})
		}, verdict.Stage, 0, 1, []string{"If it sleeps to keep a pace, all is well"}},

		{"full CPUs", func(s *Story) {
			s.CPUs = "cores=1 cpu=100ms"
			for g := 11; g <= 14; g++ {
				each(40, func(now, _ int) {
					s.Span(g, now, now+30, "runnable", "main.serve:1")
					s.Span(g, now+30, now+40, "running", "main.match:1,main.serve:2")
					s.Request(g, now, now+40, "get")
				})
			}
		}, verdict.CPUs, 2, 0, []string{"100% inside main.match", "get spends 75% of its time waiting for a CPU"}},

		{"full CPUs, for goroutines that another waits for", func(s *Story) {
			s.CPUs = "cores=1 cpu=100ms"
			each(40, func(now, n int) {
				for g := 100 + 4*n; g < 104+4*n; g++ {
					s.Go(now, g, 1, "main.main:1")
					s.Span(g, now, now+30, "runnable", "main.work:1")
					s.Span(g, now+30, now+40, "running", "main.work:2")
					s.At(now+40, "go-end g=%d", g)
				}
				s.Sleep(1, now, now+40, "WaitGroup", "main.main:2", 100+4*n)
			})
		}, verdict.CPUs, 2, 0, []string{"main.main spends 75% of its time waiting for goroutines that have no CPU"}},

		{"a semaphore, and the lock inside it", func(s *Story) {
			borrow(s, "main.list:1", map[string]int{"main.a": 8, "main.b": 10})
			s.Hold(40, 0, 20, "db", "main.list:2")
			s.Wait(41, 0, 20, "db", "main.list:1")
		}, verdict.Capacity, 4, 2, []string{"Enlarge it"}},

		{"a holder that writes to a slow receiver", func(s *Story) {
			broadcast(s, "network", asleep(s, "at", "internal/poll.(*FD).Write", "main.publish"))
		}, verdict.Stage, 1000, 0, []string{"The receiver of main.publish (main.go:10) sets the pace"}},

		{"one partition of four has all the items", func(s *Story) {
			s.Go(0, 10, 1, "main.main:1")
			for g := 20; g < 24; g++ {
				s.Go(0, g, 1, "main.main:2")
			}
			each(10, func(now, _ int) {
				s.Span(10, now, now+2, "syscall", "main.route:1")
				s.Sleep(10, now+2, now+10, "chan send", "main.route:2", 20)
				s.Span(20, now, now+10, "syscall", "main.consume:2")
				for g := 21; g < 24; g++ {
					s.Sleep(g, now, now+10, "chan receive", "main.consume:1", 10)
				}
			})
		}, verdict.Stage, 5, 4, []string{"one of its 4 goroutines is busy 100%", "spread the items"}},

		{"a stop of the process", func(s *Story) {
			s.Stop(100, 900)
			s.Span(11, 90, 905, "sleep", "main.publish:2")
			s.Hold(11, 90, 905, "main.mu", "main.publish:3")
			s.Wait(12, 95, 905, "main.mu", "main.publish:1")
		}, verdict.CPUs, 0, 0, []string{"The process was stopped for about 801 ms"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var s Story
			c.story(&s)
			v := reportOf(t, &s, 1000).Verdict
			Equal(t, "the kind and the capacity of "+textOf(&v), []any{v.Kind, v.Capacity}, []any{c.kind, c.capacity})
			Contains(t, textOf(&v), c.want...)
			if math.Abs(v.Speedup-c.speedup) > 0.05*c.speedup {
				t.Errorf("a speedup of %v, want %v", v.Speedup, c.speedup)
			}
		})
	}
}

func TestOnlyThoseWhoAskAreStalled(t *testing.T) {
	for _, c := range []struct {
		name, found string
		each        int // milliseconds, of the waits before
		want        verdict.Kind
	}{
		{"callers", `text="chan receive" try`, 10, verdict.Hang},
		{"workers without a job", `text="chan receive"`, 10, verdict.AllClear},
		{"callers whose answers are always slow", `text="chan receive" try`, 200, verdict.AllClear},
		{"a request that reads from the network", `text=network`, 10, verdict.Hang},
	} {
		var s Story
		for now := 0; now < 2000; now += c.each {
			s.Span(11, now, now+c.each, "network", "main.call:9")
		}
		s.Declare("goroutine serving id=11 request=get serial=1")
		s.At(3500, "found g=serving stack=main.call:9 span=1500ms value=3 %s", c.found)
		r := reportOf(t, &s, 3500)
		Equal(t, c.name, []any{r.Verdict.Kind, r.Blocked[0].Nanos / 1e6}, []any{c.want, int64(1500)})
		if c.want == verdict.Hang {
			Contains(t, textOf(&r.Verdict), "Nothing has got past main.call (main.go:9) for 1.50 s", "4 goroutines")
		}
	}
}

func TestALockIsHungOnlyIfItHasNeverBeenAsSlow(t *testing.T) {
	for earlier, want := range map[int]verdict.Kind{100: verdict.Hang, 1500: verdict.Fix} {
		var s Story
		s.Hold(11, 0, earlier, "main.mu", "main.save:3")
		s.Wait(12, 0, earlier, "main.mu", "main.save:1")
		s.At(earlier, "contend lock=main.mu g=11 stack=main.save:1")
		Equal(t, fmt.Sprint("after a hold of ", earlier), reportOf(t, &s, earlier+1400).Verdict.Kind, want)
	}
}

func TestALockThatHasHadNoWaitersMayBeNext(t *testing.T) {
	n := &network{resources: []resource{{name: "main.first", slots: 1}, {name: "main.second", slots: 1}}}
	n.stages = []stage{{name: "main.work", goroutines: 8, holds: []int{12, 6}}}
	Contains(t, n.report(t, 0, simulated, nil).Verdict.Gain, "far less if all the work needs the same main.second")
}

func TestAnOuterLockGainsNothingWhileItsHolderWaitsForAnother(t *testing.T) {
	var s Story
	each(20, func(now, _ int) {
		s.Span(30, now, now+15, "syscall", "main.audit:2")
		s.Hold(30, now, now+15, "main.inner", "main.audit:3")
		s.Wait(11, now, now+15, "main.inner", "main.book:2")
		s.Hold(11, now, now+15, "main.outer", "main.book:3")
		s.Wait(12, now, now+15, "main.outer", "main.book:1")
	})
	s.Go(0, 30, 1, "main.main:1")
	r := reportOf(t, &s, 1000)
	Equal(t, "the verdict, and the outer lock's gain", []any{r.Verdict.Lock, r.Lock("main.outer").Ratio},
		[]any{"main.inner", 1.0})
}

func TestWaitsThatAreStillOpenCount(t *testing.T) {
	var s Story
	for g := 11; g <= 13; g++ {
		s.At(100, "contend lock=main.mu g=%d stack=main.save:1", g)
		s.At(1000, "found g=%d stack=main.save:1 text=lock span=900ms", g)
	}
	Equal(t, "their share", reportOf(t, &s, 1000).Verdict.Share, 1.0)
}

func TestTheGoroutinesOfRequestsAreNoNextLimit(t *testing.T) {
	var s Story
	s.Go(0, 11, 1, "net/http.(*Server).Serve:1")
	s.Go(0, 20, 1, "main.main:1")
	s.Go(0, 30, 1, "main.main:2")
	each(40, func(now, _ int) {
		s.Span(30, now, now+30, "syscall", "main.export:2")
		s.Hold(30, now, now+30, "main.mu", "main.export:3")
		s.Wait(20, now, now+30, "main.mu", "main.cashier:2")
		s.Sleep(20, now+30, now+40, "chan receive", "main.cashier:1", 11)
		s.Wait(11, now, now+10, "main.mu", "main.order:1,net/http.(*conn).serve:2")
		s.Sleep(11, now+10, now+30, "chan receive", "main.order:2,net/http.(*conn).serve:2", 20)
		s.Request(11, now, now+30, "order")
		s.Span(11, now+30, now+40, "syscall", "net/http.(*conn).serve:1")
	})
	Equal(t, "the next limit", reportOf(t, &s, 1000).Lock("main.mu").Limit, "load")
}

func TestAWaiterThatHasBeenWokenWaitsForACPU(t *testing.T) {
	s := Story{CPUs: "cores=1 cpu=100ms"}
	for g := 11; g <= 14; g++ {
		each(40, func(now, _ int) {
			s.At(now, "contend lock=main.mu g=%d stack=main.serve:1", g)
			s.Span(g, now, now+30, "runnable", "main.serve:1", "lock=main.mu")
			s.At(now+30, "enter lock=main.mu g=%d value=30ms", g)
			s.Span(g, now+30, now+40, "running", "main.serve:2")
			s.Request(g, now, now+40, "get")
		})
	}
	cost := reportOf(t, &s, 1000).Lock("main.mu").Gain.Prospect().Cost("it")
	Equal(t, "the cost", cost, "get spends 75% of its time waiting for it, mostly for a CPU after it has been woken.")
}

func TestWhoeverBeginsTheTasksIsTheirLoadAndNoLimit(t *testing.T) {
	var s Story
	for g := 2; g <= 5; g++ {
		s.Go(0, g, 1, fmt.Sprint("main.main:", g))
	}
	each(20, func(now, _ int) {
		s.Span(2, now, now+20, "sleep", "main.read:1")
		s.Span(3, now, now+8, "sleep", "main.vacuum:1")
		s.Hold(3, now, now+8, "main.db", "main.vacuum:2")
		s.Span(3, now+8, now+20, "sleep", "main.vacuum:3")
		s.Wait(4, now, now+8, "main.db", "main.work:2")
		s.Sleep(4, now+8, now+20, "chan receive", "main.work:1", 2)
		s.Sleep(5, max(now-12, 0), now+8, "chan receive", "main.ack:1", 4)
		s.Task("it", Shift{2, now, now}, Shift{5, now + 8, now + 8})
	})
	v := reportOf(t, &s, 1000).Verdict
	Contains(t, textOf(&v), "Fix main.vacuum", "it spends 100% of its time")
}

// Each task lies in the channel of goroutine 3 for 90 ms, and nobody waits to send.
func TestATaskWaitsForTheStageThatHasIt(t *testing.T) {
	var s Story
	s.Go(0, 2, 1, "main.main:2")
	s.Go(0, 3, 1, "main.main:3")
	each(10, func(now, _ int) {
		s.Span(2, now, now+10, "sleep", "main.read:1")
		s.Span(3, now, now+10, "syscall", "main.encode:1")
		if now >= 90 {
			s.Task("it", Shift{2, now - 90, now - 90}, Shift{3, now, now + 10})
		}
	})
	v := reportOf(t, &s, 1000).Verdict
	Contains(t, textOf(&v), "main.encode sets the pace", "it spends 100% of its time waiting for it")
}

// Goroutine 3 ends the tasks in batches of ten, and goroutine 2 sleeps between those that it begins.
func TestABatchIsNotHeldUpByItsLoad(t *testing.T) {
	var s Story
	s.Go(0, 2, 1, "main.main:2")
	s.Go(0, 3, 1, "main.main:3")
	each(10, func(now, i int) {
		s.Span(2, now, now+10, "sleep", "main.read:1")
		s.Sleep(3, now, now+10, "select", "main.batch:1", 2)
		if i%10 == 9 {
			s.Task("it", Shift{2, now - 90, now - 90}, Shift{3, now + 10, now + 10})
		}
	})
	Equal(t, "verdict", reportOf(t, &s, 1000).Verdict.Kind, verdict.AllClear)
}

func TestAFixPromisesNoMoreLongPolls(t *testing.T) {
	var s Story
	for now := 0; now < 4000; now += 400 {
		s.Span(2, now, now+100, "sleep", "main.compact:1")
		s.Hold(2, now, now+100, "main.mu", "main.compact:2")
		s.Wait(11, now, now+100, "main.mu", "main.poll:1")
		s.Span(11, now+100, now+400, "select", "main.poll:2")
		s.Request(11, now, now+400, "poll")
	}
	v := reportOf(t, &s, 4000).Verdict
	Contains(t, textOf(&v), "Fix main.compact", "poll spends 25% of its time")
	Equal(t, "the gain", []any{v.Gain, v.Speedup}, []any{"This trace cannot say what a fix would gain.", 0.0})
}

func TestAnAllClearGivesNoShareFromASampleOrTwo(t *testing.T) {
	brief := new(Story)
	brief.Hold(2, 0, 1, "main.mu", "main.hold:2")
	brief.Wait(1, 0, 1, "main.mu", "main.main:1")
	brief.At(1, "go-end g=1")
	brief.Go(0, 2, 1, "main.main:1")
	brief.Span(2, 0, 2, "syscall", "main.hold:1")
	v := &reportOf(t, brief, 2).Verdict
	Equal(t, "verdict", strings.TrimSpace(textOf(v)), "No lock is worth fixing.")
}

// Four requests at a time each take 400 ms, for which they sleep until goroutine 20 wakes them.
func TestASlowStageIsALimitToCallsAndNotToLongPolls(t *testing.T) {
	verdictOn := func(field string) string {
		var s Story
		s.Go(0, 20, 1, "main.main:1")
		for now := 0; now < 2000; now += 10 {
			s.Span(20, now, now+2, "syscall", "main.produce:1")
			s.Span(20, now+2, now+10, "sleep", "main.produce:2")
			if g := 11 + now/100%4; now%100 == 0 && now+400 <= 2000 {
				s.Sleep(g, now, now+400, "select", "main.get:1", 20, field)
				s.Request(g, now, now+400, "get")
			}
		}
		return textOf(&reportOf(t, &s, 2000).Verdict)
	}
	Contains(t, verdictOn("try"), "main.produce sets the pace", "get spends 100% of its time waiting for it")
	Contains(t, verdictOn(""), "Locks are not the trouble", "get takes 400 ms on average, and is left out")
}
