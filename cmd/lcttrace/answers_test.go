//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func requestCounts(t *testing.T, trace Trace) map[string]int64 {
	counts := map[string]int64{}
	for _, r := range decode[report.Requests](t, trace, "requests").Rows {
		counts[r.Name] = r.Count
	}
	return counts
}

// A recorder is the executable of testdata/programs/answers.
type recorder string

// run runs one part of it.
func (binary recorder) run(t *testing.T, what string, env ...string) (Result, Trace) {
	out := filepath.Join(t.TempDir(), "out.lct")
	r := Finish(t, Command("", append(env, "LCTTRACE_OUT="+out, string(binary), what)...))
	return r, Read(t, out)
}

// buildAnswers builds that program. Its traces are then read where it has no source.
func buildAnswers(t *testing.T, env string, flags ...string) recorder {
	binary := traced(t, Program(t, "answers"), []string{env}, flags...)
	t.Chdir(t.TempDir())
	return recorder(binary)
}

func TestAnswers(t *testing.T) {
	// With cgo, Go never says that all goroutines are asleep.
	record := buildAnswers(t, "CGO_ENABLED=0", "-trimpath", "-ldflags=-s -w")
	t.Run("weights", record.weights)
	t.Run("paths", record.paths)
	t.Run("stages", record.stages)
	t.Run("a path beside heartbeats", record.heartbeats)
	t.Run("busy", record.busy)
	t.Run("hangs", record.hangs)
	t.Run("stalls", record.stalls)
	t.Run("servers", record.servers)
	t.Run("a task that has been handed on is no parent of the next", func(t *testing.T) {
		_, trace := record.run(t, "handed")
		var tasks explain.Workload
		trace.Totals(t, query.Observer{Note: tasks.Note})
		Equal(t, "those that are work", tasks.All.Count, 3)
	})
	t.Run("causes", func(t *testing.T) {
		r, trace := record.run(t, "causes")
		Equal(t, "what it printed", r.Err, "")
		rows := trace.Rows(t, "cause,cause-func").Code()
		Contains(t, strings.Join(rows, ","), "cpu main.compute", "sleep main.nap", "channel main.receive",
			"network main.read", "sync main.join", "syscall main.call")
		Contains(t, call(trace, "folded", "--by", "cause-stack", "-").Out, "main.hold;main.compute")
	})
	t.Run("causes without signals", func(t *testing.T) {
		_, trace := record.run(t, "causes", "GODEBUG=asyncpreemptoff=1")
		rows := trace.Rows(t, "cause,cause-func").Code()
		Contains(t, strings.Join(rows, ","), "cpu (unknown)", "sleep main.nap", "syscall main.call")
		Equal(t, "a sample that took a signal", slices.Contains(rows, "cpu main.compute"), false)
	})
	t.Run("causes with the signal ignored", func(t *testing.T) {
		_, trace := record.run(t, "ignore")
		Contains(t, strings.Join(trace.Rows(t, "cause,cause-func").Code(), ","), "cpu (unknown)", "syscall main.call")
	})
	t.Run("causes in a coroutine", func(t *testing.T) {
		_, trace := record.run(t, "coroutine")
		Contains(t, strings.Join(trace.Rows(t, "cause,cause-func").Code(), ","), "cpu main.compute")
	})
	t.Run("a dispatcher's pool", func(t *testing.T) {
		_, trace := record.run(t, "dispatch")
		o := decode[explain.Overview](t, trace, "report")
		Equal(t, "the stages, of which its brief goroutines are none", len(o.Stages), 1)
		q := o.Queues[0]

		Equal(t, "the queue", fmt.Sprint(q.Kind, " ", q.Holders[0].Function, " ", q.Holders[0].Causes[0].Kind),
			"pool main.work sleep")
	})
	t.Run("a channel that is a lock for a moment", func(t *testing.T) {
		_, trace := record.run(t, "per-key")
		q := decode[explain.Overview](t, trace, "report").Queues[0]
		Equal(t, "the queue", fmt.Sprint(q.Kind, " ", q.Holders[0].Function), "pool main.perKey")
	})
	t.Run("a writer's wait goes on from a writer to a reader", func(t *testing.T) {
		_, trace := record.run(t, "writers")
		Contains(t, strings.Join(trace.Rows(t, "waiter,holder").Code(), ","),
			"main.overwrite main.writers,", "main.overwrite main.writers.func1")
	})
	t.Run("wrappers", record.wrappers)
	t.Run("queues", record.queues)
	t.Run("idle goroutines", func(t *testing.T) {
		_, trace := record.run(t, "idle")
		Equal(t, "waiting in queues", trace.Totals(t).Queued, 0)
	})
	t.Run("requests", func(t *testing.T) {
		_, trace := record.run(t, "requests")
		counts := requestCounts(t, trace)
		// The redirect from /dir goes by its method, or by the pattern that it leads to.
		Equal(t, "counts", []int64{counts["GET /hold/{id}"], counts["GET"] + counts["/dir/"], counts["batch"]},
			[]int64{4, 6, 1})
		Equal(t, "kinds", len(counts), 4)
		Equal(t, "who blocks whom", trace.Rows(t, "request,holder-request", query.Filter{Lock: "main.mu"}).Code(),
			[]string{"GET /hold/{id} GET /hold/{id}", "batch batch"})
	})
	t.Run("a hijacked connection is no request", func(t *testing.T) {
		_, trace := record.run(t, "hijack")
		Equal(t, "counts", requestCounts(t, trace), map[string]int64{"GET /page": 1})
	})
	t.Run("a hang", func(t *testing.T) {
		r, trace := record.run(t, "hang")
		Contains(t, r.Err, "all goroutines are asleep")
		first := decode[explain.Overview](t, trace, "report").Findings[0]
		Equal(t, "finding", []any{first.Kind, first.Inferred}, []any{explain.StuckHolder, true})
		Contains(t, first.Evidence, "main.hang", "WaitGroup")
	})
	t.Run("a trigger keeps the whole incident", func(t *testing.T) {
		dir := t.TempDir()
		cmd := Command(dir, "LCTTRACE_OUT=stall.lct", "LCTTRACE_TRIGGER=1ms", string(record), "stall")
		stdin, err := cmd.StdinPipe()
		Check(t, err)
		Check(t, cmd.Start())
		defer func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}()
		Eventually(t, "the dump", func() bool { return strings.Contains(call(nil, "report", dir).Out, "1 still open") })
		Check(t, stdin.Close())
		Eventually(t, "the holder", func() bool {
			return strings.Contains(call(nil, "report", "--by", "holder", dir).Out, "main.hold")
		})
	})
}

