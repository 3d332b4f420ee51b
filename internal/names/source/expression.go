package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/lcttrace/lcttrace/internal/names"
)

// maxSteps ends a chase through code that goes round in circles.
const maxSteps = 200

// expression names the lock that e is, points to or is an array of.
func (t *tracker) expression(s scope, e ast.Expr) names.Name {
	t.steps++
	if t.steps > maxSteps {
		return names.Name{}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return t.expression(s, e.X)
	case *ast.IndexExpr:
		return t.expression(s, e.X)
	case *ast.SliceExpr:
		return t.expression(s, e.X)
	case *ast.TypeAssertExpr:
		return t.expression(s, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return t.expression(s, e.X)
		}
	case *ast.CallExpr:
		return t.result(s, e)
	case *ast.Ident:
		return t.variable(s, e)
	case *ast.SelectorExpr:
		if sel := s.Selections[e]; sel != nil && sel.Kind() == types.FieldVal {
			return t.field(s, e.X, sel.Recv(), sel.Index())
		}
		return t.variable(s, e.Sel)
	}
	return names.Name{}
}

// receiver names the lock whose method e selects, through any embedded fields.
func (t *tracker) receiver(s scope, e *ast.SelectorExpr) names.Name {
	sel := s.Selections[e]
	if sel == nil || sel.Kind() != types.MethodVal {
		return names.Name{}
	}
	return t.field(s, e.X, sel.Recv(), sel.Index()[:len(sel.Index())-1])
}

// field names what the field numbers in path lead to from x, whose type is root.
func (t *tracker) field(s scope, x ast.Expr, root types.Type, path []int) names.Name {
	if len(path) == 0 {
		return t.expression(s, x)
	}
	var owner types.Type
	var field *types.Var
	next := root
	for _, index := range path {
		owner = pointee(next)
		fields, ok := owner.Underlying().(*types.Struct)
		if !ok {
			return names.Name{}
		}
		field = fields.Field(index)
		next = field.Type()
	}
	if file := t.files.File(field.Pos()); field.Pkg() == s.Package && !t.trustsSibling(s, file.Name()) {
		return names.Name{}
	}
	name := names.Name{Declared: isStorage(field.Type())}
	named, ok := owner.(*types.Named)
	switch {
	case !ok || qualified(named.Obj()) == "sync.Cond": // these go by the name of what has them
		outer := t.field(s, x, root, path[:len(path)-1])
		if outer.Class == "" {
			return outer
		}
		name.Class = outer.Class + "." + field.Name()
	case t.isWrapper(s.unit, named):
		return cmp.Or(t.field(s, x, root, path[:len(path)-1]),
			names.Name{Class: qualified(named.Obj()) + "." + field.Name()})
	default:
		name.Class = qualified(named.Obj()) + "." + field.Name()
	}
	return name
}

func (t *tracker) variable(s scope, id *ast.Ident) names.Name {
	v, ok := s.Uses[id].(*types.Var)
	if !ok || v.Pkg() == nil {
		return names.Name{}
	}
	if v.Kind() == types.PackageVar {
		return names.Name{Class: qualified(v), Declared: isStorage(v.Type())}
	}
	values := assignments(s, v)
	if v.Kind() == types.ParamVar || v.Kind() == types.RecvVar {
		if len(values) > 0 {
			return names.Name{}
		}
		return t.parameter(s, v)
	}
	var found []names.Name
	for _, value := range values {
		found = append(found, t.expression(s, value))
	}
	if name := agreed(found); name.Class != "" || s.decl == nil {
		return name
	}
	// The variable is the lock's home only if it never refers to another's.
	if slices.ContainsFunc(values, func(e ast.Expr) bool { return !isFresh(s, e) }) {
		return names.Name{}
	}
	return names.Name{Class: v.Pkg().Name() + "." + s.decl.Name.Name + "." + v.Name(), Declared: isStorage(v.Type())}
}

// assignments returns every value that the local variable v is given. One that
// is not an expression of its own is the first of several results, or nil.
func assignments(s scope, v *types.Var) (values []ast.Expr) {
	assign := func(i int, target ast.Expr, sources []ast.Expr) {
		if id, ok := target.(*ast.Ident); ok && s.ObjectOf(id) == v && len(sources) > 0 {
			if i >= len(sources) {
				values = append(values, nil)
			} else {
				values = append(values, sources[i])
			}
		}
	}
	for n := range ast.Preorder(s.outer) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				assign(i, target, n.Rhs)
			}
		case *ast.ValueSpec:
			for i, target := range n.Names {
				assign(i, target, n.Values)
			}
		case *ast.RangeStmt:
			assign(1, n.Key, []ast.Expr{n.X})
			assign(0, n.Value, []ast.Expr{n.X})
		case *ast.TypeSwitchStmt:
			if n.Assign.Pos() == v.Pos() {
				values = append(values, nil)
			}
		}
	}
	return values
}

// isFresh reports whether e makes a new value.
func isFresh(s scope, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return len(e.Elts) == 0 || isStorage(s.TypeOf(e))
	case *ast.UnaryExpr:
		return e.Op == token.AND && isFresh(s, e.X)
	case *ast.CallExpr:
		_, id := callee(e)
		return s.Uses[id] == types.Universe.Lookup("new") || s.Uses[id] == types.Universe.Lookup("make")
	}
	return false
}

func qualified(o types.Object) string { return o.Pkg().Name() + "." + o.Name() }

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// isStorage reports whether a variable of type t holds its locks itself.
func isStorage(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return isStorage(t.Elem())
	case *types.Slice:
		return isStorage(t.Elem())
	case *types.Struct, *types.Chan:
		return true
	}
	return false
}
