// Package symbol gives the functions and stacks of many chunks one identity each.
package symbol

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// Unknown is the name of whatever a trace does not name.
const Unknown = "(unknown)"

// A Function is a metadata.Function with its references followed.
type Function struct {
	Name, File, Package string
	Module              metadata.Module
	Origin              Origin
}

// An Origin says whose code a function is.
type Origin uint8

const (
	Library Origin = iota
	Main           // the main module
	Standard
	Machinery // sync, the runtime and lcttrace, which are never the ones to name
)

// A Frame is one logical call.
type Frame struct {
	*Function
	Line int
}

// Site returns the frame's line of code.
func (f Frame) Site() Site { return Site{f.Name, f.File, f.Line} }

// A Stack is a call stack, innermost first. Equal stacks are one Stack.
type Stack struct {
	Frames []Frame
	Facts  [][]format.Claims // for each frame, up to the last that has any
	Site   Frame             // the innermost outside the machinery and lock wrappers
	User   Frame             // the innermost outside those and the standard library; else the innermost
	Own    Frame             // the innermost in the main module; else Site
	Serial uint64            // tells the stacks of one Table apart, for hashing

	outside *Stack
	hash    Hash
}

// Outside returns s, which may be nil, with its site outside the standard library if it can be.
func (s *Stack) Outside() *Stack {
	if s == nil || s.Site.Origin != Standard || s.User.Origin >= Standard {
		return s
	}
	if s.outside == nil {
		s.outside = new(*s)
		s.outside.Site = s.User
	}
	return s.outside
}

// From returns the stack of the frame with index i, as it was at an earlier line.
func (s *Stack) From(i, line int) *Stack {
	frames := slices.Clone(s.Frames[i:])
	frames[0].Line = line
	from := &Stack{Frames: frames, Site: frames[0], User: frames[0], Own: frames[0], Serial: s.Serial}
	if own := slices.IndexFunc(frames, func(f Frame) bool { return f.Origin == Main }); own >= 0 {
		from.Own = frames[own]
	}
	return from
}

// Has reports whether any frame of s is of the function called name.
func (s *Stack) Has(name string) bool {
	return slices.ContainsFunc(s.Frames, func(f Frame) bool { return f.Name == name })
}

// FactsOn returns what the source says of the frame with index i.
func (s *Stack) FactsOn(i int) []format.Claims {
	if i >= len(s.Facts) {
		return nil
	}
	return s.Facts[i]
}

// Callee returns the frame that f, one of s, has called, if there is one.
func (s *Stack) Callee(f Frame) (callee Frame, ok bool) {
	if i := slices.Index(s.Frames, f); i > 0 {
		return s.Frames[i-1], true
	}
	return Frame{}, false
}

// Named returns a stack that has only a name.
func Named(name string) *Stack {
	site := Frame{Function: &Function{Name: name}}
	return &Stack{Frames: []Frame{site}, Site: site, User: site, Own: site}
}

// A Site is a line of code, or a name such as "(handoff)". Its JSON is released.
type Site struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// Place returns file:line, or "" if there is no file.
func (s Site) Place() string {
	if s.File == "" {
		return ""
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// Compare orders sites by name.
func (s Site) Compare(other Site) int {
	return cmp.Or(
		cmp.Compare(s.Function, other.Function),
		cmp.Compare(s.File, other.File),
		cmp.Compare(s.Line, other.Line),
	)
}

// SiteOf returns the site of a stack, which may be nil.
func SiteOf(s *Stack) Site {
	if s == nil {
		return Site{Function: Unknown}
	}
	return s.Site.Site()
}

// Calls returns the frames of a stack, which may be nil, innermost first.
func Calls(s *Stack) []Site {
	calls := []Site{}
	if s == nil {
		return calls
	}
	for _, f := range s.Frames {
		if f.Name != "runtime.main" {
			calls = append(calls, f.Site())
		}
	}
	return calls
}

// directories matches an import path up to the element that names its package.
var directories = regexp.MustCompile(`^(?:[\w.~%-]+/)*?([\w.~%-]+(?:/v\d+)?\.[^/]*)$`)

// Short drops the leading directories of a function's import path, and undoes
// the linker's escaping of dots.
func Short(function string) string {
	return strings.ReplaceAll(directories.ReplaceAllString(function, "$1"), "%2e", ".")
}
