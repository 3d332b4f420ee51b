package explain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Gain is what would come of nobody waiting for a lock or a queue, if the work inside
// it remained. A Ratio of 0 says that the trace cannot support a figure.
type Gain struct {
	Ratio       float64 `json:"gain,omitempty"`        // of the program's real work that it holds up most
	WaiterRatio float64 `json:"waiter_gain,omitempty"` // of the work of the goroutines that wait for it
	Limit       string  `json:"next_limit,omitempty"`  // LoadLimit, CPULimit, a class or a stage's function

	// LimitedBy stands instead of Limit, if that class is to be fixed first, and has this one
	// as its next limit.
	LimitedBy string `json:"limited_by,omitempty"`

	// Latency is the part of the time of Request that passes through it.
	Latency float64 `json:"request_share,omitempty"`
	Request string  `json:"most_affected_request,omitempty"`

	outcome      *flow.Outcome // nil if no flow was seen to wait for it
	longest      int64         // wait
	isHung       bool
	isHarmless   bool // there is no outcome, and the trace would have shown one
	hasFigure    bool
	exact        bool // mode all has seen every lock that could be next
	seesRequests bool // they are the real work, and all that they wait for is known
}

// The limits that are not a lock, a queue or a stage.
const (
	LoadLimit = "load"
	CPULimit  = "cpu"
)

// IsWorthFixing reports whether a flow would gain by a fix.
func (g *Gain) IsWorthFixing() bool { return g.outcome != nil && g.outcome.Worth >= flow.Background }

// hasLongWaits reports whether a fix to a lock would end long waits, which nothing shows to be harmless.
func (g *Gain) hasLongWaits() bool {
	return g.longest >= flow.NoticedWait && !g.seesRequests && g.blocker() == nil && g.outcome.Limit.Kind == flow.Lock
}

// IsSlight reports whether a fix is known to gain nothing to speak of.
func (g *Gain) IsSlight() bool {
	return g.isHarmless || g.outcome != nil && !g.IsWorthFixing() && !g.hasLongWaits() && !g.isHung
}

// blocker returns the limit that leaves a fix nothing to gain, or nil.
func (g *Gain) blocker() *flow.Limit {
	if g.outcome == nil || g.outcome.Worth != flow.Blocked {
		return nil
	}
	return g.outcome.Next
}

// rank orders gains, the most worth having first.
func (g *Gain) rank() int {
	if g.outcome == nil {
		return math.MaxInt
	}
	return g.outcome.Rank
}

// Prospect returns the effect of a fix that counts most. It has no Effect if there is none.
func (g *Gain) Prospect() Prospect {
	if g.outcome == nil {
		return Prospect{}
	}
	return Prospect{g.outcome.Effect, g.hasFigure, g.exact}
}

// Sentence says who suffers and what a fix would gain, as far as those are known.
func (g *Gain) Sentence() string { return spell.Sentences(g.Cost(), g.Promise()) }

// Cost says who suffers, or returns "".
func (g *Gain) Cost() string {
	o := g.outcome
	switch {
	case o == nil:
		return ""
	case o.Flow.IsMain || !g.seesRequests:
		return g.Prospect().Cost("it")
	case o.OnMain == nil:
		return spell.Sentences("No request was seen to wait for it.", g.Prospect().Cost("it"))
	default:
		return spell.Sentences("Requests hardly wait for it.", g.Prospect().Cost("it"))
	}
}

// Promise says what a fix would gain, or returns "" if that is not known.
func (g *Gain) Promise() string {
	p := g.Prospect()
	switch {
	case p.Speedup() == 0:
		return ""
	case p.Limit.Kind == flow.Backlog:
		return p.Promise("A faster receiver")
	case g.blocker() != nil:
		return p.inVain("A fix")
	case g.IsSlight():
		return "A fix gains nothing to speak of."
	case p.Speedup() >= flow.NoGain:
		return p.Promise("A fix")
	case g.IsWorthFixing():
		return "A fix gains that latency, and no throughput."
	default:
		return "A fix gains no throughput, but ends waits of up to " + spell.Duration(g.longest) + "."
	}
}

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
