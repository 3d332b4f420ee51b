package explain

import (
	"math"

	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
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
func (g *Gain) IsWorthFixing() bool {
	return g.outcome != nil && (g.outcome.Worth == flow.Background || g.outcome.Worth == flow.Something)
}

// hasLongWaits reports whether a fix to a lock would end long waits, which nothing shows to be harmless.
func (g *Gain) hasLongWaits() bool {
	isHarmless := g.seesRequests || g.blocker() != nil || g.outcome.IsBeside()
	return g.longest >= flow.NoticedWait && g.outcome.Limit.Kind == flow.Lock && !isHarmless
}

// IsHung reports whether its waiters may wait for ever.
func (g *Gain) IsHung() bool { return g.isHung }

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
