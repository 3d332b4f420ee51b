package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file words the verdict on each kind of limit.

func (r *Report) onLimit(p explain.Prospect) Verdict {
	var v Verdict
	switch x := p.Limit; {
	case x.Class != nil:
		return r.onClass(r.Lock(x.Name))
	case x.Kind == flow.Stage:
		v = r.onStage(p)
	case x.Kind == flow.CPUs:
		v = r.onCPUs(p)
	case x.Kind == flow.Receiver:
		v = onReceiver(p)
	case x.Kind == flow.Peers:
		v = r.onPeers(p)
		v.weigh(p)
		v.Speedup = 0 // no change is advised
		return v
	case x.Setting != nil:
		v = onSetting(p)
	default:
		return Verdict{Kind: Unclear, Headline: "Goroutines wait for " + x.Name + ", but the trace does not show why."}
	}
	v.weigh(p)
	return v
}

// weigh gives v the figures of p.
func (v *Verdict) weigh(p explain.Prospect) {
	if p.Effect != nil {
		v.Speedup = p.Speedup()
		v.Share = math.Round(1000*p.Share) / 1000
		v.Sufferers = p.Flow
	}
}

// onClass returns the verdict on a lock, a pool or a backlog.
func (r *Report) onClass(l *explain.Lock) Verdict {
	v := Verdict{Kind: Unclear, Lock: l.Name, Headline: "Goroutines wait for " + l.Name + ", but the trace does not show why."}
	f := r.finding(l.Name)
	if f != nil {
		v = r.retell(Unclear, f)
	}
	v.weigh(l.Prospect())
	v.Cost, v.Gain = l.Cost(), l.Promise()
	isPool := func(q explain.Queue) bool { return q.Name == l.Name }
	if i := slices.IndexFunc(r.Queues, isPool); i >= 0 {
		v.Capacity = r.Queues[i].Capacity
		if r.Queues[i].IsTooSmall() && f != nil && len(l.Holders) > 0 && l.Prospect().Effect != nil {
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
	switch {
	case f.Via != nil:
		v.Site = f.Via
		v.Headline = fmt.Sprintf("Fix %s: through %s, it %s.", spell.Mention(*f.Via), symbol.Short(f.Site.Function), f.Claim)
	case f.Library != "":
		v.Headline = fmt.Sprintf("Look at %s, in a dependency: it %s.", spell.Mention(*f.Site), f.Claim)
	default:
		if f.Cause != nil && f.Cause.Under.Function == f.Site.Function {
			v.Site = &f.Cause.Under
		}
		v.Headline = fmt.Sprintf("Fix %s: it %s.", spell.Mention(*v.Site), f.Claim)
		if c := f.Cause; f.IsAllCause && c.Site == *v.Site && strings.HasSuffix(f.Claim, explain.Doing(c.Kind)) {
			v.Evidence = "" // the headline has said it
			if c.Calls != "" && c.Kind != blame.Sleeping {
				v.Headline = fmt.Sprintf("Fix %s: it %s, in %s.", spell.Mention(*v.Site), f.Claim, symbol.Short(c.Calls))
			}
		}
	}
}

func onSetting(p explain.Prospect) Verdict {
	x := p.Limit
	return Verdict{
		Kind:     Capacity,
		Site:     &x.Caller,
		Headline: fmt.Sprintf("%s waits for %s: the limit is %s.", spell.Mention(x.Caller), x.Name, x.Setting.Name),
		Cost:     p.Cost("that"),
		Gain:     p.Promise("A higher one"),
		Advice:   explain.Enlarge(p.Effect),
	}
}

func onReceiver(p explain.Prospect) Verdict {
	return Verdict{
		Kind:     Stage,
		Site:     &p.Limit.Caller,
		Headline: "The receiver of " + spell.Mention(p.Limit.Caller) + " sets the pace: it takes no more for a while.",
		Cost:     p.Cost("that"),
		Gain:     p.Promise("A faster one"),
		Advice:   "Speed up the other end, or send it less. To send outside a lock would only move the waiting.",
	}
}

func (r *Report) onPeers(p explain.Prospect) Verdict {
	v := Verdict{
		Kind: Unclear,

		Headline: p.Flow.Name + " waits for other requests, on something that is no lock.",
		Cost:     p.Cost("that"),
		Advice:   "If that limits how many go on at once, see whether it is too low. A shared call or a batch is as it should be.",
	}
	for _, kind := range r.Requests {
		i := slices.IndexFunc(kind.Parts, func(p explain.Part) bool { return p.Lock == "" && p.Main.WaitsIn != "" })
		if kind.Name == p.Flow.Name && i >= 0 {
			v.Evidence = "It is " + kind.Parts[i].Describe() + "."
		}
	}
	return v
}

func (r *Report) onStage(p explain.Prospect) Verdict {
	s := r.Stage(p.Limit.Stage)
	v := Verdict{Kind: Stage, Gain: p.Promise("A faster stage"), Advice: moreGoroutines(s)}
	all, busiest := p.Busy()
	who, they := "its one goroutine is", "it is"
	switch n := spell.Count(s.Goroutines); {
	case s.Goroutines == 1:
	case busiest > all+0.2:
		who, all = "one of its "+n+" goroutines is", busiest
		v.Advice = "Make that quicker, or spread the items more evenly if they may change order."
	default:
		who, they = "its "+n+" goroutines are", "they are"
	}
	v.Headline = fmt.Sprintf("%s sets the pace: %s busy %s of the time.", explain.StageName(s.Group), who, explain.Percent(all))

	if part, busy := s.Work(); part != nil {
		v.Evidence = fmt.Sprintf("For %s of that, %s %s.", spell.Percent(part.Nanos, busy), they, s.Describe(part))
		if part.Main.Place.File != "" {
			v.Site = &part.Main.Place
		}
		if p.IsInput() && blame.Cause(part.Main.Cause) == blame.Sleeping && part.Main.WaitsIn == "" {
			v.Advice = "If it sleeps to keep a pace, all is well. If not, it is what to speed up."
		}
	}
	if p.Share > 0 {
		v.Cost = p.Cost("it")
	}
	v.Cost = spell.Sentences(v.Cost, r.alsoWaitedFor(p.Limit))
	return v
}

// moreGoroutines returns the advice on a stage whose goroutines are all full.
func moreGoroutines(s *explain.Stage) string {
	const advice = "Make that quicker, or start more goroutines%s if its items may overlap and change order."
	switch {
	case s.Started.File == "" || s.Group.HasEmployees():
		return "Make that quicker."
	case strings.HasSuffix(s.Started.Function, ").Go"): // a helper
		return fmt.Sprintf(advice, "")
	default:
		return fmt.Sprintf(advice, " in "+spell.Mention(s.Started))
	}
}

// alsoWaitedFor names a lock whose waiters would only wait for x instead, or returns "".
func (r *Report) alsoWaitedFor(x *flow.Limit) string {
	for _, o := range r.Model.Outcomes {
		if o.Worth == flow.Blocked && o.Next == x && o.Limit.Kind == flow.Lock {
			return "Goroutines also wait for " + o.Limit.Name + ", but without that they would be no faster."
		}
	}
	return ""
}

// maxCalls bounds those that a verdict names.
const maxCalls = 2

func (r *Report) onCPUs(p explain.Prospect) Verdict {
	load := &p.Flow.Load
	v := Verdict{
		Kind:     CPUs,
		Headline: fmt.Sprintf("The CPUs are the limit: the program's own work takes %s of them.", explain.Percent(min(load.Useful(), 1))),
		Gain:     p.Promise("Twice the CPUs, or half the work,"),
		Advice:   "Make that cheaper, or add CPUs. A CPU profile has the detail.",
	}
	var takers []string
	for _, c := range r.Computing[:min(len(r.Computing), maxCalls)] {
		takers = append(takers, explain.Percent(c.Share)+" inside "+symbol.Short(c.Function))
	}
	switch {
	case len(takers) == 0:
		v.Advice = "Find the time in a CPU profile, or add CPUs."
	case r.Computing[0].InSystem:
		v.Evidence = "That is mostly in system calls or C: " + strings.Join(takers, ", and ") + "."
	default:
		v.Evidence = "It computes " + strings.Join(takers, ", and ") + "."
	}
	if denied := explain.CPUsDenied(load); denied != nil {
		v = r.retell(CPUs, denied)
		r.told = r.finding("")
		v.Gain = p.Promise("Having them")
	}
	if p.Share > 0 {
		v.Cost = p.Cost("a CPU")
	}
	v.Cost = spell.Sentences(v.Cost, r.alsoWaitedFor(p.Limit))
	return v
}
