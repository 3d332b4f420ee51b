//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const beMain = "LCTTRACE_TEST_MAIN"

// tool is this test binary, which acts as the command when it is a child.
var tool, _ = os.Executable()

func TestMain(m *testing.M) {
	if os.Getenv(beMain) != "" {
		main()
	}
	os.Setenv(beMain, "1")
	time.Local = time.UTC // for the clock times in golden files
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	if os.Getenv(instrument.CacheEnv) == "" { // fixed, so that the build cache serves the next run
		os.Setenv(instrument.CacheEnv, filepath.Join(os.TempDir(), "lcttrace test cache"))
	}
	os.Exit(m.Run())
}

func plain(t *testing.T) string { return Program(t, "plain") }

// launched runs "lcttrace run" or "test" in dir, and returns its trace too.
func launched(t *testing.T, dir, command string, args ...string) (Result, Trace) {
	t.Helper()
	Builds(t)
	out := filepath.Join(t.TempDir(), "out.lct")
	cmd := Command(dir, append([]string{tool, command, "--out", out}, args...)...)
	cmd.Stdin = strings.NewReader("typed\n")
	r := Finish(t, cmd)
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatalf("no trace: %+v", r)
	}
	return r, data
}

func TestRunPassesEverythingThrough(t *testing.T) {
	r, trace := launched(t, plain(t), "run", ".", "echo", "--out", "a b")
	Equal(t, "output and status", []any{r.Out, r.Code}, []any{"[\"--out\" \"a b\"]\ntyped\n", 3})
	Contains(t, r.Err, "of waiting in", "The trace is in")
	Contains(t, call(trace, "report", "--all", "-").Out, "Pauses of the runtime", "runnable for")
	Equal(t, "blame", trace.Rows(t, "lock,waiter,holder").Code(), []string{"main.mu main.visit main.hold"})
	if trace.Totals(t).Truncated || trace.Count(t, format.GoStart) < 1 || trace.Count(t, format.GoEnd) < 1 {
		t.Error("the trace is truncated, or lacks a goroutine's start or end")
	}
}

func TestRunReportsAfterAPanic(t *testing.T) {
	r, trace := launched(t, plain(t), "run", "main.go", "panic")
	Contains(t, r.Err, "panic: on purpose", "of waiting in")
	Contains(t, strings.Join(trace.Rows(t, "holder").Code(), " "), "main.hold")
	Equal(t, "status", r.Code, 2)
}

func TestRunReportsAfterADeadlock(t *testing.T) {
	r, trace := launched(t, plain(t), "run", "--mode", "all", ".", "deadlock")
	Contains(t, r.Err, "all goroutines are asleep", "still open")
	Contains(t, call(trace, "deadlocks", "-").Out, "Deadlock: main.mu, main.other")
}

func TestRunReportsAfterAnInterrupt(t *testing.T) {
	Builds(t)
	scratch := t.TempDir()
	cmd := Command(plain(t), "TMPDIR="+scratch, tool, "run", "--out", filepath.Join(t.TempDir(), "out.lct"), ".",
		"linger")
	var errs strings.Builder
	cmd.Stderr = &errs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	bufio.NewScanner(stdout).Scan()
	Eventually(t, "the open wait to be written", func() bool {
		dirs, _ := filepath.Glob(filepath.Join(scratch, "*", "traces"))
		return dirs != nil && strings.Contains(call(nil, "deadlocks", dirs[0]).Out, "still waiting")
	})
	Check(t, cmd.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, stdout)
	Fails(t, cmd.Wait(), "signal: interrupt")
	Contains(t, errs.String(), "1 still open")
}

func TestAnInterruptLeavesNoSpool(t *testing.T) {
	scratch := t.TempDir()
	cmd := Command("", "TMPDIR="+scratch, tool, "report", "-")
	stdin, err := cmd.StdinPipe()
	Check(t, err)
	Check(t, cmd.Start())
	_, err = stdin.Write(make([]byte, 4<<20)) // more than a pipe holds, so the spool has begun
	Check(t, err)
	Check(t, cmd.Process.Signal(os.Interrupt))
	Fails(t, cmd.Wait(), "signal: interrupt")
	left, err := filepath.Glob(filepath.Join(scratch, "*"))
	Check(t, err)
	Equal(t, "files left", left, nil)
}

func TestAnOutputKeepsTheModeOfTheFileThatItReplaces(t *testing.T) {
	out := Write(t, t.TempDir(), "private.pprof", "old")
	Check(t, os.Chmod(out, 0o600))
	Equal(t, "result", call(nil, "pprof", "--out", out, fixture).Code, 0)
	info, err := os.Stat(out)
	Check(t, err)
	Equal(t, "mode, and whether it is new", []any{info.Mode(), info.Size() > 3}, []any{os.FileMode(0o600), true})
}

