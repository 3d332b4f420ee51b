//go:build linux && dependencies

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// These tests download other people's modules, so they need the tag "dependencies".

// A dependent is a program in testdata/programs/dependencies.
type dependent struct {
	program, module string
	versions        string // the oldest and the newest that the manual names, and those beside a change of edits
	requests        string // that it serves, among others
}

const (
	braces = "GET /users/{id}"
	colon  = "GET /users/:id"
)

var dependents = []dependent{
	{"servemux", "", "std", braces},
	{"servemux121", "", "std", "/users/, /admin/users/"},
	{"chi", "github.com/go-chi/chi/v5", "v5.0.0 v5.5.0", braces},
	{"echo", "github.com/labstack/echo/v4", "v4.1.16 v4.2.1 v4.7.2 v4.8.0 v4.10.0 v4.10.2 v4.16.6", colon},
	{"echo5", "github.com/labstack/echo/v5", "v5.3.1 v5.5.0", colon},
	{"gin", "github.com/gin-gonic/gin", "v1.5.0 v1.13.0", colon},
	{"gorilla", "github.com/gorilla/mux", "v1.6.2 v1.8.1", braces},
	{"httprouter", "github.com/julienschmidt/httprouter", "v1.2.0 v1.3.0", colon},
	{"restful", "github.com/emicklei/go-restful/v3", "v3.10.1 v3.14.0", braces},
	{"fasthttp", "github.com/valyala/fasthttp", "v1.34.0 v1.80.0", "GET, POST, PATCH, (other method)"},
	{"router", "github.com/fasthttp/router", "v1.5.4", braces},
	{"fiber2", "github.com/gofiber/fiber/v2", "v2.36.0 v2.52.16", colon},
	{"fiber3", "github.com/gofiber/fiber/v3", "v3.0.0 v3.7.0", colon},
	{"connect", "connectrpc.com/connect", "v1.11.0 v1.21.1", "/shop.Shop/Order, /shop.Shop/Watch (stream)"},
	{"connect2", "connectrpc.com/connect/v2", "v2.0.0 v2.2.0", "/shop.Shop/Order, /shop.Shop/Watch (stream)"},
	{"h2c", "golang.org/x/net", "v0.1.0 v0.65.0", braces + ", GET /events (stream)"},
	{"grpc", "google.golang.org/grpc", "v1.40.0 v1.58.3 v1.59.0 v1.83.2 v1.84.0 v1.86.0",
		"/grpc.health.v1.Health/Check, /grpc.health.v1.Health/Watch (stream)"},
	{"otel", "go.opentelemetry.io/otel/sdk", "v1.10.0 v1.48.0", ""},
	{"semaphore", "golang.org/x/sync", "v0.1.0 v0.25.0", ""},
}

func TestDependencies(t *testing.T) {
	for _, d := range dependents {
		versions := strings.Fields(d.versions)
		if others := os.Getenv("VERSIONS"); others != "" { // to try, with -run TestDependencies/PROGRAM
			versions = strings.Fields(others)
		}
		for i, version := range versions {
			t.Run(d.program+"/"+version, func(t *testing.T) {
				dir := d.prepare(t, version)
				d.check(t, dir)
				if d.module != "" && (i == 0 || i == len(versions)-1) {
					d.check(t, dir, "-cover", "-coverpkg=.,"+d.module+"/...")
				}
			})
		}
	}
}

// prepare returns the directory of d's program, in a module that has that version.
func (d dependent) prepare(t *testing.T, version string) string {
	dir := filepath.Join(Program(t, "dependencies"), d.program)
	if d.module != "" {
		Run(t, dir, "go", "get", d.module+"@"+version)
		Run(t, dir, "go", "get", ".")
		Equal(t, "version", Run(t, dir, "go", "list", "-m", d.module).Out, fmt.Sprintln(d.module, version))
	}
	return dir
}

func (d dependent) check(t *testing.T, dir string, flags ...string) {
	t.Setenv("GOCOVERDIR", t.TempDir())
	s := subject{traced: traced(t, dir, nil, flags...)}
	for _, args := range [][]string{nil, {"with middleware, or through ServeHTTP"}} {
		r, trace := s.run(t, args...)
		Equal(t, "omissions", trace.Totals(t).Omissions, nil)
		switch d.program {
		case "semaphore":
			Equal(t, "the pool's holder", decode[explain.Overview](t, trace, "report").Queues[0].Holders[0].Function,
				"main.admit")
		case "otel":
			checkSpans(t, trace, r.Out)
		default:
			d.checkRequests(t, trace, r.Out)
		}
	}
}

func (d dependent) checkRequests(t *testing.T, trace Trace, statuses string) {
	if statuses != "" {
		Contains(t, statuses, "200", "404", "405")
	}
	counts := map[string]int64{}
	for _, r := range decode[report.Requests](t, trace, "requests").Rows {
		counts[r.Name] = r.Count
		Equal(t, "is no work: "+r.Name, r.Aside, r.IsStream)
	}
	for name := range strings.SplitSeq(d.requests, ", ") {
		if counts[name] == 0 {
			t.Errorf("%s is not among the requests %v", name, counts)
		}
	}
	if text := call(trace, "dump", "-").Out; strings.Contains(strings.ToLower(text), "ecret") {
		t.Errorf("the trace has what a client sent: %v", counts)
	}
}

func checkSpans(t *testing.T, trace Trace, printed string) {
	var kept []string
	for _, r := range decode[report.Requests](t, trace, "requests").Rows {
		kept = append(kept, r.Name+": "+r.Slow[0].Text()+"\n")
	}
	slices.Sort(kept)
	Equal(t, "spans", kept, slices.Sorted(strings.Lines(printed)))
}

func TestDependenciesTakeOurSpans(t *testing.T) {
	collector := dependent{program: "collector", module: "go.opentelemetry.io/collector/receiver/otlpreceiver"}
	exe := BuildIn(t, collector.prepare(t, "v0.165.0"))
	trace := Parse(t, string(txtar.Parse(Read(t, Path("testdata/cli/spans.txtar"))).Files[0].Data))
	const all = "exported 3 spans"
	for behaviour, want := range map[string]struct {
		says        string
		code, spans int
	}{
		"willing":  {all, 0, 3},
		"busy":     {all, 0, 3},
		"small":    {all, 0, 3},
		"tiny":     {"accepted 0 of 3 spans: even one span is over its limit", exitTrouble, 0},
		"refusing": {"Permanent error: no such tenant", exitTrouble, 0},
		"partial":  {"accepted 2 of 3 spans: it has rejected 1 span: too old", exitTrouble, 3},
	} {
		t.Run(behaviour, func(t *testing.T) {
			cmd := Command("", exe, behaviour)
			stdin, err := cmd.StdinPipe()
			Check(t, err)
			stdout, err := cmd.StdoutPipe()
			Check(t, err)
			Check(t, cmd.Start())
			var address string
			_, _ = fmt.Fscanln(stdout, &address) // or else the export fails

			r := call(trace, "otlp", "--out", address, "-")
			Check(t, stdin.Close())
			received, err := io.ReadAll(stdout)
			Check(t, errors.Join(err, cmd.Wait()))
			Contains(t, r.Err, want.says)
			children := strings.Count(string(received), "4bf92f3577b34da6a3ce929d0e0e4736 00f067aa0ba902b7 ")
			Equal(t, "status and spans", []int{r.Code, children}, []int{want.code, want.spans})
		})
	}
}
