//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// alike runs go and lcttrace with the same environment and arguments, and compares the
// lines that the program marks with ">".
func alike(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	marked := func(command ...string) (lines string) {
		for line := range strings.Lines(Run(t, dir, append(env, command...)...).Out) {
			if strings.HasPrefix(line, ">") {
				lines += line
			}
		}
		return lines
	}
	out := filepath.Join(t.TempDir(), "out.lct")
	ours := marked(append([]string{tool, args[0], "--quiet", "--out", out}, args[1:]...)...)
	Equal(t, strings.Join(append(env, args...), " "), ours, marked(append([]string{"go"}, args...)...))
	return ours
}

const surroundings = `package main

import ("fmt"; "os"; "os/exec"; "runtime")

var stamp string

func show(args []string) {
	root, _ := exec.Command("go", "env", "GOROOT").Output()
	fmt.Printf("> stamp=%q args=%q runner=%q\n", stamp, args, os.Getenv("RUNNER"))
	fmt.Printf("> %s> %s\n", root, runtime.GOROOT())
}

func main() { show(os.Args[1:]) }
`

const surroundingsTest = `package main

import ("flag"; "testing")

func TestShow(*testing.T) { show(flag.Args()) }
`

func TestWhatGoAcceptsMeansTheSame(t *testing.T) {
	dir := project(t)
	Write(t, dir, "main.go", surroundings)
	Write(t, dir, "main_test.go", surroundingsTest)
	runner := Write(t, dir, "a runner", "#!/bin/sh\nexport RUNNER=\"$1\"\nshift\nexec \"$@\"\n")
	Check(t, os.Chmod(runner, 0o755))

	quoted := []string{`GOFLAGS='-ldflags=-X "main.stamp=a -cover b"' "-exec='` + runner + `' flags"`}
	Contains(t, alike(t, dir, quoted, "run", "."), `stamp="a -cover b"`, `runner="flags"`)
	Contains(t, alike(t, dir, nil, "run", "-exec", `"`+runner+`" 'x y'`, "--", ".", "--", "--out"),
		`args=["--" "--out"]`, `runner="x y"`)

	twice := alike(t, dir, []string{"GOFLAGS=-count=2"}, "test",
		"-v", ".", "-exec", "'"+runner+"' line", "--", "--quiet")
	Equal(t, "runs", strings.Count(twice, `args=["--quiet"] runner="line"`), 2)
	Contains(t, alike(t, dir, quoted, "test", "-v", "-args", "x", "-exec=y"), `args=["x" "-exec=y"] runner="flags"`)
}

func TestEveryBuildForCoverageRecords(t *testing.T) {
	dir := project(t)
	for _, args := range [][]string{
		{"-cover=1"},
		{"-cover=0"},
		{"-coverpkg=example.com/lib"},
		{"-coverpkg=example.com/..."},
		{"-coverpkg=example.com/...", "main.go"},
		{"-coverpkg=./...", "main.go"},
	} {
		Run(t, dir, append([]string{tool, "build", "-o", "app"}, args...)...)
		out := filepath.Join(t.TempDir(), "out.lct")
		Run(t, dir, "GOCOVERDIR="+t.TempDir(), "LCTTRACE_OUT="+out, "./app")
		Equal(t, strings.Join(args, " "), Trace(Read(t, out)).Totals(t).Waits, 1)
	}
}

func TestALibraryForCIsRefused(t *testing.T) {
	dir := project(t)
	for _, args := range [][]string{
		{tool, "build", "-buildmode=c-archive"},
		{"GOFLAGS=-buildmode=c-shared", tool, "build"},
	} {
		r := Finish(t, Command(dir, args...))
		Equal(t, "status", r.Code, exitTrouble)
		Contains(t, r.Err, "a C program ends without telling Go")
	}
}

func TestAPluginIsTracedWithItsHost(t *testing.T) {
	dir := project(t)
	Write(t, dir, "plug/plug.go", "package main\nimport \"example.com/lib\"\nfunc init() { lib.Contend() }\n")
	Write(t, dir, "main.go", `package main
import "plugin"
func main() { if _, err := plugin.Open("plug.so"); err != nil { panic(err) } }
`)
	Run(t, dir, tool, "build", "-buildmode=plugin", "-o", "plug.so", "./plug")
	_, trace := launched(t, dir, "run", ".")
	Equal(t, "blame", trace.Rows(t, "waiter").Code(), []string{"lib.Contend"})
	Equal(t, "truncated", trace.Totals(t).Truncated, false)
}
