package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// onClass returns the verdict on a lock, a pool or a backlog.
func (r *Report) onClass(l *explain.Lock) Verdict {
	v := unexplained(l.Name)
	v.Lock = l.Name
	f := r.finding(l.Name)
	if f != nil {
		v = r.retell(Unclear, f)
	}
	v.weigh(l.Prospect())
	v.Cost, v.Gain = l.Cost(), l.Promise()
	isPool := func(q explain.Queue) bool { return q.Name == l.Name }
	if i := slices.IndexFunc(r.Queues, isPool); i >= 0 {
		v.Capacity = r.Queues[i].Capacity
		if r.Queues[i].IsTooSmall() && f != nil && len(l.Holders) > 0 && l.Prospect().Effect != nil &&
			!l.IsHung() {
			v.tooSmall(l, f)
		}
	}
	if f != nil && f.Site != nil && f.Claim != "" {
		v.fix(f)
	}
	return v
}

func (v *Verdict) tooSmall(l *explain.Lock, f *explain.Finding) {
	p := l.Prospect()
	v.Kind = Capacity
	v.Headline = l.Name + " is too small"
	if v.Capacity > 0 {
		v.Headline += ": all " + spell.Count(v.Capacity) + " are in use"
	}
	isHolder := func(c explain.Charge) bool { return c.State == blame.Held }
	if slices.ContainsFunc(l.Holders[explain.MainHolder(l.Holders)+1:], isHolder) {
		v.Headline += ", and no holder stands out"
	}
	v.Headline += "."
	v.Evidence = f.Filling
	v.Gain = p.Promise("A larger one")
	if p.Limit.Caller.File != "" {
		v.Site = &p.Limit.Caller
	}
}

func (v *Verdict) fix(f *explain.Finding) {
	v.Kind = Fix
	v.Gain = cmp.Or(v.Gain, "This trace cannot say what a fix would gain.")
	v.Evidence = cmp.Or(f.Filling, f.Evidence)
	claim := f.Claim
	switch c := f.Cause; {
	case f.Via != nil:
		v.Site = f.Via
		through := symbol.Short(f.Site.Function)
		v.Headline = fmt.Sprintf("Fix %s: through %s, it %s.", spell.Mention(*f.Via), through, claim)
		return
	case f.Library != "":
		v.Headline = fmt.Sprintf("Look at %s, in a dependency: it %s.", spell.Mention(*f.Site), claim)
		return
	case c != nil && c.Under.Function == f.Site.Function:
		v.Site = &c.Under
	}
	if c := f.Cause; f.IsAllCause && c.Site == *v.Site && strings.HasSuffix(claim, explain.Doing(c.Kind)) {
		v.Evidence = "" // the headline says it
		if c.Calls != "" && c.Kind != blame.Sleeping {
			claim += ", in " + symbol.Short(c.Calls)
		}
	}
	v.Headline = fmt.Sprintf("Fix %s: it %s.", spell.Mention(*v.Site), claim)
}
