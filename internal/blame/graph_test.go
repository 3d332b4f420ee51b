package blame_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
)

func TestCausesComeFromTheSpansInsideAHold(t *testing.T) {
	var s Story
	s.Span(3, 0, 20, "network", "main.before:1")
	s.Span(3, 20, 120, "syscall", "main.sync:1")
	s.Span(4, 120, 170, "running", "main.produce:1")
	s.Sleep(3, 120, 170, "coroutine", "main.pull:1", 4)
	s.Span(3, 170, 220, "sleep", "main.nap:1")
	s.Span(3, 200, 220, "runnable", "main.nap:1")
	s.Hold(3, 20, 220, "main.mu", "main.save:9")
	s.Wait(2, 20, 220, "main.mu", "main.get:1")
	s.Span(3, 220, 250, "network", "main.after:1")
	Equal(t, "causes", s.Trace(t, 250).Rows(t, "cause,cause-func"), Rows{
		"syscall main.sync": 100 * time.Millisecond, "cpu main.produce": 50 * time.Millisecond,
		"sleep main.nap": 30 * time.Millisecond, "runnable main.nap": 20 * time.Millisecond,
	})
}

func TestATickBeforeARestStandsForIt(t *testing.T) {
	trace := Parse(t, `
		chunk end=1100ms final graph causes
		1ms contend lock=main.mu g=2 stack=main.get:1
		2ms tick span=1ms
		1001ms span g=3 span=1s text=sleep stack=main.nap:1
		1002ms tick span=1ms
		1011ms tick span=9ms
		1011ms span g=3 span=10ms text=running stack=main.hash:1
		1011ms release lock=main.mu g=3 stack=main.save:9
		1011ms held lock=main.mu g=3 stack=main.save:9 span=1010ms
		1011ms enter lock=main.mu g=2`)
	Equal(t, "causes", trace.Rows(t, "cause"), Rows{"sleep": time.Second, "cpu": 10 * time.Millisecond})
}

func TestAPartOfAPoolIsNotTakenDuringARest(t *testing.T) {
	trace := Parse(t, `
		chunk end=200ms final graph causes
		1ms tick span=1ms
		100ms returned lock=main.slot g=3 stack=main.slow:9 text=pool span=100ms
		101ms tick span=1ms
		110ms tick span=9ms
		110ms returned lock=main.slot g=4 stack=main.quick:9 text=pool span=109ms
		110ms span g=2 lock=main.slot pool span=110ms text="chan send" stack=main.get:1 waker=4`)
	tree := query.NewTree(query.By("holder"), query.Measure{})
	trace.Totals(t, query.Observer{Aspects: tree.Aspects, Queue: tree.AddWait})
	Equal(t, "the holders", []int64{tree.Root.Child("main.slow").Nanos, tree.Root.Child("main.quick").Nanos},
		[]int64{100e6, 10e6})
}

// Every tenth hold has a sample, which is of computing and of a system call by turns. A signal makes its hold longer.
func TestHoldsAreNotSortedByTheirSamples(t *testing.T) {
	text := "chunk end=1s final graph causes\n0 contend lock=main.mu g=2 stack=main.get:1\n"
	now := 0 // microseconds
	for i := range 1000 {
		length, doing := 120, map[int]string{0: "running", 10: "syscall"}[i%20]
		text += fmt.Sprintf("%dus enter lock=main.mu g=3\n", now)
		if doing != "" {
			text += fmt.Sprintf("%dus tick span=1ms\n", now+50)
			text += fmt.Sprintf("%dus span g=3 span=50us text=%s stack=main.save:1\n", now+60, doing)
		}
		if doing == "running" {
			length += 20
		}
		now += length
		text += fmt.Sprintf("%dus release lock=main.mu g=3 stack=main.save:9\n", now)
		if doing != "" {
			text += fmt.Sprintf("%dus held lock=main.mu g=3 stack=main.save:9 span=%dus\n", now, length)
		}
	}
	rows := Parse(t, text+fmt.Sprintf("%dus enter lock=main.mu g=2", now)).Rows(t, "cause")
	if ratio := float64(rows["cpu"]) / float64(rows["syscall"]); ratio < 0.85 || ratio > 1.15 {
		t.Errorf("the causes are %v", rows)
	}
}

