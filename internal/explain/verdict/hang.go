package verdict

import (
	"cmp"

	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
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
	case r.stall != nil && r.stall.isSure:
		return r.stall.verdict(), true
	default:
		return v, false
	}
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
