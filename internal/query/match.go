package query

import (
	"path"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A report shortens names: it drops directories, and cuts out the middle of what is too long.
// Whatever it prints must work in a filter.

// ellipsis stands where a report has cut something out.
const ellipsis = "…"

// containsShown reports whether text is a part of name, or of name as it is shown.
func containsShown(name, text string) bool {
	for _, form := range []string{name, symbol.Short(name)} {
		head, tail, _ := strings.Cut(text, ellipsis)
		if _, rest, found := strings.Cut(form, head); found && strings.Contains(rest, tail) {
			return true
		}
	}
	return false
}

// isShownAs reports whether text is value, or value with its middle cut out.
func isShownAs(value, text string) bool {
	head, tail, isCut := strings.Cut(text, ellipsis)
	rest, hasHead := strings.CutPrefix(value, head)
	return value == text || isCut && hasHead && strings.HasSuffix(rest, tail)
}

// meets reports whether s meets the condition c.
func (m *Matcher) meets(s *Subject, c *Condition) bool {
	if isShownAs(c.Aspect.Value(s), c.Value) {
		return true
	}
	if c.Aspect.Form != Function && c.Aspect.Form != Line {
		return false
	}
	site := c.Aspect.Site(s)
	short := *m.shortNames.Get(site.Function, func() *string { return new(symbol.Short(site.Function)) })
	if c.Aspect.Form == Function {
		return isShownAs(short, c.Value)
	}
	words := strings.Fields(c.Value)
	return len(words) == 2 && isShownAs(short, words[0]) &&
		isShownAs(path.Base(site.Place()), words[1])
}
