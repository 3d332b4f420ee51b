//go:build linux && dependencies

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// These tests download other people's modules, so they need the tag "dependencies".

// A dependent is a program in testdata/programs/dependencies.
type dependent struct {
	program, module string
	versions        string // the oldest and the newest that the manual names, and those beside a change of edits
	request         string // that it serves, if any
}

var dependents = []dependent{
	{"servemux", "", "std", "GET /users/{id}"},
	{"chi", "github.com/go-chi/chi/v5", "v5.0.0 v5.5.0", "GET /users/{id}"},
	{"echo", "github.com/labstack/echo/v4", "v4.1.16 v4.2.1 v4.7.2 v4.8.0 v4.10.0 v4.10.2 v4.16.6", "GET /users/:id"},
	{"gin", "github.com/gin-gonic/gin", "v1.5.0 v1.13.0", "GET /users/:id"},
	{"gorilla", "github.com/gorilla/mux", "v1.6.2 v1.8.1", "GET /users/{id}"},
	{"h2c", "golang.org/x/net", "v0.1.0 v0.65.0", "GET /users/{id}"},
	{"grpc", "google.golang.org/grpc", "v1.40.0 v1.58.3 v1.59.0 v1.83.2 v1.84.0 v1.86.0",
		"/grpc.health.v1.Health/Check"},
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
	for _, args := range [][]string{nil, {"with middleware"}} {
		r, trace := s.run(t, args...)
		Equal(t, "omissions", trace.Totals(t).Omissions, nil)
		if d.request == "" {
			Equal(t, "the pool's holder", decode[explain.Overview](t, trace, "report").Queues[0].Holders[0].Function,
				"main.admit")
			return
		}
		if r.Out != "" {
			Contains(t, r.Out, "200", "404", "405")
		}
		counts := requestCounts(t, trace)
		if counts[d.request] == 0 || d.program == "grpc" && len(counts) > 1 {
			t.Errorf("with %q the requests are %v", flags, counts)
		}
		if text := call(trace, "dump", "-").Out; strings.Contains(strings.ToLower(text), "ecret") {
			t.Errorf("with %q the trace has what a client sent: %v", flags, counts)
		}
	}
}