func TestRunSeesTheStandardLibrary(t *testing.T) {
	_, trace := launched(t, plain(t), "run", ".", "log")
	Equal(t, "blame", trace.Rows(t, "lock,holder").Code(), []string{
		"log.Logger.outMu log.(*Logger).output", "main.mu main.hold",
	})
}

func TestSleepsExplainAHolderAndAreNotLockWaits(t *testing.T) {
	r, trace := launched(t, plain(t), "run", "--sleeps", ".", "channel")
	Contains(t, call(trace, "report", "--all", "-").Out, "sleeps on a chan receive")
	Contains(t, call(trace, "sleeps", "-").Out, "sleeper  main.receive",
		"waker    main.send", "sleeper  main.sendTooLate")
	Equal(t, "output", r.Out, "send on closed channel\n")
	Equal(t, "waits", trace.Totals(t).Waits, 2)
	_, trace = launched(t, plain(t), "run", ".", "channel")
	if text := call(trace, "report", "--all", "-").Out; strings.Contains(text, "sleeps on") {
		t.Errorf("a sleep is a root unasked:\n%s", text)
	}
}

// A race this narrow takes seconds of collections to lose, so look at the code.
func TestTheSchedulerGainsNoPreemptionPoint(t *testing.T) {
	Builds(t)
	binary := filepath.Join(t.TempDir(), "plain")
	Equal(t, "status", Finish(t, Command(plain(t), tool, "build", "-o", binary, ".")).Code, 0)
	checkHooksDoNotYield(t, binary)
}

func checkHooksDoNotYield(t *testing.T, binary string) {
	const hooks = `^runtime\.(\(\*)?.cttrace(Resume|Wake|CountSleep|IsRunning|State\)\.stop|Switch|Restart|` +
		`EnterRawCall|ExitRawCall|Stop|Ready|EnterSyscall|ExitSyscall|AwaitSignal|Now)$`
	code := Finish(t, Command("", "go", "tool", "objdump", "-s", hooks, binary)).Out
	Contains(t, code, "runtime.lcttraceWake")
	if strings.Contains(code, "morestack") {
		t.Errorf("a hook checks its stack:\n%s", code)
	}
}

func TestAnImportedTraceAgreesWithOurs(t *testing.T) {
	theirs := filepath.Join(t.TempDir(), "go.trace")
	_, ours := launched(t, plain(t), "run", ".", "both", theirs)
	imported := call(nil, "import", "--out", "-", theirs)
	var report struct {
		Imported bool
		Rows     []struct {
			Key    map[string]string
			WaitNs float64 `json:"wait_ns"`
		}
	}
	Check(t,
		json.Unmarshal(
			[]byte(call([]byte(imported.Out), "report", "--json", "--by", "waiter,holder", "-").Out), &report))
	Equal(t, "their first row", report.Rows[0].Key, map[string]string{"waiter": "main.visit", "holder": "main.hold"})
	// Ours has one more wait, from before their trace began.
	byGoroutine := ours.Rows(t, "waiter-goroutine,holder")
	var sum float64
	for key := range Trace(imported.Out).Rows(t, "waiter-goroutine") {
		sum += float64(byGoroutine[key+" main.hold"])
	}
	if ratio := sum / report.Rows[0].WaitNs; !report.Imported || ratio < 0.95 || ratio > 1.05 {
		t.Errorf("we have %.3f of their waiting", ratio)
	}
	data := Read(t, theirs)
	if r := call(data[:len(data)/2], "import", "--out", "-", "-"); r.Err == "" {
		t.Error("half of an execution trace passed in silence")
	}
}

func TestNames(t *testing.T) {
	dir := Program(t, "names")
	var want []string
	for _, m := range regexp.MustCompile(`(?m)\) +// (\S+)$`).FindAllSubmatch(
		Read(t, filepath.Join(dir, "main.go")), -1) {
		want = append(want, string(m[1]))
	}
	slices.Sort(want)
	_, trace := launched(t, dir, "run", ".")
	Equal(t, "classes", slices.Sorted(maps.Keys(trace.Rows(t, "lock"))), want)
}

const swapped = `package main

import (
	sync "github.com/lcttrace/lcttrace/contention"
	_ "github.com/lcttrace/lcttrace/contention/auto"
	"bytes"
	"runtime"
)

var right, wrong sync.Mutex

func main() {
	defer sync.Stop()
	right.Lock()
	go func() {
		for buf := make([]byte, 1<<16); !bytes.Contains(buf[:runtime.Stack(buf, true)], []byte("[sync.Mutex")); {
		}
		right.Unlock()
	}()
	right.Lock()
}
`

