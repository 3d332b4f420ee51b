package web_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/web"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// randomTrace has three locks, each with queues of waiters behind holders that do several things.
func randomTrace(t *testing.T, random *rand.Rand) Trace {
	lines := []string{"chunk causes final"}
	now := int64(0)
	add := func(format string, args ...any) {
		now += 1 + random.Int64N(3_000_000)
		lines = append(lines, fmt.Sprint(now, " ")+fmt.Sprintf(format, args...))
	}
	for range 60 {
		lock := fmt.Sprint("l", random.IntN(3))
		waiters := 1 + random.IntN(4)
		for g := range waiters {
			add("contend lock=%s g=%d stack=main.w%d:1", lock, g+2, random.IntN(3))
		}
		for g := range waiters {
			holder := fmt.Sprintf("main.h%d:5", random.IntN(3))
			doing := []string{"running", "syscall", "sleep"}[random.IntN(3)]
			add("activity lock=%s g=%d stack=main.step:9,%s holder=%[3]s text=%s span=5ms", lock, g+1, holder, doing)
			add("release lock=%s g=%d stack=%s", lock, g+1, holder)
			add("enter lock=%s g=%d", lock, g+2)
		}
	}
	return Parse(t, strings.Join(lines, "\n"))
}

// rowsOf returns what the command line has for an aspect, as the page's figures are spelled.
func rowsOf(t *testing.T, trace Trace, f query.Filter, aspect string) string {
	g, err := report.NewGrouping(trace, f, query.By(aspect), 0)
	Check(t, err)
	var rows []string
	for _, r := range g.Rows {
		rows = append(rows, fmt.Sprint(r.Key[aspect], "=", r.Nanos))
	}
	return strings.Join(rows, " ")
}

func agreement(b tab) {
	t := b.T
	random := rand.New(rand.NewPCG(3, 4))
	trace := randomTrace(t, random)
	end := trace.Totals(t).End
	for _, address := range []string{b.save(trace, withSource), b.serve(trace)} {
		b.visit(address)
		for range 12 {
			from := random.Int64N(end * 3 / 4)
			selection := fmt.Sprintf("from=%d&to=%d", from, from+end/8+random.Int64N(end/8))
			var f query.Filter
			if random.IntN(2) == 0 {
				f.Lock = fmt.Sprint("l", random.IntN(3))
				selection += "&lock=" + f.Lock
			}
			b.choose(selection)
			f.From = b.number("heading.dataset.from") // a saved page widens it to whole bins
			f.To = b.number("heading.dataset.to")
			b.agree(trace, f, selection)
		}
	}
}

func (b tab) agree(trace Trace, f query.Filter, selection string) {
	want, err := report.NewScreen(trace, f, report.ScreenOptions{})
	Check(b, err)
	Equal(b, selection, b.figures("#total, #waits"), fmt.Sprintf("total=%d waits=%d", want.Nanos, want.Waits))
	if want.Nanos == 0 {
		return
	}
	for _, l := range want.Locks {
		Equal(b, selection+": "+l.Name, b.figures(fmt.Sprintf(`#locks [data-key=%q] [data-value]`, l.Name)),
			fmt.Sprintf("=%d =%d =%d =%d =%d", l.Nanos, l.Waits.Count, l.Waits.P50, l.Waits.P99, l.Waits.Max))
	}
	Equal(b, selection+": the worst wait", b.figures("#worst tbody tr:first-child [data-value]"),
		fmt.Sprint("=", want.Worst.Nanos))
	holders := rowsOf(b.T, trace, f, "holder")
	b.choose(selection + "&tab=tree&by=holder")
	Equal(b, selection+": the tree", b.figures("#tree tbody tr"), holders)
	b.choose(selection + "&tab=chains")
	Equal(b, selection+": the chains", b.figures(`#chains [data-aspect="holder"]`), holders)
	b.choose(selection + "&tab=flames")
	Equal(b, selection+": the flames", b.figures("#holders button:first-child"), fmt.Sprint("all=", want.Nanos))
	b.choose(selection + "&tab=timeline")
	if b.number(`document.querySelectorAll("#lanes .chosen").length`) != 1 {
		b.Errorf("%s: the timeline does not have the worst wait", selection)
	}
}

const twoStalls = `chunk end=2s final causes epoch=1800000000000000000
	100ms contend lock=mu g=2 stack=main.get:12
	400ms activity lock=mu g=1 stack=main.save:40,main.flush:22 holder=main.flush:23 text=syscall span=300ms
	400ms release lock=mu g=1 stack=main.flush:23
	400ms enter lock=mu g=2
	1200ms contend lock=mu g=2 stack=x%2ego.get:12
	1249ms release lock=mu g=3 stack=main.compact:31
	1449ms enter lock=mu g=2`

func aRangeOfItsOwn(b tab) {
	t := b.T
	trace := Parse(t, twoStalls)
	for _, address := range []string{b.save(trace, withSource), b.serve(trace)} {
		b.visit(address)
		b.choose("from=50000000&to=900000000")
		Contains(t, b.shown("#verdict")[0], "Fix main.flush", "in a system call", "main.save")
		isSaved := strings.HasPrefix(address, "file:")
		Equal(t, "the verdict is marked", strings.Contains(b.text(), "not on the range"), isSaved)
		b.click("#tab-source")
		Equal(t, "heat", b.figures(".listing .hot"), "22=300000000")
		b.click("#tab-timeline")
		Contains(t, b.text(), "in a system call")

		b.choose("from=1000000000&to=2000000000&tab=timeline")
		b.hover("#lanes .chosen")
		Contains(t, b.eval("tip.innerText"), "Mostly behind (200 ms)", "(handoff)")
		b.click("#lanes .chosen")
		Contains(t, b.eval("pinned.innerText"), "x.go.get", "Copy")
		b.click("#unpin")
		b.choose("tab=flames&q=x.go")
		Contains(t, b.text(), "The search matches 249 ms")
	}
}

