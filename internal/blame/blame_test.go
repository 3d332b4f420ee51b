package blame_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const ms = time.Millisecond

// each repeats a line, with the numbers from first to last for its %d.
func each(first, last int, line string) (lines string) {
	for i := first; i <= last; i++ {
		lines += strings.ReplaceAll(line, "%d", fmt.Sprint(i)) + "\n"
	}
	return lines
}

const chain = `
	0ms contend lock=outer g=1 stack=victim
	10ms contend lock=inner g=2 stack=middle
	40ms release lock=inner g=3 stack=culprit
	42ms enter lock=inner g=2
	50ms release lock=outer g=2 stack=middle
	51ms enter lock=outer g=1`

const tenants = `
	goroutine 1 label:tenant=a
	goroutine 2 label:tenant=b
	0ms mark text=warm
	0ms contend lock=mu g=2 stack=x.get:5,main.main:9
	30ms release lock=mu g=1 stack=x.put:7
	30ms enter lock=mu g=2
	40ms mark text=hot
	40ms contend lock=mu#2 g=1 stack=sync.(*Cond).Wait:1,y.get:6 read
	50ms release lock=mu#2 g=3 stack=x.put:8
	50ms enter lock=mu#2 g=1 read`

var blameCases = []struct {
	name, by, trace string
	want            Rows
}{
	{"five holders queue", "holder", each(2, 5, "0ms contend lock=mu g=%d stack=w") + `
		100ms release lock=mu g=1 stack=h1
		100ms enter lock=mu g=2
		200ms release lock=mu g=2 stack=h2
		200ms enter lock=mu g=3
		300ms release lock=mu g=3 stack=h3
		300ms enter lock=mu g=4
		400ms release lock=mu g=4 stack=h4
		400ms enter lock=mu g=5`,
		Rows{"h1": 400 * ms, "h2": 300 * ms, "h3": 200 * ms, "h4": 100 * ms}},
	{"a barger pays for its hold and not for the free time", "holder", `
		0ms contend lock=mu g=2 stack=w
		10ms release lock=mu g=1 stack=first
		15ms enter lock=mu g=3
		35ms release lock=mu g=3 stack=barger
		36ms enter lock=mu g=2`,
		Rows{"first": 10 * ms, "barger": 20 * ms, "(handoff)": 6 * ms}},
	{"a slow reader behind an instant writer", "holder,mode", "0ms contend lock=rw g=2 stack=w\n" +
		each(10, 29, "10ms contend lock=rw g=%d stack=r read") + `
		100ms release lock=rw g=1 stack=slow read
		100ms enter lock=rw g=2
		101ms release lock=rw g=2 stack=writer
		` + each(10, 29, "102ms enter lock=rw g=%d read"),
		Rows{"slow write": 100 * ms, "slow read": 1800 * ms, "writer read": 20 * ms, "(handoff) read": 20 * ms}},
	{"readers share, and drop out", "holder", `
		0ms contend lock=rw g=3 stack=w
		40ms release lock=rw g=1 stack=short read
		100ms release lock=rw g=2 stack=long read
		101ms enter lock=rw g=3`,
		Rows{"short": 20 * ms, "long": 80 * ms, "(handoff)": ms}},
	{"readers woken together do not blame each other", "holder", `
		0ms contend lock=rw g=2 stack=r read
		0ms contend lock=rw g=3 stack=r read
		10ms release lock=rw g=1 stack=writer
		11ms enter lock=rw g=2 read
		15ms release lock=rw g=2 stack=r read
		20ms enter lock=rw g=3 read`,
		Rows{"writer": 20 * ms, "(handoff)": 11 * ms}},
	{"a writer that is slow to wake is not the readers' fault", "holder", `
		0ms contend lock=rw g=2 stack=w
		10ms release lock=rw g=1 stack=writer
		30ms claim lock=rw g=2
		35ms release lock=rw g=3 stack=reader read
		35ms enter lock=rw g=2`,
		Rows{"writer": 10 * ms, "(handoff)": 20 * ms, "reader": 5 * ms}},
	{"a chain", "lock,holder,root", chain, Rows{
		"outer middle middle":       18 * ms,
		"outer middle culprit":      30 * ms,
		"outer middle (handoff)":    2 * ms,
		"outer (handoff) (handoff)": ms,
		"inner culprit culprit":     30 * ms, "inner (handoff) (handoff)": 2 * ms,
	}},
	{"a holder asleep on a channel", "root", `
		0ms contend lock=mu g=1 stack=w
		30ms sleep g=2 stack=runtime.chanrecv1,receive text="chan receive" span=25ms
		40ms release lock=mu g=2 stack=h
		40ms enter lock=mu g=1`,
		Rows{"h": 15 * ms, "receive (chan receive)": 25 * ms}},
	{"a cycle ends the chain", "lock,holder", `chunk end=100ms all final
		0ms enter lock=a g=1 stack=one
		0ms enter lock=b g=2 stack=two
		10ms contend lock=b g=1 stack=one
		20ms contend lock=a g=2 stack=two`,
		Rows{"a one": 80 * ms, "b two": 90 * ms}},
	{"a spin", "holder", "0ms contend lock=mu g=1 stack=w\n1ms enter lock=mu g=1 spin", Rows{"(spin)": ms}},
	{"a second is no spin", "holder", "0ms contend lock=mu g=1 stack=w\n1s enter lock=mu g=1",
		Rows{"(unknown)": time.Second}},
	{"nor is a wait for a lock that the recorder forgot", "holder", `
		0ms contend lock=mu g=1 stack=w
		1ms retire lock=mu
		2ms enter lock=mu g=1`,
		Rows{"(unknown)": 2 * ms}},
	{
		"an open wait counts to the end",
		"holder",
		"chunk end=70ms\n20ms contend lock=mu g=1 stack=w",
		Rows{"(unknown)": 50 * ms},
	},
	{"the holder is the releasing call", "holder", `chunk all final
		0ms enter lock=mu g=1 stack=locker
		1ms contend lock=mu g=2 stack=w
		9ms release lock=mu g=3 stack=unlocker
		9ms enter lock=mu g=2`,
		Rows{"unlocker": 8 * ms}},
	{"a trace that begins in mid-wait invents nothing", "holder", `chunk index=7 start=1s final
		1s contend lock=mu g=2 stack=w span=900ms
		1010ms release lock=mu g=1 stack=h
		1010ms enter lock=mu g=2
		1020ms enter lock=mu g=3`,
		Rows{"h": 10 * ms}},
	{"a wait over three chunks", "holder", `chunk end=10ms
		5ms contend lock=mu g=2 stack=w
		chunk end=20ms
		10ms contend lock=mu g=2 stack=w span=5ms
		chunk final
		20ms contend lock=mu g=2 stack=w span=15ms
		25ms release lock=mu g=1 stack=h
		25ms enter lock=mu g=2`,
		Rows{"h": 20 * ms}},
	{"a wait that the next chunk lacks is no phantom", "holder", `chunk end=10ms
		5ms contend lock=mu g=2 stack=w
		chunk end=9s final`,
		Rows{"(unknown)": 5 * ms}},
	{"lost events blame nobody", "holder", `
		0ms contend lock=mu g=2 stack=w
		10ms lost span=20ms value=9
		35ms release lock=mu g=1 stack=h
		35ms enter lock=mu g=2`,
		Rows{"(unknown)": 30 * ms, "h": 5 * ms}},
	{"a weighted wait stands for its cell", "holder", `
		0us contend lock=mu g=2 stack=w thinned
		500us release lock=mu g=1 stack=h thinned
		500us enter lock=mu g=2 span=5us thinned weighted`,
		Rows{"h": 500 * time.Microsecond}},
	{"a weighted wait is not mistaken for the next, which begins at its point", "waiter", `
		0us contend lock=mu g=2 stack=short thinned
		500us contend lock=mu g=2 stack=long thinned
		500us release lock=mu g=1 stack=h thinned
		500us enter lock=mu g=2 span=5us thinned weighted
		2500us release lock=mu g=1 stack=h thinned
		2500us enter lock=mu g=2 span=2ms thinned`,
		Rows{"short": 500 * time.Microsecond, "long": 2 * ms}},
	{"a thinned wait may seem to begin inside the one before", "lock,holder", `
		0ms contend lock=calm g=2 stack=w
		9ms contend lock=hot g=2 stack=w thinned
		9500us release lock=calm g=1 stack=h
		9500us enter lock=calm g=2
		12ms release lock=hot g=3 stack=k thinned
		12ms enter lock=hot g=2 span=2ms thinned`,
		Rows{"calm h": 9500 * time.Microsecond, "hot k": 2 * ms}},
	{"a thinned holder may have waited before it held", "lock,holder,root", `
		0us contend lock=hot g=2 stack=w thinned
		100us contend lock=calm g=1 stack=h
		300us release lock=calm g=3 stack=innocent
		300us enter lock=calm g=1
		500us release lock=hot g=1 stack=h thinned
		500us enter lock=hot g=2 span=500us thinned`,
		Rows{"hot h h": 500 * time.Microsecond, "calm innocent innocent": 200 * time.Microsecond}},
	{"labels", "holder-label:tenant,waiter-label:tenant", tenants, Rows{"a b": 30 * ms, "(none) a": 10 * ms}},
	{
		"places",
		"instance,phase,package,waiter,holder-line",
		tenants,
		Rows{"mu#1 warm x x.get x.put x.go:7": 30 * ms, "mu#2 hot y y.get x.put x.go:8": 10 * ms},
	},
	{
		"goroutines and stacks",
		"holder-goroutine,waiter-goroutine,waiter-stack",
		tenants,
		Rows{"1 2 main.main:9;x.get:5": 30 * ms, "3 1 y.get:6;sync.(*Cond).Wait:1": 10 * ms},
	},
	{"processes share no IDs", "process,holder", `chunk stream=1 end=9ms
		process name=a pid=1
		0ms contend lock=mu g=2 stack=w
		chunk stream=2 final
		process name=a pid=1
		0ms contend lock=mu g=2 stack=w
		4ms release lock=mu g=1 stack=h
		4ms enter lock=mu g=2`,
		Rows{"a[1] (unknown)": 9 * ms, "2 h": 4 * ms}}, // Rows cuts "a[1]/2" as it does a path
}

