package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// The values that stand where an aspect has no other.
const (
	Other = blame.Other // rows that were pooled
	None  = blame.None
)

// An Aspect is something by which subjects can be grouped or filtered.
type Aspect struct {
	Name string
	Form Form // if it describes a caller

	reads    parts
	value    func(*Subject) string            // unless it has a Form
	label    string                           // the key, for the form Label
	only     map[string]bool                  // the values of that which are told apart; nil for all
	frame    func(*symbol.Stack) symbol.Frame // that a Function or Line names, if not the site
	internal bool                             // for lcttrace's own reports
}

// A Form is a way to describe the waiter, the holder, the root or the cause.
type Form uint8

const (
	Function Form = iota + 1
	Line
	Stack
	Goroutine
	Label
	Request
)

// keyMark ends the name of an aspect that takes a label's key in its place.
const keyMark = "KEY"

// aspects is the one table of them. An entry here reaches every command, export
// and endpoint.
var aspects = []Aspect{
	{Name: "lock", reads: ofClass, value: func(s *Subject) string { return s.Lock.Class.Name }},
	{Name: "instance", reads: ofInstance, value: func(s *Subject) string { return s.Lock.String() }},
	{Name: "waiter", reads: ofWaiter, Form: Function},
	{Name: "holder", reads: ofHolder, Form: Function},
	{Name: "root", reads: ofRoot, Form: Function},
	{Name: "waiter-line", reads: ofWaiter, Form: Line},
	{Name: "holder-line", reads: ofHolder, Form: Line},
	{Name: "root-line", reads: ofRoot, Form: Line},
	{Name: "waiter-stack", reads: ofWaiter, Form: Stack},
	{Name: "holder-stack", reads: ofHolder, Form: Stack},
	{Name: "root-stack", reads: ofRoot, Form: Stack},
	{Name: "waiter-goroutine", reads: ofWaiter, Form: Goroutine},
	{Name: "holder-goroutine", reads: ofHolder, Form: Goroutine},
	{Name: "root-goroutine", reads: ofRoot, Form: Goroutine},
	{Name: "waiter-label:" + keyMark, reads: ofWaiter, Form: Label},
	{Name: "holder-label:" + keyMark, reads: ofHolder, Form: Label},
	{Name: "root-label:" + keyMark, reads: ofRoot, Form: Label},
	{Name: "waiter-own", reads: ofWaiter, Form: Function, frame: ownFrame},
	{Name: "holder-own", reads: ofHolder, Form: Function, frame: ownFrame},
	{Name: "root-own", reads: ofRoot, Form: Function, frame: ownFrame},
	{Name: "via", reads: ofRoot, value: func(s *Subject) string {
		return cmp.Or(s.Blame.Via, &blame.Class{Name: None}).Name
	}},
	{Name: "cause", reads: ofCause, value: func(s *Subject) string {
		return cmp.Or(string(s.Blame.Cause.Cause), s.Blame.Cause.Name())
	}},
	{Name: "cause-func", reads: ofCause, Form: Function, frame: userFrame},
	{Name: "cause-line", reads: ofCause, Form: Line, frame: userFrame},
	{Name: "cause-stack", reads: ofCause, Form: Stack},
	{Name: "request", reads: ofWaiter, Form: Request},
	{Name: "holder-request", reads: ofHolder, Form: Request},
	{Name: "mode", reads: ofMode, value: func(s *Subject) string { return ModeName(s.Read) }},
	{Name: "kind", reads: ofMode, value: func(s *Subject) string { return cmp.Or(string(s.Queue), "lock") }},
	{Name: "package", reads: ofWaiter, value: func(s *Subject) string {
		return cmp.Or(s.Waiter.Stack.Site.Package, symbol.Unknown)
	}},
	{Name: "module", reads: ofWaiter, value: func(s *Subject) string {
		return cmp.Or(s.Waiter.Stack.Site.Module.Path, symbol.Unknown)
	}},
	{Name: "process", reads: ofProcess, value: func(s *Subject) string { return s.Process.Label }},
	{Name: "phase", reads: ofPhase, value: func(s *Subject) string { return cmp.Or(s.Phase, None) }},

	{Name: "chain", internal: true, reads: ofRoot, value: chainOf},
	{Name: "sleep", internal: true, reads: ofSleep, value: func(s *Subject) string { return string(s.Sleep) }},
}

// chainOf returns the locks on the way from the holder to the root, with the holders between them.
func chainOf(s *Subject) string {
	var links []string
	for b := s.Blame; b != nil && b.Via != nil; b = b.Further {
		if b != s.Blame {
			links = append(links, b.Holder.Name())
		}
		links = append(links, b.Via.Name)
	}
	return strings.Join(links, " ⇢ ")
}

// Only returns a, which is a label, with all its other values taken as [Other].
func (a Aspect) Only(values map[string]bool) Aspect {
	a.only = values
	return a
}

func ownFrame(s *symbol.Stack) symbol.Frame  { return s.Own }
func userFrame(s *symbol.Stack) symbol.Frame { return s.User }

