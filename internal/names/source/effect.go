package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A move is what a call does to a lock.
type move uint8

const (
	none move = iota
	acquire
	release
	surround // it calls a function of the caller's with the lock held
)

// An operation is a call that moves a lock, itself or through the function that it calls.
type operation struct {
	move
	call     *ast.CallExpr
	subject  string // the text of the receiver, or else of the first argument
	deferred bool
	callee   *function // nil for a lock's own method
	block    ast.Node  // the innermost that it stands in
}

// matches reports whether two operations seem to be on one lock, as s.lock and s.mu.Unlock are.
func (o *operation) matches(other *operation) bool {
	a := o.subject + "."
	b := other.subject + "."
	return a == b || a == "." || b == "." ||
		o.callee != nil && strings.HasPrefix(b, a) || other.callee != nil && strings.HasPrefix(a, b)
}

// A function is a declaration or a literal, and its net effect.
type function struct {
	scope
	block      *ast.BlockStmt
	operations []*operation
	move                  // none if it leaves every lock as it was
	main       *operation // that makes the move
	isBare     bool       // it does nothing else to speak of
}

var moves = map[string]move{
	"Lock": acquire, "RLock": acquire, "TryLock": acquire, "TryRLock": acquire,
	"Unlock": release, "RUnlock": release,
}

// function returns what the function that is the body of s does.
func (b *build) function(s scope) *function {
	if f := s.functions[s.body]; f != nil {
		return f
	}
	f := &function{scope: s, isBare: true}
	s.functions[s.body] = f // a recursive call finds it without a move
	var parameters *ast.FieldList
	switch body := s.body.(type) {
	case *ast.FuncDecl:
		f.block = body.Body
		parameters = body.Type.Params
	case *ast.FuncLit:
		f.block = body.Body
		parameters = body.Type.Params
	}
	if f.block != nil {
		f.judge(b.survey(f, parameters))
	}
	return f
}

// survey finds the operations of f, and reports whether it calls one of its parameters.
func (b *build) survey(f *function, parameters *ast.FieldList) (callsBack bool) {
	ast.PreorderStack(f.block, nil, func(n ast.Node, above []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit: // only a deferred one is a part of f
			_, deferred := above[max(0, len(above)-2)].(*ast.DeferStmt)
			return deferred
		case *ast.GoStmt:
			f.isBare = false
			return false
		case *ast.ForStmt, *ast.RangeStmt, *ast.SelectStmt, *ast.SendStmt:
			f.isBare = false
		case *ast.UnaryExpr:
			f.isBare = f.isBare && n.Op != token.ARROW
		case *ast.CallExpr:
			_, id := callee(n)
			used := f.Uses[id]
			_, isBuiltin := used.(*types.Builtin)
			switch o := b.operation(f.unit, n); {
			case o != nil:
				f.add(o, above)
			case used != nil && parameters.Pos() <= used.Pos() && used.Pos() < parameters.End():
				callsBack = true
			case !isBuiltin && !f.Types[n.Fun].IsType():
				f.isBare = false
			}
		}
		return true
	})
	return callsBack
}

func (f *function) add(o *operation, above []ast.Node) {
	for _, a := range above {
		switch a.(type) {
		case *ast.DeferStmt:
			o.deferred = true
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			o.block = a
		}
	}
	// In "defer lock()()" the inner call is made now, and returns the release.
	if outer, ok := above[len(above)-1].(*ast.CallExpr); ok && outer.Fun == o.call && o.move == acquire {
		later := *o
		later.move = release
		o.deferred = false
		f.operations = append(f.operations, o, &later)
		return
	}
	f.operations = append(f.operations, o)
}

// maxSurrounding is the most statements of a function that only calls back with a lock held.
const maxSurrounding = 4

// judge works out the net effect of f's operations.
func (f *function) judge(callsBack bool) {
	for _, o := range f.operations {
		undoes := func(other *operation) bool { return other.move != o.move && other.matches(o) }
		if !slices.ContainsFunc(f.operations, undoes) && (o.move != surround || callsBack || f.passesOn(o)) {
			f.move = o.move
			f.main = o
			f.isBare = f.isBare && (o.move == surround || !callsBack)
			return
		}
	}
	if callsBack && f.isBare && len(f.operations) == 2 && len(f.block.List) <= maxSurrounding {
		f.move = surround
		f.main = f.operations[0]
	}
}

