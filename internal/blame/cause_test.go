package blame_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestCauses(t *testing.T) {
	for _, c := range []struct {
		name, trace string
		want        Rows
	}{
		{"a long hold is divided in order, so a late waiter gets only the end", `
			0ms contend lock=mu g=2 stack=early
			30ms activity lock=mu g=1 stack=main.hash,h holder=h text=running span=30ms
			40ms contend lock=mu g=3 stack=late
			50ms activity lock=mu g=1 stack=main.nap,h holder=h text=sleep span=20ms
			50ms release lock=mu g=1 stack=h
			50ms enter lock=mu g=2
			50ms release lock=mu g=2 stack=early
			50ms enter lock=mu g=3`,
			Rows{"early cpu main.hash": 30 * ms, "early sleep main.nap": 20 * ms, "late sleep main.nap": 10 * ms}},
		{"what came before the waiter does not count", `
			30ms activity lock=mu g=1 stack=main.hash holder=h text=running span=30ms
			40ms contend lock=mu g=2 stack=w
			50ms activity lock=mu g=1 stack=main.nap holder=h text=sleep span=20ms
			50ms release lock=mu g=1 stack=h
			52ms enter lock=mu g=2`,
			Rows{"w sleep main.nap": 10 * ms, "w (handoff) (handoff)": 2 * ms}},
		{"time that samples do not cover is unknown", `
			0ms contend lock=mu g=2 stack=w
			100ms activity lock=mu g=1 stack=main.read holder=h text=network span=30ms
			100ms release lock=mu g=1 stack=h
			100ms enter lock=mu g=2`,
			Rows{"w (unknown) (unknown)": 70 * ms, "w network main.read": 30 * ms}},
		{"short holds borrow the latest sample of their holder, or else the first", `
			0us contend lock=mu g=2 stack=w
			100us release lock=mu g=1 stack=h
			100us enter lock=mu g=2
			2ms activity lock=mu g=1 stack=main.encode holder=h text=running span=2ms weighted
			4ms activity lock=mu g=1 stack=main.write holder=h text=syscall span=2ms weighted
			5000us contend lock=mu g=2 stack=w
			5050us release lock=mu g=1 stack=h
			5070us release lock=mu g=3 stack=other
			5070us enter lock=mu g=2`,
			Rows{"w cpu main.encode": ms / 10, "w syscall main.write": ms / 20, "w (unknown) (unknown)": ms / 50}},
		{"a short hold does not borrow from a long one, if it has a choice", `
			0us contend lock=mu g=2 stack=first
			50us activity lock=mu g=1 stack=main.add holder=h text=running span=50us
			50us release lock=mu g=1 stack=h
			50us enter lock=mu g=2
			1ms contend lock=mu g=2 stack=second
			5ms activity lock=mu g=1 stack=main.flush holder=h text=syscall span=4ms
			5ms release lock=mu g=1 stack=h
			5ms enter lock=mu g=2
			6000us contend lock=mu g=2 stack=third
			6050us release lock=mu g=1 stack=h
			6050us enter lock=mu g=2`,
			Rows{"first cpu main.add": ms / 20, "second syscall main.flush": 4 * ms, "third cpu main.add": ms / 20}},
		{"a cause passes through a chain", `
			0ms contend lock=outer g=3 stack=w
			0ms contend lock=inner g=2 stack=middle
			20ms activity lock=inner g=1 stack=runtime.cgocall,main.callC holder=h text=cgo span=20ms
			20ms release lock=inner g=1 stack=h
			20ms enter lock=inner g=2
			25ms activity lock=outer g=2 stack=middle holder=middle text=lock span=20ms value=5ms
			25ms activity lock=outer g=2 stack=main.after holder=middle text=runnable span=5ms
			25ms release lock=outer g=2 stack=middle
			25ms enter lock=outer g=3`,
			Rows{"w cgo main.callC": 20 * ms, "w runnable main.after": 5 * ms, "middle cgo main.callC": 20 * ms}},
		{"readers share, each with its own cause", `
			0ms contend lock=mu g=3 stack=w
			0ms claim lock=mu g=3
			20ms activity lock=mu g=1 stack=runtime.gcAssistAlloc,main.grow holder=a text=running span=20ms
			20ms activity lock=mu g=2 stack=sync.(*Cond).Wait,main.ask holder=b text=Cond span=20ms
			20ms release lock=mu g=1 stack=a read
			20ms release lock=mu g=2 stack=b read
			20ms enter lock=mu g=3`,
			Rows{"w gc main.grow": 10 * ms, "w sync main.ask": 10 * ms}},
	} {
		Equal(t, c.name, Parse(t, "chunk final causes\n"+c.trace).Rows(t, "waiter,cause,cause-func"), c.want)
	}
}

