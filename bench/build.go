package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A build is one way to compile the workloads.
type build string

const (
	plain    build = "plain"
	noEdit   build = "no-edit"
	swapped  build = "swapped"
	deadlock build = "deadlock"
)

// swaps has the package whose locks a build uses in place of sync's.
var swaps = map[build]string{
	swapped:  "github.com/lcttrace/lcttrace/contention",
	deadlock: "github.com/sasha-s/go-deadlock",
}

// swappedTrees are the code in which that is done.
var swappedTrees = []string{
	"workload",
	"vendor/go.etcd.io",
	"vendor/github.com/dgraph-io",
	"vendor/github.com/evanw",
	"vendor/github.com/hashicorp",
	"vendor/github.com/nats-io",
	"vendor/github.com/patrickmn",
	"vendor/github.com/sirupsen",
}

// etcdLayouts are fewer than the others, since etcd is slow to link.
const etcdLayouts = 2

// binary returns the program that has the workload, as b builds it, with its functions in an order that
// depends on layout. That order alone can move a tight loop by a fifth.
func (b build) binary(workload string, layout int) string {
	dir, pkg := b.source(), "./workload"
	layout = 1 + layout%*layouts
	if strings.HasPrefix(workload, "etcd") {
		dir, pkg = "etcd", "."
		layout = 1 + layout%etcdLayouts
	}
	path := filepath.Join(scratch, fmt.Sprint(b, "-", filepath.Base(pkg), "-", layout))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	builder := "go"
	if b == noEdit {
		builder = tool()
	}
	args := []string{builder, "build", "-o", path, fmt.Sprint("-ldflags=-w -randlayout=", layout)}
	if swaps[b] != "" {
		args = append(args, "-trimpath") // so that the build cache serves the next run
	}
	output(dir, append(args, pkg)...)
	return path
}

// source returns the directory of the module that b builds.
func (b build) source() string {
	if swaps[b] == "" {
		return ""
	}
	dir := filepath.Join(scratch, string(b)+"-source")
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	check(os.CopyFS(filepath.Join(dir, "workload"), os.DirFS("workload")))
	for _, file := range []string{"go.mod", "go.sum"} {
		check(os.WriteFile(filepath.Join(dir, file), must(os.ReadFile(file)), 0o666))
	}
	output("", "go", "mod", "vendor", "-o", filepath.Join(dir, "vendor"))
	for _, tree := range swappedTrees {
		swap(filepath.Join(dir, tree), swaps[b])
	}
	return dir
}

var (
	lockType      = regexp.MustCompile(`(?m)^([^/\n]*?)\bsync\.((?:RW)?Mutex)\b`)
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
)

// swap makes the Go files under dir use the locks of pkg.
func swap(dir, pkg string) {
	check(filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") {
			return err
		}
		text := string(must(os.ReadFile(name)))
		if !lockType.MatchString(text) {
			return nil
		}
		text = lockType.ReplaceAllString(text, "${1}swapped.$2")
		text = packageClause.ReplaceAllString(text, `$0; import swapped "`+pkg+`"`)
		return os.WriteFile(name, []byte(text+"\nvar _ sync.Locker\n"), 0o666)
	}))
}
