package web_test

import (
	"fmt"
	"strings"

	"github.com/lcttrace/lcttrace/internal/show/web"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// numbered has a function of 400 lines, each of which says its number.
var numbered = web.Options{Excerpt: func(format.Process, *symbol.Stack, bool) (first int, lines []string) {
	for line := range 400 {
		lines = append(lines, fmt.Sprintf("step%d()", line+1))
	}
	return 1, lines
}}

// pipeline has a reader, a slow stage and a writer, and forty other stages that have nothing to do with them.
func pipeline(b tab) Trace {
	var s Story
	s.Go(0, 11, 1, "main.main:1")
	s.Go(0, 12, 1, "main.main:2")
	s.Go(0, 13, 1, "main.main:3")
	for now := 0; now < 1000; now += 10 {
		s.Span(11, now, now+1, "syscall", "main.read:10")
		s.Sleep(11, now+1, now+10, "chan send", "main.read:11", 12)
		s.Span(12, now, now+10, "syscall", "main.enrich:20")
		s.Span(13, now, now+3, "syscall", "main.write:31")
		s.Sleep(13, now+3, now+10, "chan receive", "main.write:30", 12)
	}
	for g := 100; g < 140; g++ {
		s.Go(0, g, 1, fmt.Sprint("main.main:", g))
		s.Span(g, 0, 1000, "syscall", fmt.Sprintf("main.other%d:1", g))
	}
	return s.Trace(b, 1000)
}

func (b tab) arrows() string {
	return b.eval(`[...document.querySelectorAll("#flow [role=img]")].map(e => e.ariaLabel).join("\n")`)
}

func aPipeline(b tab) {
	b.visit(b.save(pipeline(b), numbered))
	Contains(b, b.shown("#verdict")[0], "main.enrich sets the pace")
	Equal(b, "the first picture", b.eval(`document.querySelector("svg").id`), "flow")
	Equal(b, "the limit", b.shown("#flow .limit text"), []string{"main.enrich", "1 goroutine, busy 100%", "the limit"})
	Contains(b, b.arrows(), "main.read waits 90% of its time for main.enrich.",
		"main.write waits 70% of its time for the next item or answer of main.enrich.")
	Contains(b, b.text(), "The flow has only the 16 parts")

	b.click("#verdict-source")
	Equal(b, "its line", b.shown(".aimed"), []string{"100%in a system call20step20()"})
	b.click("#part-2")
	Contains(b, b.shown("#part")[0], "Where the time of main.write went", "30% in a system call", "step31()")

	b.click("#verdict-timeline")
	b.choose("tab=timeline&moment=middle&t0=500000000&t1=530000000")
	Contains(b, strings.Join(b.shown("#lanes g > text:first-of-type"), ", "), "main.enrich 12")
}

// service has requests that wait for an applier, which waits for a compaction. Each has a trace ID.
func service(b tab) Trace {
	var s Story
	s.Go(0, 20, 1, "main.main:1")
	s.Go(0, 21, 1, "main.main:2")
	for now := 0; now < 4000; now += 100 {
		g, end := 100+now, now+20+now/100
		s.Go(now, g, 1, "main.main:3")
		s.Span(21, now, end, "syscall", "main.compact:250")
		s.Hold(21, now, end, "main.mu", "main.compact:390")
		s.Span(21, end, now+100, "sleep", "main.compact:391")
		s.Wait(20, now, end, "main.mu", "main.apply:10")
		s.Span(20, end, now+100, "chan receive", "main.apply:9")
		s.Sleep(g, now, end, "chan receive", "main.put:5", 20)
		s.Declare("goroutine put%d id=%[1]d request=put serial=1", g)
		s.At(end, "finish g=put%d value=%dms text=%032x", g, end-now, 0xabc000+now)
		s.At(end, "go-end g=%d", g)
	}
	return s.Trace(b, 4000)
}

func aSlowRequest(b tab) {
	trace := service(b)
	b.visit(b.save(trace, numbered))
	Contains(b, b.arrows(), "put waits 100% of its time for the next item or answer of main.apply.",
		"100% of the waiting for main.mu is behind main.compact.")
	Contains(b, b.shown("#flow .limit")[0], "main.mu", "lock, held at least 40%")
	b.click("#flow .limit")
	Contains(b, b.shown("#clear-lock")[0]+b.text(), "Source", "put spends 100% of its time waiting for it")

	b.click("#tab-requests")
	b.click("#moment-0-0")
	Equal(b, "the way", b.shown("#lanes g > text:first-of-type")[:3],
		[]string{"main.put 4000", "main.apply 20", "main.compact 21"})
	b.click("#state-4000-3900000000")
	Contains(b, b.shown("#pinned")[0], "Goroutine 4000 was on a channel for 59.0 ms", "Goroutine 20 ended that")
	Equal(b, "its waker", b.shown("#lanes .followed > text:first-of-type"), []string{"main.apply 20"})
	b.click("#unpin")
	b.hover("#state-20-3900000000")
	Contains(b, b.shown("#tip")[0], "waiting for main.mu for 59.0 ms", "Goroutine 21 had that")

	// The quickest is not among those that are listed.
	const quickest = "tab=requests&trace=00-00000000000000000000000000ABC000-00f067aa0ba902b7-01"
	b.choose(quickest)
	Contains(b, b.shown("#traced")[0], "put took 20.0 ms", "held by main.compact (main.go:390)")
	b.click("#path-source-traced-0-step-0")
	Contains(b, b.shown(".aimed")[0], "step250()")
	b.choose("tab=requests&trace=+00000000000000000000000000abc000+")
	Contains(b, b.shown("#traced")[0], "put took 20.0 ms")
	b.choose("tab=requests&trace=fff")
	Contains(b, b.shown("#traced")[0], "no request with that trace ID")

	b.visit(b.serve(trace))
	b.choose(quickest)
	b.click("#moment-traced-0")
	Equal(b, "the way of any request", b.shown("#lanes g > text:first-of-type")[:3],
		[]string{"main.put 100", "main.apply 20", "main.compact 21"})
	b.choose("tab=timeline&moment=lead&goroutine=7")
	Contains(b, b.text(), "No sample has goroutine 7")
}

// Two stages wait for each other, and have one function.
func aCircle(b tab) {
	var s Story
	s.Go(0, 11, 1, "main.main:1")
	s.Go(0, 12, 1, "main.main:2")
	for now := 0; now < 1000; now += 10 {
		s.Span(11, now, now+3, "syscall", "main.play:10")
		s.Sleep(11, now+3, now+10, "chan receive", "main.play:11", 12)
		s.Sleep(12, now, now+3, "chan receive", "main.play:11", 11)
		s.Span(12, now+3, now+10, "syscall", "main.play:10")
	}
	b.open(s.Trace(b, 1000))
	Contains(b, b.arrows(), "waits 70% of its time", "waits 30% of its time")
	b.click("#part-1")
	Equal(b, "chosen parts", b.count("#flow .chosen"), 1)
}

// Thousands of goroutines sleep, and have ended by the time that others wait for ever.
func aHangInACrowd(b tab) {
	var s Story
	for g := 100; g < 3000; g++ {
		s.Span(g, 1700, 1900, "sleep", "main.job:1")
		s.At(1900, "go-end g=%d", g)
	}
	for g := 11; g <= 13; g++ {
		s.At(400, "contend lock=main.mu g=%d stack=main.get:1", g)
	}
	s.At(1990, "returned lock=db g=9 stack=main.hog:2 holder=main.hog:1 text=pool span=1700ms value=1 open")
	s.At(1990, "queued lock=db g=10 stack=main.ask:1 text=pool span=1650ms value=1 open")
	b.open(s.Trace(b, 1990))
	b.choose("tab=timeline&moment=end")
	Equal(b, "the first lanes", b.shown("#lanes g > text:first-of-type")[:4],
		[]string{"main.ask 10", "main.get 11", "main.get 12", "main.get 13"})
	b.choose("tab=timeline&lock=db")
	Equal(b, "the holder that a census has found", b.shown("#lanes g > text:first-of-type"),
		[]string{"goroutine 9", "goroutine 10"})
	b.click("#follow")
	Equal(b, "the waiter", b.shown("#lanes .followed > text:first-of-type"), []string{"main.ask 10"})
}

func onlyQueues(b tab) {
	var s Story
	s.At(500, "queued lock=main.items g=2 stack=main.put:1 text=backlog span=300ms value=1")
	b.open(s.Trace(b, 1000))
	Equal(b, "figures", b.shown(".figures > *"), []string{"300 ms of waiting in queues", "1.00 s recorded"})
}
