package symbol

import (
	"cmp"
	"encoding/binary"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/frames"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// maxInterned bounds each table that can grow with the length of a trace.
const maxInterned = 1 << 17

// Interned keeps one value for each key. When it is full it starts afresh, after
// which equal things may have two addresses. That costs time only, since rows
// are matched by their text. The zero value is empty.
type Interned[K comparable, V any] struct {
	Limit  int // if not 0, a lower bound than the usual
	values map[K]*V
}

// Get returns the value for key, which create makes if there is none.
func (t *Interned[K, V]) Get(key K, create func() *V) *V {
	if v := t.values[key]; v != nil {
		return v
	}
	if t.values == nil || len(t.values) >= cmp.Or(t.Limit, maxInterned) {
		t.values = map[K]*V{}
	}
	v := create()
	t.values[key] = v
	return v
}

// A Table holds the stacks that it has seen. The zero Table is empty.
type Table struct {
	functions Interned[Function, knownFunction]
	stacks    Interned[string, Stack]
	serial    uint64
}

type knownFunction struct {
	Function
	serial uint64
}

// Stacks returns c's stacks, indexed by reference. The empty ones are nil.
func (t *Table) Stacks(c *format.Chunk) []*Stack {
	functions := make([]*knownFunction, len(c.Functions))
	for i, f := range c.Functions {
		pkg := c.Packages[f.Package]
		key := Function{Name: f.Name, File: f.File, Package: pkg.Path, Module: c.Modules[pkg.Module]}
		key.Origin = originOf(&key, &c.Process)
		functions[i] = t.functions.Get(key, func() *knownFunction {
			t.serial++
			return &knownFunction{key, t.serial}
		})
	}
	facts := newFactsByFrame(c)
	stacks := make([]*Stack, len(c.Stacks))
	var key []byte
	for i, calls := range c.Stacks {
		if len(calls) == 0 {
			continue
		}
		key = key[:0]
		for _, f := range calls {
			key = binary.AppendUvarint(key, functions[f.Function].serial)
			key = binary.AppendUvarint(key, uint64(f.Line))
			key = binary.AppendUvarint(key, uint64(len(facts.on(f))))
		}
		if stacks[i] = t.stacks.values[string(key)]; stacks[i] == nil { // which does not copy the key
			stacks[i] = t.stacks.Get(string(key), func() *Stack { return t.newStack(calls, functions, facts) })
		}
	}
	return stacks
}

func originOf(f *Function, p *format.Process) Origin {
	root, _, _ := strings.Cut(f.Package, "/")
	switch module := f.Module.Path; {
	case frames.IsMachinery(f.Name):
		return Machinery
	case f.Package == "" && strings.HasSuffix(f.File, ".s"), strings.HasPrefix(f.Name, "type:"):
		return Standard // such as cmpbody, and what the compiler writes to compare structs
	case f.Package == "main", strings.HasPrefix(root, "command-line-arguments"):
		return Main
	case module == "std", module == "" && root != "" && !strings.Contains(root, "."):
		return Standard
	case module != "" && module == p.Module:
		return Main
	case module != "" && p.Module == "" && strings.HasPrefix(strings.TrimSuffix(p.Main, ".test")+"/", module+"/"):
		return Main
	default:
		return Library
	}
}

// factsByFrame has those of a chunk. Most functions have none.
type factsByFrame struct {
	hasAny []bool // by function
	claims map[metadata.Frame][]format.Claims
}

func newFactsByFrame(c *format.Chunk) factsByFrame {
	facts := factsByFrame{make([]bool, len(c.Functions)), map[metadata.Frame][]format.Claims{}}
	for _, f := range c.Facts {
		facts.hasAny[f.Function] = true
		facts.claims[f.Frame] = append(facts.claims[f.Frame], f.Claims)
	}
	return facts
}

func (facts factsByFrame) on(f metadata.Frame) []format.Claims {
	if !facts.hasAny[f.Function] {
		return nil
	}
	return facts.claims[f]
}

func (t *Table) newStack(calls []metadata.Frame, functions []*knownFunction, facts factsByFrame) *Stack {
	t.serial++
	s := &Stack{Frames: make([]Frame, len(calls)), Serial: t.serial}
	for i, f := range calls {
		s.Frames[i] = Frame{&functions[f.Function].Function, int(f.Line)}
		if claims := facts.on(f); claims != nil {
			s.Facts = append(s.Facts, make([][]format.Claims, i+1-len(s.Facts))...)
			s.Facts[i] = claims
		}
	}
	callers := s.Frames[s.site():]
	first := func(otherwise Frame, origins ...Origin) Frame {
		if i := slices.IndexFunc(callers, func(f Frame) bool { return slices.Contains(origins, f.Origin) }); i >= 0 {
			return callers[i]
		}
		return otherwise
	}
	s.Site = callers[0]
	s.User = first(s.Frames[0], Main, Library)
	s.Own = first(s.Site, Main)
	return s
}

// site returns the index of the frame to name. That is a wrapper only if no code of
// the program's has called it.
func (s *Stack) site() int {
	wrapper := -1
	for i, f := range s.Frames {
		switch {
		case f.Origin == Machinery:
		case IsWrapper(f, s.FactsOn(i)):
			wrapper = i
		case wrapper >= 0 && f.Origin == Standard && s.Frames[wrapper].Origin != Standard:
			return wrapper
		default:
			return i
		}
	}
	return max(0, wrapper)
}

var (
	// lockMethod matches a method that is a wrapper by its name, even with no source to ask.
	lockMethod = regexp.MustCompile(`\..+\.((Try)?R?Lock|R?Unlock)$`)

	literal = regexp.MustCompile(`\.(func)?\d+$`)
)

// IsLiteral reports whether function has no name of its own.
func IsLiteral(function string) bool { return literal.MatchString(function) }

// IsWrapper reports whether the function of f only locks or unlocks on its caller's behalf.
func IsWrapper(f Frame, facts []format.Claims) bool {
	wraps := func(c format.Claims) bool {
		return c.Role == format.Wraps && (c.Class == "" || IsLiteral(f.Name))
	}
	if slices.ContainsFunc(facts, func(c format.Claims) bool { return c.Role == format.Owns }) {
		return false
	}
	isLockMethod := strings.HasSuffix(f.Name, "ock") && lockMethod.MatchString(path.Base(f.Name))
	return isLockMethod || slices.ContainsFunc(facts, wraps)
}
