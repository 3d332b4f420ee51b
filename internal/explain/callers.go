package explain

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file finds the code to change, where that is not the function that released a lock.

// closers matches the methods that end a transaction or a session, and what Go makes of them.
var closers = regexp.MustCompile(
	`(?i)\.(end|close|commit|rollback|release|finish|done|r?unlock)(-fm)?$|\.deferwrap\d+$`)

const maxCallers = 5

// findCallers notes from where the leaves reach c's site: from which line in the main module,
// unless the site is in that itself, and from which lines, if the site is in a closer.
func (c *Charge) findCallers(leaves []*query.Node, a query.Aspect) {
	own := map[symbol.Site]int64{}
	direct := map[symbol.Site]int64{}
	isCloser := closers.MatchString(c.Function)
	for _, leaf := range leaves {
		if leaf.Example == nil {
			continue
		}
		stack := a.Caller(leaf.Example).Stack
		if stack.Own != stack.Site {
			own[stack.Own.Site()] += leaf.Nanos
		}
		if !isCloser {
			continue
		}
		above := stack.Frames[slices.Index(stack.Frames, stack.Site)+1:]
		isCaller := func(f symbol.Frame) bool { return f.Origin != symbol.Machinery && !closers.MatchString(f.Name) }
		if i := slices.IndexFunc(above, isCaller); i >= 0 {
			direct[above[i].Site()] += leaf.Nanos
		}
	}
	if len(own) > 0 {
		c.Via = &largestFirst(own, symbol.Site.Compare)[0]
		c.ViaNanos = own[*c.Via]
	}
	for _, site := range largestFirst(direct, symbol.Site.Compare)[:min(len(direct), maxCallers)] {
		c.Callers = append(c.Callers, Charge{Site: site, Nanos: direct[site]})
	}
}

// speakOfCaller turns f, which is about the holder h, to the user's call of that.
func (f *Finding) speakOfCaller(h *Charge) {
	switch {
	case h.Via != nil && atLeast(h.ViaNanos, 0.1, h.Nanos):
		f.leadFrom(h.Via, h.ViaNanos, h.Nanos)
		if len(h.Callers) == 0 || h.Callers[0].Site != *h.Via { // or the section is the user's own
			f.adviseOnLibrary("The lock is inside a library, so make the call less often, or with less to do.")
		}
	case len(h.Callers) > 0:
		f.leadFrom(&h.Callers[0].Site, h.Callers[0].Nanos, h.Nanos)
	case h.Stack != nil && h.Stack.Site.Origin == symbol.Library && h.Stack.Site.Module.Path != "":
		f.Library = h.Stack.Site.Module.Path
		f.adviseOnLibrary("That is code of " + f.Library + ", on a goroutine of its own: " +
			"look for a setting that gives it less to do.")
	}
}

func (f *Finding) leadFrom(call *symbol.Site, nanos, whole int64) {
	f.Via = call
	f.Evidence += fmt.Sprintf(" The call in %s is behind %s of that holder's part.", mention(*call),
		spell.Percent(nanos, whole))
}

func (f *Finding) adviseOnLibrary(advice string) {
	switch f.Kind {
	case LongHolder, SeveralHolders, SlowReader, HolderAsleep, HolderBlocked:
		f.Advice = advice
	case ShortHolds:
		f.Advice = "The lock is inside a library: call that less often, in batches, or on several instances."
	default:
		return
	}
	if f.Cause != nil && remedies[f.Cause.Kind].ofLibrary != "" {
		f.Advice += " " + remedies[f.Cause.Kind].ofLibrary
	}
}
