// Package term lays out text for a terminal of 80 columns.
//
// Whatever is printed through a [Page] stays text: a name from a trace cannot
// move the cursor or begin a line.
package term

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Width is the number of columns that output fits.
const Width = 80

// Clean writes what is not printable in s as a Go escape.
func Clean(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Fit cleans s and cuts out its middle if it is wider than width.
func Fit(s string, width int) string {
	runes := []rune(Clean(s))
	if width = max(width, 5); len(runes) <= width {
		return string(runes)
	}
	head := (width - 1) / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(width-1-head):])
}

// directories matches an import path up to the element that names its package.
var directories = regexp.MustCompile(`^(?:[\w.~%-]+/)*?([\w.~%-]+(?:/v\d+)?\.[^/]*)$`)

// Short drops the leading directories of a function's import path, and undoes
// the linker's escaping of dots.
func Short(function string) string {
	return strings.ReplaceAll(directories.ReplaceAllString(function, "$1"), "%2e", ".")
}

// Call spells a function and its place, "file:line", within width.
func Call(function, place string, width int) string {
	if place == "" {
		return Fit(Short(function), width)
	}
	place = Fit(path.Base(place), width/2)
	return Fit(Short(function), width-2-utf8.RuneCountInString(place)) + "  " + place
}
