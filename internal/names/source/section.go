package source

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// addSection adds the lines that run between the operation with index i and its release.
func (sv *surveyor) addSection(f *function, i int, class string) {
	taken := f.operations[i]
	claims := format.Claims{Role: format.Keeps, Class: class, Since: sv.line(taken.call.Lparen)}
	last := sv.line(f.block.End())
	var holes []catalog.Span
	for j, o := range f.operations {
		if o.move != release || !o.matches(taken) || j < i && !o.deferred {
			continue
		}
		claims.Role = format.Inside
		if o.deferred { // an earlier release may still come, and be followed by another section
			continue
		}
		if o.block.Pos() <= taken.block.Pos() {
			last = sv.line(o.call.Pos())
			break
		}
		holes = append(holes, catalog.Span{First: sv.line(o.call.End()) + 1, Last: sv.line(o.block.End())})
	}
	if taken.move == surround {
		claims.Role = format.Inside
		last = claims.Since
	}
	sv.addLines(f, claims, last, holes)
	if taken.isRead() {
		claims.Role = format.Reads
		sv.addLines(f, claims, last, holes)
	}
}

func (o *operation) isRead() bool {
	if o.callee != nil {
		return o.callee.main.isRead()
	}
	_, id := callee(o.call)
	return strings.HasSuffix(id.Name, "RLock")
}

// takesBefore reports whether f has acquired the lock that the operation with index i releases.
func (f *function) takesBefore(i int) bool {
	takes := func(o *operation) bool { return o.move == acquire && o.matches(f.operations[i]) }
	return slices.ContainsFunc(f.operations[:i], takes)
}

// addGap adds the lines from the release with index i, of a lock that a caller has taken, to
// where f has it again.
func (sv *surveyor) addGap(f *function, i int, class string) {
	released := f.operations[i]
	for _, o := range f.operations[i+1:] {
		if o.move == acquire && o.matches(released) {
			last := sv.line(o.call.Lparen)
			if o.deferred {
				last = sv.line(f.block.End())
			}
			sv.spans = append(sv.spans, catalog.Span{
				First:  sv.line(released.call.End()),
				Last:   last,
				Claims: format.Claims{Role: format.LetsGo, Class: class},
			})
			return
		}
	}
}

// addLines adds the lines of f from claims.Since to last, but for the holes and for those of
// literals, which may run anywhere.
func (sv *surveyor) addLines(f *function, claims format.Claims, last uint32, holes []catalog.Span) {
	holes = slices.Clip(holes)
	for n := range ast.Preorder(f.block) {
		if _, ok := n.(*ast.FuncLit); ok {
			holes = append(holes, catalog.Span{First: sv.line(n.Pos()) + 1, Last: sv.line(n.End()) - 1})
		}
	}
	slices.SortFunc(holes, func(a, b catalog.Span) int { return cmp.Compare(a.First, b.First) })
	first := claims.Since
	for _, hole := range append(holes, catalog.Span{First: last + 1, Last: last + 1}) {
		if hole.First > hole.Last {
			continue
		}
		if end := min(hole.First-1, last); first <= end {
			sv.spans = append(sv.spans, catalog.Span{First: first, Last: end, Claims: claims})
		}
		first = max(first, hole.Last+1)
	}
}