// The signal of the tick lands in the hold after, which only lends its stack.
func TestASampleCountsOnlyForTheHoldInWhichItLands(t *testing.T) {
	trace := Parse(t, `
		chunk end=10ms final graph causes
		1000us contend lock=main.mu g=2 stack=main.get:1
		1001us tick span=1ms
		1002us release lock=main.mu g=3 stack=main.first:9
		1002us held lock=main.mu g=3 stack=main.first:9 span=2us
		1002us enter lock=main.mu g=3
		1005us span g=3 span=1ms text=running stack=main.inSecond:1
		1006us release lock=main.mu g=3 stack=main.second:9
		1006us held lock=main.mu g=3 stack=main.second:9 span=4us
		1006us enter lock=main.mu g=2`)
	Equal(t, "causes", trace.Rows(t, "holder,cause,cause-func").Code(),
		[]string{"main.first cpu (unknown)", "main.second (unknown) (unknown)"})
}

func TestSleepsAndBacklogsAreGroupingsOfSpans(t *testing.T) {
	var s Story
	s.Sleep(2, 0, 100, "chan send", "main.send:1", 3, "holder=main.take:1", "lock=main.jobs", "backlog")
	s.Span(2, 60, 100, "runnable", "main.send:1")
	s.Sleep(2, 100, 101, "chan send", "main.send:1", 3, "holder=main.skim:1", "lock=main.jobs", "backlog", "value=50")
	s.Sleep(2, 110, 130, "select", "main.try:1", 4, "holder=main.cancel:1", "lock=main.jobs", "backlog", "cut")
	s.Sleep(5, 0, 150, "Cond", "main.crowd:1", 3, "holder=main.wake:1", "value=1000", "weighted")
	s.Span(6, 0, 150, "network", "main.read:1")
	s.At(200, "found g=7 stack=main.idle:1 text=select span=200ms value=2")
	queued, slept := map[string]string{}, map[string]string{}
	s.Trace(t, 200).Totals(t, query.Observer{
		Queue: func(w *blame.Wait) {
			queued[w.Shares[0].Holder.Name()] = fmt.Sprint(w.Weight, " in ", time.Duration(w.Nanos))
		},
		Sleep: func(s *blame.Sleep) {
			length := time.Duration(s.Nanos).Round(100 * time.Microsecond)
			slept[s.Sleeper.Name()+" "+s.Waker.Name()] = fmt.Sprint(s.Weight, " in ", length, " ", s.Open)
		},
	})
	Equal(t, "waits in the queue", queued,
		map[string]string{"main.take": "1 in 60ms", "main.skim": "50 in 500µs", "(unknown)": "1 in 20ms"})
	Equal(t, "sleeps", slept, map[string]string{
		"main.send main.take":  "1 in 60ms false",
		"main.send main.skim":  "50 in 500µs false",
		"main.try main.cancel": "1 in 20ms false",
		"main.crowd main.wake": "1000 in 2m30s false",
		"main.idle (unknown)":  "3 in 600ms true",
	})
}

func TestAWaitThatIsToldLateHasItsHolder(t *testing.T) {
	trace := Parse(t, `
		chunk end=100ms graph
		90ms release lock=mu g=1 stack=main.hold
		chunk end=200ms graph final
		100ms contend lock=mu g=2 stack=main.visit span=80ms
		110ms enter lock=mu g=2`)
	Equal(t, "holders", trace.Rows(t, "holder").Code(), []string{"main.hold"})
	Equal(t, "the wait", trace.Totals(t).Nanos, 90e6)
}
