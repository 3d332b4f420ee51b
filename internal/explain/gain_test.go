package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// turns has goroutines 1 and 2 take turns for a second. In each 20 ms the first waits for
// the lock a for 10 ms, and then does whatever more says.
func turns(more func(at int) string) string {
	var text strings.Builder
	for at := 0; at < 1000; at += 20 {
		fmt.Fprintf(&text, "%dms contend lock=a g=1 stack=w\n", at)
		fmt.Fprintf(&text, "%dms release lock=a g=2 stack=h\n%[1]dms enter lock=a g=1\n", at+10)
		text.WriteString(more(at + 10))
	}
	return text.String()
}

func TestGain(t *testing.T) {
	nothing := func(int) string { return "" }
	useB := func(at int) string {
		return fmt.Sprintf("%dms enter lock=b g=1 stack=x\n%dms release lock=b g=1 stack=x\n", at, at+10)
	}
	othersUseB := func(at int) string { return strings.ReplaceAll(useB(at), "g=1", "g=3") }
	const idle = "chunk end=1s final causes cores=4 cpu=100ms\n"
	const served = "goroutine 1 request=order\n"
	for _, c := range []struct {
		name, trace string
		want        string
	}{
		{"half the time is waiting", idle + turns(nothing), "2.02 load"},
		{"few cores are free", "chunk end=1s final causes cores=4 cpu=3200ms\n" + turns(nothing), "1.25 cpu"},
		{"spinning is not work", "chunk end=1s final causes cores=4 cpu=4s overhead=3s\n" + turns(nothing),
			"2.02 load"},
		{"the next lock is half busy", "chunk end=1s final all cores=4 cpu=100ms\n" + turns(useB), "2.02 b"},
		{"a busy lock of other work is no limit", "chunk end=1s final all cores=4 cpu=100ms\n" + turns(othersUseB),
			"2.02 load"},
		{"the CPU time is not known", "chunk end=1s final\n" + turns(nothing), "0 "},
		{"without paths, requests may wait through others",
			idle + turns(nothing) + "1s requests text=order value=50 span=1s\n1s peak value=1", "2.02 load"},
		{"it is not known how much of the CPUs was free",
			"chunk end=1s final causes cores=4 cpu=2500ms\n" + turns(nothing),
			"0 "},
		{"it is known", "chunk end=1s final causes cores=4 cpu=2500ms cpu-waits\n" + turns(nothing), "1.6 cpu"},
		{"neighbours take much of the CPUs",
			"chunk end=1s final causes cores=4 cpu=1600ms cpu-waits run-queue=1600ms\n" + turns(nothing), "1.5 cpu"},
		{"a quota leaves two cores", "chunk end=1s final causes cores=4 cpu=1600ms cpu-waits quota=2000\n" +
			turns(nothing),
			"1.25 cpu"},
		{"requests come as fast as they are answered",
			idle + served + turns(nothing) + "1s requests text=order value=50 span=2s\n1s peak value=2\n" +
				"1s peak text=order value=2", "1.33 load"},
		{"it is not guessed how many more requests would come",
			idle + served + turns(nothing) + "1s requests text=order value=50 span=600ms\n1s peak value=9\n" +
				"1s peak text=order value=9", "6 load"},
	} {
		collector := explain.NewCollector()
		totals := Parse(t, c.trace).Totals(t, collector.Observer())
		g := collector.Overview(totals).Locks[0].Gain
		Equal(t, c.name, fmt.Sprint(g.Ratio, " ", g.Limit), c.want)
	}
}

func TestAnOuterLockIsNoLimitWhileItWaitsForTheInner(t *testing.T) {
	text := "chunk end=1s final causes cores=4 cpu=100ms\n"
	for at := 0; at < 1000; at += 20 {
		text += fmt.Sprintf(`%dms contend lock=outer g=1 stack=w
			%[1]dms contend lock=inner g=2 stack=middle
			%[2]dms release lock=inner g=3 stack=h
			%[2]dms enter lock=inner g=2
			%[2]dms release lock=outer g=2 stack=middle
			%[2]dms enter lock=outer g=1
			`, at, at+10)
	}
	collector := explain.NewCollector()
	inner := collector.Overview(Parse(t, text).Totals(t, collector.Observer())).Locks[0]
	Equal(t, "the lock, and its next limit", inner.Name+" "+inner.Limit, "inner load")
}

func TestTheSlowestRequestsHaveTheirOwnCulprit(t *testing.T) {
	c := explain.NewRequestCollector()
	totals := Parse(t, `chunk end=1s final
		goroutine usual id=1 request=get serial=1
		goroutine slow id=1 request=get serial=2
		0ms contend lock=often g=usual stack=w
		1ms release lock=often g=2 stack=main.touch
		1ms enter lock=often g=usual
		2ms finish g=usual value=2ms
		10ms contend lock=seldom g=slow stack=w
		90ms release lock=seldom g=2 stack=main.export
		90ms enter lock=seldom g=slow
		110ms finish g=slow value=100ms
		1s requests text=get value=99 span=198ms
		1s requests text=get value=1 span=100ms`).Totals(t, c.Observer())
	r := c.Requests(totals)[0]
	Equal(t, "figures", []int64{r.Count, r.Total, r.Nanos, r.P50, r.Tail.Total, r.Tail.Nanos},
		[]int64{100, 298e6, 81e6, 2e6, 100e6, 80e6})
	Equal(t, "culprit", r.Tail.Culprits[0].Lock+" "+r.Tail.Culprits[0].Holder.Function, "seldom main.export")
}

func TestNoiseFollowsTheVariationWithinATrace(t *testing.T) {
	seconds := slices.Repeat([]float64{1}, 4)
	isNoise := func(a, b []float64) bool {
		x := explain.Ratio(a, seconds)
		y := explain.Ratio(b, seconds)
		return max(x.Value-y.Value, y.Value-x.Value) <= explain.Noise(x, y)
	}
	Equal(t, "steady, and 20% more", isNoise([]float64{10, 10, 10, 10}, []float64{12, 12, 12, 12}), false)
	Equal(t, "bursts, and twice as much", isNoise([]float64{0, 30, 0, 10}, []float64{70, 0, 10, 0}), true)
	Equal(t, "one new stall", isNoise([]float64{1, 1, 1, 1}, []float64{1, 200, 1, 1}), false)
}

// Clients may spend most of their time outside the handlers.
func TestWaitingThatRequestsFeelIsNotCalledNothing(t *testing.T) {
	collector := explain.NewCollector()
	trace := "chunk end=1s final causes cores=4 cpu=3300ms\ngoroutine 1 request=order\n" +
		turns(func(int) string { return "" }) +
		"1s requests text=order value=50 span=1s\n1s peak value=40\n1s peak text=order value=40"
	g := collector.Overview(Parse(t, trace).Totals(t, collector.Observer())).Locks[0].Gain
	Equal(t, "the sentence", g.Sentence(),
		"order spends 50% of its time waiting for it. "+
			"A fix cuts that, and serves up to 1.2x the requests if more come, until the CPUs are full.")
}
