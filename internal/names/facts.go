package names

import (
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// containerOf returns the class of what a stack is inside of, if that has its own lock
// or queue. One class serves for them all, or two functions that use one sync.Map
// would make an order of locks.
func containerOf(frames []symbol.Frame) string {
	inside := func(prefix string) bool {
		return slices.ContainsFunc(frames[:user(frames)], func(f symbol.Frame) bool {
			return strings.HasPrefix(f.Name, prefix)
		})
	}
	switch {
	case inside("internal/sync.(*HashTrieMap"):
		return "sync.Map"
	case inside("internal/poll.") && inside("net."):
		return "net.Conn"
	case inside("internal/poll."):
		return "os.File"
	default:
		return ""
	}
}

// user returns the index of the first frame outside the packages that have containers.
func user(frames []symbol.Frame) int {
	for i, f := range frames {
		if f.Origin != symbol.Machinery && f.Package != "os" && f.Package != "net" {
			return i
		}
	}
	return len(frames)
}

// User returns the index of the frame that uses a channel, sync.Map, semaphore, file or
// connection, if frames begin inside one.
func User(frames []symbol.Frame) (index int, inside bool) {
	index = user(frames)
	queues := func(f symbol.Frame) bool {
		return strings.HasPrefix(f.Name, "runtime.chan") || strings.HasPrefix(f.Name, "runtime.select") ||
			f.Name == "runtime.closechan" || f.Package == "golang.org/x/sync/semaphore"
	}
	return index, slices.ContainsFunc(frames[:index], queues) || containerOf(frames) != ""
}

// nameInFacts returns the name that the facts on a stack give its lock. Of a wrapper
// and its caller, the caller knows better.
func nameInFacts(stack *symbol.Stack) (name Name) {
	if i, inside := User(stack.Frames); inside {
		if i == len(stack.Frames) {
			return Name{}
		}
		class := soleClass(stack.FactsOn(i), format.Uses)
		return Name{class, class != ""}
	}
	site := slices.Index(stack.Frames, stack.Site)
	if slices.ContainsFunc(stack.Frames[:site], func(f symbol.Frame) bool { return f.Name == "sync.(*Cond).Wait" }) {
		return Name{}
	}
	for i := range site + 1 {
		if class := soleClass(stack.FactsOn(i), format.Owns); class != "" {
			return Name{class, true}
		}
		if class := soleClass(stack.FactsOn(i), format.Operates); class != "" {
			name = Name{class, true}
		} else if class := soleClass(stack.FactsOn(i), format.Reaches); class != "" && !name.Declared {
			name = Name{class, false}
		}
	}
	return name
}

// soleClass returns the class that has the role, unless there are several.
func soleClass(facts []format.Claims, role format.Role) (class string) {
	for _, claims := range facts {
		if claims.Role == role && class != "" {
			return ""
		}
		if claims.Role == role {
			class = claims.Class
		}
	}
	return class
}

// addFacts gives c the facts that its binary did not carry: on the wrappers of each
// lock operation, and on every line of a goroutine that may be hung.
func (n *Namer) addFacts(c *format.Chunk) {
	if n.Source == nil || c.HasFacts {
		return
	}
	const shallow, deep = 1, 2
	// A census comes now and then anyway, and its stacks lead to every package.
	hasOpenWait := endsWithOpenWait(c)
	needs := make([]uint8, len(c.Stacks))
	for i := range c.Events {
		e := &c.Events[i]
		switch {
		case e.Kind == format.Activity:
			needs[e.Holder] |= shallow
		case e.Kind == format.Through:
			needs[e.Stack] |= shallow
			needs[e.Holder] |= shallow
		case e.Kind == format.Found && !hasOpenWait:
		case e.Kind == format.Found || e.Kind == format.Contend && e.Span > 0 || e.Flags&format.Open != 0:
			needs[e.Stack] |= deep
		case e.Lock != 0:
			needs[e.Stack] |= shallow
		}
	}
	added := map[format.Fact]bool{}
	for ref, stack := range n.symbols.Stacks(c) {
		for i := 0; stack != nil && needs[ref] != 0 && i < len(stack.Frames); i++ {
			origin := stack.Frames[i].Origin
			if origin == symbol.Machinery || origin == symbol.Standard && needs[ref] == shallow {
				continue
			}
			facts := *n.facts.Get(stack.Frames[i], func() *[]format.Claims {
				return new(n.Source.Facts(c.Process, stack, i))
			})
			for _, claims := range facts {
				if fact := (format.Fact{Frame: c.Stacks[ref][i], Claims: claims}); !added[fact] {
					added[fact] = true
					c.Facts = append(c.Facts, fact)
				}
			}
			if needs[ref] == shallow && !symbol.IsWrapper(stack.Frames[i], facts) {
				break
			}
		}
	}
	c.HasFacts = len(added) > 0
}

// endsWithOpenWait reports whether a goroutine is waiting for a lock as c ends.
func endsWithOpenWait(c *format.Chunk) bool {
	waiting := make([]bool, len(c.Goroutines))
	for i := range c.Events {
		if e := &c.Events[i]; e.Kind == format.Contend || e.Kind == format.Enter {
			waiting[e.Goroutine] = e.Kind == format.Contend
		}
	}
	return slices.Contains(waiting, true)
}