// Each hold computes, sleeps and is in a system call, for so many microseconds. The ticks are 1 to 3 ms apart.
func TestCausesAreTrueHoweverManyTicksAHoldHas(t *testing.T) {
	doings := []string{"runnable", "sleep", "syscall"}
	for _, lengths := range [][]int{
		{200, 100, 100}, {1100, 0, 900}, {500, 2000, 500}, {1000, 1000, 1000}, {900, 3500, 1500}, {1000, 8000, 1000},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		text.WriteString("chunk final causes graph\n0us contend lock=mu g=2 stack=w\n")
		now, tick, gap := 0, 1000, 1000
		for now < 8e6 {
			began := now
			for i, length := range lengths {
				now += length
				if tick > now {
					continue
				}
				for ; tick <= now; tick += gap {
					fmt.Fprintf(&text, "%dus tick span=%dus\n", tick, gap)
					gap = 1000 + random.IntN(2000)
				}
				fmt.Fprintf(&text, "%dus span g=1 stack=h text=%s span=%dus\n", now, doings[i], length)
			}
			fmt.Fprintf(&text, "%dus release lock=mu g=1 stack=h\n", now)
			fmt.Fprintf(&text, "%dus held lock=mu g=1 stack=h span=%dus\n", now, now-began)
		}
		fmt.Fprintf(&text, "%dus enter lock=mu g=2\n", now)
		rows := Parse(t, text.String()).Rows(t, "cause")
		for i, length := range lengths {
			got := 100 * float64(rows[doings[i]].Microseconds()) / float64(now)
			want := 100 * float64(length) / float64(lengths[0]+lengths[1]+lengths[2])
			if math.Abs(got-want) > 5 {
				t.Errorf("%v: %s has %.1f%%, want %.1f%%", lengths, doings[i], got, want)
			}
		}
	}
}

func TestASignalThatLandsAfterItsHoldIsMadeUpForByOneThatCameEarly(t *testing.T) {
	trace := Parse(t, `chunk final causes graph
		95us tick span=95us
		102us span g=1 stack=main.first,h text=running span=102us
		110us held lock=mu g=1 stack=h span=10us weighted
		1105us tick span=1010us
		1108us span g=1 stack=main.last,h text=running span=1006us
		1110us held lock=mu g=1 stack=h span=10us weighted
		2108us tick span=1003us
		2110us held lock=mu g=1 stack=h span=10us weighted
		2112us span g=1 stack=main.outside text=running span=1004us
		3000us contend lock=mu g=2 stack=w
		3010us release lock=mu g=1 stack=h
		3010us enter lock=mu g=2`)
	Equal(t, "the cause of a hold that borrows it", trace.Rows(t, "cause-func"), Rows{"main.first": ms / 100})
}

func TestAWrapperIsNeverNamed(t *testing.T) {
	trace := Parse(t, `
		stack take
		frame main.(*Guard).Acquire line=3 package=main
		fact wraps
		frame main.enter line=7 package=main
		fact wraps
		frame example.com/lib.Get line=9 package=example.com/lib
		frame main.serve line=20 package=main
		0ms contend lock=mu g=2 stack=take
		9ms release lock=mu g=1 stack=main.(*Mutex).Unlock,main.put
		9ms enter lock=mu g=2`)
	Equal(t, "callers", trace.Rows(t, "waiter,waiter-own,holder"), Rows{"lib.Get main.serve main.put": 9 * ms})
}

func queueRows(t *testing.T, text, by string) Rows {
	tree := query.NewTree(query.By(by), query.Measure{})
	totals := Parse(t, text).Totals(t, tree.QueueObserver())
	Equal(t, "waiting for locks, and in queues", []int64{totals.Nanos, totals.Queued}, []int64{0, tree.Root.Nanos})
	rows := Rows{}
	for _, leaf := range tree.Root.Leaves() {
		rows[strings.Join(leaf.Keys(), " ")] = time.Duration(leaf.Nanos)
	}
	return rows
}

func TestThoseWhoHaveAPoolShareItsWaiting(t *testing.T) {
	// The hog is heard of only in a later chunk, when nobody waits any more.
	Equal(t, "holders", queueRows(t, `
		chunk end=50ms
		20ms returned lock=db g=1 stack=database/sql.(*Tx).Commit,main.quick text=pool span=20ms
		20ms queued lock=db g=3 stack=main.ask text=pool span=10ms
		chunk end=1s final
		900ms returned lock=db g=2 stack=main.hog text=pool span=900ms`, "kind,holder"),
		Rows{"pool main.quick": 5 * ms, "pool main.hog": 5 * ms})
}

func TestAnOpenWaitInAQueueCountsOnce(t *testing.T) {
	Equal(t, "holders", queueRows(t, `
		chunk end=50ms
		10ms queued lock=jobs g=1 stack=main.a text=backlog open
		20ms queued lock=jobs g=2 stack=main.b text=backlog open
		chunk end=100ms final
		50ms queued lock=jobs g=2 stack=main.b text=backlog span=30ms open
		60ms returned lock=jobs g=3 stack=main.work text=backlog span=50ms
		60ms queued lock=jobs g=1 stack=main.a text=backlog span=50ms`, "waiter,holder"),
		Rows{"main.a main.work": 50 * ms, "main.b main.work": 40 * ms, "main.b (unknown)": 40 * ms})
}
