package hang

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// hangTime without a change of hands makes a lock with waiters a hung one.
const hangTime = int64(time.Second)

// Findings returns one for each deadlock, and then for each other class that is hung.
func (r *Report) Findings() (findings []explain.Finding) {
	waiting := map[string]int64{}
	for _, s := range r.Stuck {
		for _, w := range s.Waiters {
			waiting[s.Lock] += w.Nanos
		}
	}
	explained := map[string]bool{}
	for _, c := range r.Cycles {
		f := c.finding()
		for _, class := range ClassesOf(c.Steps) {
			if !explained[class] {
				f.Nanos += waiting[class]
			}
			explained[class] = true
		}
		if f.Nanos > 0 {
			findings = append(findings, f)
		}
	}
	deadlocks := len(findings)
	for _, s := range r.Stuck {
		if f, ok := s.finding(); ok && !explained[s.Lock] {
			explained[s.Lock] = true
			f.Nanos = waiting[s.Lock]
			findings = append(findings, f)
		}
	}
	// A holder that only waits for another hung lock is not where the trouble is.
	follows := func(f explain.Finding) int {
		i := slices.IndexFunc(r.Stuck, func(s Stuck) bool { return s.Lock == f.Lock })
		if holders := r.Stuck[i].Holders; len(holders) > 0 && explained[holders[0].BlockedOn] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(findings[deadlocks:], func(a, b explain.Finding) int { return follows(a) - follows(b) })
	return findings
}

// Lead puts the findings of r before those of o. The locks that are hung keep no other
// advice, which would be about speed.
func (r *Report) Lead(o *explain.Overview) (hangs int) {
	findings := r.Findings()
	hung := map[string]bool{}
	for _, f := range findings {
		hung[f.Lock] = true
	}
	for _, c := range r.Cycles {
		for _, class := range ClassesOf(c.Steps) {
			hung[class] = true
		}
	}
	hangs = len(findings)
	for _, f := range o.Findings {
		if hangs == 0 || f.Kind == explain.StillWaiting || !hung[f.Lock] && f.Kind != explain.Negligible {
			findings = append(findings, f)
		}
	}
	o.Findings = append(o.Findings[:0], findings...)
	return hangs
}

func mention(s symbol.Site) string { return spell.Site(s, 80) }

const howInferred = " That is inferred from where the goroutines were; mode all would record it."

func (c *Cycle) finding() explain.Finding {
	classes := ClassesOf(c.Steps)
	f := explain.Finding{
		Kind:     explain.Deadlock,
		Lock:     classes[0],
		Site:     &c.Steps[0].Wants.Site,
		Inferred: c.Inferred,
		Title:    "Deadlock on " + strings.Join(classes, " and "),
		Advice:   "Take the locks in one order everywhere, or release the first before taking the second.",
	}
	var sentences []string
	for _, s := range c.Steps {
		waits := fmt.Sprintf("waits for %s in %s.", s.Wants.Lock, mention(s.Wants.Site))
		if s.Holds == nil {
			sentences = append(sentences, "A writer keeps readers out, and "+waits)
		} else {
			sentences = append(sentences, fmt.Sprintf("%s has %s, and %s", mention(s.Holds.Site), s.Holds.Lock, waits))
		}
	}
	f.Evidence = strings.Join(sentences, " ")
	if c.Inferred {
		f.Evidence += howInferred
	}
	if c.Kind == RecursiveRead || len(c.Steps) == 1 {
		f.Advice = "A goroutine cannot take a lock that it has, not even for reading. Call code that does not lock."
	}
	return f
}

func (s *Stuck) finding() (f explain.Finding, ok bool) {
	if s.still < hangTime || len(s.Holders) == 0 && !s.leaked {
		return f, false
	}
	f.Lock = s.Lock
	waiters := fmt.Sprintf("It has %s, the oldest for %s.",
		spell.Plural(len(s.Waiters), "waiter"), spell.Duration(s.Waiters[0].Nanos))
	if s.leaked {
		f.Inferred = true
		f.Evidence = "No goroutine is inside a critical section of it that the source shows. " + waiters +
			" Mode all would name the function that took it."
		return leak(f), true
	}
	holder := s.Holders[max(0, slices.IndexFunc(s.Holders, func(h Call) bool { return h.Ended }))]
	f.Site = &holder.Site
	f.Inferred = holder.Inferred
	if holder.Ended {
		f.Evidence = mention(holder.Site) + " took it, and that goroutine has ended. " + waiters
		return leak(f), true
	}
	f.Kind = explain.StuckHolder
	f.Title = "The holder of " + s.Lock + " is stuck"
	f.Evidence = mention(holder.Site) + " took it" + holder.Whereabouts() + ". " + waiters
	f.Advice = "Release the lock before that line, or see why it does not return. What it waits for may need the lock."
	if holder.Inferred {
		f.Evidence += howInferred
	}
	if n := fitting(s.Holders); n > 1 && holder.Inferred {
		f.Evidence += fmt.Sprintf(` Several goroutines fit: "lcttrace deadlocks" lists the %d.`, n)
	}
	return f, true
}

// Whereabouts says where a holder is now, as the rest of a sentence.
func (c *Call) Whereabouts() string {
	switch {
	case c.Now == nil:
		return ""
	case c.BlockedOn == "":
		return ", and is now running at " + mention(c.now)
	default:
		return ", and is now blocked on " + c.BlockedOn + " at " + mention(c.now)
	}
}

func leak(f explain.Finding) explain.Finding {
	f.Kind = explain.LeakedLock
	f.Title = f.Lock + " was never released"
	f.Advice = "Look for an early return or a recovered panic before the unlock, and defer it."
	return f
}
