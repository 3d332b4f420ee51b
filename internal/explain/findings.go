package explain

import (
	"cmp"
	"fmt"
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
	Via      *symbol.Site `json:"via,omitempty"`        // the call that leads there, if that is the line to change
	Library  string       `json:"library,omitempty"`    // that Site is in, if no call of the user's leads there
	Inner    string       `json:"inner_lock,omitempty"` // that is to be fixed first
	Cause    *Cause       `json:"cause,omitempty"`      // that the advice follows
	Inferred bool         `json:"inferred,omitempty"`   // its holder was not recorded, but found in the source
	Title    string       `json:"title"`
	Evidence string       `json:"evidence"`
	Advice   string       `json:"advice"`

	Claim string `json:"-"` // what the function at Site does wrong, as it follows "it"
}

// A FindingKind names a pattern. docs/reports.md lists them.
type FindingKind string

// The kinds of finding.
const (
	Deadlock       FindingKind = "deadlock"
	StuckHolder    FindingKind = "stuck-holder"
	LeakedLock     FindingKind = "leaked-lock"
	FullPool       FindingKind = "full-pool"
	FullChannel    FindingKind = "full-channel"
	Negligible     FindingKind = "negligible"
	StillWaiting   FindingKind = "still-waiting"
	LongHolder     FindingKind = "long-holder"
	SeveralHolders FindingKind = "several-holders"
	HolderBlocked  FindingKind = "holder-blocked"
	HolderAsleep   FindingKind = "holder-asleep"
	SlowReader     FindingKind = "slow-reader"
	HotInstance    FindingKind = "hot-instance"
	ShortHolds     FindingKind = "short-holds"
	Handoff        FindingKind = "handoff"
	Throttled      FindingKind = "throttled"
	CPUsTaken      FindingKind = "cpus-taken"
)

// The thresholds. docs/reports.md gives them in words.
const (
	negligibleWall = 0.01                         // of the trace with a waiter
	negligibleWait = int64(10 * time.Millisecond) // at the longest
	minLockShare   = 0.1                          // of all waiting, for a lock to be examined
	decisiveCause  = 0.4                          // of a holder's waiting, for the advice to follow it
	longHold       = int64(100 * time.Microsecond)
	manyWaits      = 1000
	manyInstances  = 4
)

func atLeast(part int64, fraction float64, whole int64) bool {
	return part > 0 && float64(part) >= fraction*float64(whole)
}

func find(o *Overview, t *query.Totals, locks []*class) []Finding {
	findings := []Finding{}
	classes := map[string]*class{}
	var ofRequests int64
	for _, l := range o.All() {
		ofRequests = max(ofRequests, l.ofRequests)
	}
	matters := func(k *class, whole int64) bool {
		classes[k.Name] = k
		isLarge := atLeast(max(k.Nanos, k.waited), minLockShare, whole)
		return !IsHarness(k.Name) && (isLarge || k.slowsRequests() || atLeast(k.ofRequests, minLockShare, ofRequests))
	}
	for _, q := range o.Queues {
		if matters(q.class, t.Nanos+t.Queued) && !q.isSlight(t) {
			findings = append(findings, q.finding())
		}
	}
	if o.Worst != nil && !atLeast(o.Wall, negligibleWall, t.Duration()) && o.Worst.Nanos < negligibleWait {
		locks = nil
		if len(findings) == 0 {
			return withCPUs([]Finding{negligible(o, t)}, t, nil)
		}
	}
	for _, k := range locks {
		findings = append(findings, k.findings(matters(k, t.Nanos))...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(classes[a.Lock].compare(&classes[b.Lock].Gain), cmp.Compare(b.Nanos, a.Nanos))
	})
	for i := range findings {
		findings[i].heed(&classes[findings[i].Lock].Gain)
	}
	findings = innerFirst(findings)
	if len(findings) == 0 {
		return withCPUs(findings, t, nil)
	}
	return withCPUs(findings, t, classes[findings[0].Lock])
}

// innerFirst moves the findings on a lock ahead of those on the locks that it holds up.
func innerFirst(findings []Finding) []Finding {
	ordered := make([]Finding, 0, len(findings))
	placed := make([]bool, len(findings))
	var place func(i int)
	place = func(i int) {
		if placed[i] {
			return
		}
		placed[i] = true
		isInner := func(f Finding) bool { return f.Lock == findings[i].Inner }
		if inner := slices.IndexFunc(findings, isInner); inner >= 0 {
			place(inner)
		}
		ordered = append(ordered, findings[i])
	}
	for i := range findings {
		place(i)
	}
	return ordered
}

// heed makes the advice agree with the gain.
func (f *Finding) heed(g *Gain) {
	switch limit := g.presentLimit(); {
	case f.Kind == StillWaiting || f.Claim == "":
	case limit != "" && g.isByStage:
		f.Advice = symbol.Short(limit) + " is the limit. Until it does more, a fix only moves the waiting."
	case limit != "" && f.Inner == "":
		f.Inner = limit
		f.Advice = "Fix " + limit + " first. Until then, a change here only moves the waiting."
	case g.IsSlight():
		f.Advice = "Leave it. " + g.Promise()
	case g.byRequests && !g.slowsRequests():
		f.Advice = "This matters only to background work. " + f.Advice
	}
}

// findings applies the rules to k. One that does not matter is only checked for a hang.
func (k *class) findings(matters bool) (findings []Finding) {
	add := func(found ...*Finding) {
		for _, f := range found {
			if f != nil {
				findings = append(findings, k.complete(f))
			}
		}
	}
	add(k.stillWaiting())
	if !matters {
		return findings
	}
	add(k.blockedHolder())
	if k.heldUpBy() == "" {
		add(k.slowReader(), k.longHolder(), k.hotInstance(), k.busyLock())
	}
	if len(findings) == 0 {
		add(k.severalHolders())
	}
	return findings
}

// complete adds to f the lock, and the line to change.
func (k *class) complete(f *Finding) Finding {
	f.Lock = k.Name
	if h := k.mainHolder(); f.Site == nil && f.Claim != "" && h != nil {
		f.Site = &h.Site
	}
	if i := slices.IndexFunc(k.holders, func(h *holder) bool { return f.Site != nil && h.Site == *f.Site }); i >= 0 {
		f.speakOfCaller(&k.holders[i].Charge)
	}
	return *f
}

// mention spells a site for a sentence.
func mention(s symbol.Site) string { return spell.Mention(s) }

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
