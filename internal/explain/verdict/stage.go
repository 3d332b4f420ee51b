package verdict

import (
	"fmt"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

func (r *Report) onStage(p explain.Prospect) Verdict {
	s := r.Stage(p.Limit.Stage)
	v := Verdict{Kind: Stage, Gain: p.Promise("A faster stage"), Advice: moreGoroutines(s)}
	v.Capacity = int64(s.Goroutines)
	share, isOfOne := p.Flow.Busy(s.Group)
	who, they := "its one goroutine is", "it is"
	switch n := spell.Count(s.Goroutines); {
	case s.Goroutines == 1:
	case isOfOne:
		who = "one of its " + n + " goroutines is"
		v.Advice = "Make that quicker, or spread the items more evenly if they may change order."
	default:
		who, they = "its "+n+" goroutines are", "they are"
	}
	name := explain.StageName(s.Group)
	v.Headline = fmt.Sprintf("%s sets the pace: %s busy %s of the time.", name, who, explain.Percent(share))

	if part, busy := s.Work(); part != nil {
		v.Evidence = fmt.Sprintf("For %s of that, %s %s.", spell.Percent(part.Nanos, busy), they, s.Describe(part))
		if part.Main.Place.File != "" {
			v.Site = &part.Main.Place
		}
		if p.IsInput() && blame.Cause(part.Main.Cause) == blame.Sleeping && part.Main.WaitsIn == "" {
			v.Advice = "If it sleeps to keep a pace, all is well. If not, it is what to speed up."
			v.Gain = ""
			return v
		}
	}
	if p.Share > 0 {
		v.Cost = p.Cost("it")
	}
	v.Cost = spell.Sentences(v.Cost, r.alsoWaitedFor(p.Limit))
	return v
}

// moreGoroutines returns the advice on a stage whose goroutines are all full.
func moreGoroutines(s *explain.Stage) string {
	const advice = "Make that quicker, or start more goroutines%s if its items may overlap and change order."
	switch {
	case s.Started.File == "" || s.Group.HasEmployees():
		return "Make that quicker."
	case strings.HasSuffix(s.Started.Function, ").Go"): // a helper
		return fmt.Sprintf(advice, "")
	default:
		return fmt.Sprintf(advice, " in "+spell.Mention(s.Started))
	}
}
