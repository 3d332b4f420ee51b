//go:build linux

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// These are the parts of TestAnswers that are there for the runtime's glue.

func (record recorder) paths(t *testing.T) {
	_, trace := record.run(t, "paths")
	got := map[string]string{}
	for _, r := range decode[report.Requests](t, trace, "requests").Rows {
		if r.Aside {
			got[r.Name] = "no work"
			continue
		}
		row := r.Parts[0].Main
		got[r.Name] = strings.Join([]string{row.Lock, row.Through, row.Cause, row.Place.Function, r.Slow[0].TraceID},
			"|")
	}
	Equal(t, "the main part of each path", got, map[string]string{
		"PUT /key":             "main.mu|main.visit|sleep|main.nap|0af7651916cd43dd8448eb211c80319c",
		"GET /events (stream)": "no work",
		"fan-out":              "||channel|main.receive|",
		"signalled":            "||syscall|main.call|",
		"computing":            "||cpu|main.compute|",
	})
}

func (record recorder) stages(t *testing.T) {
	r, trace := record.run(t, "pipeline")
	o := decode[explain.Overview](t, trace, "report")
	busy := func(s explain.Stage) int64 { return int64(s.Busy * float64(s.Total)) }
	writer, workers := o.Stages[0], o.Stages[1]
	Equal(t, "stages", []any{writer.Function, writer.Goroutines, workers.Function, workers.Goroutines},
		[]any{"main.pipeline.func2", 1, "main.pipeline.func1", 2})
	agrees(t, r, busy(writer), busy(workers))
	Contains(t, call(trace, "report", "-").Out, "main.write sets the pace", "asleep, at main.write")
	var sleeps []string
	for _, row := range decode[report.Sleeps](t, trace, "sleeps").Rows {
		sleeps = append(sleeps, row.Sleeper.Function+" for "+row.Waker.Function)
		Equal(t, "sleeps that have not ended", row.Open, 0)
	}
	Contains(t, strings.Join(sleeps, ","), "main.enrich for main.write", "main.pipeline for main.pipeline.func2")
}

func (record recorder) heartbeats(t *testing.T) {
	_, trace := record.run(t, "heartbeats")
	whole := decode[report.Requests](t, trace, "requests").Rows[0]
	row := whole.Parts[0].Main
	Equal(t, "the main part", []string{row.Lock, row.Cause, row.Place.Function},
		[]string{"main.mu", "sleep", "main.nap"})
	for _, row := range whole.Path {
		if row.Cause == "(unknown)" && row.Nanos > whole.Total/100 {
			t.Errorf("%d ns of %d are unknown", row.Nanos, whole.Total)
		}
	}
}

// agrees checks estimates against the numbers that the program has printed.
func agrees(t *testing.T, r Result, estimates ...int64) {
	t.Helper()
	within(t, 0.75, 1.25, r, estimates...)
}

func within(t *testing.T, least, most float64, r Result, estimates ...int64) {
	t.Helper()
	printed := strings.Fields(r.Out)
	if len(printed) != len(estimates) {
		t.Fatalf("got %+v, want %d numbers", r, len(estimates))
	}
	for i, estimate := range estimates {
		measured, err := strconv.ParseFloat(printed[i], 64)
		Check(t, err)
		ratio := float64(estimate) / measured
		t.Logf("estimate %d is %.2f times what the program measured", i, ratio)
		if !(least <= ratio && ratio <= most) {
			t.Fail()
		}
	}
}

func (record recorder) weights(t *testing.T) {
	t.Run("quick requests keep their share of a path beside slow ones", func(t *testing.T) {
		r, trace := record.run(t, "mixed")
		var quick int64
		for _, row := range decode[report.Requests](t, trace, "requests").Rows[0].Path {
			if row.Function == "main.blink" {
				quick += row.Nanos
			}
		}
		agrees(t, r, quick)
	})
	t.Run("a hot lock keeps the time that its waiters were runnable", func(t *testing.T) {
		r, trace := record.run(t, "crowded")
		totals := trace.Totals(t)
		within(t, 0.5, 2, r, totals.Runnable) // a few hundred waits are timed
		Equal(t, "thinned", totals.Thinned, true)
	})
	t.Run("requests that flush are work", func(t *testing.T) {
		_, trace := record.run(t, "flushing")
		mu := decode[explain.Overview](t, trace, "report", "--lock", "main.mu").Locks[0]

		if mu.Latency < 0.3 {
			t.Errorf("the lock has %.2f of their time", mu.Latency)
		}
	})
}

