package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// This file has the rules that find a pattern in one lock's waiting. Each returns nil if it
// finds nothing.

func (k *class) stillWaiting() *Finding {
	if !k.hung {
		return nil
	}
	return &Finding{
		Kind:  StillWaiting,
		Nanos: k.open.Nanos,
		Title: "Still waiting for " + k.Name,
		Evidence: fmt.Sprintf("The trace ends with %s open, the oldest after %s.",
			spell.Plural(k.open.Count, "wait"), spell.Duration(k.open.Oldest)),
		Advice: `"lcttrace deadlocks" shows the waiters, and who has the lock if that can be told.`,
	}
}

// mainChain returns the link with the most waiting, and its main root.
func (k *class) mainChain() chain {
	byLink := map[link]int64{}
	inner := k.heldUpBy()
	for _, c := range k.chains {
		// An imported trace cannot tell a second instance from a turn in the queue.
		if (!k.imported || c.via != k.Name) && (inner == "" || c.via == inner) {
			byLink[c.link] += c.nanos
		}
	}
	if len(byLink) == 0 {
		return chain{}
	}
	main := slices.MaxFunc(slices.Collect(maps.Keys(byLink)), func(a, b link) int {
		return cmp.Or(
			cmp.Compare(byLink[a], byLink[b]),
			b.holder.Compare(a.holder),
			cmp.Compare(b.via, a.via),
			cmp.Compare(b.asleep, a.asleep),
			b.where.Compare(a.where),
		)
	})
	byRoot := map[symbol.Site]int64{}
	for _, c := range k.chains {
		if c.link == main {
			byRoot[c.root] += c.nanos
		}
	}
	root := slices.MaxFunc(slices.Collect(maps.Keys(byRoot)), func(a, b symbol.Site) int {
		return cmp.Or(cmp.Compare(byRoot[a], byRoot[b]), b.Compare(a))
	})
	return chain{main, root, byLink[main]}
}

func (k *class) blockedHolder() *Finding {
	c := k.mainChain()
	if !k.knowsHolds() || !atLeast(c.nanos, 0.25, k.Nanos) && k.heldUpBy() == "" {
		return nil
	}
	f := &Finding{Nanos: c.nanos, Site: &c.holder}
	if c.via == "" {
		f.Kind = HolderAsleep
		f.Title = "A holder of " + k.Name + " sleeps on a " + string(c.asleep)
		f.Evidence = fmt.Sprintf("%s keeps the lock while it is blocked in %s.",
			mention(c.holder), mention(c.root))
		f.Claim = "keeps " + k.Name + " while it sleeps on a " + string(c.asleep)
		f.Advice = remedies[blame.Channel].advice
		return f
	}
	f.Kind = HolderBlocked
	f.Title = "A holder of " + k.Name + " waits for " + c.via
	f.Claim = "keeps " + k.Name + " while it waits for " + c.via
	f.Inner = c.via
	f.Evidence = fmt.Sprintf("%s keeps the lock while it waits for the other. The chain ends mostly at %s.",
		mention(c.holder), mention(c.root))
	f.Advice = "Fix the inner lock first."
	return f
}

// blocksReaders reports whether h is a reader behind which other readers wait much.
func (k *class) blocksReaders(h *holder) bool { return h.reads && atLeast(h.toReaders, 0.25, k.Nanos) }

func (k *class) slowReader() *Finding {
	var slowest *holder
	for _, h := range k.holders {
		if k.blocksReaders(h) && h.longest >= longHold && (slowest == nil || h.toReaders > slowest.toReaders) {
			slowest = h
		}
	}
	if slowest == nil {
		return nil
	}
	f := &Finding{
		Kind:  SlowReader,
		Nanos: slowest.Nanos,
		Site:  &slowest.Site,
		Title: "A slow reader of " + k.Name + " blocks other readers",
		Claim: "reads under " + k.Name + " for so long that a writer, and so every reader, must wait",
		Evidence: fmt.Sprintf(
			"%s keeps a writer waiting for up to %s, and readers that queue behind that writer waited %s.",
			mention(slowest.Site), spell.Duration(slowest.longest), spell.Duration(slowest.toReaders)),
		Advice: "Copy what the reader needs and let go, or publish snapshots through an atomic.Pointer.",
	}
	f.addCause(slowest.ownCauses, slowest.Nanos)
	return f
}

