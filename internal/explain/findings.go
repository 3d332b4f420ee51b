package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/flow"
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

	Filling    string `json:"-"` // the part of the evidence that says what fills the holds; or ""
	IsAllCause bool   `json:"-"` // the line of Cause has nearly all of it
	Claim      string `json:"-"` // what the function at Site does wrong, as it follows "it"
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
	negligibleWall = 0.01 // of the trace with a waiter
	minLockShare   = 0.1  // of all waiting, for a lock to be examined
	decisiveCause  = 0.4  // of a holder's waiting, for the advice to follow it
	longHold       = int64(100 * time.Microsecond)
	manyWaits      = 1000
	manyInstances  = 4
)

func atLeast(part int64, fraction float64, whole int64) bool {
	return part > 0 && float64(part) >= fraction*float64(whole)
}

// find labels the waiting for each lock and queue. The findings are in the order of the model's outcomes.
func find(o *Overview, t *query.Totals, locks []*class) []Finding {
	findings := []Finding{}
	gains := map[string]*Gain{}
	matters := func(k *class, whole int64) bool {
		gains[k.Name] = &k.Gain
		return !IsHarness(k.Name) && (k.IsWorthFixing() || k.blocker() != nil || atLeast(k.Nanos, minLockShare, whole))
	}
	for _, q := range o.Queues {
		if matters(q.class, t.Nanos+t.Queued) && (q.IsWorthFixing() || !isNegligible(q.Wall, q.Waits.Max, t)) {
			findings = append(findings, q.finding())
		}
	}
	isWorthFixing := func(k *class) bool { return k.IsWorthFixing() }
	if o.Worst != nil && isNegligible(o.Wall, o.Worst.Nanos, t) && !slices.ContainsFunc(locks, isWorthFixing) {
		locks = nil
	}
	for _, k := range locks {
		findings = append(findings, k.findings(matters(k, t.Nanos))...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(gains[a.Lock].rank(), gains[b.Lock].rank()), cmp.Compare(b.Nanos, a.Nanos))
	})
	for i := range findings {
		findings[i].heed(gains[findings[i].Lock])
	}
	if len(findings) == 0 && o.Worst != nil && locks == nil {
		findings = append(findings, negligible(o, t))
	}
	if f := CPUsDenied(&t.Load); f != nil {
		place := len(findings)
		if best := o.Model.Best(); best == nil || best.Limit.Kind == flow.CPUs {
			place = 0
		}
		findings = slices.Insert(findings, place, *f)
	}
	return findings
}

// heed makes the advice agree with the gain.
func (f *Finding) heed(g *Gain) {
	switch next := g.blocker(); {
	case f.Kind == StillWaiting || f.Kind == FullChannel || f.Claim == "" || f.Inner != "":
	case g.LimitedBy != "" && next != nil:
		f.Inner = next.Name
		f.Advice = "Fix " + next.Name + " first. Until then, a change here only moves the waiting."
	case next != nil && next.Class == nil:
		f.Advice = "Leave it. " + cmp.Or(g.Promise(), "A fix would only move the waiting.")
	case next == nil && g.IsSlight():
		f.Advice = spell.Sentences("Leave it.", g.Promise())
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
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Claim != "" }) && !k.lacksCores() {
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
