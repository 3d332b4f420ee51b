package symbol

import (
	"encoding/binary"
	"slices"

	"github.com/lcttrace/lcttrace/internal/record/frames"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// maxInterned bounds each table that can grow with the length of a trace.
const maxInterned = 1 << 17

// Interned keeps one value for each key. When it is full it starts afresh, after
// which equal things may have two addresses. That costs time only, since rows
// are matched by their text. The zero value is empty.
type Interned[K comparable, V any] struct{ values map[K]*V }

// Get returns the value for key, which create makes if there is none.
func (t *Interned[K, V]) Get(key K, create func() *V) *V {
	if v := t.values[key]; v != nil {
		return v
	}
	if t.values == nil || len(t.values) >= maxInterned {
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
	serial    uint64
	machinery bool
}

// Stacks returns c's stacks, indexed by reference. The empty ones are nil.
func (t *Table) Stacks(c *format.Chunk) []*Stack {
	functions := make([]*knownFunction, len(c.Functions))
	for i, f := range c.Functions {
		pkg := c.Packages[f.Package]
		key := Function{f.Name, f.File, pkg.Path, c.Modules[pkg.Module]}
		functions[i] = t.functions.Get(key, func() *knownFunction {
			t.serial++
			return &knownFunction{key, t.serial, frames.IsMachinery(f.Name)}
		})
	}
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
		}
		stacks[i] = t.stacks.Get(string(key), func() *Stack { return t.newStack(calls, functions) })
	}
	return stacks
}

func (t *Table) newStack(calls []metadata.Frame, functions []*knownFunction) *Stack {
	t.serial++
	s := &Stack{Frames: make([]Frame, len(calls)), Serial: t.serial}
	for i, f := range calls {
		s.Frames[i] = Frame{&functions[f.Function].Function, int(f.Line)}
	}
	site := slices.IndexFunc(calls, func(f metadata.Frame) bool { return !functions[f.Function].machinery })
	s.Site = s.Frames[max(0, site)]
	return s
}
