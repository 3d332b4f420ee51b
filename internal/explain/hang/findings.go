package hang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Findings returns one for each deadlock, and then for each other class that is hung.
func (r *Report) Findings() (findings []explain.Finding) {
	waiting := map[string]int64{}
	for _, s := range r.Stuck {
		for _, w := range s.Waiters {
			waiting[s.Lock] += w.Nanos * int64(1+w.More)
		}
	}
	explained := map[string]bool{}
	for _, c := range r.Cycles {
		f := c.finding(r)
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
		if explained[s.Lock] {
			continue
		}
		if f, ok := s.finding(); ok {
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
		isTold := func(hang explain.Finding) bool { return hang.Kind == f.Kind && hang.Lock == f.Lock }
		isNews := f.Kind == explain.StillWaiting && !slices.ContainsFunc(findings[:hangs], isTold)
		if hangs == 0 || isNews || !hung[f.Lock] && f.Kind != explain.Negligible {
			findings = append(findings, f)
		}
	}
	o.Findings = append(o.Findings[:0], findings...)
	return hangs
}

func mention(s symbol.Site) string { return spell.Mention(s) }

const howInferred = " That is inferred from where the goroutines were; mode all would record it."

func (c *Cycle) finding(r *Report) explain.Finding {
	classes := ClassesOf(c.Steps)
	f := explain.Finding{
		Kind:     explain.Deadlock,
		Lock:     classes[0],
		Site:     &c.Steps[0].Wants.Site,
		Inferred: c.Inferred,
		Title:    "Deadlock on " + spell.List(classes),
		Advice:   "Take the locks in one order everywhere, or release the first before taking the second.",
	}
	if c.Kind == WholePool {
		return r.wholePool(f, &c.Steps[0].Wants)
	}
	var sentences []string
	for _, s := range c.Steps {
		sentences = append(sentences, s.describe())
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

// maxBetween bounds the calls that are named between two attempts on one lock.
const maxBetween = 3

func (s *Step) describe() string {
	waits := fmt.Sprintf("waits for %s in %s", s.Wants.Lock, mention(s.Wants.Site))
	if s.Holds == nil {
		return "A writer keeps readers out, and " + waits + "."
	}
	if s.Wants.Site.Function == s.Holds.Site.Function && s.Wants.Site.File != "" {
		waits = fmt.Sprintf("waits for %s at line %d", s.Wants.Lock, s.Wants.Site.Line)
	}
	text := fmt.Sprintf("%s has %s, and %s", mention(s.Holds.Site), s.Holds.Lock, waits)
	calls := s.Wants.Stack[slices.Index(s.Wants.Stack, s.Wants.Site)+1:]
	taker := slices.IndexFunc(calls, func(call symbol.Site) bool { return call.Function == s.Holds.Site.Function })
	if taker <= 0 || s.Holds.Instance != s.Wants.Instance {
		return text + "."
	}
	var between []string
	for _, call := range slices.Backward(calls[max(taker-maxBetween, 0):taker]) {
		between = append(between, mention(call))
	}
	return text + ", by way of " + strings.Join(between, " and ") + "."
}

// wholePool completes the finding on a pool, one of whose holders makes the second call.
func (r *Report) wholePool(f explain.Finding, second *Call) explain.Finding {
	i := slices.IndexFunc(r.Stuck, func(s Stuck) bool { return s.Instance == second.Instance })
	if i < 0 { // the filter has left it out
		return f
	}
	asks := ownCalls(second.stack)
	asker := asks[min(len(asks)-1, 1)]
	// Where a goroutine without any waits in a function that is on the holder's stack, that asks twice.
	for _, first := range r.Stuck[i].Waiters {
		site := ownCalls(first.stack)[0]
		isAgain := func(s symbol.Site) bool { return s.Function == site.Function && s.Line > site.Line }
		if again := slices.IndexFunc(asks, isAgain); again >= 0 {
			asker = asks[again]
		}
	}
	f.Site = &asker
	f.Evidence = fmt.Sprintf("%s have all of it, and each waits for more in %s",
		spell.Plural(len(r.Stuck[i].Holders), "goroutine"), mention(asks[0]))
	if asker != asks[0] {
		f.Evidence += ", called from " + mention(asker)
	}
	f.Evidence += "."
	f.Advice = "Give the first back before asking again, or pass it down. A larger pool only puts this off."
	isFromThere := func(h Call) bool { return h.isTaking && slices.Equal(ownCalls(h.stack), asks) }
	if slices.ContainsFunc(r.Stuck[i].Holders, isFromThere) {
		f.Site = &asks[0]
		f.Evidence += " It took the first at that very line, and so may have leaked it."
		f.Advice = "Look for an early return before the Close or the release. If it takes several on purpose, " +
			"give each back before asking again."
	}
	return f
}

// ownCalls returns the frames of the main module, innermost first, or else the site.
func ownCalls(stack *symbol.Stack) (calls []symbol.Site) {
	for i := 0; stack != nil && i < len(stack.Frames); i++ {
		if stack.Frames[i].Origin == symbol.Main {
			calls = append(calls, stack.Frames[i].Site())
		}
	}
	if calls == nil {
		return []symbol.Site{symbol.SiteOf(stack)}
	}
	return calls
}

func (s *Stuck) finding() (f explain.Finding, ok bool) {
	f.Lock = s.Lock
	subject := "It"
	if s.isPool {
		subject = "The pool"
	}
	waiters := fmt.Sprintf("%s has %s, the oldest for %s.",
		subject, spell.Plural(Count(s.Waiters), "waiter"), spell.Duration(s.Waiters[0].Nanos))
	if leaks := s.leaks(); leaks != nil {
		return s.leakedPool(leaks, waiters), true
	}
	if s.isHung && s.isShared() && s.hasMoved {
		return s.emptyPool(waiters), true
	}
	if !s.isHung || s.isShared() || len(s.Holders)+len(s.Likely) == 0 && !s.leaked {
		return f, false
	}
	if s.leaked {
		f.Inferred = true
		f.Evidence = "Each function that takes it also releases it, and no goroutine is inside one. " + waiters +
			" Mode all would name the function that took it."
		return leak(f), true
	}
	if len(s.Holders) == 0 {
		return unknownHolder(f, waiters, s.Likely), true
	}
	holder := s.Holders[max(0, slices.IndexFunc(s.Holders, func(h Call) bool { return h.Ended }))]
	if holder.Inferred && slices.ContainsFunc(s.Holders, func(h Call) bool { return h.Site != holder.Site }) {
		return unknownHolder(f, waiters, s.Holders), true
	}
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

// maxNamed bounds the likely holders that a finding names.
const maxNamed = 3

func unknownHolder(f explain.Finding, waiters string, likely []Call) explain.Finding {
	var places []string
	for _, c := range likely {
		if place := mention(c.Site); len(places) < maxNamed && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	f.Kind = explain.StillWaiting
	f.Inferred = true
	f.Title = "Still waiting for " + f.Lock
	f.Evidence = fmt.Sprintf("%s Its holder is not known, and may be the goroutine in %s.",
		waiters, strings.Join(places, ", or in "))
	f.Advice = `"lcttrace deadlocks" shows where those are. Mode all would name the holder.`
	return f
}

func leak(f explain.Finding) explain.Finding {
	f.Kind = explain.LeakedLock
	f.Title = f.Lock + " was never released"
	f.Advice = "Look for an early return or a recovered panic before the unlock, and defer it."
	return f
}
