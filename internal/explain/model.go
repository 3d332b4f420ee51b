// Package explain sums up an analysis lock by lock, and says what to change.
//
// Its types are the JSON that the commands print, so their fields are released.
package explain

import (
	"math"
	"strconv"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// Totals head every JSON document.
type Totals struct {
	Nanos     int64 `json:"total_wait_ns"`
	Waits     int64 `json:"waits"`
	OpenWaits int   `json:"open_waits"`
	Lost      int64 `json:"lost_events"`
	Truncated bool  `json:"truncated"`
	Thinned   bool  `json:"thinned"`
	Imported  bool  `json:"imported"`
	Duration  int64 `json:"duration_ns"`
	ModeAll   int64 `json:"mode_all_ns"`
	MinWait   int64 `json:"min_wait_ns"`
	Runnable  int64 `json:"runnable_ns"`
	Paused    int64 `json:"paused_ns"`

	Processes []string `json:"processes"`
}

// NewTotals converts t.
func NewTotals(t *blame.Totals) Totals {
	out := Totals{
		Nanos: t.Nanos, Waits: Round(t.Waits), OpenWaits: t.OpenWaits, Lost: t.Lost, Truncated: t.Truncated, Thinned: t.Thinned,
		Imported: t.Imported, Duration: t.Duration(), ModeAll: t.RecordedAll, MinWait: t.MinWait, Runnable: t.Runnable, Paused: t.Paused,
		Processes: []string{},
	}
	for _, p := range t.Processes {
		out.Processes = append(out.Processes, p.Label)
	}
	return out
}

// Caveats returns what a reader must know before trusting the figures.
func (t *Totals) Caveats() []string {
	caveats := []string{}
	add := func(applies bool, text string) {
		if applies {
			caveats = append(caveats, text)
		}
	}
	add(t.Lost > 0, "Lost: "+term.Plural(t.Lost, "event")+" could not be written, so waiting is undercounted.")
	add(t.Truncated, "Truncated: the trace was cut short or has a gap, so some waiting may be missing.")
	add(t.Thinned, "Thinned: the busiest locks were sampled, so their short waits are estimates. Every wait over 1 ms is kept.")
	add(t.MinWait > 0, "Waits shorter than "+term.Duration(t.MinWait)+" were not recorded.")
	add(t.Imported, "Imported: an execution trace has no lock addresses and no waits that only spun. "+
		"Locks are told apart by their call sites, and each wait is charged whole to the goroutine that ended it.")
	return caveats
}

// Round makes a whole number of a count that thinning has weighted.
func Round(count float64) int64 { return int64(math.Round(min(count, 1<<62))) }

// A Site is a line of code, or a name such as "(handoff)".
type Site struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// SiteOf returns the site of a stack, which may be nil.
func SiteOf(s *blame.Stack) Site {
	if s == nil {
		return Site{Function: blame.Unknown}
	}
	return siteOf(s.Site)
}

func siteOf(f blame.Frame) Site { return Site{f.Name, f.File, f.Line} }

// Calls returns the frames of a stack, which may be nil, innermost first.
func Calls(s *blame.Stack) []Site {
	calls := []Site{}
	if s != nil {
		for _, f := range s.Frames {
			if f.Name != "runtime.main" {
				calls = append(calls, siteOf(f))
			}
		}
	}
	return calls
}

// Fit spells the site for a terminal.
func (s Site) Fit(width int) string {
	if s.File == "" {
		return term.Call(s.Function, "", width)
	}
	return term.Call(s.Function, s.File+":"+strconv.Itoa(s.Line), width)
}

// A Spread is a distribution of durations.
type Spread struct {
	Count int64 `json:"count"`
	Sum   int64 `json:"sum_ns"`
	P50   int64 `json:"p50_ns"`
	P99   int64 `json:"p99_ns"`
	Max   int64 `json:"max_ns"`
}

// NewSpread sums up h.
func NewSpread(h *blame.Histogram) Spread {
	return Spread{Round(h.Count), Round(h.Sum), h.Quantile(0.5), h.Quantile(0.99), h.Max}
}

// A Charge is the waiting that one site caused or suffered.
type Charge struct {
	Site
	Nanos int64 `json:"wait_ns"`

	// One stack that has this site, and its process.
	Stack   *blame.Stack   `json:"-"`
	Process *blame.Process `json:"-"`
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

	Histogram *blame.Histogram `json:"-"`
}

// A Wait is one wait and its holders.
type Wait struct {
	Lock      string   `json:"lock"`
	Instance  string   `json:"instance"`
	Mode      string   `json:"mode"`
	Goroutine uint64   `json:"goroutine"`
	Start     int64    `json:"start_ns"`
	Nanos     int64    `json:"wait_ns"`
	Open      bool     `json:"open"`
	Waiter    Site     `json:"waiter"`
	Holders   []Charge `json:"holders"`
}

// An Overview is the default report.
type Overview struct {
	Wall     int64     `json:"wall_ns"` // with at least one waiter
	Locks    []Lock    `json:"locks"`   // largest first
	Worst    *Wait     `json:"worst_wait"`
	Findings []Finding `json:"findings"`
}