// AspectNames lists what [ParseAspect] accepts.
func AspectNames() []string {
	var names []string
	for _, a := range aspects {
		if !a.internal {
			names = append(names, a.Name)
		}
	}
	return names
}

func findAspect(name string) (Aspect, bool) {
	for _, a := range aspects {
		key, hasPrefix := strings.CutPrefix(name, strings.TrimSuffix(a.Name, keyMark))
		if hasPrefix && (key != "") == (a.Form == Label) {
			a.Name = name
			a.label = key
			return a, true
		}
	}
	return Aspect{}, false
}

// ParseAspect returns the aspect of that name.
func ParseAspect(name string) (Aspect, error) {
	a, ok := findAspect(name)
	if !ok || a.internal {
		choices := strings.Join(AspectNames(), ", ")
		return Aspect{}, fmt.Errorf("unknown aspect %q: choose from %s", name, choices)
	}
	return a, nil
}

// ParseAspects returns the aspects in a list such as "lock,holder".
func ParseAspects(list string) ([]Aspect, error) {
	var parsed []Aspect
	for name := range strings.SplitSeq(list, ",") {
		a, err := ParseAspect(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(parsed, func(b Aspect) bool { return a.Name == b.Name }) {
			return nil, fmt.Errorf("aspect %q is given twice", a.Name)
		}
		parsed = append(parsed, a)
	}
	return parsed, nil
}

// By returns the aspects in a list that is known to be right. It may name internal ones.
func By(list string) []Aspect {
	var found []Aspect
	for name := range strings.SplitSeq(list, ",") {
		a, ok := findAspect(name)
		if !ok {
			panic("query: there is no aspect " + name)
		}
		found = append(found, a)
	}
	return found
}

// Joined returns one aspect that tells apart whatever any of several does. A tree
// then needs one level for them all. Its values are hashes, since stacks are long.
func Joined(several []Aspect) Aspect {
	joined := Aspect{value: func(s *Subject) string {
		var hash symbol.Hash
		for i := range several {
			hash = several[i].hash(s, hash)
		}
		return strconv.FormatUint(uint64(hash), 16)
	}}
	for _, a := range several {
		joined.reads |= a.reads
	}
	return joined
}

// hash adds the value of s to h, without spelling it out.
func (a *Aspect) hash(s *Subject, h symbol.Hash) symbol.Hash {
	switch a.Form {
	case Stack:
		c := a.Caller(s)
		return h.Number(uint64(c.Stack.Hash())).Text(string(c.Asleep))
	case Line:
		site := a.Site(s)
		return h.Text(site.Function).Text(site.File).Number(uint64(site.Line))
	default:
		return h.Text(a.Value(s))
	}
}

// Caller returns the waiter, holder, root or cause that a describes, or nil.
func (a Aspect) Caller(s *Subject) *blame.Caller {
	switch {
	case a.Form == 0:
		return nil
	case a.reads == ofWaiter:
		return s.Waiter
	case a.reads == ofHolder:
		return s.Blame.Holder
	case a.reads == ofCause:
		return s.Blame.Cause
	default:
		return s.Blame.Root
	}
}

// Site returns the line by which a, which has a Form, names the caller in s.
func (a Aspect) Site(s *Subject) symbol.Site {
	c := a.Caller(s)
	if a.frame != nil && a.frame(c.Stack) != c.Stack.Site {
		return a.frame(c.Stack).Site()
	}
	site := c.Stack.Site.Site()
	site.Function = c.Name()
	return site
}

// Value returns the aspect of s, which must have what it reads.
func (a Aspect) Value(s *Subject) string {
	c := a.Caller(s)
	switch a.Form {
	case Function:
		return a.Site(s).Function
	case Line:
		site := a.Site(s)
		return strings.TrimSpace(site.Function + " " + site.Place())
	case Stack:
		return foldedStack(c)
	case Goroutine:
		if c.Goroutine == 0 {
			return c.Name()
		}
		return strconv.FormatUint(uint64(c.Goroutine), 10) + s.Process.Qualifier
	case Request:
		if c.State != blame.Held && c.Request == "" {
			return c.Name()
		}
		return cmp.Or(c.Request, None)
	case Label:
		return labelOf(c, a.label)
	default:
		return a.value(s)
	}
}

func labelOf(c *blame.Caller, key string) string {
	if value, ok := c.Label(key); ok {
		return value
	}
	if c.State != blame.Held {
		return c.Name()
	}
	return None
}

// foldedStack returns the stack with its lines, outermost first.
func foldedStack(c *blame.Caller) string {
	var calls []string
	for _, f := range slices.Backward(c.Stack.Frames) {
		call := f.Name
		if f.Line > 0 {
			call += ":" + strconv.Itoa(f.Line)
		}
		calls = append(calls, call)
	}
	if c.Asleep != "" {
		calls = append(calls, "("+string(c.Asleep)+")")
	}
	return strings.Join(calls, ";")
}

// ModeName returns "read" or "write".
func ModeName(read bool) string {
	if read {
		return "read"
	}
	return "write"
}
