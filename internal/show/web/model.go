// Package web writes the interactive report: one HTML file that needs no network.
//
// The analysis runs twice. The first pass finds what matters: the worst locks,
// instances and waits. The second fills a table of waiting by aspect and time,
// which the page filters and sums, and keeps every wait and hold around the worst
// episodes. Where the file would be too large, the smallest rows lose detail but
// never their nanoseconds, so every total still equals that of the report.
package web

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

const (
	maxModelBytes = 4_500_000
	maxLocks      = 100 // the rest are pooled
	maxSections   = 20
)

// A model is what the page draws. Times are nanoseconds from the trace's start.
type model struct {
	explain.Totals
	Start    int64             `json:"start"`
	End      int64             `json:"end"`
	Wall     int64             `json:"wall"`
	Filtered bool              `json:"filtered"`
	Caveats  []string          `json:"caveats"`
	Omitted  []string          `json:"omitted"`
	Findings []explain.Finding `json:"findings"`
	Sections []report.Section  `json:"sections"`
	Locks    []lock            `json:"locks"`
	Worst    []worst           `json:"worst"`
	Episodes []*episode        `json:"episodes"`

	Bins    int      `json:"bins"`
	Aspects []string `json:"aspects"`
	Rows    []row    `json:"rows"`

	Texts  []string    `json:"texts"`
	Frames [][]textRef `json:"frames"` // function and place
	Stacks [][]int     `json:"stacks"` // frames, innermost first
}

// A lock is the waits on one class.
type lock struct {
	Name      string         `json:"name"`
	Spread    explain.Spread `json:"spread"`
	Instances int            `json:"instances"`
	Waits     [][4]int64     `json:"waits"` // bin, log2 of the length, count, longest
}

// A row is the waiting that has one value for each aspect, and one set of stacks.
type row struct {
	Keys   []textRef   `json:"keys"`
	Stacks [3]stackRef `json:"stacks"` // waiter, holder, root
	Cells  [][2]int64  `json:"cells"`  // bin, nanoseconds
}

// Options say what goes on the page.
type Options struct {
	Filter  blame.Filter
	Excerpt report.Excerpter // nil to leave the source out
}

// encode returns the model of t as JSON of at most budget bytes, if that can be.
func encode(t report.Trace, o Options, budget int) ([]byte, *blame.Totals, error) {
	var waits explain.Collector
	s := newSurvey()
	totals, err := t.Analyze(o.Filter, waits.Observer(), s.observer())
	if err != nil {
		return nil, nil, err
	}
	summary := waits.Overview(totals)
	table, scenes := newTable(totals, summary.Locks, s), newScenes(totals, summary.Locks, s)
	if _, err := t.Analyze(o.Filter, table.observer(), scenes.observer()); err != nil {
		return nil, nil, err
	}
	head := model{
		Totals: explain.NewTotals(totals), Start: totals.Start, End: max(totals.End, totals.Start+1), Wall: summary.Wall,
		Filtered: o.Filter.IsSet(), Findings: summary.Findings[:min(len(summary.Findings), maxLocks)],
		Sections: sections(summary.Locks, o.Excerpt), Omitted: []string{},
	}
	head.Caveats = head.Totals.Caveats()
	for detail := 0; ; detail++ {
		m, names := head, newNames()
		table.export(&m, names, detail)
		scenes.export(&m, names, detail)
		m.Texts, m.Frames, m.Stacks = names.texts, names.frames, names.stacks
		data, err := json.Marshal(&m)
		if err != nil || len(data) <= budget || maxRows>>detail == 0 {
			return data, totals, err
		}
	}
}

// sections returns the source of the critical sections that caused most waiting.
func sections(locks []explain.Lock, excerpt report.Excerpter) []report.Section {
	var all []report.Section
	for _, l := range locks {
		for _, h := range l.Holders {
			if h.File != "" && excerpt != nil {
				all = append(all, report.Section{Lock: term.Clean(l.Name), Charge: h})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b report.Section) int { return cmp.Compare(b.Nanos, a.Nanos) })
	found := []report.Section{}
	for _, s := range all[:min(len(all), maxSections)] {
		if s.First, s.Source = excerpt(s.Charge); s.Source != nil {
			found = append(found, s)
		}
	}
	return found
}
