// Package explain sums up a query lock by lock, and says what to change.
//
// Its types are the JSON that the commands print, so their fields are released.
package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Spread is a distribution of durations.
type Spread struct {
	Count int64 `json:"count"`
	Sum   int64 `json:"sum_ns"`
	P50   int64 `json:"p50_ns"`
	P99   int64 `json:"p99_ns"`
	Max   int64 `json:"max_ns"`
}

// NewSpread sums up h.
func NewSpread(h *query.Histogram) Spread {
	return Spread{
		Count: query.Round(h.Count),
		Sum:   query.Round(h.Sum),
		P50:   h.Quantile(0.5),
		P99:   h.Quantile(0.99),
		Max:   h.Max,
	}
}

// A Charge is the waiting that one site caused or suffered.
type Charge struct {
	symbol.Site
	Nanos int64 `json:"wait_ns"`

	// These are for a lock's holders and waiters, where they are known.
	Via      *symbol.Site `json:"via,omitempty"` // the main caller in the main module, if the site is not
	ViaNanos int64        `json:"via_wait_ns,omitempty"`
	Callers  []Charge     `json:"callers,omitempty"`       // largest first, if the site only ends what they began
	Causes   []Cause      `json:"causes,omitempty"`        // largest first
	Samples  int64        `json:"cause_samples,omitempty"` // from which those were told

	// The state of the lock, one stack that has this site, and its process.
	State   blame.State    `json:"-"`
	Stack   *symbol.Stack  `json:"-"`
	Process *blame.Process `json:"-"`
}

func newCharge(c *blame.Caller, p *blame.Process, nanos int64) Charge {
	return Charge{Site: symbol.SiteOf(c.Stack), Nanos: nanos, State: c.State, Stack: c.Stack, Process: p}
}

func sortCharges(charges []Charge) {
	slices.SortFunc(charges, func(a, b Charge) int {
		return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), a.Compare(b.Site))
	})
}

// MainHolder returns the index of the main holder in a list that is largest first
// and not empty. That is the code that is charged most, however much is hand-off.
// Only where no code is charged is it the largest of the rest.
func MainHolder(holders []Charge) int {
	return max(0, slices.IndexFunc(holders, func(c Charge) bool { return c.State == blame.Held }))
}

// A Lock is the waiting on one class.
type Lock struct {
	Name      string   `json:"lock"`
	Nanos     int64    `json:"wait_ns"`
	Wall      int64    `json:"wall_ns"` // with at least one waiter
	Waits     Spread   `json:"wait"`
	OpenWaits int      `json:"open_waits"`
	Instances int      `json:"instances"` // that had waiters; a lower bound beyond thousands
	Holders   []Charge `json:"holders"`   // largest first, like Waiters
	Waiters   []Charge `json:"waiters"`
	Gain

	Queue   format.QueueKind `json:"-"` // if it stands for a Queue
	Unnamed bool             `json:"-"` // its class is only the name of a function
}

// A Wait is one wait and its holders.
type Wait struct {
	Lock      string        `json:"lock"`
	Instance  string        `json:"instance"`
	Mode      string        `json:"mode"`
	Goroutine ids.Goroutine `json:"goroutine"`
	Start     int64         `json:"start_ns"`
	Nanos     int64         `json:"wait_ns"`
	Uncut     int64         `json:"uncut_ns,omitempty"` // its whole length, if the range has cut it
	Time      time.Time     `json:"time,omitzero"`      // Start, on the clock
	Open      bool          `json:"open"`
	Waiter    symbol.Site   `json:"waiter"`
	Holders   []Charge      `json:"holders"` // largest first
	Process   string        `json:"-"`
}

// NewWait describes w. A thinned wait is described as one of those it stands for.
func NewWait(w *blame.Wait) *Wait {
	return &Wait{
		Lock:      w.Lock.Class.Name,
		Instance:  w.Lock.String(),
		Mode:      query.ModeName(w.Read),
		Goroutine: w.Goroutine.ID,
		Start:     w.Start,
		Nanos:     w.Longest(),
		Uncut:     w.Uncut(),
		Open:      w.Open,
		Waiter:    symbol.SiteOf(w.Waiter.Stack),
		Holders:   HoldersOf(w),
		Process:   w.Lock.Process.Label,
	}
}

// HoldersOf returns the holders of one wait, largest first.
func HoldersOf(w *blame.Wait) []Charge {
	holders := []Charge{}
	places := map[symbol.Site]int{}
	scale := float64(w.Longest()) / float64(w.Nanos)
	for _, s := range w.Shares {
		c := newCharge(s.Holder, w.Lock.Process, query.Round(float64(s.Nanos)*scale))
		if i, known := places[c.Site]; known {
			holders[i].Nanos += c.Nanos
		} else if c.Nanos > 0 {
			places[c.Site] = len(holders)
			holders = append(holders, c)
		}
	}
	sortCharges(holders)
	return holders
}

// An Overview is the default report.
type Overview struct {
	Wall     int64     `json:"wall_ns"` // with at least one waiter
	Locks    []Lock    `json:"locks"`   // largest first
	Queues   []Queue   `json:"queues"`  // likewise
	Stages   []Stage   `json:"stages"`  // busiest first
	Worst    *Wait     `json:"worst_wait"`
	Findings []Finding `json:"findings"`

	Holds     []LockUsage `json:"holds,omitempty"` // in mode all
	Requests  []Request   `json:"-"`
	Computing []Call      `json:"-"` // the calls that take the CPUs most, and their time on them
	Model     *flow.Model `json:"-"`

	hasFigures bool
}

// Prospect returns e, which is of the overview's model, as far as the trace supports it.
func (o *Overview) Prospect(e *flow.Effect) Prospect {
	return Prospect{Effect: e, hasFigure: o.hasFigures}
}

// Matters reports whether l has waiting to speak of, which is not known to be harmless.
func (l *Lock) Matters(t *query.Totals) bool {
	return !isNegligible(l.Wall, l.Waits.Max, t) && !l.IsSlight() && !IsHarness(l.Name)
}

// isNegligible reports whether waiting is, that has gone on for wall, and whose longest wait is given.
func isNegligible(wall, longest int64, t *query.Totals) bool {
	return !atLeast(wall, negligibleWall, t.Duration()) && longest < flow.LongWait
}
