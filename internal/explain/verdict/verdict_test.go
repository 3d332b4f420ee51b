package verdict_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func reportOn(t *testing.T, text string, f query.Filter) *verdict.Report {
	t.Helper()
	c := verdict.NewCollector()
	totals, err := Parse(t, text).Analyze(f, c.Observers()...)
	Check(t, err)
	return c.Report(totals, f)
}

// rounds repeats text in each 20 ms of a second. %[1]d is the start of the round, and %[2]d its middle.
func rounds(text string) string {
	var all strings.Builder
	for at := 0; at < 1000; at += 20 {
		fmt.Fprintf(&all, text+"\n", at, at+10)
	}
	return all.String()
}

const (
	head = "chunk end=1s final causes paths cores=4 cpu=100ms cpu-waits\ngoroutine 1 request=put\n"

	// An applier waits for a compaction for half of the time.
	compaction = `%[1]dms contend lock=mu g=2 stack=main.apply:5
		%[2]dms activity lock=mu g=3 stack=main.compact:21 holder=main.compact:22 text=syscall span=10ms
		%[2]dms release lock=mu g=3 stack=main.compact:22
		%[2]dms enter lock=mu g=2`

	// Each put takes 20 ms, of which 5 ms pass through the lock.
	throughTheLock = `
		%[2]dms path g=1 value=20ms span=20ms
		%[2]dms step stack=main.validate:40 text=running span=15ms
		%[2]dms through lock=mu stack=main.apply:5 holder=main.compact:22
		%[2]dms step stack=main.compact:21 holder=main.put:31 text=syscall span=5ms value=1`
	besideTheLock = `
		%[2]dms path g=1 value=20ms span=20ms
		%[2]dms step stack=main.fetch:50 holder=main.put:31 text=network span=20ms`
	puts = "1s requests text=put value=50 span=1s\n1s peak value=1\n1s peak text=put value=1\n"

	// A cart's holder waits for the ledger.
	layers = `%[1]dms contend lock=cart g=4 stack=main.checkout:10
		%[1]dms contend lock=cart g=5 stack=main.checkout:10
		%[1]dms contend lock=ledger g=2 stack=main.book:20
		%[2]dms release lock=ledger g=3 stack=main.audit:30
		%[2]dms enter lock=ledger g=2
		%[2]dms release lock=cart g=2 stack=main.checkout:12
		%[2]dms enter lock=cart g=4
		%[2]dms release lock=cart g=4 stack=main.checkout:12
		%[2]dms enter lock=cart g=5`

	library = `stack logging
		frame lib.(*Logger).Print package=example.com/lib module=example.com/lib version=v1.0.0 file=log.go line=8
		frame main.serve package=main file=main.go line=15
		stack flushing
		frame lib.flush package=example.com/lib module=example.com/lib version=v1.0.0 file=log.go line=30
		`
)

func behind(holder string) string {
	return rounds("%[1]dms contend lock=mu g=2 stack=main.get:5\n%[2]dms release lock=mu g=3 stack=" + holder +
		"\n%[2]dms enter lock=mu g=2")
}

