package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Cause is the waiting that one kind of thing in one function caused. Its line is
// the one that caused most.
type Cause struct {
	Kind blame.Cause `json:"cause"`
	symbol.Site
	Calls string `json:"calls,omitempty"` // the function of the standard library that the line calls
	Nanos int64  `json:"wait_ns"`

	Under symbol.Site `json:"-"` // the line of the root's own function that leads there, if any does
}

// A remedy is how a kind of cause is spoken of.
type remedy struct {
	doing, advice string
	ofLibrary     string // further advice, where the critical section is not the user's
}

// The trace cannot tell what a lock must cover. So each piece of advice begins with a change that is safe.
var remedies = map[blame.Cause]remedy{
	blame.CPU: {doing: "computing", advice: "Make that cheaper, or do it outside the lock if it can work on a copy."},
	blame.GC: {
		doing:  "collecting garbage",
		advice: "Allocate before taking the lock, or reuse the memory. More locks would not help.",
	},
	blame.Syscall: {
		doing:     "in a system call",
		advice:    "Buffer or batch the I/O, or take it out of the lock if its order does not matter.",
		ofLibrary: "If you give it a writer, buffer that.",
	},
	blame.Cgo: {
		doing:     "in C",
		advice:    "Make fewer calls, or give each goroutine its own handle if the library allows that.",
		ofLibrary: "Or give each goroutine its own handle.",
	},
	blame.Network: {
		doing:     "on the network",
		advice:    "Make fewer calls, or make them outside the lock if they may overlap.",
		ofLibrary: "Or use more connections.",
	},
	blame.Sleeping: {doing: "asleep", advice: beforeBlocking},
	blame.Channel:  {doing: "on a channel", advice: beforeBlocking},
	blame.Sync:     {doing: "waiting on sync", advice: beforeBlocking},
	blame.Runnable: {doing: "without a CPU", advice: "Run fewer busy goroutines, or give the program more cores."},
	blame.Stopped:  {doing: "stopped with the process"},
}

const beforeBlocking = "Shorten that step, or do it outside the lock if others may go on meanwhile."

// Doing spells a kind of cause as it follows "was".
func Doing(kind blame.Cause) string { return remedies[kind].doing }

// Where spells the line of c and what that calls, within width.
func (c *Cause) Where(width int) string {
	where := spell.Site(c.Site, width)
	if whole := where + " → " + symbol.Short(c.Calls); c.Calls != "" && len([]rune(whole)) <= width {
		return spell.Clean(whole)
	}
	return where
}

// Mention is Where for a sentence.
func (c *Cause) Mention() string {
	if c.Calls == "" {
		return mention(c.Site)
	}
	return mention(c.Site) + " → " + symbol.Short(c.Calls)
}

// MainCauses returns up to limit causes of a holder, without the small ones. From a handful of
// samples it returns only the first, without its time unless that is nearly all.
func (c *Charge) MainCauses(limit int) []Cause {
	causes := slices.Clone(c.Causes[:min(len(c.Causes), limit)])
	for len(causes) > 1 && causes[len(causes)-1].Nanos < c.Nanos/20 {
		causes = causes[:len(causes)-1]
	}
	if len(causes) > 0 && c.Samples > 0 && !IsEnough(c.Samples) && !atLeast(causes[0].Nanos, 0.9, c.Nanos) {
		causes[0].Nanos = 0
		return causes[:1]
	}
	return causes
}

// causesOf returns the causes of the leaves, which are told apart by their lines at least.
func causesOf(leaves []*query.Node) []Cause {
	type function struct {
		kind blame.Cause
		name string
	}
	lines := map[Cause]int64{}
	for _, leaf := range leaves {
		if leaf.Example != nil && leaf.Example.Blame.Cause.Cause != "" {
			lines[NewCause(leaf.Example.Blame)] += leaf.Nanos
		}
	}
	functions := map[function]int{}
	var causes []Cause
	for _, line := range largestFirst(lines, compareCauses) {
		key := function{line.Kind, line.Function}
		if _, known := functions[key]; !known {
			functions[key] = len(causes)
			causes = append(causes, line)
		}
		causes[functions[key]].Nanos += lines[line]
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return causes
}

// NewCause names the user's innermost line inside the root's function. If there is
// none, that is library code, and its own line says more than its caller's.
func NewCause(b *blame.Blame) Cause {
	stack := b.Cause.Stack
	frame := stack.User
	root := slices.IndexFunc(stack.Frames, func(f symbol.Frame) bool { return f.Name == b.Root.Stack.Site.Name })
	if root >= 0 && (frame.Origin >= symbol.Standard || slices.Index(stack.Frames, frame) > root) {
		frame = stack.Frames[root]
	}
	cause := Cause{Kind: b.Cause.Cause, Site: frame.Site()}
	if root >= 0 {
		cause.Under = stack.Frames[root].Site()
	}
	if callee, ok := stack.Callee(frame); ok && callee.Origin == symbol.Standard {
		cause.Calls = callee.Name
	}
	return cause
}

func compareCauses(a, b Cause) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Compare(b.Site), cmp.Compare(a.Calls, b.Calls),
		a.Under.Compare(b.Under))
}

// largestFirst returns the keys of amounts. compare orders those that are equal.
func largestFirst[K comparable, N int64 | float64](amounts map[K]N, compare func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b K) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), compare(a, b))
	})
}

// mainCause returns the largest line of the largest kind, and all the waiting of that kind.
func mainCause(causes []Cause) (main *Cause, nanos int64) {
	kinds := map[blame.Cause]int64{}
	for _, c := range causes {
		kinds[c.Kind] += c.Nanos
	}
	if len(kinds) == 0 {
		return nil, 0
	}
	kind := largestFirst(kinds, cmp.Compare)[0]
	return &causes[slices.IndexFunc(causes, func(c Cause) bool { return c.Kind == kind })], kinds[kind]
}
