// Package catalog holds what the source said of a program's locks when it was built:
// their classes, their wrappers and their critical sections.
//
// A catalog is text, so that a binary can carry it as a constant and pay nothing until
// it is asked. Each file has a line with its name, and then one line for each span.
package catalog

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Span is a fact on some lines of a file.
type Span struct {
	First, Last uint32
	format.Claims
}

// Literal is the class of a wrapper that is a function literal.
const Literal = "func"

// Select returns what spans say of one line.
func Select(spans []Span, line uint32) (claims []format.Claims) {
	for _, s := range spans {
		if s.First <= line && line <= s.Last && !slices.Contains(claims, s.Claims) {
			claims = append(claims, s.Claims)
		}
	}
	return claims
}

func heading(pkg, file string) string { return "\n@" + pkg + " " + file + "\n" }

// Append adds the spans of one file to a catalog.
func Append(text []byte, pkg, file string, spans []Span) []byte {
	if len(spans) > 0 {
		text = append(text, heading(pkg, file)...)
	}
	for _, s := range spans {
		text = fmt.Appendln(text, s.First, s.Last, s.Role, s.Since, s.Class)
	}
	return text
}

func parse(line string) (s Span, ok bool) {
	fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
	if len(fields) != 5 || line[0] == '@' {
		return Span{}, false
	}
	number := func(i int) uint32 {
		n, _ := strconv.ParseUint(fields[i], 10, 32) // Append wrote it
		return uint32(n)
	}
	claims := format.Claims{Role: format.Role(number(2)), Since: number(3), Class: fields[4]}
	return Span{number(0), number(1), claims}, true
}

// linked is the catalog of this program, if it has one.
var linked atomic.Pointer[string]

// Link adds text to the catalog of this program. A plugin brings its own.
func Link(text string) {
	if old := linked.Load(); old != nil {
		text = *old + text
	}
	linked.Store(&text)
}

// IsLinked reports whether this program has a catalog.
func IsLinked() bool { return linked.Load() != nil }

// File returns the spans of one of this program's files.
func File(pkg, file string) (spans []Span) {
	if !IsLinked() {
		return nil
	}
	_, rest, _ := strings.Cut(*linked.Load(), heading(pkg, path.Base(file)))
	for line := range strings.Lines(rest) {
		s, ok := parse(line)
		if !ok {
			break
		}
		spans = append(spans, s)
	}
	return spans
}

// named has the classes that the program has given, up to maxNamed.
var named atomic.Pointer[[]string]

const maxNamed = 1024

// AddClass notes a class that the program has given a lock.
//
//go:norace
func AddClass(class string) {
	for IsLinked() {
		old := named.Load()
		var classes []string
		if old != nil {
			classes = *old
		}
		for _, known := range classes {
			if known == class || len(classes) == maxNamed {
				return
			}
		}
		more := make([]string, len(classes)+1)
		for i := range classes { //nolint:staticcheck // The race detector would see copy.
			more[i] = classes[i]
		}
		more[len(classes)] = class
		if named.CompareAndSwap(old, &more) {
			return
		}
	}
}

// Classes returns the classes of this program's locks and queues, sorted.
//
//go:norace
func Classes() (classes []string) {
	if !IsLinked() {
		return nil
	}
	for line := range strings.Lines(*linked.Load()) {
		if s, ok := parse(line); ok && s.Role.NamesClass() {
			classes = append(classes, s.Class)
		}
	}
	if given := named.Load(); given != nil {
		for _, class := range *given { //nolint:staticcheck // Likewise.
			classes = append(classes, class)
		}
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}
