package verdict

import (
	"fmt"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// busiestStage returns that, if it is busy for most of its time; or else nil.
func (r *Report) busiestStage() *explain.Stage {
	if len(r.Stages) == 0 || r.Stages[0].Busy < 0.5 || r.Stages[0].Group.IsPaced || len(r.Stages[0].Parts) == 0 {
		return nil
	}
	return &r.Stages[0]
}

// paceSetter returns the stage that sets the pace of a program that serves no requests, if that is the thing to
// tell. It is so if the first finding, which has the gain, is about the waiting that this stage causes or makes
// harmless, or about none.
func (r *Report) paceSetter(first *explain.Finding, gain *explain.Gain, filtered bool) *explain.Stage {
	if filtered || r.MainRequest() != nil {
		return nil
	}
	if s := r.Stage(gain.Limit); s != nil && gain.GainsNothing() && !s.Group.IsPaced && len(s.Parts) > 0 {
		return s
	}
	if first.Lock != "" && first.Kind != explain.FullChannel && !gain.IsSlight() {
		return nil
	}
	for i := range r.Stages {
		if s := &r.Stages[i]; s.SetsThePace() && len(s.Parts) > 0 {
			return s
		}
	}
	return nil
}

func (r *Report) setsThePace(s *explain.Stage) Verdict {
	who, they := "its one goroutine is", "It spends"
	if s.Goroutines > 1 {
		who, they = "its "+spell.Count(s.Goroutines)+" goroutines are", "They spend"
	}
	part := &s.Parts[0]
	name := explain.StageName(s.Group)
	v := Verdict{
		Kind:     Stage,
		Headline: fmt.Sprintf("%s sets the pace: %s busy %.0f%% of the time.", name, who, 100*s.Busy),
		Evidence: fmt.Sprintf("%s %s of the time %s.", they, spell.Percent(part.Nanos, s.Total), part.Describe()),
		Advice:   "To go faster, it must take less time for each item, or more items at once.",
	}
	if part.Main.Place.File != "" {
		v.Site = &part.Main.Place
	}
	if waiters := s.Group.Waiters; len(waiters) > 0 {
		v.Cost = explain.StageName(waiters[0]) + " waits for it."
	}
	var locks []string
	for _, l := range r.Locks {
		if l.Limit == s.Function && l.GainsNothing() {
			locks = append(locks, l.Name)
		}
	}
	if len(locks) > 0 {
		v.Gain = "Goroutines also wait for " + locks[0] + ", but without that they would get no more done."
	}
	return v
}
