package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Goroutines that have slept for long are usually idle. They are stalled if they wait for an answer, at a call where
// answers used to come quickly and come no longer.

// At least fewAnswers must have been sampled there, each in under a stallFactor of the time that has passed since.
const (
	fewAnswers  = 3
	stallFactor = 10
)

// A call is the innermost lines of the main module on a stack. One helper may make calls of many kinds.
type call [3]symbol.Frame

// maxCallHistories bounds those whose waits are remembered.
const maxCallHistories = 1 << 12

// stalls finds them. The zero stalls has seen nothing.
type stalls struct {
	byCall  map[call]*stall
	byStack symbol.Interned[*symbol.Stack, call]
	now     map[ids.Goroutine]blame.Sighting // where those are that have answered
	isIdle  bool                             // a request waits for something to happen, as a long poll does
}

// A stall is the waits at one call.
type stall struct {
	site                     symbol.Site
	answers, longest, latest int64         // of those that have ended
	answerer                 ids.Goroutine // that ended the latest; or 0
	answererNow              *blame.Sighting

	// These are for the goroutines that are there as the trace ends.
	waiters int64
	nanos   int64 // since any has come or gone
	isSure  bool  // one has asked for something, and is not just in a call that may be a long poll
}

func (ss *stalls) at(stack *symbol.Stack) call {
	return *ss.byStack.Get(stack, func() *call {
		isOthers := func(f symbol.Frame) bool { return f.Origin != symbol.Main }
		c := new(call)
		copy(c[:], slices.DeleteFunc(slices.Clone(stack.Frames), isOthers))
		return c
	})
}

func (ss *stalls) stint(s *blame.Stint) {
	own := &s.Root
	if len(s.Links) > 0 {
		own = &s.Links[0].Span
	}
	if _, isBlocked := blockers[own.Doing]; !isBlocked || s.IsCut || s.Request != "" || own.Stack == nil {
		return
	}
	key := ss.at(own.Stack)
	if ss.byCall[key] == nil && key[0].Function != nil && len(ss.byCall) < maxCallHistories {
		if ss.byCall == nil {
			ss.byCall = map[call]*stall{}
		}
		ss.byCall[key] = &stall{site: key[0].Site()}
	}
	if h := ss.byCall[key]; h != nil && own.End != h.latest {
		h.answers++
		h.longest = max(h.longest, own.End-own.Begin)
		if own.End > h.latest {
			h.latest, h.answerer = own.End, 0
			if own.Waker != nil {
				h.answerer = own.Waker.ID
			}
		}
	}
}

// maxSightings bounds those that are kept.
const maxSightings = 1 << 12

func (ss *stalls) add(seen *blame.Sighting) {
	if seen.Stack == nil || seen.Woken > seen.More {
		return
	}
	if ss.now == nil {
		ss.now = map[ids.Goroutine]blame.Sighting{}
	}
	if len(ss.now) < maxSightings {
		ss.now[seen.Goroutine] = *seen
	}
	ss.isIdle = ss.isIdle || seen.IsServing() && !seen.IsAsking() && seen.Time-seen.Since >= format.HangTime
	h := ss.byCall[ss.at(seen.Stack)]
	if h == nil || seen.Since == seen.Time {
		return
	}
	h.waiters += 1 + seen.More - seen.Woken
	if seen.IsAsking() || seen.IsCalling() {
		h.isSure = h.isSure || seen.IsAsking()
		h.nanos = max(h.nanos, seen.Time-seen.Since)
	}
}

// worst returns the surest stall that has most goroutines, or nil.
func (ss *stalls) worst(t *query.Totals) (worst *stall) {
	for _, h := range ss.byCall {
		h.nanos = min(h.nanos, t.End-h.latest)
		isLong := h.nanos-t.Stopped >= max(format.HangTime, stallFactor*h.longest)
		if h.answers < fewAnswers || !isLong || !h.isSure && ss.isIdle {
			continue
		}
		if worst == nil || h.isSure && !worst.isSure ||
			h.isSure == worst.isSure && cmp.Or(cmp.Compare(h.waiters, worst.waiters), worst.site.Compare(h.site)) > 0 {
			worst = h
		}
	}
	if worst != nil && worst.answerer != 0 {
		if seen, known := ss.now[worst.answerer]; known && seen.Stack.Own.Origin == symbol.Main {
			worst.answererNow = &seen
		}
	}
	return worst
}

func (h *stall) verdict() Verdict {
	v := Verdict{
		Kind:     Hang,
		Site:     &h.site,
		Headline: fmt.Sprintf("Nothing has got past %s for %s.", spell.Mention(h.site), spell.Duration(h.nanos)),
		Evidence: fmt.Sprintf("It has %s waiting for an answer. Until then, none took more than %s.",
			spell.Plural(h.waiters, "goroutine"), spell.Duration(h.longest)),
		Advice: "See why the other side does not answer.",
	}
	if seen := h.answererNow; seen != nil {
		doing := cmp.Or(blockers[seen.Doing].phrase, "running")
		where := spell.Mention(seen.Stack.Own.Site())
		v.Evidence += fmt.Sprintf(" The goroutine that used to answer is %s, in %s.", doing, where)
	}
	if !h.isSure {
		v.Kind = Unclear
		v.Advice = "If that is a long poll, all is well. If not, see why the server does not answer."
	}
	return v
}
