//go:build linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestCoverageOfEverythingLeavesTheRecorderOut(t *testing.T) {
	record := buildAnswers(t, "CGO_ENABLED=1", "-race", "-cover", "-coverpkg=all")
	counters := t.TempDir()
	t.Setenv("GOCOVERDIR", counters)
	r, trace := record.run(t, "queues")
	Equal(t, "result", r, Result{})
	report := decode[explain.Overview](t, trace, "report")
	Equal(t, "queues, with the semaphore that is edited after its counters are added", len(report.Queues), 5)

	profile := filepath.Join(t.TempDir(), "profile")
	Run(t, "", "go", "tool", "covdata", "textfmt", "-i", counters, "-o", profile)
	counted := string(Read(t, profile)) + Run(t, "", "go", "tool", "covdata", "pkglist", "-i", counters).Out
	Contains(t, counted, "answers/main.go", "semaphore/semaphore.go", "sync/mutex.go")
	ours := regexp.MustCompile(`.*(lcttrace|runtime/sample).*`)
	Equal(t, "what is counted of ours", ours.FindAllString(counted, 5), nil)
}

func TestAFuzzerFindsNothingNewInTheRecorder(t *testing.T) {
	dir := project(t)
	// Through an interface, none of the lock's branches is inlined into the target.
	Write(t, dir, "x_test.go", `package main
		import ("runtime"; "sync"; "testing")
		var mu sync.Locker = new(sync.Mutex)
		func FuzzLock(f *testing.F) {
			f.Add(1)
			f.Fuzz(func(*testing.T, int) {
				done := make(chan struct{})
				mu.Lock()
				go func() { mu.Lock(); mu.Unlock(); close(done) }()
				runtime.Gosched()
				mu.Unlock()
				<-done
			})
		}`)
	r, trace := launched(t, dir, "test", "-fuzz=Lock", "-fuzztime=200000x", "-test.fuzzcachedir="+t.TempDir())
	Equal(t, "new inputs", regexp.MustCompile(`new interesting: [^0].*`).FindAllString(r.Out, -1), nil)
	Contains(t, r.Out, "new interesting: 0", "PASS")
	Contains(t, strings.Join(trace.Rows(t, "waiter").Code(), " "), "app.FuzzLock")
}

func TestAProfileGuidedBuild(t *testing.T) {
	r, _ := buildAnswers(t, "CGO_ENABLED=0", "-trimpath").run(t, "profile")
	profile := Write(t, t.TempDir(), "cpu.pprof", r.Err)
	Contains(t, Run(t, "", "go", "tool", "pprof", "-top", "-nodefraction=0", profile).Out, "_lcttrace/")

	record := buildAnswers(t, "CGO_ENABLED=0", "-pgo="+profile)
	t.Run("wrappers", record.wrappers)
	t.Run("queues", record.queues)
	t.Run("busy", record.busy)
	t.Run("hooks", func(t *testing.T) { checkHooksDoNotYield(t, string(record)) })
}

// impostor returns a project that links a module of the given path, which has one file.
func impostor(t *testing.T, path, source string) string {
	dir := project(t)
	const other = "../other@v1.99.0/" // as in the module cache
	Write(t, dir, other+"go.mod", "module "+path+"\ngo 1.11\n")
	Write(t, dir, other+"x.go", source)
	Write(t, dir, "other.go", "package main\nimport _ \""+path+"\"\n")
	Run(t, dir, "go", "mod", "edit", "-require="+path+"@v0.0.0", "-replace="+path+"="+other)
	return dir
}

func TestAnEditThatDoesNotFitIsToldOf(t *testing.T) {
	omissions := func(trace Trace) format.Omissions { return decode[explain.Totals](t, trace, "report").Omissions }
	const grpc = "google.golang.org/grpc"
	want := format.Omission{
		What:    format.OmittedRequests,
		Package: grpc + " v1.99.0",
		Reason:  "lcttrace's edits do not fit that version",
	}
	const warning = "lcttrace: warning: traces will lack the requests of google.golang.org/grpc v1.99.0, because"
	dir := impostor(t, grpc, "package grpc\nfunc Serve() {}\n")
	Write(t, dir, "x_test.go", "package main\nimport \"testing\"\nfunc TestNothing(*testing.T) {}\n")
	for _, args := range [][]string{
		{"run", "."},
		{"run", "."}, // from the build cache
		{"run", "-cover", "-coverpkg=" + grpc + ",.", "."},
		{"test", "."},
	} {
		r, trace := launched(t, dir, args[0], args[1:]...)
		Contains(t, r.Err, warning, "Not recorded: the requests of google.golang.org/grpc")
		Equal(t, "status and omissions", []any{r.Code, omissions(trace)}, []any{0, format.Omissions{want}})
	}

	t.Run("by a program that is killed before anything has happened", func(t *testing.T) {
		Write(t, dir, "main.go", `package main
			import "os"
			func main() { os.Stdout.WriteString("\n"); os.Stdin.Read(make([]byte, 1)) }`)
		Contains(t, Run(t, dir, tool, "build", "-o", "app").Err, warning)
		cmd := Command(dir, "LCTTRACE_OUT=out.lct", "./app")
		_, err := cmd.StdinPipe()
		Check(t, err)
		background(t, cmd)
		Eventually(t, "the omission", func() bool {
			return strings.Contains(call(nil, "report", filepath.Join(dir, "out.lct")).Out, "Not recorded")
		})
	})
	t.Run("if it fits, and does not compile", func(t *testing.T) {
		// The comment keeps an earlier run's result out of the build cache.
		dir := impostor(t, "github.com/gin-gonic/gin", "package gin // "+t.TempDir()+"\n"+
			"type Engine struct{ fullPath string }\n"+
			"func (engine *Engine) handleHTTPRequest(c, value *Engine) {\n\tc.fullPath = value.fullPath\n}\n")
		killed := Write(t, t.TempDir(), "killed",
			"#!/bin/sh\ncase $* in */lcttrace_x.go*) exit 137;; esac\nexec \"$@\"\n")
		Check(t, os.Chmod(killed, 0o755))
		Contains(t, Finish(t, Command(dir, tool, "build", "-toolexec", killed)).Err, "exit status 137")

		r, trace := launched(t, dir, "run", ".")
		Contains(t, r.Err, "the routes of github.com/gin-gonic/gin v1.99.0, because that version does not compile")
		Equal(t, "omissions", len(omissions(trace)), 1)
	})
	t.Run("and not otherwise", func(t *testing.T) {
		r, trace := launched(t, project(t), "run", "--quiet", ".")
		Equal(t, "a warning", strings.Contains(r.Err, "warning"), false)
		Equal(t, "omissions", omissions(trace), nil)
	})
}
