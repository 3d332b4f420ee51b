package metadata

import (
	"encoding/binary"
	"strconv"
)

// A Builder fills [Tables]. Each method returns the reference of its argument,
// which it adds unless it is known. The zero Builder needs a Reset before use.
type Builder struct {
	tables *Tables
	key    []byte

	modules    map[Module]ModuleRef
	packages   map[Package]PackageRef
	functions  map[Function]FunctionRef
	stacks     map[string]StackRef
	labels     map[string]LabelsRef
	goroutines map[Goroutine]GoroutineRef
	locks      map[Lock]LockRef
	texts      map[string]TextRef
}

// Reset empties t and directs b at it.
func (b *Builder) Reset(t *Tables) {
	t.Reset()
	b.tables = t
	forget(&b.modules)
	forget(&b.packages)
	forget(&b.functions)
	forget(&b.stacks)
	forget(&b.labels)
	forget(&b.goroutines)
	forget(&b.locks)
	forget(&b.texts)
}

// forget leaves only the zero key, which refers to the zero entry.
func forget[K comparable, R ~uint32](known *map[K]R) {
	if *known == nil {
		*known = map[K]R{}
	}
	clear(*known)
	var none K
	(*known)[none] = 0
}

func intern[K comparable, R ~uint32, T any](known map[K]R, key K, table *[]T, entry T) R {
	ref, ok := known[key]
	if !ok {
		ref = R(len(*table))
		known[key] = ref
		*table = append(*table, entry)
	}
	return ref
}

// Module adds a module.
func (b *Builder) Module(m Module) ModuleRef { return intern(b.modules, m, &b.tables.Modules, m) }

// Package adds a package.
func (b *Builder) Package(p Package) PackageRef { return intern(b.packages, p, &b.tables.Packages, p) }

// Function adds a function.
func (b *Builder) Function(f Function) FunctionRef {
	return intern(b.functions, f, &b.tables.Functions, f)
}

// Stack adds a stack. It keeps frames.
func (b *Builder) Stack(frames []Frame) StackRef {
	b.key = b.key[:0]
	for _, f := range frames {
		b.key = binary.AppendUvarint(binary.AppendUvarint(b.key, uint64(f.Function)), uint64(f.Line))
	}
	return intern(b.stacks, string(b.key), &b.tables.Stacks, frames)
}

// Labels adds a set of labels. It keeps labels.
func (b *Builder) Labels(labels []Label) LabelsRef {
	b.key = b.key[:0]
	for _, l := range labels {
		b.key = strconv.AppendQuote(strconv.AppendQuote(b.key, l.Key), l.Value)
	}
	return intern(b.labels, string(b.key), &b.tables.Labels, labels)
}

// Goroutine adds a goroutine.
func (b *Builder) Goroutine(g Goroutine) GoroutineRef {
	return intern(b.goroutines, g, &b.tables.Goroutines, g)
}

// Lock adds a lock.
func (b *Builder) Lock(l Lock) LockRef { return intern(b.locks, l, &b.tables.Locks, l) }

// Text adds a string.
func (b *Builder) Text(s string) TextRef { return intern(b.texts, s, &b.tables.Texts, s) }
