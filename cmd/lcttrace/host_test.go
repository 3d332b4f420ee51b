//go:build linux

package main

import (
	"fmt"
	goversion "go/version"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// traced builds the program in dir with lcttrace, and returns the executable.
func traced(t *testing.T, dir string, env []string, flags ...string) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), filepath.Base(dir))
	Run(t, dir, append(append(env, tool, "build", "-o", exe), flags...)...)
	return exe
}

func TestTheExitFreezesNoGoroutineThatTheRecorderWaitsFor(t *testing.T) {
	exe := traced(t, Program(t, "exit"), nil, "-ldflags=-checklinkname=0")
	for _, doing := range []string{"collecting", "marking", "stopping", "resizing", "tracing", "pooling"} {
		t.Run(doing, func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "out.lct")
			Equal(t, "result", Finish(t, Command("", "GOMAXPROCS=1", exe, doing, out)), Result{})
			Equal(t, "truncated", Trace(Read(t, out)).Totals(t).Truncated, false)
		})
	}
}

// The test above has one P. On many, the program's goroutines race with the freezing itself.
func TestABusyProgramExitsCleanly(t *testing.T) {
	s := subject{traced: traced(t, Program(t, "harm"), nil)}
	t.Setenv("GOMAXPROCS", "8")
	for range 300 {
		r, trace := s.run(t, "busy")
		if r != (Result{}) || trace.Totals(t).Truncated {
			t.Fatalf("got %+v, or a truncated trace", r)
		}
	}
}

func TestTheSampler(t *testing.T) {
	s := subject{traced: traced(t, Program(t, "harm"), nil)}
	for _, call := range []string{"Syscall", "RawSyscall"} {
		t.Run("interrupts no "+call, func(t *testing.T) {
			seen := map[string]bool{}
			for range 10 { // the first ticks of a run are the quickest
				r, trace := s.run(t, "interrupts", call)
				Equal(t, "calls that were interrupted", r.Out, "0\n")
				for _, part := range decode[report.Requests](t, trace, "requests").Rows[0].Path {
					seen[part.Cause+" "+strings.TrimRight(part.Function, "0123456789")] = true
				}
			}
			Equal(t, "the request was seen computing, and in the call",
				[]bool{seen["cpu main.interrupts"], seen["syscall main.init.func"]}, []bool{true, true})
		})
	}
	t.Run("rests when the program does", func(t *testing.T) {
		cmd := Command(t.TempDir(), "LCTTRACE_OUT=out.lct", s.traced, "rest")
		_, err := cmd.StdinPipe()
		Check(t, err)
		Equal(t, "output", background(t, cmd), "resting\n")
		// A sampler that believes that somebody still waits ticks ever more slowly, but takes
		// a minute to come down to once a second.
		before := ""
		for range 30 {
			now := wakeUps(t, cmd.Process.Pid)
			if now == before {
				return
			}
			before = now
			time.Sleep(time.Second)
		}
		t.Error("its threads keep waking")
	})
}

// wakeUps returns how often each thread of a process has gone to sleep.
func wakeUps(t *testing.T, pid int) (counts string) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	Check(t, err)
	for _, name := range threads {
		counts += regexp.MustCompile(`\nvoluntary_ctxt_switches:.*`).FindString(string(Read(t, name)))
	}
	Contains(t, counts, "switches")
	return counts
}

func TestGosLeakProfileMissesNothing(t *testing.T) {
	var env []string
	if goversion.Compare(runtime.Version(), "go1.27") < 0 {
		env = append(env, "GOEXPERIMENT=goroutineleakprofile")
	}
	r := Run(t, "", "LCTTRACE_RING=1MB", traced(t, Program(t, "leaks"), env))
	Equal(t, "leaks that were missed", r.Out, "0\n")
}

func TestAMillionBriefLocksKeepToTheBudget(t *testing.T) {
	dir := Program(t, "brief")
	t.Run("without edits", func(t *testing.T) { checkBrief(t, traced(t, dir, nil)) })
	t.Run("swapped", func(t *testing.T) {
		swapped := Module(t)
		Check(t, os.CopyFS(filepath.Join(swapped, "park"), os.DirFS(filepath.Join(dir, "../park"))))
		Write(t, swapped, "main.go", strings.NewReplacer(
			`"sync"`, `sync "`+module+`/contention"; _ "`+module+`/contention/auto"`,
			"func main() {", "func main() { defer sync.Stop()",
		).Replace(string(Read(t, filepath.Join(dir, "main.go")))))
		checkBrief(t, BuildIn(t, swapped))
	})
}

func checkBrief(t *testing.T, exe string) {
	_, trace := subject{traced: exe}.run(t)
	totals := trace.Totals(t)
	if totals.Events > 400_000 || totals.Lost > 0 || !totals.Thinned {
		t.Errorf("%d events, %d lost; thinned: %t", totals.Events, totals.Lost, totals.Thinned)
	}
	long := trace.Rows(t, "holder", query.Filter{Function: "main.linger"})
	if long["main.linger"] < 9*time.Millisecond {
		t.Errorf("the long wait is charged to %v", long)
	}
	Equal(t, "open waits", totals.OpenWaits, 1)
}
