package web

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/lcttrace/lcttrace/internal/tracetest"
)

func modelOf(t *testing.T, trace tracetest.Trace, o Options) (m model) {
	t.Helper()
	data, _, err := encode(trace, o, maxModelBytes)
	tracetest.Check(t, err)
	tracetest.Check(t, json.Unmarshal(data, &m))
	return m
}

// partsOf spells the nodes of the story's flow.
func partsOf(t *testing.T, s *tracetest.Story, end int) (parts []string) {
	t.Helper()
	for _, n := range modelOf(t, s.Trace(t, end), Options{}).Flow.Nodes {
		parts = append(parts, n.Name+": "+n.Text)
	}
	return parts
}

// feed has a reader wait for a slow stage, from one time to another.
func feed(s *tracetest.Story, from, to int) {
	for now := from; now < to; now += 10 {
		s.Span(11, now, now+1, "syscall", "main.read:10")
		s.Sleep(11, now+1, now+10, "chan send", "main.read:11", 12)
		s.Span(12, now, now+10, "syscall", "main.enrich:20")
	}
}

func TestTheFlowLeavesOutAStageThatOnlyWaitsToBeStopped(t *testing.T) {
	var s tracetest.Story
	for g := 11; g <= 13; g++ {
		s.Go(0, g, 1, fmt.Sprint("main.main:", g))
	}
	feed(&s, 0, 1000)
	s.Sleep(13, 0, 1000, "chan receive", "main.watch:1", 12)
	tracetest.Equal(t, "parts", partsOf(t, &s, 1000),
		[]string{"main.enrich: 1 goroutine, busy 100%", "main.read: 1 goroutine, busy 10%"})
}

func TestIdleTimeDoesNotMakeTheLimitLookIdle(t *testing.T) {
	var s tracetest.Story
	s.Go(0, 11, 1, "main.main:1")
	s.Go(0, 12, 1, "main.main:2")
	s.Span(11, 0, 3000, "network", "main.read:9")
	s.Sleep(12, 0, 3000, "chan receive", "main.enrich:19", 11)
	feed(&s, 3000, 4000)
	tracetest.Equal(t, "parts", partsOf(t, &s, 4000),
		[]string{"main.enrich: 1 goroutine, busy 100%", "main.read: 1 goroutine, busy 10%"})
}

func TestTheFlowSaysIfOneGoroutineHasAStagesWork(t *testing.T) {
	var s tracetest.Story
	s.Go(0, 11, 1, "main.main:1")
	for g := 12; g <= 15; g++ {
		s.Go(0, g, 1, "main.main:2")
	}
	feed(&s, 0, 1000)
	for g := 13; g <= 15; g++ {
		s.Sleep(g, 0, 1000, "chan receive", "main.enrich:19", 11)
	}
	tracetest.Equal(t, "the limit", partsOf(t, &s, 1000)[0], "main.enrich: 4 goroutines, one busy 100%")
}

func TestTheFlowHasShortLivedGoroutinesAndTheCPUs(t *testing.T) {
	s := tracetest.Story{CPUs: "cores=2 cpu=200ms"}
	for now := 0; now < 1000; now += 20 {
		for g := 100 + now; g < 108+now; g++ {
			s.Go(now, g, 1, "main.main:1")
			s.Span(g, now, now+15, "runnable", "main.hash:1")
			s.Span(g, now+15, now+20, "running", "main.hash:1")
			s.At(now+20, "go-end g=%d", g)
		}
	}
	tracetest.Equal(t, "parts", partsOf(t, &s, 1000),
		[]string{"the CPUs: 100% used by the program", "main.hash: short-lived, 8 at a time"})
}
