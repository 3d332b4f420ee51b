package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Verdict is the one thing to do, or else why there is none. Its texts are sentences.
type Verdict struct {
	Kind     Kind         `json:"kind"`
	Lock     string       `json:"lock,omitempty"`
	Site     *symbol.Site `json:"site,omitempty"` // the line to change
	Headline string       `json:"headline"`
	Cost     string       `json:"cost,omitempty"` // who suffers
	Gain     string       `json:"gain,omitempty"`
	Advice   string       `json:"advice,omitempty"`
	Evidence string       `json:"evidence,omitempty"`
}

// A Kind says what the trouble is.
type Kind string

const (
	Fix      Kind = "fix"     // a lock or a queue
	Stage    Kind = "stage"   // one sets the pace, which is a fact and no alarm
	Hang     Kind = "hang"    // goroutines wait for ever
	CPUs     Kind = "cpus"    // they are full, or the process does not get them
	Unclear  Kind = "unclear" // there is waiting, and the trace cannot say what to change
	AllClear Kind = "all-clear"
)

// FollowsFinding reports whether r's verdict is its first finding, told in other words.
func (r *Report) FollowsFinding() bool {
	v := &r.Verdict
	return len(r.Findings) > 0 && (v.Kind == CPUs || v.Lock != "" && v.Lock == r.Findings[0].Lock)
}

func (r *Report) decide(t *query.Totals, census *lastCensus, filtered bool) Verdict {
	var first explain.Finding
	if len(r.Findings) > 0 {
		first = r.Findings[0]
	}
	var gain explain.Gain
	all := r.All()
	if i := slices.IndexFunc(all, func(l explain.Lock) bool { return l.Name == first.Lock }); i >= 0 {
		gain = all[i].Gain
	}
	pace := r.paceSetter(&first, &gain, filtered)
	lacksCPUs := first.Kind == explain.Handoff && first.Claim == ""
	switch {
	case r.Hangs > 0 || first.Kind == explain.StillWaiting:
		return retell(Hang, &first)
	case census.timedOut && !filtered:
		return r.stopped("A test timed out.", func(b Blocked) bool { return b.inTest })
	case census.allAsleep && !filtered && len(r.Blocked) > 0:
		return r.stopped("Every goroutine is blocked.", func(Blocked) bool { return true })
	case first.Kind == explain.Throttled || first.Kind == explain.CPUsTaken:
		return retell(CPUs, &first)
	case pace != nil && !lacksCPUs:
		return r.setsThePace(pace)
	case first.Lock != "" && gain.IsSlight() && pace == nil:
		return r.allClear("No lock is worth fixing.", "The nearest is "+first.Lock+". "+gain.Sentence())
	case lacksCPUs:
		v := retell(CPUs, &first)
		v.Headline = "The CPUs are the limit, and not " + first.Lock + "."
		return v
	case first.Lock != "":
		return fix(&first, &gain)
	case first.Kind == explain.Negligible:
		return r.allClear("Locks are not the trouble.", first.Evidence)
	case t.Nanos+t.Queued == 0 && t.Waits == 0 && filtered:
		return Verdict{Kind: AllClear, Headline: "No waiting matches the filter."}
	case t.Nanos+t.Queued == 0 && t.Waits == 0 && (t.Truncated || t.Lost > 0):
		return r.allClear("This trace shows no contention, but a part of it is missing.", "")
	case t.Nanos+t.Queued == 0 && t.Waits == 0:
		return r.allClear("Locks are not the trouble: there was no contention.", "")
	case slices.ContainsFunc(all, func(l explain.Lock) bool { return l.Matters(t) }):
		return Verdict{Kind: Unclear, Headline: "Goroutines wait, but the trace does not show one thing to change."}
	default:
		return r.allClear("No lock is worth fixing.", "")
	}
}

// allowFor withdraws what v concludes from seeing no waiting, if o may have hidden some.
func (v *Verdict) allowFor(o *format.Omission) {
	switch {
	case o == nil:
	case v.Kind == AllClear:
		v.Kind = Unclear
		v.Headline = fmt.Sprintf("This trace shows nothing to fix, but it lacks the %s of %s.", o.What, o.Package)
	case v.Advice == noLockAdvice:
		v.Advice = wakerAdvice
	}
}

const (
	wakerAdvice  = "See what should have woken them."
	noLockAdvice = "No lock is behind that. " + wakerAdvice
)

func retell(kind Kind, f *explain.Finding) Verdict {
	return Verdict{
		Kind:     kind,
		Lock:     f.Lock,
		Site:     f.Site,
		Headline: f.Title + ".",
		Evidence: f.Evidence,
		Advice:   f.Advice,
	}
}

func fix(f *explain.Finding, gain *explain.Gain) Verdict {
	v := retell(Fix, f)
	v.Cost = gain.Cost()
	v.Gain = cmp.Or(gain.Promise(), "This trace cannot say what a fix would gain.")
	switch {
	case f.Site == nil || f.Claim == "":
		v.Kind = Unclear
		v.Gain = gain.Promise()
	case f.Via != nil:
		v.Site = f.Via
		v.Headline = fmt.Sprintf("Fix %s: through %s, it %s.", spell.Mention(*f.Via), symbol.Short(f.Site.Function),
			f.Claim)
	case f.Library != "":
		v.Headline = fmt.Sprintf("Look at %s, in a dependency: it %s.", spell.Mention(*f.Site), f.Claim)
	default:
		if f.Cause != nil && f.Cause.Under.Function == f.Site.Function {
			v.Site = &f.Cause.Under
		}
		v.Headline = fmt.Sprintf("Fix %s: it %s.", spell.Mention(*v.Site), f.Claim)
	}
	return v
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
		v.Advice = noLockAdvice
	}
	return v
}

// allClear says where the time did go.
func (r *Report) allClear(headline, evidence string) Verdict {
	v := Verdict{Kind: AllClear, Headline: headline, Evidence: evidence}
	if kind := r.MainRequest(); kind != nil {
		part := kind.Parts[0]
		v.Cost = fmt.Sprintf("%s spends %s of its time %s.", kind.Name, spell.Percent(part.Nanos, kind.Total),
			part.Describe())
	} else if s := r.busiestStage(); s != nil {
		v.Cost = fmt.Sprintf("%s spends %s of its time %s.", explain.StageName(s.Group),
			spell.Percent(s.Parts[0].Nanos, s.Total), s.Parts[0].Describe())
	} else if len(r.Blocked) > 0 {
		v.Cost = "As the trace ended there were " + r.Blocked[0].describe() + "."
		if r.Blocked[0].Goroutines == 1 {
			v.Cost = ""
		}
	}
	return v
}

// MainRequest returns the kind that took most time, of those that have a path to speak of.
func (r *Report) MainRequest() (main *explain.Request) {
	for i := range r.Requests {
		kind := &r.Requests[i]
		if !kind.Aside && explain.IsEnough(kind.Samples) && len(kind.Parts) > 0 &&
			(main == nil || kind.Total > main.Total) {
			main = kind
		}
	}
	return main
}