func (record recorder) busy(t *testing.T) {
	t.Run("a hot lock keeps its total and its long waits", func(t *testing.T) {
		r, trace := record.run(t, "hot")
		totals := trace.Totals(t)
		agrees(t, r, totals.Nanos)
		Contains(t, strings.Join(trace.Rows(t, "holder,cause").Code(), ","), "main.interrupt sleep", "main.hammer cpu")
		Equal(t, "thinned, and measured", []bool{totals.Thinned, totals.OwnCPU > 0}, []bool{true, true})
	})
	t.Run("and its open waits", func(t *testing.T) {
		_, trace := record.run(t, "long")
		Equal(t, "open waits", trace.Totals(t).OpenWaits, 8)
	})
	t.Run("hot locks whose marks collide keep their total", func(t *testing.T) {
		r, trace := record.run(t, "colliding")
		within(t, 0.8, 1.25, r, trace.Totals(t).Nanos)
	})
	t.Run("the hooks count in the recorder's own cost", func(t *testing.T) {
		_, trace := record.run(t, "hooked")
		totals := trace.Totals(t)
		t.Logf("it has counted %d of %d ns", totals.OwnCPU, totals.CPU)
		if totals.OwnCPU < totals.CPU/16 {
			t.Fail()
		}
	})
	t.Run("and Go's own work on a lock does not", func(t *testing.T) {
		_, trace := record.run(t, "alone")
		if totals := trace.Totals(t); totals.OwnCPU > totals.CPU/8 {
			t.Errorf("it has counted %d of %d ns", totals.OwnCPU, totals.CPU)
		}
	})
	t.Run("a channel keeps its total", func(t *testing.T) {
		r, trace := record.run(t, "busy")
		q := decode[explain.Overview](t, trace, "report").Queues[0]
		within(t, 0.9, 1.1, r, q.Nanos, q.Count)
		Equal(t, "the queue", fmt.Sprint(q.Kind, " ", q.Holders[0].Function), "backlog main.drain")
	})
	t.Run("one goroutine that computes is no waste", func(t *testing.T) {
		_, trace := record.run(t, "coroutine")
		load := trace.Totals(t).Load
		Equal(t, "mostly useful", load.Overhead < load.CPU/2, true)
	})
}

func (record recorder) hangs(t *testing.T) {
	for what, want := range map[string][]string{
		"deep":    {"The holder of main.mu is stuck", "main.deep", "main.descend"},
		"twice":   {"Deadlock on main.conns", "main.items", "called from main.orders"},
		"connect": {"Deadlock on main.limit", "main.connect", "called from main.report"},
		"workers": {"Every goroutine is blocked", "main.awaitWorkers"},
		"handle":  {"The holder of main.DB.mapping is stuck", "main.handle"},

		"leak-conn": {"main.forgetConn", "takes from sql.DB", "it took 2"},
		"leak-slot": {"main.forgetSlot", "takes from main.conns"},
		"leak-unit": {"main.forgetUnit", "takes from main.limit"},
	} {
		_, trace := record.run(t, what)
		r := decode[verdict.Report](t, trace, "report")
		Contains(t, r.Verdict.Headline+" "+r.Verdict.Evidence, want...)
		if text := call(trace, "report", "--all", "-").Out; what != "workers" && strings.Contains(text, "(unknown)") {
			t.Errorf("a holder is named, and then unknown:\n%s", text)
		}
	}
}

func (record recorder) stalls(t *testing.T) {
	t.Run("a wait for an answer is told from one for a job", func(t *testing.T) {
		_, trace := record.run(t, "unanswered")
		isAsking := map[string]bool{}
		trace.Totals(t, query.Observer{Unfiltered: func(*query.Matcher) blame.Observer {
			return blame.Observer{Sighting: func(s *blame.Sighting) { isAsking[s.Stack.Own.Name] = s.IsAsking() }}
		}})
		Equal(t, "who asks", isAsking,
			map[string]bool{"main.ask": true, "main.takeJobs": false, "main.subscribe": false, "main.await": false})
	})
	t.Run("a holder that is stuck has leaked nothing", func(t *testing.T) {
		for _, what := range []string{"slow-holders", "passed-on"} {
			_, trace := record.run(t, what)
			r := decode[verdict.Report](t, trace, "report")
			isLeak := func(f explain.Finding) bool { return f.Kind == explain.LeakedLock }
			Equal(t, what, []any{r.Verdict.Kind, slices.ContainsFunc(r.Findings, isLeak)}, []any{verdict.Hang, false})
		}
	})
	t.Run("a stop of the process is seen", func(t *testing.T) {
		_, trace := record.run(t, "paused")
		if stopped := trace.Totals(t).Stopped; stopped < 900e6 {
			t.Errorf("it was stopped for %d ns", stopped)
		}
	})
}

func TestATestThatTimesOutSaysWhereItWas(t *testing.T) {
	dir := project(t)
	Write(t, dir, "x_test.go", `package main
		import ("sync"; "testing")
		func await(c *sync.Cond) { c.L.Lock(); c.Wait() }
		func TestGate(*testing.T) { await(sync.NewCond(new(sync.Mutex))) }`)
	_, trace := launched(t, dir, "test", "-timeout=300ms")
	v := decode[verdict.Report](t, trace, "report").Verdict
	Contains(t, v.Headline+" "+v.Evidence, "A test timed out", "on a Cond", ".await")
}

func TestTheUsersToolexecStillRuns(t *testing.T) {
	dir := project(t)
	script := Write(t, t.TempDir(), "wrap",
		"#!/bin/sh\ncase $1 in */link) echo linked >>\"$0.log\";; esac\nexec \"$@\"\n")
	Run(t, dir, "chmod", "+x", script)
	_, trace := launched(t, dir, "run", "-toolexec", script, ".")
	Equal(t, "locks", trace.Rows(t, "lock").Code(), []string{"lib.Mu"})
	Contains(t, string(Read(t, script+".log")), "linked")
}
