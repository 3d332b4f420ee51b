package sample

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if got < want-margin || got > want+margin {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, margin)
	}
}

func TestTheRuntimeCanImportThisPackage(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(names, func(n string) bool { return strings.HasSuffix(n, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		equal(t, "error", err, nil)
		for _, spec := range file.Imports {
			if path := spec.Path.Value; path != `"sync/atomic"` && path != `"math/bits"` {
				t.Errorf("%s imports %s", name, path)
			}
		}
		isMark := func(c *ast.Comment) bool { return c.Text == "//go:norace" }
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Doc == nil || !slices.ContainsFunc(n.Doc.List, isMark) {
					t.Errorf("%s in %s is not marked go:norace", n.Name, name)
				}
			case *ast.FuncLit:
				t.Errorf("%s has a function literal, which cannot be marked go:norace", name)
			}
		}
	}
}