func (k *class) longHolder() *Finding {
	for _, h := range k.holders {
		own := h.Nanos - h.passedOn
		if !k.knowsHolds() || !h.isSlow() || !atLeast(own, 0.5, k.Nanos) || k.blocksReaders(h) {
			continue
		}
		f := &Finding{
			Kind:     LongHolder,
			Nanos:    own,
			Site:     &h.Site,
			Title:    "One long holder of " + k.Name,
			Evidence: k.describeHolds(h),
			Claim:    fmt.Sprintf("keeps %s for up to %s at a time", k.Name, spell.Duration(h.longest)),
		}
		k.followCause(f, h)
		return f
	}
	return nil
}

func (k *class) describeHolds(h *holder) string {
	if k.totals.Thinned { // the longer a hold, the likelier it is in the sample
		return fmt.Sprintf("%s kept it for up to %s.", mention(h.Site), spell.Duration(h.longest))
	}
	if h.holds == 1 {
		return fmt.Sprintf("%s kept it once, for %s.", mention(h.Site), spell.Duration(h.longest))
	}
	return fmt.Sprintf("%s kept it for %s on average and %s at most, over %s seen.",
		mention(h.Site), spell.Duration(h.held/h.holds), spell.Duration(h.longest), spell.Plural(h.holds, "hold"))
}

// severalHolders is for a lock that fits no other rule.
func (k *class) severalHolders() *Finding {
	h := k.mainHolder()
	if h == nil || !k.knowsHolds() || h.Nanos == h.passedOn || !k.IsWorthFixing() && h.Nanos < flow.LongWait {
		return nil
	}
	f := &Finding{
		Kind:     SeveralHolders,
		Nanos:    h.Nanos,
		Site:     &h.Site,
		Title:    "The largest holder of " + k.Name,
		Claim:    "keeps " + k.Name + " while others wait",
		Evidence: fmt.Sprintf("%s is behind %s of the waiting.", mention(h.Site), spell.Percent(h.Nanos, k.Nanos)),
	}
	k.followCause(f, h)
	return f
}

// followCause gives f the advice that the main cause of h calls for.
func (k *class) followCause(f *Finding, h *holder) {
	f.Advice = `Shorten the critical section, which "lcttrace list" shows.`
	if f.addCause(h.ownCauses, h.Nanos-h.passedOn) >= decisiveCause {
		f.Claim = "keeps " + k.Name + " while it is " + Doing(f.Cause.Kind)
		f.Advice = remedies[f.Cause.Kind].advice
	}
}

// addCause names the main one of causes, if that has a fair part of the waiting whole.
// It returns that part.
func (f *Finding) addCause(causes []Cause, whole int64) float64 {
	main, nanos := mainCause(causes)
	if !atLeast(nanos, 0.25, whole) {
		return 0
	}
	f.Cause = main
	doing := fmt.Sprintf("%s of the hold time is spent %s", spell.Percent(nanos, whole), Doing(main.Kind))
	switch {
	case main.File == "":
		f.Filling = doing + "."
	case atLeast(main.Nanos, 0.9, nanos):
		f.Filling = doing + ", at " + main.Mention() + "."
	default:
		f.Filling = doing + ", most of all at " + main.Mention() + "."
	}
	f.Evidence += " " + f.Filling
	f.IsAllCause = atLeast(main.Nanos, 0.9, whole)
	return float64(nanos) / float64(whole)
}

func (k *class) hotInstance() *Finding {
	nanos, first := k.hottest(func(r replica) bool { return r.instances >= manyInstances })
	if !atLeast(nanos, 0.6, k.Nanos) || k.lacksCores() {
		return nil
	}
	return &Finding{
		Kind:  HotInstance,
		Nanos: nanos,
		Title: "One hot instance of " + k.Name,
		Claim: "uses one instance of " + k.Name + " far more than the others",
		Evidence: fmt.Sprintf("%s has %s of the waiting on %s that had any.",
			first.hottest.Key, spell.Percent(first.hottest.Nanos, first.nanos),
			spell.Plural(first.instances, "instance")),
		Advice: "More instances will not help. " +
			"Spread the keys that go to this one, or take its hottest work off the lock.",
	}
}
