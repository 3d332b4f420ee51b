package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"

	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Facts is a part of [names.Source].
func (f *Finder) Facts(p format.Process, stack *symbol.Stack, index int) []format.Claims {
	v := f.view(p, homeOf(p, stack.Frames))
	frame := stack.Frames[index]
	pkg, name := v.locate(frame)
	if pkg == nil && v.list() {
		pkg, name = v.locate(frame)
	}
	if pkg == nil {
		return nil
	}
	u := v.check(pkg, true)
	if _, known := u.facts[name]; !known && u.files[name] != nil {
		u.facts[name] = v.factsOf(u, u.files[name])
	}
	return catalog.Select(u.facts[name], uint32(frame.Line))
}

// A surveyor gathers the facts of one file.
type surveyor struct {
	view
	unit  *unit
	spans []catalog.Span
}

func (v view) factsOf(u *unit, file *ast.File) []catalog.Span {
	sv := &surveyor{view: v, unit: u}
	ast.PreorderStack(file, nil, func(n ast.Node, above []ast.Node) bool {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			sv.addFunction(v.function(scopeIn(u, append(above, n))))
		case *ast.CallExpr, *ast.SendStmt, *ast.UnaryExpr, *ast.SelectStmt:
			s := scopeIn(u, above)
			if name, ok := sv.tracker().used(s, n); ok {
				sv.add(n.Pos(), lastOwnPos(n), format.Claims{Role: format.Uses, Class: name.Class})
			} else if name, ok := sv.tracker().once(s, n); ok {
				sv.addOperation(n.(*ast.CallExpr), name)
			}
		}
		return true
	})
	return sv.spans
}

// scopeIn returns the scope below these nodes, of which the first is a file.
func scopeIn(u *unit, nodes []ast.Node) scope {
	s := scope{unit: u, frame: -1, outer: nodes[1]}
	for _, n := range nodes {
		switch n := n.(type) {
		case *ast.FuncDecl:
			s.decl = n
			s.body = n
		case *ast.FuncLit:
			s.body = n
		}
	}
	return s
}

// lastOwnPos returns the last place that a stack may give for n.
func lastOwnPos(n ast.Node) token.Pos {
	if call, ok := n.(*ast.CallExpr); ok {
		return call.Lparen
	}
	return n.Pos()
}

func (v view) tracker() *tracker { return &tracker{view: v} }

func (b *build) line(p token.Pos) uint32 { return uint32(b.files.PositionFor(p, false).Line) }

func (sv *surveyor) add(from, to token.Pos, claims format.Claims) {
	if claims.Class != "" || claims.Role == format.Wraps {
		sv.spans = append(sv.spans, catalog.Span{First: sv.line(from), Last: sv.line(to), Claims: claims})
	}
}

func (sv *surveyor) addOperation(call *ast.CallExpr, name names.Name) {
	role := format.Reaches
	if name.Declared {
		role = format.Operates
	}
	sv.add(call.Pos(), call.Lparen, format.Claims{Role: role, Class: name.Class})
}

func (sv *surveyor) addFunction(f *function) {
	wraps := sv.wraps(f)
	if wraps {
		sv.addWrapper(f)
	}
	for i, o := range f.operations {
		name := sv.tracker().moved(f.scope, o)
		onBehalf := wraps && o.matches(f.main) // of its caller
		if o.callee == nil || sv.wraps(o.callee) {
			sv.addOperation(o.call, name)
		}
		if wraps && !onBehalf && name.Declared {
			sv.add(o.call.Pos(), o.call.Lparen, format.Claims{Role: format.Owns, Class: name.Class})
		}
		switch {
		case name.Class == "":
		case o.move == release && !o.deferred && !f.takesBefore(i):
			sv.addGap(f, i, name.Class)
		case o.move == release:
		case !o.deferred && (!onBehalf || f.move == surround && o.move == acquire):
			sv.addSection(f, i, name.Class)
		}
		if o.move != release && o.callee == nil && name.Declared {
			sv.addLoans(o.call, name.Class)
		}
	}
	sv.addDeferred(f)
}

// addWrapper marks the lines of f. A literal on one line shares it with the function
// around it, which a stack names otherwise.
func (sv *surveyor) addWrapper(f *function) {
	claims := format.Claims{Role: format.Wraps}
	if f.body != f.decl {
		claims.Class = catalog.Literal
	}
	sv.add(f.body.Pos(), f.body.End(), claims)
}

// moved names the lock that o, which stands in s, moves.
func (t *tracker) moved(s scope, o *operation) names.Name {
	t.steps++
	if t.steps > maxSteps {
		return names.Name{}
	}
	if o.callee != nil {
		inner := o.callee.scope
		inner.caller = &callSite{s, o.call}
		return t.moved(inner, o.callee.main)
	}
	sel, ok := ast.Unparen(o.call.Fun).(*ast.SelectorExpr)
	if !ok {
		return names.Name{}
	}
	return t.receiver(s, sel)
}

// once names the sync.Once whose Do n calls, if it does.
func (t *tracker) once(s scope, n ast.Node) (names.Name, bool) {
	if sel, method := methodCall(s, n); method == "(*sync.Once).Do" {
		return t.receiver(s, sel), true
	}
	return names.Name{}, false
}

// containers matches the methods of things that have a lock or a queue inside.
var containers = regexp.MustCompile(
	`^\(\*?(sync\.Map\)|\S*/semaphore\.Weighted\)|(os\.File|net\.\w*[cC]onn)\)\.Write)`)

// used names the channel, sync.Map, semaphore, file or connection that n uses, if it does.
func (t *tracker) used(s scope, n ast.Node) (names.Name, bool) {
	switch n := n.(type) {
	case *ast.SendStmt:
		return t.expression(s, n.Chan), true
	case *ast.UnaryExpr:
		if _, isCall := ast.Unparen(n.X).(*ast.CallExpr); n.Op == token.ARROW && !isCall {
			return t.expression(s, n.X), true
		}
	case *ast.SelectStmt:
		return t.selected(s, n), true
	case *ast.CallExpr:
		if sel, method := methodCall(s, n); containers.MatchString(method) {
			return t.receiver(s, sel), true
		}
	}
	return names.Name{}, false
}

// selected names the one channel to which a select sends, if there is just one.
func (t *tracker) selected(s scope, n *ast.SelectStmt) names.Name {
	var found []names.Name
	for _, clause := range n.Body.List {
		if clause, ok := clause.(*ast.CommClause); ok {
			if send, ok := clause.Comm.(*ast.SendStmt); ok {
				found = append(found, t.expression(s, send.Chan))
			}
		}
	}
	return agreed(found)
}

// methodCall returns the full name of the method that n calls, or "".
func methodCall(s scope, n ast.Node) (*ast.SelectorExpr, string) {
	if call, ok := n.(*ast.CallExpr); ok {
		if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
			if fn, ok := s.Uses[sel.Sel].(*types.Func); ok {
				return sel, fn.FullName()
			}
		}
	}
	return nil, ""
}