func TestVerdicts(t *testing.T) {
	computing := rounds(strings.Replace(compaction, "syscall", "running", 1))
	const crowded = "chunk end=1s final causes cores=2 cpu=500ms cpu-waits "
	for _, c := range []struct {
		name, trace string
		kind        verdict.Kind
		want        []string
	}{
		{"requests wait through an applier", head + rounds(compaction+throughTheLock) + puts, verdict.Fix, []string{
			"Fix main.compact (main.go:21): it keeps mu while it is in a system call.",
			"put spends 25% of its time waiting for it.", "up to 1.3x the requests", "Buffer or batch the I/O",
		}},
		{"only the background waits", head + rounds(compaction+besideTheLock) + puts, verdict.Fix,
			[]string{"No request was seen to wait for it.", "main.apply spends 51%"}},
		{"requests that were not recorded may wait", head + "omission requests package=grpc\n" +
			rounds(compaction+besideTheLock) + puts, verdict.Fix, []string{"main.apply spends 51%"}},
		{"a pool that was not recorded may be full", head + "omission pools package=semaphore\n" +
			rounds(besideTheLock) + puts, verdict.Unclear, []string{"it lacks the pools of semaphore"}},
		{"one health check hides nothing", head + rounds(compaction) + "1s requests text=ping value=1 span=1ms",
			verdict.Fix, []string{"main.apply spends 51%", "up to 2.0x"}},
		{"the time goes elsewhere", head + rounds(besideTheLock) + puts, verdict.AllClear, []string{
			"no contention", "put spends 100% of its time waiting in main.put for a goroutine that is on the network",
		}},
		{"goroutines are blocked", head + "1s found g=2 stack=main.throttle:9 text=select value=39", verdict.AllClear,
			[]string{"40 goroutines on a channel in main.throttle (main.go:9)"}},
		{"a test has timed out", head + `1s found g=2 stack=main.idle:3 text=select value=9
			1s found g=3 stack=main.await:8,testing.tRunner text=Cond
			1s found g=4 stack=testing.(*M).startAlarm.func1 text=running`, verdict.Hang,
			[]string{"A test timed out", "It had 1 goroutine on a Cond in main.await"}},
		{"the inner lock is the one to fix", head + rounds(layers), verdict.Fix, []string{"Fix main.audit", "ledger"}},
		{"a library's line", head + library + behind("logging"), verdict.Fix,
			[]string{"Fix main.serve (main.go:15): through lib.(*Logger).Print", "inside a library", "is behind 100%"}},
		{"a library's own goroutine", head + library + behind("flushing"), verdict.Fix,
			[]string{"Look at lib.flush (log.go:30), in a dependency", "look for a setting"}},
		{"a transaction's end", head + behind("main.(*Tx).End:70,main.export:12"), verdict.Fix,
			[]string{"Fix main.export (main.go:12): through main.(*Tx).End"}},
		{"the CPUs are full", "chunk end=1s final causes cores=2 cpu=2s cpu-waits\n" + computing, verdict.CPUs,
			[]string{"own work takes 100% of them", "also wait for mu, but without that they would be no faster"}},
		{"neighbours take the CPUs", crowded + "run-queue=1500ms\n" + computing, verdict.CPUs, []string{"for 75%"}},
		{"a quota stops the program", crowded + "quota=500 throttled=500ms\n" + computing, verdict.CPUs,
			[]string{"quota", "for 50% of the time that they wanted a CPU"}},
		{"neighbours do not slow a holder's I/O",
			"chunk end=1s final causes cores=8 cpu=500ms cpu-waits run-queue=600ms\n" + rounds(compaction),
			verdict.Fix, []string{"Fix main.compact"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := reportOn(t, c.trace, query.Filter{}).Verdict
			Equal(t, "kind", v.Kind, c.kind)
			Contains(t, strings.Join([]string{v.Headline, v.Cost, v.Gain, v.Advice, v.Evidence}, " "), c.want...)
		})
	}
}

func TestAPoolWhoseLimitIsALockComesAfterThat(t *testing.T) {
	// The pool has more waiting. But the lock is always held, and the same goroutines need both.
	var text strings.Builder
	for at := 0; at < 1000; at += 10 {
		fmt.Fprintf(&text, `%[1]dms contend lock=mu g=%[3]d stack=main.w
			%[2]dms release lock=mu g=9 stack=main.slow
			%[2]dms enter lock=mu g=%[3]d
			%[2]dms returned lock=db g=8 stack=main.query text=pool span=10ms
			%[2]dms queued lock=db g=%[4]d stack=main.w text=pool span=10ms
			%[2]dms queued lock=db g=4 stack=main.w text=pool span=5ms
			`, at, at+10, 2+at/10%2, 3-at/10%2)
	}
	r := reportOn(t, head+text.String(), query.Filter{})
	limits := []string{r.Locks[0].Limit, r.Queues[0].Limit}
	Equal(t, "each names the other", slices.Equal(limits, []string{"db", "mu"}), false)
	Equal(t, "the second finding defers to the first", r.Findings[1].Inner, r.Findings[0].Lock)
}

