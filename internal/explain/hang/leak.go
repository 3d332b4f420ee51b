package hang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// leaks returns the parts of the pool s that were forgotten, if those are why it is empty: any other holder waits for
// it too.
func (s *Stuck) leaks() (leaked []Call) {
	if !s.isPool || !s.isHung || s.heldUnits() < s.inUse {
		return nil
	}
	for i := range s.Holders {
		switch h := &s.Holders[i]; {
		case s.isForgotten(h):
			leaked = append(leaked, *h)
		case h.BlockedOn != s.Lock:
			return nil
		}
	}
	return leaked
}

// isForgotten reports whether the holder h has ended, or has gone on to other things.
func (s *Stuck) isForgotten(h *Call) bool {
	if !h.isTaking || h.Ended || h.hasGoneOn {
		return h.isTaking
	}
	// Of a channel or a semaphore only the line is known, which may be in a function that just takes it for its caller.
	if h.nowAt == nil || !h.stack.Has("database/sql.(*DB).conn") && h.BlockedOn != s.Lock {
		return false
	}
	taken, now := ownCalls(h.stack), ownCalls(h.nowAt)
	isAlike := func(other Call) bool { return other.Goroutine == h.Goroutine && other.stack == h.stack }
	if i := slices.IndexFunc(s.Holders, isAlike); slices.ContainsFunc(s.Holders[i+1:], isAlike) &&
		h.BlockedOn == s.Lock {
		return true
	}
	// The function that took it may have returned it to its caller, which is then further on.
	return !slices.ContainsFunc(taken, func(then symbol.Site) bool {
		return slices.ContainsFunc(now, func(call symbol.Site) bool {
			return call.Function == then.Function && (call.Line > then.Line || then == taken[0])
		})
	})
}

// leakedPool returns the finding on s, which has the leaks.
func (s *Stuck) leakedPool(leaks []Call, waiters string) explain.Finding {
	units := map[symbol.Site]int64{}
	for _, h := range s.Holders {
		units[ownCalls(h.stack)[0]] += max(h.units, 1)
	}
	worst := slices.MaxFunc(leaks, func(a, b Call) int {
		return cmp.Compare(units[ownCalls(a.stack)[0]], units[ownCalls(b.stack)[0]])
	})
	site := ownCalls(worst.stack)[0]
	pool := s.Lock
	if pool == symbol.Short(site.Function) { // for want of a name
		pool = "a pool"
	}
	return explain.Finding{
		Kind:  explain.LeakedLock,
		Lock:  s.Lock,
		Site:  &site,
		Title: mention(site) + " takes from " + pool + ", and does not always give back",
		Evidence: fmt.Sprintf("Of the %[2]s in use it took %[1]s, and then went on or ended. %[3]s",
			spell.Count(units[site]), spell.Count(s.heldUnits()), waiters),
		Advice: "Look for an early return before the Close or the release, and defer that.",
	}
}

// emptyPool returns the finding on the pool s, which used to turn over and has stopped.
func (s *Stuck) emptyPool(waiters string) explain.Finding {
	f := explain.Finding{
		Kind:     explain.StillWaiting,
		Lock:     s.Lock,
		Title:    "Nothing is given back to " + s.Lock + " any more",
		Evidence: waiters + " Who has it is not known.",
		Advice:   "Look for a holder that is stuck, or an early return before the release.",
	}
	isAtWork := func(h Call) bool { return h.Now != nil && h.BlockedOn != s.Lock }
	if i := slices.IndexFunc(s.Holders, isAtWork); i >= 0 {
		f.Site = &s.Holders[i].now
		f.Evidence = waiters + " A holder took its part" + s.Holders[i].Whereabouts() + "."
	}
	return f
}
