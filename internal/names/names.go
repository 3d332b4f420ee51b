// Package names gives each lock in a trace its class.
//
// A class is, in order of preference: the name in the trace; the declaration
// that the source, or what the binary carried of it, shows at any site that used the lock; a pointer to it that
// the source shows; and the most usual of the functions that locked it. The
// choice is made for each instance, so one site that can name it is enough.
package names

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Site is a lock operation in the code.
type Site struct {
	Process format.Process
	Stack   *symbol.Stack
	Creator *symbol.Stack // the goroutine's go statement, or nil
}

// A Name is what the source calls a lock. The zero Name says that it cannot tell.
type Name struct {
	Class    string
	Declared bool // it is the lock's own declaration, not a way to reach it
}

// A Source reads the code that a trace is of.
type Source interface {
	// Resolve names the lock at each site.
	Resolve([]Site) []Name

	// Facts returns what is known of the line of one frame.
	Facts(p format.Process, stack *symbol.Stack, index int) []format.Claims
}

const (
	maxInstances = 1 << 16 // others are named chunk by chunk
	maxSites     = 8       // of one instance
)

// A Namer names the locks of a series of chunks. The zero Namer uses no source.
type Namer struct {
	Source Source

	symbols   symbol.Table
	sites     map[siteKey]*site
	pending   []*site        // not yet put to Source
	uses      map[string]int // of each locking function
	instances map[instanceKey]*instance
	facts     symbol.Interned[symbol.Frame, []format.Claims]
}

type siteKey struct {
	stream         ids.Stream
	stack, creator *symbol.Stack
}

type site struct {
	Site
	name     Name
	acquires bool
}

type instanceKey struct {
	stream ids.Stream
	object ids.Object
}

type instance struct {
	class    string // final once set, unless the program gives one
	function string
	sites    []*site
}

// Survey learns from c. Surveying every chunk before the first [Namer.Apply]
// gives each instance one name throughout.
func (n *Namer) Survey(c *format.Chunk) { n.survey(c) }

// Apply fills in the class of each of c's locks.
func (n *Namer) Apply(c *format.Chunk) {
	found := make([]*instance, len(c.Locks))
	for i, l := range c.Locks[1:] {
		found[i+1] = n.instances[instanceKey{c.Stream, l.Object}]
		if found[i+1] == nil && l.Class == "" {
			found = n.survey(c)
			break
		}
	}
	n.resolve()
	n.addFacts(c)
	for i, in := range found {
		if in != nil && c.Locks[i].Class == "" {
			if in.class == "" {
				in.class, in.function = n.choose(in.sites)
				in.sites = nil
			}
			c.Locks[i].Class = format.Clip(in.class)
			c.Locks[i].Function = in.function
		}
	}
}

// Live names the next chunk of a stream that has no end.
func (n *Namer) Live(c *format.Chunk) {
	if len(n.instances) >= maxInstances {
		clear(n.instances)
	}
	n.Survey(c)
	n.Apply(c)
}

// survey returns the instances of c's locks, by reference.
func (n *Namer) survey(c *format.Chunk) []*instance {
	if n.instances == nil {
		n.instances = map[instanceKey]*instance{}
		n.uses = map[string]int{}
	}
	found := make([]*instance, len(c.Locks))
	unnamed := false
	for i, l := range c.Locks[1:] {
		key := instanceKey{c.Stream, l.Object}
		in := n.instances[key]
		if in == nil {
			in = new(instance)
			if len(n.instances) < maxInstances {
				n.instances[key] = in
			}
		}
		in.class = cmp.Or(l.Class, in.class)
		found[i+1] = in
		unnamed = unnamed || in.class == ""
	}
	if !unnamed {
		return found
	}
	stacks := n.symbols.Stacks(c)
	uses := make([]int, len(stacks))
	for i := range c.Events {
		e := &c.Events[i]
		in := found[e.Lock]
		stack := stacks[e.Stack]
		if in == nil || stack == nil || in.class != "" || !operates(e) {
			continue
		}
		if acquires(e.Kind) {
			uses[e.Stack]++
		}
		known := slices.ContainsFunc(in.sites, func(s *site) bool { return s.Stack.Site == stack.Site })
		if len(in.sites) < maxSites && !known {
			creator := stacks[c.Goroutines[e.Goroutine].Creator]
			in.sites = append(in.sites, n.site(c, stack, creator, acquires(e.Kind)))
		}
	}
	for i, count := range uses {
		if count > 0 {
			n.uses[stacks[i].Site.Name] += count
		}
	}
	return found
}

// operates reports whether the stack of e is that of an operation on its lock.
func operates(e *format.Event) bool {
	isWait := e.Kind != format.Span || format.QueueOf(e.Flags) != "" // a lock's own events say where it is used
	return isWait && e.Kind != format.Activity && (e.Kind != format.Returned || e.Flags&format.Open == 0)
}

func acquires(k format.Kind) bool {
	return k != format.Release && k != format.Returned && k != format.Held
}

func (n *Namer) site(c *format.Chunk, stack, creator *symbol.Stack, acquires bool) *site {
	key := siteKey{c.Stream, stack, creator}
	s := n.sites[key]
	if s == nil {
		if n.sites == nil || len(n.sites) >= maxInstances {
			n.sites = map[siteKey]*site{}
		}
		s = &site{Site: Site{c.Process, stack, creator}, acquires: acquires, name: nameInFacts(stack)}
		n.sites[key] = s
		if n.Source != nil && !s.name.Declared && len(n.pending) < maxInstances {
			n.pending = append(n.pending, s)
		}
	}
	return s
}

func (n *Namer) resolve() {
	if len(n.pending) == 0 {
		return
	}
	sites := make([]Site, len(n.pending))
	for i, s := range n.pending {
		sites[i] = s.Site
	}
	for i, name := range n.Source.Resolve(sites) {
		n.pending[i].name = cmp.Or(name, n.pending[i].name)
	}
	n.pending = nil
}

// choose returns the best name that sites give, and the usual locking function.
func (n *Namer) choose(sites []*site) (class, function string) {
	if len(sites) == 0 {
		return "", ""
	}
	usual := func(a, b *site) int {
		f := a.Stack.Site.Name
		g := b.Stack.Site.Name
		return cmp.Or(better(a.acquires, b.acquires), cmp.Compare(n.uses[f], n.uses[g]), cmp.Compare(g, f))
	}
	best := slices.MaxFunc(sites, func(a, b *site) int {
		named := better(a.name.Class != "", b.name.Class != "")
		return cmp.Or(better(a.name.Declared, b.name.Declared), named, usual(a, b))
	})
	function = slices.MaxFunc(sites, usual).Stack.Site.Name
	return cmp.Or(best.name.Class, containerOf(best.Stack.Frames), function), function
}

// better compares two merits.
func better(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
