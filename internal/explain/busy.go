package explain

import (
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// This file has the findings on a lock that no one holder keeps for long.

// someDenied is the part of the time for which threads may be kept off the CPUs, before that is worth a mention.
const someDenied = 0.25

// busyLock gives one piece of advice, where the holds are short or the lock is mostly free.
func (k *class) busyLock() *Finding {
	if k.lacksCores() {
		return k.noCoreFree()
	}
	f := k.shortHolds()
	switch {
	case f != nil && k.isMostlyHandoff():
		f.Evidence += " " + k.describeHandoff()
	case k.isMostlyHandoff():
		f = k.handoff()
		f.Claim = "takes " + k.Name + " so often that the time goes to passing it on"
		f.Advice = "Shorter holds gain little. Take the lock less often: once for a batch, or on a shard of the data."
		if !k.knowsUsefulLoad() && (k.totals.Load.Capacity == 0 || k.totals.Load.Busy() >= blame.FullCPUs) {
			f.Advice = "Shorter holds gain little. If other work fills the CPUs, start there; " +
				"if not, take the lock less often."
		}
	case f == nil:
		return nil
	}
	causes, held := k.ownCauses()
	// Holds that only compute are as short as they get. Anything else should not be in them.
	main, nanos := mainCause(causes)
	if atLeast(nanos, 0.5, held) && main.Kind != blame.CPU && main.Kind != blame.Runnable {
		f.Evidence += " Holders caused " + spell.Duration(held) + "."
		f.addCause(causes, held)
		f.Claim = "keeps " + k.Name + " while it is " + Doing(main.Kind)
		f.Advice = remedies[main.Kind].advice
	}
	return f
}

func (k *class) shortHolds() *Finding {
	var slow int64 // waiting that shorter holds would end
	for _, h := range k.holders {
		if h.isSlow() {
			slow += h.Nanos
		} else {
			slow += h.passedOn
		}
	}
	nanos, first := k.hottest(func(r replica) bool { return r.instances < manyInstances })
	if !atLeast(nanos, 0.8, k.Nanos) || atLeast(slow, 0.5, k.Nanos) {
		return nil
	}
	// Enough waits and holds must be those of one process.
	share := float64(first.nanos) / float64(k.Nanos)
	if float64(max(k.Waits.Count, k.holds))*share < manyWaits {
		return nil
	}
	// They must have followed one another quickly. That no long hold was seen is not enough.
	if !k.hot && k.Wall/max(k.Waits.Count, k.holds) >= 2*longHold {
		return nil
	}
	subject := "One instance"
	if len(k.replicas) > 1 {
		subject = "One instance in each process"
	}
	return &Finding{
		Kind:  ShortHolds,
		Nanos: min(nanos, k.Nanos-slow),
		Title: "Many short holds of " + k.Name,
		Evidence: fmt.Sprintf("%s had %s, behind holders that average under %s.",
			subject, spell.Plural(k.Waits.Count, "wait"), spell.Duration(longHold)),
		Claim:  "takes " + k.Name + " very often, for a short time each",
		Advice: "Shard the data, take the lock once for a batch, or use atomics.",
	}
}

func (k *class) handoffNanos() int64 {
	if i := slices.IndexFunc(k.Holders, func(c Charge) bool { return c.State == blame.Handoff }); i >= 0 {
		return k.Holders[i].Nanos
	}
	return 0
}

func (k *class) isMostlyHandoff() bool { return atLeast(k.handoffNanos(), 0.5, k.Nanos) }

// knowsUsefulLoad reports whether the trace can tell the program's work from spinning.
// There is little of that unless a lock is hot enough to be thinned.
func (k *class) knowsUsefulLoad() bool {
	return k.totals.Load.Capacity > 0 && (k.totals.RecordedCauses > 0 || !k.totals.Thinned)
}

// lacksCores reports whether the lock was mostly free because its waiters had no CPU.
func (k *class) lacksCores() bool {
	return k.isMostlyHandoff() && k.knowsUsefulLoad() && k.totals.Load.IsFull()
}

func (k *class) describeHandoff() string {
	load := &k.totals.Load
	text := fmt.Sprintf("For %s of its waiting the lock was free", spell.Percent(k.handoffNanos(), k.Nanos))
	switch {
	case k.lacksCores():
		return text + fmt.Sprintf(", but no core was: other work took %.0f%% of the CPUs.", 100*load.Useful())
	case load.Denied() >= someDenied:
		return text + fmt.Sprintf(", and threads were kept off the CPUs for %s of the time that they wanted.",
			Percent(load.Denied()))
	case k.knowsUsefulLoad() || load.Capacity > 0 && load.Busy() < blame.FullCPUs:
		return text + fmt.Sprintf(" and busy being passed on: work took only %.0f%% of the CPUs.", 100*load.Useful())
	default:
		return text + ". This trace cannot tell whether a core was free for the next waiter."
	}
}

func (k *class) handoff() *Finding {
	return &Finding{
		Kind:     Handoff,
		Nanos:    k.handoffNanos(),
		Title:    "Mostly hand-off on " + k.Name,
		Evidence: k.describeHandoff(),
	}
}

func (k *class) noCoreFree() *Finding {
	f := k.handoff()
	f.Advice = "A better lock gains little. Find the CPU time in a profile, or add cores."
	return f
}
