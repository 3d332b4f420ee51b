package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A Finding is a pattern in the waiting, and the change that it calls for. Two
// findings may account for the same waiting.
type Finding struct {
	Kind     string `json:"kind"`
	Lock     string `json:"lock,omitempty"`
	Nanos    int64  `json:"wait_ns"` // that it accounts for
	Site     *Site  `json:"site,omitempty"`
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice"`
}

// The thresholds. docs/reports.md gives them in words.
const (
	negligibleWall = 0.01                         // of the trace with a waiter
	negligibleWait = int64(10 * time.Millisecond) // at the longest
	minLockShare   = 0.1                          // of all waiting, for a lock to be examined
	longHold       = int64(100 * time.Microsecond)
	stuckWait      = int64(time.Second)
	manyWaits      = 1000
	manyInstances  = 4
)

func atLeast(part int64, fraction float64, whole int64) bool {
	return part > 0 && float64(part) >= fraction*float64(whole)
}

func find(o *Overview, t *blame.Totals, classes []*class) []Finding {
	findings := []Finding{}
	if o.Worst == nil {
		return findings
	}
	if !atLeast(o.Wall, negligibleWall, t.Duration()) && o.Worst.Nanos < negligibleWait {
		return append(findings, Finding{
			Kind: "negligible", Nanos: t.Nanos, Title: "Contention is negligible",
			Evidence: fmt.Sprintf("Somebody was waiting for %s of %s, and no wait was longer than %s.",
				term.Duration(o.Wall), term.Duration(t.Duration()), term.Duration(o.Worst.Nanos)),
			Advice: "Look elsewhere: a CPU profile or an execution trace will say more.",
		})
	}
	for _, k := range classes {
		rules := []func([]*site) *Finding{k.stuck}
		if atLeast(k.nanos, minLockShare, t.Nanos) {
			rules = append(rules, k.blockedHolder, k.slowReader, k.longHolder, k.hotInstance, k.shortHolds, k.handoff)
		}
		holders := merged(k.holders)
		for _, rule := range rules {
			if f := rule(holders); f != nil {
				f.Lock = k.name
				findings = append(findings, *f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return findings
}

func mention(s Site) string { return s.Fit(term.Width) }

func (k *class) stuck([]*site) *Finding {
	if k.oldestOpen < stuckWait {
		return nil
	}
	return &Finding{
		Kind: "still-waiting", Nanos: k.openNanos, Title: "Still waiting for " + k.name,
		Evidence: fmt.Sprintf("The trace ends with %s open, the oldest after %s.", term.Plural(k.open, "wait"), term.Duration(k.oldestOpen)),
		Advice:   `"lcttrace deadlocks" shows the waiters and, in mode all, who has the lock.`,
	}
}

func (k *class) blockedHolder([]*site) *Finding {
	type cause struct {
		holder Site
		via    string
		asleep string
	}
	totals, roots := map[cause]int64{}, map[cause]Charge{}
	for c, nanos := range k.chains {
		key := cause{holder: siteOf(c.holder), asleep: c.asleep}
		if c.via != nil {
			key.via, key.asleep = c.via.Name, ""
		}
		totals[key] += nanos
		if best, root := roots[key], siteOf(c.root); cmp.Or(cmp.Compare(nanos, best.Nanos), CompareSites(best.Site, root)) > 0 {
			roots[key] = Charge{Site: root, Nanos: nanos}
		}
	}
	if len(totals) == 0 {
		return nil
	}
	top := slices.MaxFunc(slices.Collect(maps.Keys(totals)), func(a, b cause) int {
		return cmp.Or(cmp.Compare(totals[a], totals[b]), CompareSites(b.holder, a.holder), cmp.Compare(b.via+b.asleep, a.via+a.asleep))
	})
	f := &Finding{Nanos: totals[top], Site: &top.holder}
	switch {
	case !atLeast(f.Nanos, 0.25, k.nanos):
		return nil
	case top.via == "":
		f.Kind, f.Title = "holder-asleep", "A holder of "+k.name+" sleeps on a "+top.asleep
		f.Evidence = fmt.Sprintf("%s keeps the lock while it is blocked in %s.", mention(top.holder), mention(roots[top].Site))
		f.Advice = "Release the lock before blocking."
	default:
		f.Kind, f.Title = "holder-blocked", "A holder of "+k.name+" waits for "+top.via
		f.Evidence = fmt.Sprintf("%s keeps the lock while it waits for the other. The chain ends mostly at %s.", mention(top.holder), mention(roots[top].Site))
		f.Advice = "Fix the inner lock first, or release the outer one before taking it."
	}
	return f
}

func (k *class) slowReader(holders []*site) *Finding {
	readers := slices.DeleteFunc(slices.Clone(holders), func(s *site) bool { return !s.reads || s.longest < longHold })
	if len(readers) == 0 {
		return nil
	}
	s := slices.MaxFunc(readers, func(a, b *site) int { return cmp.Compare(a.toRead, b.toRead) })
	if !atLeast(s.toRead, 0.25, k.nanos) {
		return nil
	}
	return &Finding{
		Kind: "slow-reader", Nanos: s.Nanos, Site: &s.Site, Title: "A slow reader of " + k.name + " blocks other readers",
		Evidence: fmt.Sprintf("%s keeps a writer waiting for up to %s, and readers that queue behind that writer waited %s.",
			mention(s.Site), term.Duration(s.longest), term.Duration(s.toRead)),
		Advice: "Copy what the reader needs and let go, or publish snapshots through an atomic.Pointer.",
	}
}

func (k *class) longHolder(holders []*site) *Finding {
	for _, s := range holders {
		own := s.Nanos - s.passed
		if s.holds > 0 && s.heldTime/s.holds >= longHold && atLeast(own, 0.5, k.nanos) && !(s.reads && atLeast(s.toRead, 0.25, k.nanos)) {
			return &Finding{
				Kind: "long-holder", Nanos: own, Site: &s.Site, Title: "One long holder of " + k.name,
				Evidence: fmt.Sprintf("%s kept it for %s on average and %s at most, over %s seen.",
					mention(s.Site), term.Duration(s.heldTime/s.holds), term.Duration(s.longest), term.Plural(s.holds, "hold")),
				Advice: `Move the slow work out of the critical section, which "lcttrace list" shows.`,
			}
		}
	}
	return nil
}

// hottest returns the instance with the most waiting.
func (k *class) hottest() (name string, nanos int64) {
	var top instance
	for in, n := range k.instances {
		if cmp.Or(cmp.Compare(*n, nanos), cmp.Compare(top.object, in.object)) > 0 {
			top, nanos = in, *n
		}
	}
	return k.name + "#" + strconv.FormatUint(uint64(top.object), 10), nanos
}

func (k *class) hotInstance([]*site) *Finding {
	name, nanos := k.hottest()
	if len(k.instances) < manyInstances || !atLeast(nanos, 0.6, k.nanos) {
		return nil
	}
	return &Finding{
		Kind: "hot-instance", Nanos: nanos, Title: "One hot instance of " + k.name,
		Evidence: fmt.Sprintf("%s has %s of the waiting on %s that had any.", name, term.Percent(nanos, k.nanos), term.Plural(len(k.instances), "instance")),
		Advice:   "More instances will not help. Spread the keys that go to this one, or take its hottest work off the lock.",
	}
}

func (k *class) shortHolds(holders []*site) *Finding {
	var holds, long int64
	for _, s := range holders {
		if holds += s.holds; s.holds > 0 && s.heldTime/s.holds >= longHold {
			long += s.Nanos
		} else {
			long += s.passed
		}
	}
	_, nanos := k.hottest()
	if len(k.instances) >= manyInstances || !atLeast(nanos, 0.8, k.nanos) || atLeast(long, 0.5, k.nanos) || k.waits.Count < manyWaits && holds < manyWaits {
		return nil
	}
	return &Finding{
		Kind: "short-holds", Nanos: min(nanos, k.nanos-long), Title: "Many short holds of " + k.name,
		Evidence: fmt.Sprintf("One instance had %s, behind holders that average under %s.", term.Plural(k.waits.Count, "wait"), term.Duration(longHold)),
		Advice:   "No one holder is slow. Shard the data, take the lock once for a batch, or use atomics.",
	}
}

func (k *class) handoff(holders []*site) *Finding {
	i := slices.IndexFunc(holders, func(s *site) bool { return s.Function == blame.Handoff })
	if i < 0 || !atLeast(holders[i].Nanos, 0.5, k.nanos) {
		return nil
	}
	return &Finding{
		Kind: "handoff", Nanos: holders[i].Nanos, Title: "Mostly hand-off on " + k.name,
		Evidence: fmt.Sprintf("For %s of its waiting the lock was free and the next waiter was not running yet.", term.Percent(holders[i].Nanos, k.nanos)),
		Advice:   "The CPUs are the limit, so shorter holds gain little. Run fewer goroutines, or find the CPU time in a profile.",
	}
}
