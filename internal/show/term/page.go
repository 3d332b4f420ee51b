// Package term lays out text for a terminal of 80 columns.
//
// Whatever is printed through a [Page] stays text: a name from a trace cannot
// move the cursor or begin a line.
package term

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// Width is the number of columns that output fits.
const Width = 80

// A Style is the parameter of an escape sequence that selects it.
type Style string

// The styles. None carries a meaning that the words do not.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Warning Style = "33"
)

// A Page collects lines. The zero Page is empty and has no colour.
type Page struct {
	Color bool
	text  strings.Builder
}

// String returns the lines so far.
func (p *Page) String() string { return p.text.String() }

// Lines returns how many there are.
func (p *Page) Lines() int { return strings.Count(p.String(), "\n") }

// Line adds one line, which the caller has made to fit.
func (p *Page) Line(style Style, format string, args ...any) {
	line := strings.TrimRight(spell.Clean(fmt.Sprintf(format, args...)), " ")
	if p.Color && style != Plain {
		line = "\x1b[" + string(style) + "m" + line + "\x1b[0m"
	}
	p.text.WriteString(line + "\n")
}

// Gap adds an empty line.
func (p *Page) Gap() { p.text.WriteByte('\n') }

// words matches a word, or a number and its unit.
var words = regexp.MustCompile(`\S*\d (?:[nµm]?s|[kMG]?B)\b\S*|\S+`)

// Wrap adds a paragraph. It begins with lead, and hangs below the end of it.
func (p *Page) Wrap(style Style, lead, format string, args ...any) {
	indent := strings.Repeat(" ", utf8.RuneCountInString(lead))
	line := lead
	empty := true
	for _, word := range words.FindAllString(spell.Clean(fmt.Sprintf(format, args...)), -1) {
		word = spell.Fit(word, Width-len(indent))
		if !empty && utf8.RuneCountInString(line+" "+word) > Width {
			p.Line(style, "%s", line)
			line = indent
			empty = true
		}
		if !empty {
			line += " "
		}
		line += word
		empty = false
	}
	p.Line(style, "%s", line)
}