func TestASwappedProgramIsNamedOnlyFromItsOwnSource(t *testing.T) {
	dir := Module(t)
	Write(t, dir, "main.go", swapped)
	Run(t, dir, "go", "build")
	Run(t, dir, "LCTTRACE_OUT=out.lct", "./user")
	out := filepath.Join(dir, "out.lct")
	Contains(t, call(nil, "list", "main.right", out).Out, "right.Unlock()")

	_, trace := launched(t, dir, "run", ".")
	Equal(t, "waits under two recorders", trace.Totals(t).Waits, 1)

	Write(t, dir, "main.go", strings.ReplaceAll(swapped, "right.", "wrong."))
	r := call(nil, "csv", "--by", "lock", out)
	Contains(t, r.Out, "\nmain.main,")
	Contains(t, r.Err, "may differ from what was compiled")
}

// library is a package that contends, in the oldest Go that has modules.
const library = `package lib

import ("bytes"; "runtime"; "sync")

var Mu sync.Mutex

func Contend() {
	Mu.Lock()
	go func() {
		for buf := make([]byte, 1<<16); !bytes.Contains(buf[:runtime.Stack(buf, true)], []byte("[sync.Mutex")); {
		}
		Mu.Unlock()
	}()
	Mu.Lock()
}
`

// project returns a module that uses library, under a path with a space.
func project(t *testing.T) string {
	Builds(t)
	dir := filepath.Join(t.TempDir(), "my code")
	Write(t, dir, "lib/go.mod", "module example.com/lib\ngo 1.11\n")
	Write(t, dir, "lib/lib.go", library)
	Write(t, dir, "app/go.mod",
		"module example.com/app\ngo 1.16\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n")
	Write(t, dir, "app/main.go", "package main\nimport \"example.com/lib\"\nfunc main() { lib.Contend() }\n")
	return filepath.Join(dir, "app")
}

func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	Check(t, filepath.WalkDir(dir, func(name string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name] = string(Read(t, name))
		}
		return err
	}))
	return files
}

func TestKindsOfProject(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	for name, kind := range map[string]struct {
		prepare func(dir string)
		flags   []string
	}{
		"vendored":  {prepare: func(dir string) { Run(t, dir, "go", "mod", "vendor") }},
		"workspace": {prepare: func(dir string) { Run(t, dir+"/..", "go", "work", "init", "app", "lib") }},
		"cgo":       {prepare: func(dir string) { Write(t, dir, "c.go", "package main\nimport \"C\"\n") }},
		"race":      {flags: []string{"-race"}},
		"cover":     {flags: []string{"-cover"}},
		"trimpath":  {flags: []string{"-trimpath"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(t)
			if kind.prepare != nil {
				kind.prepare(dir)
			}
			before := tree(t, dir+"/..")
			r, trace := launched(t, dir, "run", append(kind.flags, ".")...)
			Equal(t, "status", r.Code, 0)
			Equal(t, "locks", trace.Rows(t, "lock").Code(), []string{"lib.Mu"})
			Equal(t, "the user's files", tree(t, dir+"/.."), before)
		})
	}
}

func TestBuild(t *testing.T) {
	dir := project(t)
	Run(t, dir, tool, "build", "-o", "server")
	before := tree(t, dir)
	Equal(t, "a run that is not asked to record", Run(t, dir, "./server"), Result{})
	Equal(t, "files", len(tree(t, dir)), len(before))
	Run(t, dir, "LCTTRACE_OUT=out.lct", "./server")
	Equal(t, "locks", Trace(Read(t, filepath.Join(dir, "out.lct"))).Rows(t, "lock").Code(), []string{"lib.Mu"})

	Write(t, dir, "main.go", "package main\nfunc main() { oops }\n")
	if r := Finish(t, Command(dir, tool, "run", ".")); r.Code != 1 || !strings.Contains(r.Err, "oops") {
		t.Errorf("got %+v", r)
	}
}

func TestTestMergesPackagesAndReplaysNothing(t *testing.T) {
	dir := project(t)
	for _, pkg := range []string{"a", "b"} {
		Write(t, dir, pkg+"/x_test.go", "package "+pkg+"\nimport (\"testing\"; \"example.com/lib\")\n"+
			"func TestOnce(*testing.T) { lib.Contend() }\nfunc TestHang(*testing.T) { lib.Mu.Lock() }\n")
	}
	for range 2 {
		r, trace := launched(t, dir, "test", "./...", "-run", "Once")
		Contains(t, r.Out, "ok  \texample.com/app/a", "ok  \texample.com/app/b")
		Equal(t, "processes that waited for lib.Mu",
			len(regexp.MustCompile(`(?m)^lib.Mu,[ab].test`).FindAllString(
				call(trace, "csv", "--by", "lock,process", "-").Out, -1)), 2)
	}
	r, trace := launched(t, dir, "test", "-timeout", "1s", "./a")
	Contains(t, r.Out, "test timed out")
	Equal(t, "status and open waits", []int{r.Code, trace.Totals(t).OpenWaits}, []int{1, 1})
}

func TestDemo(t *testing.T) {
	Builds(t)
	r := Run(t, t.TempDir(), tool, "demo", "--duration", "1s")
	Contains(t, r.Out, "demo.Shop.mu", "demo.(*Shop).export")
}
