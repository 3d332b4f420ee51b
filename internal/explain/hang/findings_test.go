package hang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain/hang"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// stacks are places in a program whose source has been read.
const stacks = `
	stack getA
	frame main.get line=5 package=main file=m.go
	fact inside class=a since=5
	fact confined class=a
	stack beginA
	frame main.begin line=50 package=main file=m.go
	fact keeps class=a since=50
	fact released-by class="a=main.(*Tx).Close"
	stack viewing
	frame main.view line=63 package=main file=m.go
	fact defers class=main.(*Tx).Close since=61
	stack again
	frame main.get line=5 package=main file=m.go
	fact inside class=a since=5
	frame main.visit line=80 package=main file=m.go
	frame main.each line=72 package=main file=m.go
	fact inside class=a since=70
	stack rereading
	frame main.count line=90 package=main file=m.go
	fact inside class=a since=90
	fact reads class=a since=90
	frame main.list line=97 package=main file=m.go
	fact inside class=a since=95
	fact reads class=a since=95
	stack relocking
	frame main.pause line=103 package=main file=m.go
	fact lets-go class=a
	frame main.run line=112 package=main file=m.go
	fact inside class=a since=110
	stack closing
	frame runtime.gopark package=runtime
	frame sync.(*WaitGroup).Wait package=sync
	frame main.close line=12 package=main file=m.go
	fact inside class=a since=10
	stack napping
	frame runtime.gopark package=runtime
	frame sync.(*Cond).Wait package=sync
	frame main.nap line=22 package=main file=m.go
	fact inside class=a since=20
	stack readingB
	frame main.respond line=121 package=main file=m.go
	fact inside class=a since=120
	fact reads class=a since=120
	fact inside class=b since=121
	stack readingOn
	frame main.watch line=131 package=main file=m.go
	fact inside class=a since=130
	fact reads class=a since=130
	stack ab
	frame main.ab line=31 package=main file=m.go
	fact inside class=a since=30
	fact inside class=b since=31
	stack ba
	frame main.ba line=41 package=main file=m.go
	fact inside class=b since=40
	fact inside class=a since=41
`

