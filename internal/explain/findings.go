package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Finding is a pattern in the waiting, and the change that it calls for. Two
// findings may account for the same waiting.
type Finding struct {
	Kind     FindingKind  `json:"kind"`
	Lock     string       `json:"lock,omitempty"`
	Nanos    int64        `json:"wait_ns"` // that it accounts for
	Site     *symbol.Site `json:"site,omitempty"`
	Cause    *Cause       `json:"cause,omitempty"`    // that the advice follows
	Inferred bool         `json:"inferred,omitempty"` // its holder was not recorded, but found in the source
	Title    string       `json:"title"`
	Evidence string       `json:"evidence"`
	Advice   string       `json:"advice"`
}

// A FindingKind names a pattern. docs/reports.md lists them.
type FindingKind string

// The kinds of finding.
const (
	Deadlock      FindingKind = "deadlock"
	StuckHolder   FindingKind = "stuck-holder"
	LeakedLock    FindingKind = "leaked-lock"
	FullPool      FindingKind = "full-pool"
	FullChannel   FindingKind = "full-channel"
	Negligible    FindingKind = "negligible"
	StillWaiting  FindingKind = "still-waiting"
	LongHolder    FindingKind = "long-holder"
	HolderBlocked FindingKind = "holder-blocked"
	HolderAsleep  FindingKind = "holder-asleep"
	SlowReader    FindingKind = "slow-reader"
	HotInstance   FindingKind = "hot-instance"
	ShortHolds    FindingKind = "short-holds"
	Handoff       FindingKind = "handoff"
)

// rules are applied to each lock that has minLockShare of the waiting. A rule
// returns nil if it finds nothing.
var rules = []func(*class) *Finding{
	(*class).blockedHolder,
	(*class).slowReader,
	(*class).longHolder,
	(*class).hotInstance,
	(*class).busyLock,
}

// The thresholds. docs/reports.md gives them in words.
const (
	negligibleWall = 0.01                         // of the trace with a waiter
	negligibleWait = int64(10 * time.Millisecond) // at the longest
	minLockShare   = 0.1                          // of all waiting, for a lock to be examined
	decisiveCause  = 0.4                          // of a holder's waiting, for the advice to follow it
	longHold       = int64(100 * time.Microsecond)
	stuckWait      = int64(time.Second)
	manyWaits      = 1000
	manyInstances  = 4
)

func atLeast(part int64, fraction float64, whole int64) bool {
	return part > 0 && float64(part) >= fraction*float64(whole)
}

func find(o *Overview, t *query.Totals, classes []*class) []Finding {
	findings := []Finding{}
	gains := map[string]*Gain{}
	var felt int64
	for _, l := range o.All() {
		gains[l.Name] = &l.Gain
		felt += l.felt
	}
	matters := func(nanos, whole int64, g Gain) bool {
		return atLeast(nanos, minLockShare, whole) || atLeast(g.felt, minLockShare, felt)
	}
	for _, q := range o.Queues {
		if matters(q.Nanos, t.Nanos+t.Queued, q.Gain) && !q.isSlight(t) && !IsHarness(q.Name) {
			findings = append(findings, q.finding())
		}
	}
	if o.Worst == nil || !atLeast(o.Wall, negligibleWall, t.Duration()) && o.Worst.Nanos < negligibleWait {
		if o.Worst != nil && len(findings) == 0 {
			findings = append(findings, negligible(o, t))
		}
		return findings
	}
	for _, k := range classes {
		add := func(f *Finding) {
			if f != nil {
				f.Lock = k.Name
				findings = append(findings, *f)
			}
		}
		add(k.stillWaiting())
		if matters(k.Nanos, t.Nanos, k.Gain) && !IsHarness(k.Name) {
			for _, rule := range rules {
				add(rule(k))
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(gains[a.Lock].compare(gains[b.Lock]), cmp.Compare(b.Nanos, a.Nanos))
	})
	for i := range findings {
		if f := &findings[i]; gains[f.Lock].requests && gains[f.Lock].felt == 0 && f.Kind != StillWaiting {
			f.Advice = "No request waits for it, so this matters only to background work. " + f.Advice
		}
	}
	return findings
}

// mention spells a site for a sentence.
func mention(s symbol.Site) string { return spell.Site(s, 80) }

func negligible(o *Overview, t *query.Totals) Finding {
	return Finding{
		Kind:  Negligible,
		Nanos: t.Nanos,
		Title: "Contention is negligible",
		Evidence: fmt.Sprintf("Somebody was waiting for %s of %s, and no wait was longer than %s.",
			spell.Duration(o.Wall), spell.Duration(t.Duration()), spell.Duration(o.Worst.Nanos)),
		Advice: "Look elsewhere: a CPU profile or an execution trace will say more.",
	}
}

func (k *class) stillWaiting() *Finding {
	if k.open.Oldest < stuckWait {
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
	for _, c := range k.chains {
		// An imported trace cannot tell a second instance from a turn in the queue.
		if !k.imported || c.via != k.Name {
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
	if !k.knowsHolds() || !atLeast(c.nanos, 0.25, k.Nanos) {
		return nil
	}
	f := &Finding{Nanos: c.nanos, Site: &c.holder}
	if c.via == "" {
		f.Kind = HolderAsleep
		f.Title = "A holder of " + k.Name + " sleeps on a " + string(c.asleep)
		f.Evidence = fmt.Sprintf("%s keeps the lock while it is blocked in %s.",
			mention(c.holder), mention(c.root))
		f.Advice = "Release the lock before blocking."
		return f
	}
	f.Kind = HolderBlocked
	f.Title = "A holder of " + k.Name + " waits for " + c.via
	f.Evidence = fmt.Sprintf("%s keeps the lock while it waits for the other. The chain ends mostly at %s.",
		mention(c.holder), mention(c.root))
	f.Advice = "Fix the inner lock first, or release the outer one before taking it."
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
			Kind:  LongHolder,
			Nanos: own,
			Site:  &h.Site,
			Title: "One long holder of " + k.Name,
			Evidence: fmt.Sprintf("%s kept it for %s on average and %s at most, over %s seen.",
				mention(h.Site), spell.Duration(h.held/h.holds), spell.Duration(h.longest),
				spell.Plural(h.holds, "hold")),
			Advice: `Move the slow work out of the critical section, which "lcttrace list" shows.`,
		}
		if f.addCause(h.ownCauses, own) >= decisiveCause {
			f.Advice = remedies[f.Cause.Kind].advice
		}
		return f
	}
	return nil
}

// addCause names the main one of causes, if that has a fair part of the waiting whole.
// It returns that part.
func (f *Finding) addCause(causes []Cause, whole int64) float64 {
	main, nanos := mainCause(causes)
	if !atLeast(nanos, 0.25, whole) {
		return 0
	}
	f.Cause = main
	f.Evidence += fmt.Sprintf(" For %s of that the holder was %s", spell.Percent(nanos, whole), Doing(main.Kind))
	switch {
	case main.File == "":
		f.Evidence += "."
	case atLeast(main.Nanos, 0.9, nanos):
		f.Evidence += ", at " + main.Where(120) + "."
	default:
		f.Evidence += ", most of all at " + main.Where(120) + "."
	}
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
		Evidence: fmt.Sprintf("%s has %s of the waiting on %s that had any.",
			first.hottest.Key, spell.Percent(first.hottest.Nanos, first.nanos),
			spell.Plural(first.instances, "instance")),
		Advice: "More instances will not help. " +
			"Spread the keys that go to this one, or take its hottest work off the lock.",
	}
}
