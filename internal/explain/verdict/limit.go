package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file words the verdict on each kind of limit, but for locks, pools and stages.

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
	case x.Setting != nil:
		v = onSetting(p)
	default:
		return unexplained(x.Name)
	}
	v.weigh(p)
	if v.Gain == "" { // no change is advised
		v.Speedup = 0
	}
	return v
}

func unexplained(class string) Verdict {
	return Verdict{Kind: Unclear, Headline: "Goroutines wait for " + class + ", but no change stands out."}
}

// weigh gives v the figures of p.
func (v *Verdict) weigh(p explain.Prospect) {
	if p.Effect != nil {
		v.Speedup = p.Speedup()
		v.Share = math.Round(1000*p.Share) / 1000
		v.Sufferers = p.Flow
		v.Limit = p.Limit
	}
}

func onSetting(p explain.Prospect) Verdict {
	x := p.Limit
	v := Verdict{
		Kind:     Capacity,
		Site:     &x.Caller,
		Headline: fmt.Sprintf("%s waits for %s: the limit is %s.", spell.Mention(x.Caller), x.Name, x.Setting.Name),
		Cost:     p.Cost("that"),
		Gain:     p.Promise("A higher one"),
		Advice:   explain.Enlarge(p.Effect),
	}
	if x.Setting.IsRate {
		v.Headline = fmt.Sprintf("%s waits for %s, which sets the pace.", spell.Mention(x.Caller), x.Name)
		v.Gain = p.Promise("A higher rate")
	}
	return v
}

func onReceiver(p explain.Prospect) Verdict {
	return Verdict{
		Kind:     Stage,
		Site:     &p.Limit.Caller,
		Headline: "The receiver of " + spell.Mention(p.Limit.Caller) + " sets the pace: it is slow to read.",
		Cost:     p.Cost("that"),
		Gain:     p.Promise("A faster one"),
		Advice:   "Speed up the other end, or send it less. To send outside a lock would only move the waiting.",
	}
}

func (r *Report) onPeers(p explain.Prospect) Verdict {
	v := Verdict{
		Kind:     Unclear,
		Headline: p.Flow.Name + " waits for other requests, on something that is no lock.",
		Cost:     p.Cost("that"),
		Advice:   "If that is a limit, see whether it is too low. A shared call or a batch is as it should be.",
	}
	for _, kind := range r.Requests {
		i := slices.IndexFunc(kind.Parts, func(p explain.Part) bool { return p.Lock == "" && p.Main.WaitsIn != "" })
		if kind.Name == p.Flow.Name && i >= 0 {
			v.Evidence = "It is " + kind.Parts[i].Describe() + "."
		}
	}
	return v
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
	taken := explain.Percent(min(load.Useful(), 1))
	v := Verdict{
		Kind:     CPUs,
		Headline: "The CPUs are the limit: the program's own work takes " + taken + " of them.",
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
	if p.IsOwn {
		v.Cost = p.Cost("a CPU")
	} else if p.Share > 0 {
		v.Cost = p.Cost("goroutines that have no CPU")
	}
	v.Cost = spell.Sentences(v.Cost, r.alsoWaitedFor(p.Limit))
	return v
}