func whatItLacks(b tab) {
	t := b.T
	trace := Parse(t, twoStalls)
	b.visit(b.save(trace, web.Options{Filter: query.Filter{Lock: "mu", From: 1e8}}))
	Contains(t, b.text(), "only a part of the trace: --lock mu --from 100ms")
	b.click("#tab-source")
	Contains(t, b.text(), "Its source was left out")
	b.choose("from=300000000&to=1300000000")
	Contains(t, b.text(), "only for the whole trace", "not for a range")
}

func whatFiguresCount(b tab) {
	t := b.T
	b.open(Parse(t, `chunk end=1s final causes
		100ms contend lock=mu g=2 stack=main.get:12
		400ms activity lock=mu g=1 stack=main.save:40 holder=main.flush:23 text=syscall span=300ms
		500ms activity lock=mu g=1 stack=main.sync:50 holder=main.flush:23 text=syscall span=100ms
		500ms release lock=mu g=1 stack=main.flush:23
		500ms enter lock=mu g=2
		900ms returned lock=db g=1 stack=main.hog text=pool span=200ms
		900ms queued lock=db g=3 stack=main.ask text=pool span=100ms`))
	Contains(t, b.text(), "in a system call 75% main.save", "of the time somebody waited for locks")
	b.click("#tab-tree")
	Contains(t, b.text(), "This view has the locks")
}

func aDeadlock(b tab) {
	t := b.T
	b.open(Parse(t, `chunk end=2s final all
		1ms enter lock=a g=1 stack=main.ab:5
		2ms enter lock=b g=2 stack=main.ba:15
		3ms contend lock=b g=1 stack=main.ab:6
		4ms contend lock=a g=2 stack=main.ba:16`))
	Contains(t, b.eval(`document.querySelector("section").innerText`), "Deadlock on a and b", "held by goroutine 2")
	Equal(t, "arrows", b.number(`document.querySelectorAll(".cycle .arrow").length`), 4)
}

// crowded has 80 goroutines with four labels each. The last waits longest.
func crowded(t *testing.T) Trace {
	var declared, contends, enters []string
	for g := 2; g < 82; g++ {
		declared = append(declared, fmt.Sprintf("goroutine %d label:a=1 label:b=1 label:c=1 label:d=v%[1]d", g))
		contends = append(contends, fmt.Sprintf("%dms contend lock=mu g=%d stack=main.w%[2]d:1", g, g))
		enters = append(enters, fmt.Sprintf("%dms release lock=mu g=%d stack=main.h:2\n%[1]dms enter lock=mu g=%[3]d",
			100+3*g, g-1, g))
	}
	return Parse(t, strings.Join(slices.Concat(declared, contends, enters), "\n"))
}

func aCrowd(b tab) {
	t := b.T
	b.open(crowded(t))
	b.choose("tab=tree&by=waiter-label:d")
	Contains(t, b.figures("#tree tr[data-key]"), "v81=262000000")
	b.click(".more")
	Equal(t, "rows once opened", b.number(`document.querySelectorAll("#tree tr[data-key]").length`), 80)
	Equal(t, "the focus", b.eval("document.activeElement.id"), "content")

	b.choose("tab=timeline&t0=342000000&t1=343000000")
	const firstLanes = `[...lanes.querySelectorAll("g")].slice(0, 2).map(g => g.dataset.key).join()`
	Equal(t, "the lanes of the holder and of the wait", b.eval(firstLanes), "80,81")

	b.choose("find=nothing")
	Contains(t, b.text(), "No lock matches the search")
}

func theKeyboard(b tab) {
	t := b.T
	b.open(crowded(t))
	stops := 0
	for ; stops < 50 && b.eval("document.activeElement.id") != "tab-overview"; stops++ {
		b.keys(tabKey)
	}
	Equal(t, "tab stops up to the views", stops <= 5, true)
	b.keys(enter + escape)
	steps := b.number("history.length")
	b.keys("1" + escape)
	Equal(t, "steps that change nothing", b.number("history.length"), steps)
	b.keys("2")
	Equal(t, "the focus after a redraw", b.eval("document.activeElement.id"), "tab-overview")

	at := b.point("#chart", 0.3)
	b.eval(fmt.Sprintf(`chart.dispatchEvent(new PointerEvent("pointerdown", {clientX: %f, clientY: %f})),
		dispatchEvent(new PointerEvent("pointercancel")),
		dispatchEvent(new PointerEvent("pointerup", {clientX: %f})), ""`, at.x, at.y, at.x+200))
	Equal(t, "the range after a cancelled drag", b.number("heading.dataset.from"), 0)

	Check(b, b.resize(360, 700))
	Eventually(b, "a narrow window", func() bool { return b.number("innerWidth") < 600 })
	for _, name := range strings.Fields("overview tree flames timeline chains source requests") {
		b.choose("tab=" + name)
		Equal(t, "the width of "+name, b.number("document.documentElement.scrollWidth - innerWidth") <= 0, true)
	}
}