func TestAnOuterLockGetsNoAdviceOfItsOwn(t *testing.T) {
	var got []string
	for _, f := range reportOn(t, head+rounds(layers), query.Filter{}).Findings {
		got = append(got, fmt.Sprint(f.Kind, " ", f.Lock, " ", f.Inner))
	}
	Equal(t, "findings", got, []string{"long-holder ledger ", "holder-blocked cart ledger"})
}

func TestAFilterChangesNoGain(t *testing.T) {
	gains := func(f query.Filter) map[string][2]float64 {
		all := map[string][2]float64{}
		for _, l := range reportOn(t, head+rounds(layers), f).Locks {
			all[l.Name] = [2]float64{l.Ratio, l.WaiterRatio}
		}
		return all
	}
	whole := gains(query.Filter{})
	Equal(t, "it has a gain", whole["ledger"][0] > 1.5, true)
	Equal(t, "by lock", gains(query.Filter{Lock: "ledger"}), map[string][2]float64{"ledger": whole["ledger"]})
	Equal(t, "by function", gains(query.Filter{Function: "main.book"})["ledger"], whole["ledger"])
}

func TestTwoLimitsNeverNameEachOther(t *testing.T) {
	// The same goroutines wait for a nearly all of the time, and for b much of it.
	var text strings.Builder
	for at := 0; at < 1000; at += 10 {
		fmt.Fprintf(&text, `%[1]dms contend lock=a g=%[4]d stack=main.w
			%[1]dms contend lock=b g=%[5]d stack=main.w
			%[2]dms release lock=b g=8 stack=main.second
			%[2]dms enter lock=b g=%[5]d
			%[3]dms release lock=a g=9 stack=main.first
			%[3]dms enter lock=a g=%[4]d
			`, at, at+7, at+9, 2+at/10%2, 3-at/10%2)
	}
	locks := reportOn(t, head+text.String(), query.Filter{}).Locks
	Equal(t, "limits", []string{locks[0].Limit, locks[1].Limit, locks[1].LimitedBy}, []string{"b", "", "a"})
}

func TestALongWaitIsNoEvidenceOfShortHolds(t *testing.T) {
	// Each sample says only that its hold was not seen to be long.
	var text strings.Builder
	for at := range 1000 {
		fmt.Fprintf(&text, `%[1]dms contend lock=mu g=2 stack=main.w thinned
			%[1]d800us release lock=mu g=3 stack=main.h thinned
			%[1]d800us enter lock=mu g=2 thinned span=800us
			`, at)
	}
	findings := reportOn(t, head+text.String(), query.Filter{}).Findings
	Equal(t, "the finding", findings[0].Kind, explain.SeveralHolders)
}

func TestAPathAddsUpToTheTimeOfItsRequests(t *testing.T) {
	r := reportOn(t, head+rounds(compaction+throughTheLock)+puts, query.Filter{}).Requests[0]
	var rows []string
	for _, row := range r.Path {
		rows = append(rows, fmt.Sprint(row.WaitsIn, "|", row.Lock, "|", row.Through, "|", row.Cause, "|", row.Line, "|",
			row.Nanos))
	}
	Equal(t, "rows", rows, []string{
		"|||cpu|main.validate main.go:40|750000000",
		"main.put|mu|main.apply|syscall|main.compact main.go:21|250000000",
	})
	Equal(t, "waiting, and the tail", []int64{r.Nanos, r.Tail.Total, r.Tail.Nanos}, []int64{250e6, 20e6, 5e6})
	Equal(t, "the steps of a slow one", []int64{r.Slow[0].Steps[0].Nanos, r.Slow[0].Steps[1].Nanos}, []int64{15e6, 5e6})
}

func TestModeAllCannotSeeTheNextLimitIfPoolsWereNotRecorded(t *testing.T) {
	all := strings.Replace(head, "final", "final all", 1)
	Contains(t, reportOn(t, all+rounds(compaction), query.Filter{}).Verdict.Gain, "gains about")
	omitting := all + "omission pools package=semaphore\n"
	Contains(t, reportOn(t, omitting+rounds(compaction), query.Filter{}).Verdict.Gain, "gains up to")
}
