package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// hang returns the verdict on a program that hangs, if it does.
func (r *Report) hang(filtered bool) (v Verdict, hangs bool) {
	isOpen := func(f explain.Finding) bool { return f.Kind == explain.StillWaiting }
	switch open := slices.IndexFunc(r.Findings, isOpen); {
	case r.Hangs > 0:
		return r.retell(Hang, &r.Findings[0]), true
	case open >= 0:
		return r.retell(Hang, &r.Findings[open]), true
	case filtered:
		return v, false
	case r.census.timedOut:
		return r.stopped("A test timed out.", func(b Blocked) bool { return b.inTest }), true
	case r.census.allAsleep && len(r.Blocked) > 0:
		return r.stopped("Every goroutine is blocked.", func(Blocked) bool { return true }), true
	}
	if i := slices.IndexFunc(r.Blocked, func(b Blocked) bool { return b.isStalled }); i >= 0 {
		return r.stalled(&r.Blocked[i]), true
	}
	return v, false
}

// maxNamed bounds the places that a verdict names.
const maxNamed = 3

// stopped returns the verdict on a program that hangs without a lock.
func (r *Report) stopped(headline string, leads func(Blocked) bool) Verdict {
	v := Verdict{Kind: Hang, Headline: headline}
	var first, others []string
	for _, b := range r.Blocked {
		if !leads(b) {
			others = append(others, b.describe())
			continue
		}
		first = append(first, b.describe())
		v.Site = cmp.Or(v.Site, &b.site)
	}
	if places := slices.Concat(first, others); len(places) > 0 {
		v.Evidence = "It had " + strings.Join(places[:min(len(places), maxNamed)], "; ") + "."
		v.Advice = "See what should have woken them."
	}
	return v
}

// stalled returns the verdict on goroutines that get no answer any more.
func (r *Report) stalled(b *Blocked) Verdict {
	return Verdict{
		Kind:     Hang,
		Site:     &b.site,
		Headline: fmt.Sprintf("Nothing has got past %s for %s.", spell.Mention(b.site), spell.Duration(b.Nanos)),
		Evidence: fmt.Sprintf("It has %s waiting %s for an answer. Until then, none took more than %s.",
			spell.Plural(b.Goroutines, "goroutine"), b.Phrase(), spell.Duration(b.longest)),
		Advice: "See what should answer: another goroutine, a child process or a server.",
	}
}
