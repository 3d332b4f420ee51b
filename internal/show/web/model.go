// Package web writes the interactive report: one HTML file that needs no network.
//
// The analysis runs twice. The first pass finds what matters: the worst locks
// and waits. The second fills a table of waiting by aspect and time,
// which the page filters and sums, and keeps every wait and hold around the worst
// episodes. Where the file would be too large, the smallest rows lose detail but
// never their nanoseconds, so every total still equals that of the report.
package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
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
	Sections []explain.Section `json:"sections"`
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

// A row is the waiting that has one value for each aspect, and one set of stacks.
type row struct {
	Keys   []textRef   `json:"keys"`
	Stacks [3]stackRef `json:"stacks"` // waiter, holder, root
	Cells  [][2]int64  `json:"cells"`  // bin, nanoseconds
}

// Options say what goes on the page.
type Options struct {
	Filter  query.Filter
	Excerpt explain.Excerpter // nil to leave the source out
}

// omit says on the page what it lacks.
func (m *model) omit(format string, args ...any) {
	m.Omitted = append(m.Omitted, fmt.Sprintf(format, args...))
}

// encode returns the model of t as JSON of at most budget bytes, if that can be.
func encode(t query.Source, o Options, budget int) ([]byte, *query.Totals, error) {
	waits := explain.NewCollector()
	s := newSurvey()
	totals, err := t.Analyze(o.Filter, waits.Observer(), s.observer())
	if err != nil {
		return nil, nil, err
	}
	overview := waits.Overview(totals)
	locks := overview.Locks[:min(len(overview.Locks), maxLocks)]
	steps := &query.Steps{Start: totals.Start, Length: max(totals.End-totals.Start, 1), Count: maxBins}
	table := newTable(steps, locks, s.labelKeys)
	lengths := newLengths(steps, locks, len(overview.Locks)-len(locks))
	timelines := newTimelines(totals, overview.Locks, s)
	if _, err := t.Analyze(o.Filter, table.observer(), lengths.observer(), timelines.observer()); err != nil {
		return nil, nil, err
	}
	head := model{
		Totals:   explain.NewTotals(totals),
		Start:    steps.Start,
		End:      steps.Start + steps.Length,
		Wall:     overview.Wall,
		Filtered: o.Filter.IsSet(),
		Findings: overview.Findings[:min(len(overview.Findings), maxLocks)],
		Sections: sections(overview.Locks, o.Excerpt),
		Omitted:  []string{},
	}
	head.Caveats = head.Totals.Caveats()
	for detail := 0; ; detail++ {
		m := head
		m.Bins = max(minBins, maxBins>>detail)
		catalog := newCatalog()
		table.export(&m, catalog, detail)
		lengths.export(&m)
		timelines.export(&m, catalog, detail)
		catalog.export(&m)
		data, err := json.Marshal(&m)
		if err != nil || len(data) <= budget || maxRows>>detail == 0 {
			return data, totals, err
		}
	}
}

// sections returns the source of the critical sections that caused most waiting.
func sections(locks []explain.Lock, excerpt explain.Excerpter) []explain.Section {
	var all []explain.Section
	for _, l := range locks {
		for _, h := range l.Holders {
			if h.File != "" && excerpt != nil {
				all = append(all, explain.Section{Lock: spell.Clean(l.Name), Charge: h})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b explain.Section) int { return cmp.Compare(b.Nanos, a.Nanos) })
	found := []explain.Section{}
	for _, s := range all[:min(len(all), maxSections)] {
		s.FindSource(excerpt)
		if s.Source != nil {
			found = append(found, s)
		}
	}
	return found
}
