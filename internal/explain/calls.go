package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Computing is spread over too many lines for any one to say much. So a stage also has the calls that it computes in.

// A Call is a function, and the time that a stage computed inside it.
type Call struct {
	Function string `json:"function"`
	Nanos    int64  `json:"ns"`

	// These are for the program as a whole.
	Share    float64 `json:"-"` // of all its computing
	InSystem bool    `json:"-"` // that is in system calls, or in C
}

// A callTree adds up time by the calls outside the standard library that lead to it.
type callTree struct {
	nanos   float64
	callees map[string]*callTree
}

// A call tree has at most maxCallDepth levels, and a node has at most maxCallees.
const (
	maxCallDepth = 10
	maxCallees   = 16
)

func (t *callTree) callee(function string) *callTree {
	if t.callees[function] == nil && len(t.callees) < maxCallees {
		if t.callees == nil {
			t.callees = map[string]*callTree{}
		}
		t.callees[function] = new(callTree)
	}
	return t.callees[function]
}

func (t *callTree) add(stack *symbol.Stack, nanos float64) {
	t.nanos += nanos
	if !graph.IsWhole(stack) {
		return
	}
	depth := 0
	for _, f := range slices.Backward(stack.Frames) {
		if f.Origin >= symbol.Standard {
			continue
		}
		if t = t.callee(f.Name); t == nil {
			return
		}
		t.nanos += nanos
		if depth++; depth == maxCallDepth {
			return
		}
	}
}

func (t *callTree) absorb(other *callTree) {
	t.nanos += other.nanos
	for _, function := range slices.Sorted(maps.Keys(other.callees)) {
		if callee := t.callee(function); callee != nil {
			callee.absorb(other.callees[function])
		}
	}
}

// mainCalls returns the innermost calls that each have at least so many nanoseconds, the longest first. A function that
// is reached in several ways is one.
func (t *callTree) mainCalls(least float64) (calls []Call) {
	nanos := map[string]int64{}
	for _, c := range t.appendCalls(nil, "", least) {
		nanos[c.Function] += c.Nanos
	}
	for _, function := range largestFirst(nanos, cmp.Compare) {
		calls = append(calls, Call{Function: function, Nanos: nanos[function]})
	}
	return calls
}

// appendCalls appends the innermost calls below t that each have at least so many nanoseconds. t is the call of
// function. A call stands for those that it makes, unless these have most of its time.
func (t *callTree) appendCalls(calls []Call, function string, least float64) []Call {
	var inner []Call
	var covered int64
	for _, name := range slices.Sorted(maps.Keys(t.callees)) {
		if callee := t.callees[name]; callee.nanos >= least {
			inner = callee.appendCalls(inner, name, least)
		}
	}
	for _, c := range inner {
		covered += c.Nanos
	}
	if function != "" && float64(covered) < mostOfACall*t.nanos {
		return append(calls, Call{Function: function, Nanos: query.Round(t.nanos)})
	}
	return append(calls, inner...)
}

const mostOfACall = 0.75
