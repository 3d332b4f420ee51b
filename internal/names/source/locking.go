package source

import (
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
)

// lockingNames returns the names of pkg's functions that may move a lock. It goes by
// syntax alone, to spare the type-checking of every package that is ever called.
func (b *build) lockingNames(pkg *packages.Package) map[string]bool {
	if names, known := b.locking[pkg]; known || pkg.Module == nil {
		return names
	}
	names := map[string]bool{}
	b.locking[pkg] = names
	called := map[string]bool{}
	for _, imported := range pkg.Imports {
		maps.Copy(called, b.lockingNames(imported))
	}
	for again := true; again; {
		again = false
		for _, decl := range b.check(pkg, false).decls {
			if name := decl.Name.Name; !names[name] && mayMove(decl, called) {
				names[name] = true
				called[name] = true
				again = true
			}
		}
	}
	return names
}

// maxWrapper is more statements than any wrapper has.
const maxWrapper = 8

// mayMove reports whether decl is short, and either calls one of those names or moves a
// lock one way only, or around a function that it is given.
func mayMove(decl *ast.FuncDecl, names map[string]bool) bool {
	if decl.Body == nil || len(decl.Body.List) > maxWrapper {
		return false
	}
	found := map[move]bool{}
	callsOne := false
	ast.Inspect(decl.Body, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			if _, id := callee(call); id != nil {
				found[moves[id.Name]] = true
				callsOne = callsOne || names[id.Name] && moves[id.Name] == none
			}
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral
	})
	takesFunction := slices.ContainsFunc(decl.Type.Params.List, func(f *ast.Field) bool {
		_, ok := f.Type.(*ast.FuncType)
		return ok
	})
	return callsOne || found[acquire] != found[release] || found[acquire] && takesFunction
}
