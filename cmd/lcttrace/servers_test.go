//go:build linux

package main

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/launch"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// isWork says of each kind of request whether it counts as work.
func isWork(t *testing.T, trace Trace) map[string]bool {
	kinds := map[string]bool{}
	for _, r := range decode[report.Requests](t, trace, "requests").Rows {
		kinds[r.Name] = !r.Aside
	}
	return kinds
}

// servers is a part of TestAnswers.
func (record recorder) servers(t *testing.T) {
	waiters := func(trace Trace) []string { return trace.Rows(t, "request", query.Filter{Lock: "main.mu"}).Code() }
	t.Run("a route has its whole pattern, and no sub-request's", func(t *testing.T) {
		_, trace := record.run(t, "routers")
		Equal(t, "counts", requestCounts(t, trace), map[string]int64{
			"GET /api/shop/orders/{id}": 1, "GET /api/tenants/*/orders/{id}": 1, "/api/pages/": 1, "/api/home": 1,
		})
	})
	t.Run("a WebSocket has its waits, and its messages are work", func(t *testing.T) {
		_, trace := record.run(t, "socket")
		Equal(t, "work", isWork(t, trace), map[string]bool{"GET (stream)": false, "message": true})
		Contains(t, call(trace, "requests", "-").Out, "GET (stream): waited", "main.mu, held by main.hold")
	})
	t.Run("a task takes its parent from its context", func(t *testing.T) {
		_, trace := record.run(t, "tasks")
		Equal(t, "work", isWork(t, trace), map[string]bool{
			"GET": true, "inner": false, "called": false, "job": true, "started": true, "foreign": true,
		})
		Equal(t, "who waited", waiters(trace), []string{"(none)", "GET", "job"})
	})
	t.Run("a task is followed through whoever names it", func(t *testing.T) {
		execution := filepath.Join(t.TempDir(), "go.trace")
		_, alone := record.run(t, "relayed")
		_, beside := record.run(t, "relayed", "EXECUTION="+execution)
		imported := Trace(call(nil, "import", "--out", "-", execution).Out)
		for name, trace := range map[string]Trace{"alone": alone, "beside Go's tracer": beside, "imported": imported} {
			kinds := decode[report.Requests](t, trace, "requests").Rows
			Equal(t, name, len(kinds), 10)
			for _, r := range slices.DeleteFunc(kinds, func(r explain.Request) bool { return r.Name == "inner" }) {
				Equal(t, name+": "+r.Name, r.Path[0].Function, "main.nap")
			}
		}
		Equal(t, "who waited", waiters(alone), []string{"NewTask", "StartRegion", "WithRegion", "resumed"})
	})
	t.Run("tasks that are begun in regions are work, and are let go", func(t *testing.T) {
		out, trace := record.run(t, "dispatched")
		Contains(t, out.Out, "kept: false")
		Equal(t, "work", isWork(t, trace), map[string]bool{"run": true, "job": true})
	})
	t.Run("a long poll is told from a call", func(t *testing.T) {
		_, trace := record.run(t, "polls")
		isPoll := map[string]bool{}
		for _, r := range decode[report.Requests](t, trace, "requests").Rows {
			isPoll[r.Name] = r.IsPoll
		}
		Equal(t, "long polls", isPoll, map[string]bool{"poll": true, "call": false})
	})
	t.Run("an idle connection of HTTP/2 makes no request slow, and a flush no stream", func(t *testing.T) {
		_, trace := record.run(t, "resting")
		kind := decode[report.Requests](t, trace, "requests").Rows[0]
		Equal(t, "the kind", []any{kind.Name, kind.Count, kind.P50 < 90e6}, []any{"GET", int64(5), true})
	})
	t.Run("the wait for a handler counts, and an idle connection does not", func(t *testing.T) {
		r, trace := record.run(t, "overloaded")
		waited, err := strconv.ParseInt(r.Err, 10, 64)
		Check(t, err)
		kind := decode[report.Requests](t, trace, "requests").Rows[0]
		if kind.Total > waited || kind.Total < waited/20 {
			t.Errorf("they took %d ns, and their client has waited for %d", kind.Total, waited)
		}
		Contains(t, call(trace, "requests", "-").Out, "without a CPU before its handler", "in the kernel")
	})
}

