package metadata

import "github.com/lcttrace/lcttrace/ids"

// References into [Tables].
type (
	ModuleRef    uint32
	PackageRef   uint32
	FunctionRef  uint32
	StackRef     uint32
	LabelsRef    uint32
	GoroutineRef uint32
	LockRef      uint32
	TextRef      uint32
)

// Tables are the metadata of one chunk.
type Tables struct {
	Modules    []Module
	Packages   []Package
	Functions  []Function
	Stacks     [][]Frame // innermost first
	Labels     [][]Label
	Goroutines []Goroutine
	Locks      []Lock
	Texts      []string // phase names, pause reasons and the like
}

// Reset leaves only the zero entry in each table.
func (t *Tables) Reset() {
	reset(&t.Modules)
	reset(&t.Packages)
	reset(&t.Functions)
	reset(&t.Stacks)
	reset(&t.Labels)
	reset(&t.Goroutines)
	reset(&t.Locks)
	reset(&t.Texts)
}

func reset[T any](table *[]T) {
	var none T
	clear(*table)
	*table = append((*table)[:0], none)
}

// A Module is one version of a Go module. The standard library is "std".
type Module struct{ Path, Version string }

// A Package is a package within one module instance.
type Package struct {
	Path   string
	Module ModuleRef
}

// A Function is named as runtime.Frame names it.
type Function struct {
	Name, File string
	Package    PackageRef
}

// A Frame is one logical call, inlined or not.
type Frame struct {
	Function FunctionRef
	Line     uint32
}

// A Label is a pprof label.
type Label struct{ Key, Value string }

// A Goroutine is a goroutine with one set of labels and one request. It has another
// entry for each other pair.
type Goroutine struct {
	ID      ids.Goroutine
	Creator StackRef // the go statement
	Labels  LabelsRef

	// Its request, if it has one: the name of the kind, and a number that tells it from
	// the others of its time.
	Request       TextRef
	RequestSerial uint32
}

// A Lock is a lock during one use of a monitor.
type Lock struct {
	Object  ids.Object
	Monitor ids.Monitor
	Class   string // empty until the program or its source has named it
	Full    bool   // every enter and release is recorded, waiters or not

	// Function is the one that usually locks it, if the program has given it no class.
	// A recorder leaves it empty.
	Function string
}
