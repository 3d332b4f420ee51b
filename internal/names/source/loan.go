package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A lock is on loan if something other than the function that took it may release it, as the
// Rollback of a transaction does. Its holder is then in no critical section that the source shows.

// closers are the names of the methods that end the life of a handle.
var closers = []string{"Abort", "Close", "Commit", "Discard", "Done", "End", "Finish", "Release", "Rollback", "Stop"}

// methodKey spells a method as the facts do.
func methodKey(fn *types.Func) string {
	if types.IsInterface(fn.Signature().Recv().Type()) {
		return "." + fn.Name()
	}
	return strings.ReplaceAll(fn.Origin().FullName(), " ", "")
}

func isCloser(fn *types.Func) bool {
	return fn.Signature().Recv() != nil && slices.Contains(closers, fn.Name())
}

// addLoans says, at a call that takes a lock, what else in the package can release its class.
func (sv *surveyor) addLoans(call *ast.CallExpr, class string) {
	methods, isLent := sv.loansOf(sv.unit)[class]
	for _, method := range methods {
		sv.add(call.Pos(), call.Lparen, format.Claims{Role: format.ReleasedBy, Class: class + "=" + method})
	}
	pkg, _, _ := strings.Cut(class, ".")
	isPrivate := pkg == "main" || !token.IsExported(class[strings.LastIndexByte(class, '.')+1:])
	if !isLent && isPrivate && pkg == sv.unit.Name() {
		sv.add(call.Pos(), call.Lparen, format.Claims{Role: format.Confined, Class: class})
	}
}

// addDeferred adds the lines of f that run once it has deferred the closing of a handle.
func (sv *surveyor) addDeferred(f *function) {
	if f.block == nil {
		return
	}
	ast.PreorderStack(f.block, nil, func(n ast.Node, above []ast.Node) bool {
		isDeferred := slices.ContainsFunc(above, func(a ast.Node) bool { _, ok := a.(*ast.DeferStmt); return ok })
		if call, ok := n.(*ast.CallExpr); ok && isDeferred {
			_, id := callee(call)
			if fn, ok := f.Uses[id].(*types.Func); ok && isCloser(fn) && fn.Pkg() != nil && fn.Pkg().Path() != "sync" {
				claims := format.Claims{Role: format.Defers, Class: methodKey(fn), Since: sv.line(call.Lparen)}
				sv.addLines(f, claims, sv.line(f.block.End()), nil)
			}
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral || isDeferred
	})
}

// loansOf returns the classes that u puts on loan, each with the closers that lead to its release.
func (v view) loansOf(u *unit) map[string][]string {
	if u.loans != nil {
		return u.loans
	}
	l := &loanFinder{view: v, releases: map[*types.Func]map[string]bool{}, calls: map[*types.Func][]*types.Func{}}
	u.loans = map[string][]string{}
	for _, file := range u.files {
		ast.PreorderStack(file, nil, func(n ast.Node, above []ast.Node) bool {
			if len(above) > 0 {
				for _, class := range l.visit(scopeIn(u, append(above, n)), n, above) {
					u.loans[class] = nil
				}
			}
			return true
		})
	}
	for fn := range l.calls {
		if !isCloser(fn) {
			continue
		}
		for class := range l.reached(fn) {
			u.loans[class] = append(u.loans[class], methodKey(fn))
			slices.Sort(u.loans[class])
		}
	}
	return u.loans
}

// maxLoanDepth is how many calls may lie between a closer and the release.
const maxLoanDepth = 4

type loanFinder struct {
	view
	releases map[*types.Func]map[string]bool // without having taken them
	calls    map[*types.Func][]*types.Func   // within the package
}

// visit returns the classes that n puts on loan.
func (l *loanFinder) visit(s scope, n ast.Node, above []ast.Node) (lent []string) {
	var inside *types.Func
	if s.decl != nil {
		inside, _ = s.Defs[s.decl.Name].(*types.Func)
	}
	switch n := n.(type) {
	case *ast.FuncDecl, *ast.FuncLit:
		if _, isDeferred := above[max(0, len(above)-2)].(*ast.DeferStmt); !isDeferred { // or it is a part of another
			lent = l.loneReleases(l.function(s))
		}
		for _, class := range lent {
			l.release(inside, class)
		}
	case *ast.CallExpr:
		_, id := callee(n)
		if fn, ok := s.Uses[id].(*types.Func); ok && inside != nil {
			l.calls[inside] = append(l.calls[inside], fn.Origin())
		}
	case *ast.UnaryExpr: // a pointer may go anywhere
		if n.Op == token.AND && isLock(s.TypeOf(n.X)) {
			lent = append(lent, l.tracker().expression(s, n.X).Class)
		}
	case *ast.SelectorExpr: // so may a Locker, or a method as a value
		call, _ := above[len(above)-1].(*ast.CallExpr)
		isValue := call == nil || call.Fun != n
		if n.Sel.Name == "RLocker" || isValue && moves[n.Sel.Name] != none {
			lent = append(lent, l.tracker().receiver(s, n).Class)
		}
	}
	return lent
}

func isLock(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && strings.HasSuffix(named.Obj().Name(), "Mutex")
}

// loneReleases returns the classes that f releases and does not take.
func (l *loanFinder) loneReleases(f *function) (classes []string) {
	for _, o := range f.operations {
		takes := func(other *operation) bool { return other.move == acquire && other.matches(o) }
		if o.move == release && !slices.ContainsFunc(f.operations, takes) {
			classes = append(classes, l.tracker().moved(f.scope, o).Class)
		}
	}
	return classes
}

func (l *loanFinder) release(fn *types.Func, class string) {
	if l.releases[fn] == nil {
		l.releases[fn] = map[string]bool{}
	}
	l.releases[fn][class] = true
}

// reached returns the classes that fn releases, itself or through a few calls.
func (l *loanFinder) reached(fn *types.Func) map[string]bool {
	classes := map[string]bool{}
	seen := map[*types.Func]bool{}
	level := []*types.Func{fn}
	for range maxLoanDepth {
		var next []*types.Func
		for _, fn := range level {
			if !seen[fn] {
				seen[fn] = true
				maps.Copy(classes, l.releases[fn])
				next = append(next, l.calls[fn]...)
			}
		}
		level = next
	}
	return classes
}