func TestFindings(t *testing.T) {
	const waiter = "1ms contend lock=a g=2 stack=getA\n"
	const twice = "main.items:9,main.orders:17"
	const pool = `
		1ms queued lock=conns g=1 stack=main.items:9,main.orders:17 text=pool value=2 open
		1ms queued lock=conns g=2 stack=main.items:9,main.orders:17 text=pool value=2 open
		2ms queued lock=conns g=3 stack=main.orders:15 text=pool value=2 open`
	for _, c := range []struct {
		name, flags, trace, want string
		mentions                 []string
	}{
		{"a cycle, by inference", "", `
			1ms contend lock=b g=1 stack=ab
			2ms contend lock=a g=2 stack=ba
			1s found g=9 stack=main.main`,
			"deadlock inferred", []string{"main.ab (m.go:30) has a", "main.ba (m.go:40) has b"}},
		{"no inference without a look at the others", "", `
			1ms contend lock=b g=1 stack=ab
			2ms contend lock=a g=2 stack=ba`, "", nil},
		{"a holder that waits for its waiter", "", waiter + "1s found g=1 stack=closing\n1s found g=3 stack=napping",
			"stuck-holder inferred", []string{"main.close (m.go:10) took it", "WaitGroup", "m.go:12"}},
		{"several that fit", "", waiter + "1s found g=1 stack=closing value=2",
			"stuck-holder inferred", []string{"Several goroutines fit", "the 3"}},
		{"nobody that fits", "", waiter + "1s found g=3 stack=napping", "leaked-lock inferred", nil},
		{"a stack that is cut proves nothing", "", waiter + "1s found g=3 stack=main.walk:7 cut",
			"still-waiting inferred", []string{"not known", "main.walk"}},
		{"a lock that is handed on", "", "1ms contend lock=a g=2 stack=beginA\n1s found g=3 stack=main.main",
			"still-waiting inferred", []string{"not known", "main.main"}},
		{"a handle whose closing is deferred", "", `
			1ms contend lock=a g=2 stack=beginA
			1s found g=3 stack=main.main
			1s found g=4 stack=viewing`, "stuck-holder inferred", []string{"main.view (m.go:61) took it"}},
		{"two places fit", "", waiter + "1s found g=1 stack=closing\n1s found g=3 stack=ab",
			"still-waiting inferred", []string{"main.close", "main.ab"}},
		{"a callback locks again", "", "1ms contend lock=a g=2 stack=again\n1s found g=9 stack=main.main",
			"deadlock inferred", []string{"main.each (m.go:70) has a", "main.get (m.go:5)", "by way of main.visit"}},
		{"a reader reads again behind a writer", "", `
			1ms contend lock=a g=3 stack=getA
			2ms contend lock=a g=2 stack=rereading read
			1s found g=9 stack=main.main`, "deadlock inferred", []string{"A writer keeps readers out", "main.list"}},
		{"a function has let go of its caller's lock", "",
			"1ms contend lock=a g=2 stack=relocking\n1s found g=9 stack=main.main",
			"still-waiting inferred", nil},
		{"every holder of a pool waits for more", "", pool + `
			1s returned lock=conns g=1 stack=main.items:9,main.orders:17 text=pool value=1 open
			1s returned lock=conns g=2 stack=main.items:9,main.orders:17 text=pool value=1 open`,
			"deadlock", []string{"2 goroutines have all of it", "called from main.orders (main.go:17)"}},
		{"each took its first at the line where it waits", "", pool + `
			1s returned lock=conns g=1 stack=main.items:9,main.orders:17 holder=` + twice + ` text=pool open
			1s returned lock=conns g=2 stack=main.items:9,main.orders:17 holder=` + twice + ` text=pool open`,
			"deadlock", []string{"may have leaked it"}},
		{"one holder of a pool can go on", "", pool + `
			1s returned lock=conns g=1 stack=main.items:9,main.orders:17 text=pool value=1 open
			1s returned lock=conns g=7 stack=main.query:30 text=pool value=1 open`, "", nil},
		{"a function has returned with its connection, twice", "", pool + `
			1s returned lock=conns g=3 stack=main.orders:15 holder=main.gauges:40,main.orders:14 text=pool open
			1s returned lock=conns g=3 stack=main.orders:15 holder=main.gauges:40,main.orders:14 text=pool open`,
			"leaked-lock", []string{"Of the 2 in use it took 2"}},
		{"their takers have ended or come round", "", pool + `
			1s returned lock=conns g=3 stack=main.orders:15 holder=main.gauges:40,main.orders:18 text=pool value=1 open
			1s returned lock=conns g=8 holder=main.gauges:40,main.orders:18 text=pool value=1 open cut`,
			"leaked-lock", nil},
		{"a function may have returned its connection to its caller", "", pool + `
			1s returned lock=conns g=1 stack=main.orders:17 holder=main.begin:3,main.orders:16 text=pool open
			1s returned lock=conns g=2 stack=main.orders:17 holder=main.begin:3,main.orders:16 text=pool open`,
			"deadlock", nil},
		{"a leak does not empty a pool while another holder is at work", "", pool + `
			1s returned lock=conns g=7 stack=main.query:30 holder=main.query:29 text=pool value=1 open
			1s returned lock=conns g=8 holder=main.gauges:40 text=pool value=1 open cut`, "", nil},
		{"one of several readers is in a cycle", "", `
			1ms contend lock=a g=3 stack=getA
			2ms contend lock=b g=1 stack=readingB
			3ms contend lock=a g=2 stack=ba read
			1s found g=9 stack=readingOn`, "deadlock inferred", []string{"A writer keeps readers out", "main.respond"}},
		{"one holder of a pool is not known", "", pool + `
			1s returned lock=conns g=1 stack=main.items:9,main.orders:17 text=pool value=1 open`, "", nil},
		{"a lock that changes hands", "", waiter + `
			1s found g=1 stack=closing
			1900ms release lock=a g=1 stack=h`, "", nil},
		{"a holder that has ended", "all", "0s enter lock=a g=1 stack=main.add:3\n" + waiter + "5ms go-end g=1",
			"leaked-lock", []string{"main.add"}},
		{"a lock that another goroutine releases", "all", "0s enter lock=a g=1 stack=main.add:3\n" + waiter + `
			5ms go-end g=1
			1500ms release lock=a g=7 stack=h
			1500ms enter lock=a g=2`, "", nil},
		{"a cycle that outlasts a loss", "all", `
			0s enter lock=a g=1 stack=main.ab:30
			0s enter lock=b g=2 stack=main.ba:40
			1ms contend lock=b g=1 stack=main.ab:31
			2ms contend lock=a g=2 stack=main.ba:41
			1s lost value=1000 span=10ms`, "deadlock", nil},
		{"a cycle through a channel", "all", `
			0s enter lock=a g=1 stack=main.shut:30
			1ms queued lock=turn g=1 stack=main.shut:31 text=pool open
			2ms contend lock=a g=2 stack=main.write:41
			1s returned lock=turn g=2 stack=main.write:41 text=pool open`,
			"deadlock", []string{"main.shut", "main.write", "turn"}},
	} {
		var collector hang.Collector
		totals := Parse(t, "chunk end=2s final "+c.flags+stacks+c.trace).Totals(t, collector.Observer())
		var kinds []string
		for _, f := range collector.Report(totals).Findings() {
			kinds = append(kinds, fmt.Sprint(f.Kind, map[bool]string{true: " inferred"}[f.Inferred]))
			Contains(t, f.Evidence, c.mentions...)
		}
		Equal(t, c.name, strings.Join(kinds, ", "), c.want)
	}
}
