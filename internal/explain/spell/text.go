// Package spell writes names, places and quantities as people read them.
package spell

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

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
	width = max(width, 5)
	if len(runes) <= width {
		return string(runes)
	}
	head := (width - 1) / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(width-1-head):])
}

// Site spells a function and its file's name and line, within width.
func Site(s symbol.Site, width int) string {
	if s.File == "" {
		return Fit(symbol.Short(s.Function), width)
	}
	place := Fit(path.Base(s.Place()), width/2)
	return Fit(symbol.Short(s.Function), width-2-utf8.RuneCountInString(place)) + "  " + place
}

// Mention spells a site for a sentence.
func Mention(s symbol.Site) string {
	if s.File == "" {
		return Clean(symbol.Short(s.Function))
	}
	return Clean(symbol.Short(s.Function) + " (" + path.Base(s.Place()) + ")")
}

// Sentences joins those that are not empty.
func Sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// List joins names as a sentence does.
func List(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
