package explain

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Gain is what would come of nobody waiting for a lock or a queue, if the work inside
// it remained. A Ratio of 0 says that the trace cannot support a figure.
type Gain struct {
	Ratio       float64 `json:"gain,omitempty"`        // of the requests in a second; without any, WaiterRatio
	WaiterRatio float64 `json:"waiter_gain,omitempty"` // of the work of the goroutines that wait for it
	Limit       string  `json:"next_limit,omitempty"`  // LoadLimit, CPULimit, a class or a stage's function

	// LimitedBy stands instead of Limit, if that class is to be fixed first, and has this one
	// as its next limit.
	LimitedBy string `json:"limited_by,omitempty"`

	// Latency is the part of the time of requests that passes through it.
	Latency float64 `json:"request_share,omitempty"`
	Request string  `json:"most_affected_request,omitempty"`
	Met     bool    `json:"load_is_met,omitempty"` // requests come from outside, and are kept up with

	worst, tail float64 // Latency for Request alone, and for its slowest
	ofRequests  int64   // their time that passes through it
	waited      int64   // for it, and behind those who did
	lost        float64 // of its waiters' time
	waiter      string  // the function that waited most
	owner       string  // the stage that the waiters work for, if they are short-lived; lost is then of its time
	longest     int64
	isByStage   bool // Limit is a stage

	byRequests bool // they say what it costs
	exact      bool // mode all has seen every lock that could be next
}

// The limits that are not a lock or a queue.
const (
	LoadLimit = "load"
	CPULimit  = "cpu"
)

// A fix is worth having if it passes any of these.
const (
	noGain         = 1.05 // of throughput
	backgroundGain = 1.2  // of work that no request waits for
	noticedShare   = 0.05 // of the time of a kind of request
	noticedTail    = 0.25 // of the time of its slowest
	noticedWait    = int64(50 * time.Millisecond)
)

// slowsRequests reports whether they would notice a fix.
func (g *Gain) slowsRequests() bool {
	return g.byRequests && (g.worst >= noticedShare || g.tail >= noticedTail || g.Ratio >= noGain)
}

// IsSlight reports whether a fix is known to gain nothing to speak of.
func (g *Gain) IsSlight() bool {
	if g.byRequests {
		return g.Ratio > 0 && !g.slowsRequests() && g.WaiterRatio < backgroundGain
	}
	return g.Ratio > 0 && g.Ratio < noGain && g.longest < noticedWait
}

// GainsNothing reports whether a fix is known to gain no throughput.
func (g *Gain) GainsNothing() bool { return g.Ratio > 0 && g.Ratio < noGain }

// presentLimit returns the class that leaves a fix no throughput to gain, or "".
func (g *Gain) presentLimit() string {
	if !g.GainsNothing() || g.Limit == LoadLimit || g.Limit == CPULimit {
		return ""
	}
	return cmp.Or(g.Limit, g.LimitedBy)
}

// Sentence says who suffers and what a fix would gain, as far as those are known.
func (g *Gain) Sentence() string {
	if cost, gain := g.Cost(), g.Promise(); cost != "" && gain != "" {
		return cost + " " + gain
	}
	return g.Cost() + g.Promise()
}

func percent(part float64) string { return spell.Percent(int64(1e6*part), 1e6) }

// Cost says who suffers, or returns "".
func (g *Gain) Cost() string {
	switch {
	case g.byRequests && g.ofRequests == 0:
		return "No request waits for it."
	case g.byRequests && g.tail >= g.worst+0.1:
		return fmt.Sprintf("That waiting is %s of the time of %s, and %s in the slowest 1%%.",
			percent(g.worst), g.Request, percent(g.tail))
	case g.byRequests:
		return fmt.Sprintf("That waiting is %s of the time of %s.", percent(g.worst), g.Request)
	case g.owner != "" && g.lost < noticedShare:
		return fmt.Sprintf("The waiters work for %s, which hardly has to wait for them.", symbol.Short(g.owner))
	case g.owner != "":
		return fmt.Sprintf("That waiting is %s of the time of %s.", percent(g.lost), symbol.Short(g.owner))
	case g.lost > 0:
		return fmt.Sprintf("The waiters, such as %s, lose %s of their time.", symbol.Short(g.waiter), percent(g.lost))
	default:
		return ""
	}
}

// Promise says what a fix would gain, or returns "" if that is not known.
func (g *Gain) Promise() string {
	about := "up to"
	if g.exact {
		about = "about"
	}
	waiters := ""
	if g.byRequests && !g.Met && g.WaiterRatio >= backgroundGain*g.Ratio {
		waiters = fmt.Sprintf(" Its own waiters would do %s %.1fx their work.", about, g.WaiterRatio)
	}
	switch {
	case g.Ratio == 0:
		return ""
	case g.byRequests && !g.slowsRequests() && !g.IsSlight():
		return fmt.Sprintf("A fix gains requests nothing, but its own waiters would do %s %.1fx their work.",
			about, g.WaiterRatio)
	case g.IsSlight() && (g.Limit == LoadLimit || g.byRequests):
		return "A fix gains nothing: the work hardly waits for it."
	case g.Met:
		return "The server keeps up with its requests, so a fix gains that latency and no throughput."
	case g.Ratio >= noGain:
		return fmt.Sprintf("A fix gains %s %.1fx the throughput, %s.%s", about, g.Ratio, g.until(), waiters)
	case g.IsSlight():
		return "A fix gains nothing: " + g.limitation() + " already."
	case !g.byRequests:
		return "A fix gains no throughput, but ends waits of up to " + spell.Duration(g.longest) + "."
	case g.Limit == LoadLimit:
		return "A fix gains at most that latency, and no throughput." + waiters
	default:
		return "A fix gains at most that latency, and no throughput: " + g.limitation() + " already."
	}
}

// until says what bounds the gain.
func (g *Gain) until() string {
	switch {
	case g.Limit != LoadLimit:
		return "until " + g.limitation()
	case g.byRequests:
		return "from the same clients"
	default:
		return "from the same goroutines"
	}
}

func (g *Gain) limitation() string {
	if g.Limit == CPULimit {
		return "the CPUs are full"
	}
	return symbol.Short(cmp.Or(g.Limit, g.LimitedBy)) + " is the limit"
}

// compare orders gains, the most worth having first. Without requests that is by
// throughput, as far as it differs by a tenth.
func (g *Gain) compare(other *Gain) int {
	if g.slowsRequests() && other.slowsRequests() {
		return cmp.Compare(other.ofRequests, g.ofRequests)
	}
	tenths := func(g *Gain) float64 { return math.Round(10 * max(g.WaiterRatio, 1)) }
	return cmp.Or(
		falseFirst(g.IsSlight(), other.IsSlight()),
		falseFirst(other.slowsRequests(), g.slowsRequests()),
		cmp.Compare(tenths(other), tenths(g)),
	)
}