// passesOn reports whether all that f does is to give o a function of its own caller's.
func (f *function) passesOn(o *operation) bool {
	isParameter := func(e ast.Expr) bool {
		id, _ := e.(*ast.Ident)
		v, ok := f.Uses[id].(*types.Var)
		if !ok || v.Kind() != types.ParamVar {
			return false
		}
		_, isFunc := v.Type().Underlying().(*types.Signature)
		return isFunc
	}
	return len(f.block.List) == 1 && slices.ContainsFunc(o.call.Args, isParameter)
}

// operation returns what call does to a lock, or nil.
func (b *build) operation(u *unit, call *ast.CallExpr) *operation {
	fun, id := callee(call)
	fn, ok := u.Uses[id].(*types.Func)
	if !ok || fn.Pkg() == nil {
		return nil
	}
	o := &operation{call: call}
	receiver := fn.Signature().Recv()
	if sel, ok := fun.(*ast.SelectorExpr); ok && receiver != nil {
		o.subject = types.ExprString(sel.X)
	} else if len(call.Args) > 0 {
		o.subject = strings.TrimPrefix(types.ExprString(call.Args[0]), "&")
	}
	isOwn := fn.Pkg().Path() == "sync" || strings.HasSuffix(fn.Pkg().Path(), "lcttrace/contention")
	if receiver != nil && (isOwn || types.IsInterface(receiver.Type())) {
		o.move = moves[fn.Name()]
	} else if f := b.declared(u, fn); f != nil {
		o.move = f.move
		o.callee = f
	}
	if o.move == none {
		return nil
	}
	return o
}

// declared returns the declaration of fn, which u uses, or nil if that cannot move a lock.
func (b *build) declared(u *unit, fn *types.Func) *function {
	if fn.Pkg() != u.Package {
		pkg := b.listings[fn.Pkg()]
		if pkg == nil || !b.lockingNames(pkg)[fn.Name()] {
			return nil
		}
		u = b.check(pkg, true)
	}
	decl := u.decls[fn.Origin().FullName()]
	if decl == nil {
		return nil
	}
	return b.function(scope{unit: u, frame: -1, decl: decl, body: decl, outer: decl})
}

// wraps reports whether f only locks or unlocks on its caller's behalf. The method of a
// lock under another name may keep statistics too.
func (b *build) wraps(f *function) bool {
	if f.move == none || f.locksTwice() || f.main.callee != nil && !b.wraps(f.main.callee) {
		return false
	}
	if f.isBare {
		return true
	}
	if f.body != f.decl || f.decl.Recv == nil || f.move == surround {
		return false
	}
	fn, ok := f.Defs[f.decl.Name].(*types.Func)
	if !ok {
		return false
	}
	named, ok := pointee(fn.Signature().Recv().Type()).(*types.Named)
	return moves[fn.Name()] != none || ok && b.isWrapper(f.unit, named)
}

// locksTwice reports whether f takes its lock again while it has it, which is no wrapper's job.
func (f *function) locksTwice() bool {
	var taken *operation
	for _, o := range f.operations {
		if _, id := callee(o.call); !o.matches(f.main) || strings.HasPrefix(id.Name, "Try") {
			continue
		}
		if o.move == acquire && taken != nil && taken.block == o.block && taken.subject == o.subject {
			return true
		}
		taken = nil
		if o.move == acquire {
			taken = o
		}
	}
	return false
}

var lockLike = regexp.MustCompile(`(^l|^rwl|L)ock(er)?$|[mM]utex$|Mu$`)

// isWrapper reports whether t, which u uses, is just a lock under another name. Its
// instances are better told apart by where they are kept.
func (b *build) isWrapper(u *unit, t *types.Named) bool {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return false
	}
	count := 0
	hasData := false
	for f := range fields.Fields() {
		if f.Name() != "_" {
			count++
		}
		switch f.Type().Underlying().(type) {
		case *types.Map, *types.Slice, *types.Chan, *types.Pointer:
			hasData = true
		}
	}
	small := count == 1 || lockLike.MatchString(t.Obj().Name())
	if method, path, _ := types.LookupFieldOrMethod(t, true, t.Obj().Pkg(), "Unlock"); method != nil {
		isOwn := len(path) == 1 // and not that of an embedded lock
		return small || isOwn && !hasData
	}
	found := map[move]bool{}
	for method := range t.Methods() {
		if f := b.declared(u, method); f != nil && len(f.operations) > 0 {
			found[f.move] = true
		}
	}
	return (small || !hasData) && !found[none] && (found[acquire] && found[release] || small && len(found) > 0)
}
