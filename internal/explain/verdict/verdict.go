package verdict

import (
	"cmp"
	"fmt"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Verdict is the one thing to do, or else why there is none. Its texts are sentences, in the order in which they are
// read.
type Verdict struct {
	Kind     Kind         `json:"kind"`
	Lock     string       `json:"lock,omitempty"`
	Site     *symbol.Site `json:"site,omitempty"`     // the line to change
	Speedup  float64      `json:"speedup,omitempty"`  // of the change that is advised
	Share    float64      `json:"share,omitempty"`    // of the time of those who suffer
	Capacity int64        `json:"capacity,omitempty"` // of the pool

	Headline string `json:"headline"`
	Evidence string `json:"evidence,omitempty"`
	Cost     string `json:"cost,omitempty"` // who suffers
	Gain     string `json:"gain,omitempty"`
	Advice   string `json:"advice,omitempty"`

	Sufferers *flow.Flow  `json:"-"` // or nil
	Limit     *flow.Limit `json:"-"` // or nil
}

// A Kind says what the trouble is.
type Kind string

const (
	Fix      Kind = "fix"      // a holder of a lock or a pool
	Capacity Kind = "capacity" // a pool or a limit is too small, and no holder stands out
	Stage    Kind = "stage"    // one sets the pace, which is a fact and no alarm
	Hang     Kind = "hang"     // goroutines wait for ever
	CPUs     Kind = "cpus"     // they are full, or the process does not get them
	Unclear  Kind = "unclear"  // there is waiting, and the trace cannot say what to change
	AllClear Kind = "all-clear"
)

// IsTold reports whether the verdict is the finding with index i, in other words.
func (r *Report) IsTold(i int) bool { return i < len(r.Findings) && r.told == &r.Findings[i] }

// decide returns the verdict: a hang, or else the limit whose removal is worth most, or else that there is none. A
// filter chooses among the locks and the queues.
func (r *Report) decide(t *query.Totals, filtered bool) Verdict {
	if v, hangs := r.hang(filtered); hangs {
		return v
	}
	if best := r.Model.Best(); best != nil && !filtered {
		return r.onLimit(r.Prospect(best))
	}
	if l := r.firstLock((*explain.Lock).IsWorthFixing); l != nil {
		return r.onClass(l)
	}
	if f := r.finding(""); f != nil && f.Kind != explain.Negligible {
		return r.retell(CPUs, f)
	}
	if t.Stopped > 0 && !filtered {
		return wasStopped(t)
	}
	if l := r.firstLock(func(l *explain.Lock) bool { return l.Matters(t) }); l != nil {
		return r.onClass(l)
	}
	if r.stall != nil && !filtered {
		return r.stall.verdict()
	}
	if full := r.Model.Pacemaker(); full != nil && !filtered {
		return r.onLimit(r.Prospect(full))
	}
	return r.allClear(t, filtered)
}

// firstLock returns a lock or a queue that fits: that of the first finding which has one, or else the largest; or nil.
func (r *Report) firstLock(fits func(*explain.Lock) bool) *explain.Lock {
	for _, f := range r.Findings {
		if l := r.locks[f.Lock]; l != nil && fits(l) {
			return l
		}
	}
	for _, l := range r.All() {
		if fits(&l) {
			return &l
		}
	}
	return nil
}

// finding returns the first on a class, or on none if that is "". It prefers one that names code, and may return nil.
func (r *Report) finding(class string) (first *explain.Finding) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Lock == class && (first == nil || first.Claim == "" && f.Claim != "") {
			first = f
		}
	}
	return first
}

func (r *Report) retell(kind Kind, f *explain.Finding) Verdict {
	r.told = f
	return Verdict{
		Kind:     kind,
		Lock:     f.Lock,
		Site:     f.Site,
		Headline: f.Title + ".",
		Evidence: f.Evidence,
		Advice:   f.Advice,
	}
}

func wasStopped(t *query.Totals) Verdict {
	return Verdict{
		Kind:     CPUs,
		Headline: fmt.Sprintf("The process was stopped for about %s.", spell.Duration(t.Stopped)),
		Evidence: "No lock is to blame for the waits that went on meanwhile, and none is worth fixing.",
		Advice:   "Look for a signal, a debugger, or a container or machine that was paused.",
	}
}

// allClear says that nothing is worth a change, and where the time did go.
func (r *Report) allClear(t *query.Totals, filtered bool) Verdict {
	v := Verdict{Kind: AllClear, Headline: "No lock is worth fixing."}
	v.Cost = spell.Sentences(r.whereTimeWent(), r.setAside())
	switch {
	case t.Nanos+t.Queued > 0 || t.Waits > 0:
	case filtered:
		v = Verdict{Kind: AllClear, Headline: "No waiting matches the filter."}
	case t.Truncated || t.Lost > 0:
		v.Headline = "This trace shows no contention, but a part of it is missing."
	default:
		v.Headline = "Locks are not the trouble: there was no contention."
	}
	isNear := func(l *explain.Lock) bool {
		return l.Queue != format.Backlog && l.Prospect().Effect != nil && l.Prospect().IsNoticed()
	}
	if l := r.firstLock(isNear); l != nil {
		v.Evidence = spell.Sentences("The nearest is "+l.Name+".", l.Sentence())
	}
	if o := cmp.Or(t.Unmatchable, t.Omissions.Find(format.OmittedPools)); o != nil {
		v.Kind = Unclear
		v.Headline = fmt.Sprintf("This trace shows nothing to fix, but it lacks the %s of %s.", o.What, o.Package)
	}
	return v
}

func (r *Report) whereTimeWent() string {
	spends := func(who string, part *explain.Part, total int64) string {
		return fmt.Sprintf("%s spends %s of its time %s.", who, spell.Percent(part.Nanos, total), part.Describe())
	}
	if kind := r.MainRequest(); kind != nil {
		return spends(kind.Name, &kind.Parts[0], kind.Total)
	}
	if len(r.Stages) > 0 {
		if s := &r.Stages[0]; s.Busy >= 0.5 && !s.Group.IsPaced && !s.IsBrief() && len(s.Parts) > 0 {
			return spends(explain.StageName(s.Group), &s.Parts[0], s.Total)
		}
	}
	if len(r.Blocked) > 0 && r.Blocked[0].Goroutines > 1 && r.Blocked[0].On != "lock" {
		return "As the trace ended there were " + r.Blocked[0].describe() + "."
	}
	return ""
}

// setAside names the first kind of request that is taken for a long poll, since a slow call can look the same.
func (r *Report) setAside() string {
	for _, kind := range r.Requests {
		if kind.IsPoll && !kind.Aside {
			return fmt.Sprintf("%s takes %s on average, and is left out: %s.", kind.Name,
				spell.Duration(kind.Total/kind.Count), "it waits for something to happen, as a long poll does")
		}
	}
	return ""
}

// MainRequest returns the kind that took most time, of those that have a path to speak of, and are no long polls.
func (r *Report) MainRequest() (main *explain.Request) {
	for i := range r.Requests {
		kind := &r.Requests[i]
		if !kind.Aside && !kind.IsPoll && explain.IsEnough(kind.Samples) && len(kind.Parts) > 0 &&
			(main == nil || kind.Total > main.Total) {
			main = kind
		}
	}
	return main
}

// Lock returns the lock or the queue of that name, or else an empty one.
func (r *Report) Lock(name string) *explain.Lock { return cmp.Or(r.locks[name], new(explain.Lock)) }
