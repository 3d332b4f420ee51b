package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Excerpt returns the critical section that the call at stack's site ends, and the
// number of its first line. Where the section begins in another function it
// returns as much as this one has. If whole, it returns all of the function. Without
// trusted source it returns nothing.
func (f *Finder) Excerpt(p format.Process, stack *symbol.Stack, whole bool) (first int, lines []string) {
	site := stack.Site
	v := f.view(p, homeOf(p, stack.Frames))
	_, name := v.locate(site)
	if name == "" && v.list() {
		_, name = v.locate(site)
	}
	if name == "" && isInModuleCache(site) {
		name = site.File
	}
	text, _ := os.ReadFile(name)
	lines = strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	if len(text) == 0 || site.Line < 1 || site.Line > len(lines) {
		return 0, nil
	}
	first, last := section(text, site.Line)
	if whole {
		first, last = functionAround(text, site.Line)
	} else if first == 0 {
		first = f.wrappedStart(p, stack)
	}
	return first, lines[first-1 : min(last, len(lines))]
}

// isInModuleCache reports whether the file of f is a Go file of a versioned module, which never
// changes. So it is the right one even where no frame says which program it is a part of.
func isInModuleCache(f symbol.Frame) bool {
	return filepath.IsAbs(f.File) && filepath.Ext(f.File) == ".go" &&
		f.File == filepath.ToSlash(filepath.Clean(f.File)) &&
		f.Module.Version != "" && strings.Contains(f.File, "@"+f.Module.Version+"/")
}

// functionAround returns the lines of the innermost function that has the line.
func functionAround(text []byte, line int) (first, last int) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	first, last = max(1, line-margin), line+margin
	for n := range ast.Preorder(file) {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			from := files.PositionFor(n.Pos(), false).Line
			to := files.PositionFor(n.End(), false).Line
			if from <= line && line <= to {
				first, last = from, to
			}
		}
	}
	return first, last
}

// margin is the lines that are shown on a side where a section's end is not known.
const margin = 2

// wrappedStart returns where a section begins whose calls are not named Lock and Unlock.
// That takes a check of the package's types, which is slow.
func (f *Finder) wrappedStart(p format.Process, stack *symbol.Stack) int {
	first := max(1, stack.Site.Line-margin)
	for _, claims := range f.Facts(p, stack, slices.Index(stack.Frames, stack.Site)) {
		if claims.Role == format.Inside && claims.Since > 0 && int(claims.Since) < first {
			return int(claims.Since)
		}
	}
	return first
}

// section returns the lines from a lock's acquisition to its release on line. If it finds
// no release there, first is 0.
func section(text []byte, line int) (first, last int) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	lineOf := func(p token.Pos) int { return files.PositionFor(p, false).Line }
	acquired := map[string]int{}
	exact := false
	last = line + margin
	ast.PreorderStack(file, nil, func(n ast.Node, above []ast.Node) bool {
		if _, top := n.(*ast.FuncDecl); top {
			clear(acquired)
			acquired[""] = lineOf(n.Pos())
		}
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return true
		}
		sel, ok := call.Fun.(*ast.SelectorExpr)
		switch {
		case !ok:
		case strings.HasSuffix(sel.Sel.Name, "Lock"):
			acquired[types.ExprString(sel.X)] = lineOf(call.Pos())
		case strings.HasSuffix(sel.Sel.Name, "Unlock"):
			// Some unwinders place a deferred call where its function returns.
			at := lineOf(call.Lparen)
			if end := max(at, lineOf(deferredUntil(above))); at == line || !exact && at < line && line <= end {
				first = max(1, acquired[""], acquired[types.ExprString(sel.X)])
				last = end
				exact = at == line
			}
		}
		return true
	})
	return first, last
}

// deferredUntil returns the end of the function that defers the call below these
// nodes, if one does.
func deferredUntil(above []ast.Node) (end token.Pos) {
	function := above[1]
	for _, a := range above {
		switch a.(type) {
		case *ast.FuncLit:
			function = a
		case *ast.DeferStmt:
			end = function.End()
		}
	}
	return end
}