func TestACallWithoutAContextIsWorkIfItOutlastsItsRequest(t *testing.T) {
	dir := project(t)
	Write(t, dir, "main.go", `package main
		import ("net/http"; "net/http/httptest")
		var turn = make(chan bool)
		func lookUp() {}
		func mail() { turn <- true; <-turn }
		func main() {
			http.Get(httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				lookUp()
				go func() { mail(); turn <- true }()
				<-turn
			})).URL)
			turn <- true
			<-turn
		}`)
	_, trace := launched(t, dir, "run", "--request=main.lookUp,main.mail", ".")
	Equal(t, "work", isWork(t, trace), map[string]bool{"GET": true, "main.lookUp": false, "main.mail": true})
}

func TestEachCallOfAFunctionIsARequest(t *testing.T) {
	dir := project(t)
	Write(t, dir, "go.mod", strings.Replace(string(Read(t, filepath.Join(dir, "go.mod"))), "1.16", "1.26", 1))
	Write(t, dir, "main.go", `package main
		import ("context"; "net/http"; "net/http/httptest"; "runtime"; "example.com/lib")
		type Consumer[T any] struct{}
		func (*Consumer[T]) handle(ctx context.Context, n int) { if n > 0 { new(Consumer[T]).handle(nil, n-1) } }
		func handle() {}
		func main() {
			http.Get(httptest.NewServer(http.HandlerFunc(serve)).URL)
			handle()
			lib.Contend()
			_, file, line, _ := runtime.Caller(0)
			print(file, ":", line)
		}
		func serve(http.ResponseWriter, *http.Request) {
			done := make(chan bool)
			go func() { new(Consumer[int]).handle(struct{ context.Context }{}, 3); close(done) }()
			<-done
		}`)
	Write(t, dir, "x_test.go", "package main\nimport \"testing\"\nfunc TestMain(m *testing.M) { main(); m.Run() }\n")
	const functions = "--request=main.Consumer.handle,example.com/lib.Contend"
	want := map[string]int64{"main.(*Consumer).handle": 1, "lib.Contend": 1, "GET": 1}
	for _, args := range [][]string{{"run", functions, "."}, {"test", functions, "-cover", "."}} {
		_, trace := launched(t, dir, args[0], args[1:]...)
		Equal(t, "counts", requestCounts(t, trace), want)
		Equal(t, "a call with another context is work", isWork(t, trace)["main.(*Consumer).handle"], true)
		Equal(t, "who waited", trace.Rows(t, "request", query.Filter{Lock: "lib.Mu"}).Code(), []string{"lib.Contend"})
	}

	Write(t, dir, "main.go", "\uFEFF"+string(Read(t, filepath.Join(dir, "main.go")))) // which -cover cannot take
	Run(t, dir, tool, "exec", functions, "go", "build")
	Contains(t, Run(t, dir, "LCTTRACE_OUT=out.lct", "./app").Err, filepath.Join(dir, "main.go:10"))
	Equal(t, "counts", requestCounts(t, Read(t, filepath.Join(dir, "out.lct"))), want)

	compiler := filepath.Join(strings.TrimSpace(Run(t, dir, "go", "env", "GOTOOLDIR").Out), "compile")
	version := func(list string) string {
		return Run(t, dir, tool, launch.ToolCommand, "-requests="+list, compiler, "-V=full").Out
	}
	Equal(t, "another list reuses the build cache", version("main.f") == version("main.g"), false)

	for _, name := range []string{"main.handel", "mian.handle", "handle", "runtime.Caller"} {
		r := Finish(t, Command(dir, tool, "build", "--request", name))
		Equal(t, "status", r.Code, exitTrouble)
		Contains(t, r.Err, name+": the program has no such function")
	}
}
