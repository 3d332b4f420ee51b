package main

import (
	"slices"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// layers has the packages, or trees of them, from the bottom up. A package may import
// only from its own layer and those below. docs/architecture.md has the picture.
var layers = [][]string{
	{"ids", "metadata", "internal/trace/format", "internal/frames", "internal/goid"},
	{"internal/record", "stackcache", "writer"},
	{"internal/trace", "internal/outfile", "reader"},
	{"internal/names"},
	{"internal/graph"},
	{"internal/blame"},
	{"internal/query"},
	{"internal/explain"},
	{"internal/launch"},
	{"internal/show"},
	{"contention", "internal/demo"},
	{"", "cmd", "examples", "internal/tracetest"},
}

func layerOf(t *testing.T, path string) int {
	pkg := strings.TrimPrefix(strings.TrimPrefix(path, module), "/")
	for i, trees := range layers {
		if slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(pkg+"/", tree+"/") }) {
			return i
		}
	}
	t.Fatalf("%s is in no layer", path)
	return 0
}

func TestImportsPointDown(t *testing.T) {
	Builds(t)
	for line := range strings.Lines(
		Run(t, Path("."), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Out) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(t, imported) > layerOf(t, paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestReadingLinksNoRecorder(t *testing.T) {
	Builds(t)
	linked := Run(t, Path("."), "go", "list", "-deps", "./reader", "./internal/trace/...", "./internal/explain/...").Out
	if strings.Contains(linked, "internal/record") {
		t.Errorf("the recorder is among:\n%s", linked)
	}
}
