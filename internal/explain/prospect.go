package explain

import (
	"cmp"
	"fmt"

	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Prospect is an effect, as far as the trace supports it.
type Prospect struct {
	*flow.Effect
	hasFigure, exact bool
}

// Speedup returns the gain, or 0 if that is not known.
func (p Prospect) Speedup() float64 {
	if !p.hasFigure {
		return 0
	}
	return figure(p.Effect)
}

// FlowName returns the name of a flow for a sentence.
func FlowName(f *flow.Flow) string {
	if f.Requests != nil {
		return f.Name
	}
	return symbol.Short(cmp.Or(f.Group.Callee, f.Name, symbol.Unknown))
}

// Percent spells a part of one.
func Percent(part float64) string { return spell.Percent(int64(1e6*part), 1e6) }

// Cost says who waits, and for how much of their time. what is what they wait for.
func (p Prospect) Cost(what string) string {
	text := fmt.Sprintf("%s spends %s of its time waiting for %s", FlowName(p.Flow), Percent(p.Share), what)
	if p.IsWoken {
		text += ", mostly for a CPU after it has been woken"
	}
	if p.Tail >= p.Share+0.1 {
		text += fmt.Sprintf(", and its slowest 1%% spend %s", Percent(p.Tail))
	}
	return text + "."
}

// boundless is a gain so high that something which the trace does not show will come first.
const boundless = 50

// Promise says what a change would gain, which is named as the subject of a sentence. It returns "" if that is not
// known.
func (p Prospect) Promise(change string) string {
	figure := fmt.Sprintf("up to %.1fx", p.Speedup())
	if p.exact {
		figure = fmt.Sprintf("about %.1fx", p.Speedup())
	}
	until := ""
	if p.Unseen != "" && !p.exact {
		until = ", or far less if all the work needs the same " + p.Unseen
	} else if p.Next != nil {
		until = ", until " + p.limitation()
	}
	switch {
	case p.Speedup() == 0:
		return ""
	case p.Speedup() < flow.NoGain && p.Next != nil:
		return p.inVain(change)
	case p.Speedup() < flow.NoGain:
		return change + " gains nothing to speak of."
	case p.Speedup() >= boundless && p.Unseen == "":
		return change + " gains more than this trace can tell: nothing else is near its limit."
	case p.Flow.Requests != nil:
		return fmt.Sprintf("%s cuts that, and serves %s the requests if more come%s.", change, figure, until)
	default:
		return fmt.Sprintf("%s gains %s the throughput%s.", change, figure, until)
	}
}

func (p Prospect) inVain(change string) string {
	if p.Next.Class != nil || p.Next.Kind == p.Limit.Kind {
		return change + " gains nothing alone: " + p.limitation() + " too."
	}
	return change + " gains nothing: " + p.limitation() + "."
}

func (p Prospect) limitation() string {
	switch next := p.Next; next.Kind {
	case flow.CPUs:
		return "the CPUs are full"
	case flow.Stage:
		return StageName(next.Stage) + " is the limit"
	default:
		return next.Name + " is the limit"
	}
}
