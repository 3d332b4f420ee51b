package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

const smallProgram = `package main

import ("fmt"; "sync"; "time")

func main() {
	var mu sync.Mutex
	mu.Lock()
	time.AfterFunc(time.Millisecond, mu.Unlock)
	mu.Lock()
	fmt.Println("done")
}
`

// setup measures what using lcttrace adds to a build.
func setup() {
	dir := filepath.Join(scratch, "small")
	check(os.Mkdir(dir, 0o777))
	check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(smallProgram), 0o666))
	output(dir, "go", "mod", "init", "small")
	timed := func(args ...string) float64 {
		cmd := command(dir, args...)
		cmd.Stderr = nil
		began := time.Now()
		check(cmd.Run())
		return time.Since(began).Seconds()
	}
	var added []float64
	for range 1 + *rounds {
		added = append(added, timed(tool(), "run", ".")-timed("go", "run", "."))
	}
	fmt.Printf("A warm lcttrace run adds %s s to go run.\n", spellMean("%.2f", added[1:]))

	size := func(builder string) int64 {
		output(dir, builder, "build", "-mod=mod", "-o", "small", ".")
		return must(os.Stat(filepath.Join(dir, "small"))).Size()
	}
	plain := size("go")
	noEdit := size(tool())
	const module = "github.com/lcttrace/lcttrace"
	output(dir, "go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+must(filepath.Abs("..")))
	swapped := strings.Replace(smallProgram, `"sync"`,
		`sync "`+module+`/contention"; _ "`+module+`/contention/auto"`, 1)
	check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(swapped), 0o666))
	fmt.Printf("A binary of %s grows by %s swapped, and by %s without edits.\n",
		spell.Bytes(plain), spell.Bytes(size("go")-plain), spell.Bytes(noEdit-plain))
	setupLarge()
}

// setupLarge measures what names add to a build of the NATS server.
func setupLarge() {
	dir := filepath.Join(scratch, "nats")
	const server = "github.com/nats-io/nats-server/v2"
	module := strings.TrimSpace(string(output("", "go", "list", "-m", "-f={{.Dir}}", server)))
	check(os.CopyFS(dir, os.DirFS(module)))
	main := filepath.Join(dir, "main.go")
	build := func(builder string, edit bool) float64 {
		if edit {
			check(os.WriteFile(main, fmt.Appendln(must(os.ReadFile(main)), "// edited"), 0o666))
		}
		began := time.Now()
		output(dir, builder, "build", "-trimpath", "-o", filepath.Base(builder)+".bin", ".")
		return time.Since(began).Seconds()
	}
	printHead("The NATS server", "go build, s", "lcttrace build, s")
	printRow("First build", fmt.Sprintf("%.1f", build("go", false)), fmt.Sprintf("%.1f", build(tool(), false)))
	for _, edit := range []bool{false, true} {
		var theirs, ours []float64
		for range 5 {
			theirs = append(theirs, build("go", edit))
			ours = append(ours, build(tool(), edit))
		}
		what := map[bool]string{false: "Nothing changed", true: "main.go changed"}[edit]
		printRow(what, spellMean("%.2f", theirs), spellMean("%.2f", ours))
	}
	size := func(name string) string { return spell.Bytes(must(os.Stat(filepath.Join(dir, name))).Size()) }
	printRow("Size", size("go.bin"), size("lcttrace.bin"))
}

// patched are the packages that a build without edits changes, but for the runtime.
var patched = []string{"sync", "database/sql", "net/http", "internal/poll", "os", "runtime/trace"}

// stdlib compares the results of the standard library's own tests, plain and traced.
func stdlib() {
	results := func(args ...string) map[string]string {
		out, _ := command(scratch, args...).Output() // a failure is a result
		outcomes := map[string]string{}
		for line := range bytes.Lines(out) {
			var e struct{ Action, Test string }
			if json.Unmarshal(line, &e) == nil && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
				outcomes[e.Test] = e.Action
			}
		}
		return outcomes
	}
	printHead("Package", "Tests", "Failed plain", "Differ when traced")
	for _, pkg := range patched {
		plain := results("go", "test", "-json", "-short", "-count=1", pkg)
		traced := results(tool(), "test", "--quiet", "-json", "-short", pkg)
		both := maps.Clone(plain)
		maps.Copy(both, traced)
		var failed, differ []string
		for _, name := range slices.Sorted(maps.Keys(both)) {
			if plain[name] == "fail" {
				failed = append(failed, name)
			}
			if plain[name] != traced[name] {
				differ = append(differ, fmt.Sprintf("%s (%s, %s)", name, plain[name], traced[name]))
			}
		}
		printRow(pkg, fmt.Sprint(len(plain)-1), fmt.Sprint(len(failed), failed), fmt.Sprint(len(differ), differ))
	}
}