func (record recorder) wrappers(t *testing.T) {
	_, trace := record.run(t, "wrappers")
	Equal(t, "blame", trace.Rows(t, "lock,waiter,holder").Code(),
		[]string{"main.Team.guard main.(*Team).list main.(*Team).rename"})
	Equal(t, "a lock that exists", call(trace, "check", "--max-wait", "main.mu=1ns", "-").Code, 0)
	Equal(t, "one that does not", call(trace, "check", "--max-wait", "main.typo=1ns", "-").Code, 1)
}

func (record recorder) queues(t *testing.T) {
	_, trace := record.run(t, "queues")
	var got []string
	for _, q := range decode[explain.Overview](t, trace, "report").Queues {
		isCode := func(c explain.Charge) bool { return c.File != "" }
		holder := q.Holders[slices.IndexFunc(q.Holders, isCode)]
		got = append(got, fmt.Sprint(q.Name, " ", q.Kind, " ", holder.Function))
	}
	slices.Sort(got)
	Equal(t, "queues", got, []string{
		"main.Server.free pool main.(*Server).borrow",
		"main.Server.jobs backlog main.(*Server).consume",
		"main.Server.limit pool main.(*Server).admit",
		"main.Server.turn pool main.(*Server).takeTurn",
		"sql.DB pool main.(*Server).transact",
	})
	Contains(t, strings.Join(trace.Rows(t, "lock,holder-own").Code(), ","), "main.Server.out main.(*Server).write")
}

func TestABenchmarksIterationsAreRequests(t *testing.T) {
	dir := project(t)
	Write(t, dir, "x_test.go", `package main
		import ("testing"; "example.com/lib")
		func BenchmarkContend(b *testing.B) {
			for i := 0; i < b.N; i++ { lib.Contend(); lib.Mu.Unlock() }
		}`)
	_, trace := launched(t, dir, "test", "-bench=.", "-benchtime=9x")
	r := decode[report.Requests](t, trace, "requests").Rows[0]
	Equal(t, "its runs of 1 and of 9", []any{r.Name, r.Count}, []any{"BenchmarkContend", int64(10)})
	Equal(t, "who waited", trace.Rows(t, "request", query.Filter{Lock: "lib.Mu"}).Code(), []string{"BenchmarkContend"})
}

func TestExec(t *testing.T) {
	dir := project(t)
	Write(t, dir, "gen/main.go", "package main\nimport \"os\"\nfunc main() { os.Exit(len(os.Args) - 1) }\n")
	const script = `go run ./gen && go -C .. version && go vet . && go test . && GOBIN=$PWD/bin go install .
		go run ./gen x; echo "gen $?"; exit 7`
	before := len(tree(t, dir))
	r := Finish(t, Command(dir, tool, "exec", "--", "sh", "-c", script))
	Contains(t, r.Out, "go version go", "gen 1")
	Equal(t, "status, and new files", []int{r.Code, len(tree(t, dir)) - before}, []int{7, 1})
	Run(t, dir, "LCTTRACE_OUT=out.lct", "bin/app")
	Equal(t, "locks", Trace(Read(t, filepath.Join(dir, "out.lct"))).Rows(t, "lock").Code(), []string{"lib.Mu"})
	Contains(t, Run(t, dir, tool, "exec", "true").Err, "nothing was instrumented")
}
