package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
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

	Processes []string  `json:"processes"`
	Began     time.Time `json:"began,omitzero"` // time zero, if the trace knows the date

	// These are left out where they have nothing to say.
	Queued        int64          `json:"queue_wait_ns,omitempty"` // which Nanos leaves out
	QueuesThinned bool           `json:"queues_thinned,omitempty"`
	SleepsSampled bool           `json:"sleeps_sampled,omitempty"`
	CountsCut     bool           `json:"request_counts_estimated,omitempty"`
	Skipped       format.Skipped `json:"skipped,omitzero"`
	Unseen        int64          `json:"waits_without_release,omitempty"`
	Forgetful     bool           `json:"history_trimmed,omitempty"`
	Shed          []string       `json:"shed_locks,omitempty"` // classes that mode all gave up
	Portable      bool           `json:"portable,omitempty"`   // a recorder had to do with public API
	NoCauses      string         `json:"no_causes,omitempty"`  // why not, if they were asked for
	NoPaths       string         `json:"no_paths,omitempty"`   // likewise
	NoStages      string         `json:"no_stages,omitempty"`  // likewise

	Omissions format.Omissions `json:"omissions,omitempty"`

	SeesQueues bool `json:"-"`
}

// NewTotals converts t.
func NewTotals(t *query.Totals) Totals {
	out := Totals{
		Nanos:         t.Nanos,
		Waits:         query.Round(t.Waits),
		OpenWaits:     t.OpenWaits,
		Lost:          t.Lost,
		Truncated:     t.Truncated,
		Thinned:       t.Thinned,
		Imported:      t.Imported,
		Duration:      t.Duration(),
		ModeAll:       t.RecordedAll,
		MinWait:       t.MinWait,
		Runnable:      t.Runnable,
		Paused:        t.Paused,
		Processes:     []string{},
		Queued:        t.Queued,
		QueuesThinned: t.QueuesThinned,
		SleepsSampled: t.SleepsSampled,
		CountsCut:     t.CountsCut,
		Skipped:       t.Skipped,
		Unseen:        t.Unseen,
		Forgetful:     t.Forgetful,
		Omissions:     t.Omissions,
	}
	if t.WantsCauses && t.Nanos > 0 && t.RecordedCauses < t.Recorded {
		out.NoCauses = whyNoCauses(t)
	}
	if t.Origin > firstDate {
		out.Began = time.Unix(0, t.Origin).UTC()
	}
	out.SeesQueues = t.RecordedCauses > 0
	for _, p := range t.Processes {
		out.Processes = append(out.Processes, p.Label)
		out.Portable = out.Portable || swapped(p) && strings.Contains(p.Recorder, "direct locks false")
	}
	for _, s := range t.Shed {
		out.Shed = append(out.Shed, s.Lock.Class.Name)
	}
	slices.Sort(out.Shed)
	out.Shed = slices.Compact(out.Shed)
	return out
}

// An origin before firstDate is no date, but that of a trace written by hand.
const firstDate = int64(365 * 24 * time.Hour)

func swapped(p *blame.Process) bool { return strings.HasPrefix(p.Recorder, "swap") }

// WhyNoPaths says why the requests of a trace cannot be followed, or returns "" if they can.
func WhyNoPaths(t *query.Totals) string {
	if t.HasPaths() {
		return ""
	}
	why := "this trace is from an earlier lcttrace"
	if slices.ContainsFunc(t.Processes, swapped) {
		why = "a swapped build cannot follow requests"
	}
	return "No paths: " + why + ", so what requests waited for through other goroutines is not known. " +
		`Record with "lcttrace run" or "lcttrace build" to get them.`
}

// WhyNoStages says why a trace has no stages, or returns "" if it can have them.
func WhyNoStages(t *query.Totals) string {
	if t.RecordedGraph == t.Recorded {
		return ""
	}
	why := "this trace is from an earlier lcttrace"
	if slices.ContainsFunc(t.Processes, swapped) {
		why = "a swapped build sees only locks"
	}
	lead := "No stages"
	if t.RecordedGraph > 0 {
		lead = "No stages for a part"
	}
	return lead + ": " + why + `, so it cannot say whether something else would limit a fix.`
}

func whyNoCauses(t *query.Totals) string {
	why := "this trace is from an earlier lcttrace"
	switch {
	case t.Imported:
		why = "an execution trace was imported"
	case slices.ContainsFunc(t.Processes, swapped):
		why = "a swapped build cannot see what holders do"
	}
	lead := "No causes"
	if t.RecordedCauses > 0 {
		lead = "No causes for a part"
	}
	return lead + ": " + why + `. Record with "lcttrace run" or "lcttrace build" to get them.`
}

// consequences says what follows from each kind of omission.
var consequences = map[format.Omitted]string{
	format.OmittedRequests: "So this trace cannot say what waiting costs requests.",
	format.OmittedRoutes:   "So its requests are named by their method alone.",
	format.OmittedPools:    "So waits for those are missing from every figure.",
	format.OmittedSpans:    "So a request has a trace ID only if that came in a header.",
}

// Caveats returns what a reader must know before trusting the figures.
func (t *Totals) Caveats() []string {
	caveats := []string{}
	add := func(applies bool, parts ...string) {
		if applies {
			caveats = append(caveats, strings.Join(parts, " "))
		}
	}
	for _, o := range t.Omissions {
		add(true, "Not recorded:", o.String()+".", consequences[o.What])
	}
	add(t.Lost > 0,
		"Lost:", spell.Plural(t.Lost, "event"), "could not be written, so waiting is undercounted.")
	add(t.Truncated,
		"Truncated: the trace was cut short or has a gap, so some waiting may be missing.")
	add(t.Thinned,
		"Thinned: the busiest locks were sampled, so their short waits are estimates.",
		"Every wait over 1 ms is kept.")
	add(t.QueuesThinned,
		"Thinned: short waits in queues were sampled, so their figures are estimates.")
	add(t.SleepsSampled,
		"Short sleeps were sampled, so their times and counts are estimates.")
	add(t.CountsCut,
		"The quickest requests are counted about twice a second, so in this range their number is an estimate.")
	add(t.Unseen > 0,
		"Unknown holders: the trace lacks the release that ended", spell.Plural(t.Unseen, "wait")+".",
		"The recorder had lost track of the lock, or the waiter lost its CPU before it could queue.")
	add(t.Forgetful,
		"Unknown holders: some waits outlasted a million changes of hands, and the oldest",
		"of those were dropped to bound memory.")
	add(t.Shed != nil,
		"Too hot for mode all:", strings.Join(t.Shed, ", ")+".",
		"Waits are all there, but holds and lock order only up to when the recorder fell behind.")
	add(t.Portable,
		"Portable: the recorder did not know this Go's internals, or was built not to use them.",
		"It was slower, and recorded no labels.")
	add(t.MinWait > 0,
		"Waits shorter than", spell.Duration(t.MinWait), "were not recorded.")
	add(t.Imported,
		"Imported: an execution trace has no lock addresses and no waits that only spun.",
		"Locks are told apart by their call sites,",
		"and each wait is charged whole to the goroutine that ended it.")
	add(t.Skipped != format.Skipped{},
		"Newer: a later lcttrace wrote this trace.",
		fmt.Sprintf("This one skipped %s, %s and %s that it does not know.",
			spell.Plural(t.Skipped.Events, "event"),
			spell.Plural(t.Skipped.Fields, "field"),
			spell.Plural(t.Skipped.Tables, "table")))
	return caveats
}