func TestBlame(t *testing.T) {
	for _, c := range blameCases {
		t.Run(c.name, func(t *testing.T) { Equal(t, c.by, Parse(t, c.trace).Rows(t, c.by), c.want) })
	}
}

func TestManyWaitersBehindOneHold(t *testing.T) {
	var held int64
	totals := Parse(t, each(2, 101, "0ms contend lock=rw g=%d stack=r read")+
		"10ms release lock=rw g=1 stack=h\n"+each(2, 101, "10ms enter lock=rw g=%d read")).
		Totals(t, query.Observer{Hold: func(h *blame.Hold) { held += h.End - h.Start }})
	Equal(t, "waiting, waits and holding", []int64{totals.Nanos, int64(totals.Waits), held}, []int64{1e9, 100, 1e7})
}

func TestALongChainIsPooledAndKeepsItsTotals(t *testing.T) {
	text := "0 contend lock=outer g=1 stack=victim\n0 contend lock=inner g=2 stack=middle\n"
	for i := range 1000 {
		text += fmt.Sprintf("%dms release lock=inner g=3 stack=h%d\n%dms enter lock=inner g=%d\n",
			4*i+3, i%2, 4*i+4, 3-i/999)
	}
	text += "4s release lock=outer g=2 stack=middle\n4s enter lock=outer g=1"
	Equal(t, "roots", Parse(t, text).Rows(t, "root", query.Filter{Lock: "outer"}), Rows{
		"h0":        1500 * ms,
		"h1":        1500 * ms,
		"(handoff)": 1000 * ms,
	})
}

func TestTotals(t *testing.T) {
	totals := Parse(t, `chunk end=20ms
		0ms contend lock=mu g=2 stack=w
		8ms pause text=GC span=3ms value=1
		9ms release lock=mu g=1 stack=h
		10ms enter lock=mu g=2 value=1ms
		chunk index=3 before=44 start=50ms end=60ms final
		55ms contend lock=mu g=2 stack=w`).Totals(t)
	totals.Processes = nil
	totals.Samples = nil
	Equal(t, "totals", *totals, query.Totals{
		Nanos: 15e6, Waits: 2, OpenWaits: 1, Runnable: 1e6, Paused: 3e6,
		Coverage: blame.Coverage{End: 60e6, Recorded: 30e6, Events: 5, Lost: 40, Truncated: true},
	})
}
