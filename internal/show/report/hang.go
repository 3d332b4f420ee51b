package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	shownFrames = 6 // and then those up to the program's own
	shownGroups = 5 // of one lock's waiters, or its holders
	shownStuck  = 20
)

// Deadlocks is "lcttrace deadlocks".
type Deadlocks struct{ *hang.Report }

// NewDeadlocks analyses t.
func NewDeadlocks(t query.Source, f query.Filter) (Deadlocks, error) {
	var c hang.Collector
	totals, err := t.Analyze(f, c.Observer())
	if err != nil {
		return Deadlocks{}, err
	}
	return Deadlocks{c.Report(totals)}, nil
}

// Print lays the report out for a terminal.
func (r Deadlocks) Print(p *term.Page) {
	for _, c := range r.Cycles {
		title := "Deadlock: "
		if c.Kind == hang.RecursiveRead {
			title = "Deadlock, by a recursive read lock behind a writer: "
		}
		if c.Kind == hang.WholePool {
			title = "Deadlock, as every holder waits for more of the pool: "
		}
		p.Wrap(term.Bold, "", "%s%s", title, strings.Join(hang.ClassesOf(c.Steps), ", "))
		if c.Inferred {
			p.Line(term.Faint, "  Who holds what is inferred from the source.")
		}
		printSteps(p, c.Steps, "holds", "waits for")
	}
	if len(r.Stuck) == 0 {
		p.Line(term.Plain, "Nobody is waiting for a lock at the end of the trace.")
		if r.Omissions.Has(format.OmittedPools) {
			p.Line(term.Plain, "It cannot tell whether anybody is waiting for a pool.")
		}
		p.Gap()
	}
	for _, s := range r.Stuck[:min(len(r.Stuck), shownStuck)] {
		p.Wrap(term.Bold, "", "%s: %s still waiting", s.Instance, spell.Plural(hang.Count(s.Waiters), "goroutine"))
		printHolders(p, &s)
		printGroups(p, s.Waiters, "has waited")
		p.Gap()
	}
	if n := len(r.Stuck) - shownStuck; n > 0 {
		p.Line(term.Faint, "%s with waiters: see --json.", spell.Plural(n, "more lock"))
	}
	for _, s := range r.Recursions {
		p.Wrap(term.Bold, "", "Recursive read lock of %s: a writer between the two would deadlock", s.Wants.Lock)
		printSteps(p, []hang.Step{s}, "held", "and took")
	}
	for _, i := range r.Inversions {
		p.Wrap(term.Bold, "", "Lock order inversion: %s", strings.Join(i.Locks, ", "))
		printSteps(p, i.Steps, "held", "and took")
	}
	switch {
	case r.ModeAll == 0:
		p.Wrap(term.Faint, "", "Lock order, and holders that are not inferred, need a trace in mode all.")
	case r.Incomplete:
		p.Wrap(term.Warning, "", "There were too many nested locks to check every order.")
	case len(r.Problems()) == 0:
		p.Line(term.Plain, "No cycle, recursive read lock or lock order inversion was found.")
	}
	for _, caveat := range r.Caveats() {
		p.Wrap(term.Warning, "", "%s", caveat)
	}
}

func printSteps(p *term.Page, steps []hang.Step, holds, wants string) {
	for _, s := range steps {
		if s.Holds != nil {
			p.Wrap(term.Plain, "  ", "goroutine %d %s %s (%s)",
				s.Holds.Goroutine, holds, s.Holds.Instance, s.Holds.Mode)
			printStack(p, *s.Holds)
			p.Wrap(term.Plain, "  ", "%s %s (%s)", wants, s.Wants.Instance, s.Wants.Mode)
		} else {
			p.Wrap(term.Plain, "  ", "goroutine %d %s %s (%s)",
				s.Wants.Goroutine, wants, s.Wants.Instance, s.Wants.Mode)
		}
		printStack(p, s.Wants)
	}
	p.Gap()
}

func printHolders(p *term.Page, s *hang.Stuck) {
	for _, c := range s.Likely {
		p.Wrap(term.Plain, "  ", "%s may have it%s", goroutineName(c), c.Whereabouts())
	}
	if len(s.Holders) == 0 || !s.Holders[0].Inferred {
		printGroups(p, s.Holders, "has held it for")
		return
	}
	for _, h := range s.Holders {
		p.Wrap(term.Plain, "  ", "%s may have it, by inference: %s took it%s",
			goroutineName(h), spell.Mention(h.Site), h.Whereabouts())
	}
}

func goroutineName(c hang.Call) string {
	if c.Goroutine == 0 {
		return "a goroutine"
	}
	return fmt.Sprint("goroutine ", c.Goroutine)
}

// printGroups prints the first of each set of calls that have one stack.
func printGroups(p *term.Page, calls []hang.Call, verb string) {
	calls = slices.Clone(calls)
	for range shownGroups {
		if len(calls) == 0 {
			return
		}
		first := calls[0]
		before := hang.Count(calls)
		others := ""
		calls = slices.DeleteFunc(calls, func(c hang.Call) bool {
			return c.Mode == first.Mode && slices.Equal(c.Stack, first.Stack)
		})
		if n := before - hang.Count(calls) - 1; n > 0 {
			others = ", and " + spell.Count(n) + " more like it"
		}
		p.Wrap(term.Plain, "  ", "goroutine %d %s %s (%s)%s",
			first.Goroutine, verb, spell.Duration(first.Nanos), first.Mode, others)
		printStack(p, first)
		if first.Ended {
			p.Line(term.Plain, "  and has ended")
		} else if first.Now != nil {
			p.Wrap(term.Plain, "  ", "%s", strings.TrimPrefix(first.Whereabouts(), ", "))
		}
	}
	if len(calls) > 0 {
		p.Line(term.Faint, "  and %s elsewhere", spell.Count(hang.Count(calls)))
	}
}

func printStack(p *term.Page, c hang.Call) {
	for _, site := range c.Stack[:min(len(c.Stack), max(shownFrames, c.OwnDepth()+2))] {
		p.Line(term.Faint, "      %s", spell.Site(site, term.Width-6))
	}
}
