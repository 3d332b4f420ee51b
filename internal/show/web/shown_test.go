package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/show/web"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// shop has a chain of three locks, two readers at once, a pool, and a request with a path.
const shop = `chunk end=1s final causes paths epoch=1800000000000000000
	goroutine 2 request="GET /price/{id}" label:tenant=acme/prod
	goroutine 3 request="POST /export" label:tenant=globex/prod
	100ms contend lock=a g=2 stack=main.get:12
	100ms contend lock=b g=3 stack=main.first:20
	100ms contend lock=c g=4 stack=main.second:30
	300ms activity lock=c g=5 stack=main.third:40 holder=main.third:41 text=syscall span=200ms
	300ms release lock=c g=5 stack=main.third:41
	300ms enter lock=c g=4
	300ms release lock=b g=4 stack=main.second:31
	300ms enter lock=b g=3
	300ms release lock=a g=3 stack=main.first:21
	300ms enter lock=a g=2
	300ms path g=2 value=400ms span=400ms text=0af7651916cd43dd8448eb211c80319c
	300ms step stack=main.parse:7 text=running span=10ms
	%s
	500ms contend lock=rw g=6 stack=main.write:50
	600ms activity lock=rw g=7 stack=main.sum:60 holder=main.sum:61 text=running span=100ms
	600ms activity lock=rw g=8 stack=main.nap:70 holder=main.nap:71 text=sleep span=100ms
	600ms release lock=rw g=7 stack=main.sum:61 read
	600ms release lock=rw g=8 stack=main.nap:71 read
	600ms enter lock=rw g=6
	900ms activity lock=db g=9 stack=main.hog:80 holder=main.hog:81 text=network span=100ms
	900ms returned lock=db g=9 stack=main.hog:81 text=pool span=100ms
	900ms queued lock=db g=10 stack=main.ask:90 text=pool span=100ms
	1s requests text="GET /price/{id}" value=1 span=400ms`

func shopTrace(t *testing.T) Trace {
	const step = "300ms through lock=a stack=main.get:12 holder=main.first:21\n" +
		"300ms step stack=main.third:40 holder=main.get:12 text=syscall span=10ms value=1\n"
	return Parse(t, fmt.Sprintf(shop, strings.Repeat(step, 39)))
}

func whatItShows(b tab) {
	t := b.T
	trace := shopTrace(t)
	b.open(trace)
	b.showsNames()
	b.showsHolds()
	b.showsRequests()
	b.keepsItsPlace()

	b.visit(b.save(trace, web.Options{}))
	b.choose("tab=source&lock=c")
	Equal(t, "the costs without the source", b.shown(".listing .hot"), []string{"200 msin a system call40"})

	b.visit(b.serve(trace))
	b.choose("tab=timeline&instance=" + "rw%234")
	b.click("#use-range")
	Equal(t, "the instance after the range is made", b.eval("instance.value"), "rw#4")
	b.choose("from=700000000&to=1000000000")
	Contains(t, b.shown("#verdict")[0], "db is too small", "main.hog")
}

func (b tab) showsNames() {
	b.choose("tab=tree&by=request&lock=a")
	Equal(b, "a request", b.shown("#tree td.code"), []string{"GET /price/{id}"})
	b.choose("tab=tree&by=waiter-label:tenant")
	Equal(b, "labels", b.shown("#tree td.code"), []string{"(none)", "acme/prod", "globex/prod"})
	b.choose("tab=chains&lock=a")
	Equal(b, "every link", b.shown("#chains .node text:first-of-type"),
		[]string{"main.get", "a", "main.first", "b", "main.second", "c", "main.third"})
	for search, want := range map[string]string{"+main.go:80+": "db", "on+the++network": "db", "main.nap": "rw"} {
		b.choose("find=" + search)
		Equal(b, "a search for "+search, b.shown("#locks td:first-child button"), []string{want})
	}
}

func (b tab) showsHolds() {
	const kinds = `[...lanes.querySelectorAll(".part")]
		.map(e => e.parentNode.dataset.key + e.dataset.key).sort().join()`
	b.choose("tab=timeline&lock=rw")
	Equal(b, "each reader's own state", b.eval(kinds), "7cpu,8sleep")
	b.choose("tab=timeline&lock=a")
	Equal(b, "a holder that waits", b.eval(kinds), "3lock")
	b.choose("tab=timeline&lock=db")
	b.eval(`lanes.querySelector(".chosen").focus() ?? ""`)
	b.keys(up + enter)
	Contains(b, b.shown("#pinned")[0], "Goroutine 9 held db#5 for 100 ms, from 800 ms (", "UTC",
		"100 ms on the network, at main.hog main.go:80", "Released at")
	b.click("#unpin")
	b.choose("tab=source&lock=db")
	Equal(b, "a pool's source", b.figures(".listing .hot"), "80=100000000")
}

func (b tab) showsRequests() {
	b.choose("tab=requests")
	Contains(b, b.shown(".request tbody tr")[0], "98% 98% a held by main.first (main.go:21), in a system call",
		"held for POST /export (100%)")
	b.click("#slow-0-0")
	Contains(b, b.shown(".slow")[0], "One took 400 ms", "trace ID 0af76519", "10.0 ms 390 ms a held by main.first")
	b.click("#path-source-0-0")
	Contains(b, b.text(), "of waiting for a", "mu.Unlock()")
}

func (b tab) keepsItsPlace() {
	b.choose("tab=flames&lock=a&waiter=main.get")
	b.click("#clear-lock")
	Equal(b, "a frame of another lock", b.eval("location.hash"), "#tab=flames")

	b.click("#search")
	b.keys("get")
	b.eval(`history.back() ?? ""`)
	Eventually(b, "the step back", func() bool { return !strings.Contains(b.eval("location.hash"), "q=") })
	Equal(b, "after Back", b.eval("location.hash"), "#tab=flames")

	b.choose("from=100000000&to=333000000")
	const width = "heading.dataset.to - heading.dataset.from"
	before := b.number(width)
	b.eval(`chart.focus() ?? ""`)
	b.keys(right)
	Equal(b, "a range that has moved", []any{b.number(width), b.number("heading.dataset.from") > 1e8},
		[]any{before, true})
}

func unrecordedRequests(b tab) {
	t := b.T
	b.open(Parse(t, `chunk end=1s final causes paths
		omission requests package=google.golang.org/grpc reason="<b>it is new</b>"
		100ms contend lock=mu g=2 stack=main.get:12
		300ms release lock=mu g=3 stack=main.put:21
		300ms enter lock=mu g=2`))
	b.choose("tab=requests")
	Contains(t, b.text(), "cannot tell whether there were requests", "google.golang.org/grpc, because <b>it is new</b>")
}
