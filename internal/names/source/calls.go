package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/frames"
	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A tracker follows one lock from an operation on it back to its declaration.
type tracker struct {
	view
	frames []symbol.Frame
	steps  int
}

// A scope is where an expression stands.
type scope struct {
	*unit
	via   symbol.Frame  // the one that led to this package, if a stack did
	frame int           // in tracker.frames, or -1 off the stack
	decl  *ast.FuncDecl // nil in a variable's initialiser
	body  ast.Node      // the innermost function: decl or a literal
	outer ast.Node      // the declaration at top level

	caller *callSite // off the stack, the call that is being followed into body
}

type callSite struct {
	scope
	call *ast.CallExpr
}

// operation names the lock or queue with which t.frames begins.
func (t *tracker) operation() names.Name {
	if i, inside := names.User(t.frames); inside {
		return t.atNodes(i, t.used)
	}
	i := slices.IndexFunc(t.frames, func(f symbol.Frame) bool { return !frames.IsMachinery(f.Name) })
	switch {
	case i < 0:
		return names.Name{}
	case i > 0 && t.frames[i-1].Name == "sync.(*Once).Do":
		return t.atNodes(i, t.once)
	case i > 0: // Cond.Wait, say, which shows the Cond and not the lock
		return names.Name{}
	}
	return t.atCalls(i, func(s scope, call *ast.CallExpr) (names.Name, bool) {
		sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		if !ok || moves[sel.Sel.Name] == none {
			return names.Name{}, false
		}
		return t.receiver(s, sel), true
	})
}

// atCalls is atNodes for calls alone.
func (t *tracker) atCalls(i int, match func(scope, *ast.CallExpr) (names.Name, bool)) names.Name {
	return t.atNodes(i, func(s scope, n ast.Node) (names.Name, bool) {
		if call, ok := n.(*ast.CallExpr); ok {
			return match(s, call)
		}
		return names.Name{}, false
	})
}

// atNodes returns the name on which the nodes that match agree, among those on
// the line of frame i.
func (t *tracker) atNodes(i int, match func(scope, ast.Node) (names.Name, bool)) names.Name {
	if i >= len(t.frames) {
		return names.Name{}
	}
	frame := t.frames[i]
	pkg, name := t.locate(frame)
	if pkg == nil {
		return names.Name{}
	}
	u := t.check(pkg, true)
	file := u.files[name]
	if file == nil {
		return names.Name{}
	}
	line := func(p token.Pos) int { return t.files.PositionFor(p, false).Line }
	var found []names.Name
	ast.PreorderStack(file, nil, func(n ast.Node, above []ast.Node) bool {
		if line(n.Pos()) > frame.Line || line(n.End()) < frame.Line {
			return false
		}
		if len(above) > 1 && (line(lastOwnPos(n)) == frame.Line || line(n.Pos()) == frame.Line) {
			s := scopeIn(u, above)
			s.via = frame
			s.frame = i
			if s.decl != nil && !slices.Contains(strings.FieldsFunc(frame.Name, isSeparator), s.decl.Name.Name) {
				return false // the line has moved
			}
			if name, ok := match(s, n); ok {
				found = append(found, name)
			}
		}
		return true
	})
	return agreed(found)
}

func isSeparator(r rune) bool { return strings.ContainsRune(".[-", r) }

func agreed(found []names.Name) names.Name {
	found = slices.Compact(found)
	if len(found) != 1 {
		return names.Name{}
	}
	return found[0]
}

// parameter follows v to the caller, if it is the receiver or a parameter of the
// function that is running.
func (t *tracker) parameter(s scope, v *types.Var) names.Name {
	var signature *types.Signature
	switch f := s.body.(type) {
	case *ast.FuncDecl:
		if fn, ok := s.Defs[f.Name].(*types.Func); ok {
			signature = fn.Signature()
		}
	case *ast.FuncLit:
		signature, _ = s.TypeOf(f).(*types.Signature)
	}
	if signature == nil || s.frame < 0 && s.caller == nil {
		return names.Name{}
	}
	index := slices.Index(slices.Collect(signature.Params().Variables()), v)
	if index < 0 && signature.Recv() != v || signature.Variadic() && index == signature.Params().Len()-1 {
		return names.Name{}
	}
	argument := func(caller scope, call *ast.CallExpr) (names.Name, bool) {
		fun, id := callee(call)
		if fun != s.body && (id == nil || s.body != s.decl || id.Name != s.decl.Name.Name) {
			return names.Name{}, false
		}
		if sel, ok := fun.(*ast.SelectorExpr); ok && index < 0 {
			return t.receiver(caller, sel), true
		}
		if index < 0 || len(call.Args) != signature.Params().Len() {
			return names.Name{}, true
		}
		return t.expression(caller, call.Args[index]), true
	}
	if s.caller != nil {
		name, _ := argument(s.caller.scope, s.caller.call)
		return name
	}
	return t.atCalls(s.frame+1, argument)
}

// callee returns what is called, without type arguments, and its name if it has one.
func callee(call *ast.CallExpr) (ast.Expr, *ast.Ident) {
	fun := ast.Unparen(call.Fun)
	switch f := fun.(type) {
	case *ast.IndexExpr:
		fun = f.X
	case *ast.IndexListExpr:
		fun = f.X
	}
	switch f := fun.(type) {
	case *ast.Ident:
		return f, f
	case *ast.SelectorExpr:
		return f, f.Sel
	}
	return fun, nil
}

// result follows a call to what its function returns.
func (t *tracker) result(s scope, call *ast.CallExpr) names.Name {
	fun, id := callee(call)
	if s.Types[call.Fun].IsType() && len(call.Args) == 1 {
		return t.expression(s, call.Args[0])
	}
	fn, ok := s.Uses[id].(*types.Func)
	if !ok {
		return names.Name{}
	}
	if sel, ok := fun.(*ast.SelectorExpr); ok && fn.Name() == "RLocker" {
		return t.receiver(s, sel)
	}
	var found []names.Name
	for name, file := range s.files {
		for _, d := range file.Decls {
			decl, ok := d.(*ast.FuncDecl)
			if !ok || s.Defs[decl.Name] != fn.Origin() || decl.Body == nil || !t.trustsSibling(s, name) {
				continue
			}
			ast.Inspect(decl.Body, func(n ast.Node) bool {
				if r, ok := n.(*ast.ReturnStmt); ok && len(r.Results) > 0 && !s.Types[r.Results[0]].IsNil() {
					inner := scope{unit: s.unit, via: s.via, frame: -1, decl: decl, body: decl, outer: decl}
					found = append(found, t.expression(inner, r.Results[0]))
				}
				_, literal := n.(*ast.FuncLit)
				return !literal
			})
		}
	}
	return agreed(found)
}

// trustsSibling reports whether name, a file in the package of s, can be used too.
func (t *tracker) trustsSibling(s scope, name string) bool {
	if s.via.Function == nil {
		return true
	}
	function := *s.via.Function
	function.File = path.Join(path.Dir(function.File), filepath.Base(name))
	return t.trusts(s.listing, name, symbol.Frame{Function: &function})
}
