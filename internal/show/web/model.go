// Package web writes the interactive report: one HTML file that needs no network.
//
// The analysis runs twice. The first pass finds what matters: the worst locks
// and waits. The second fills a table of waiting by aspect and time,
// which the page filters and sums, and keeps the waits, the holds and the goroutines'
// states around the worst. "lcttrace view" makes a new model for each range that is
// chosen. Where the file would be too large, the smallest rows lose detail but never
// their nanoseconds, so every total still equals that of the report.
package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	maxModelBytes = 4_500_000
	maxLocks      = 100 // the rest are pooled
	shownFindings = 6
	shownCauses   = 3
)

// A model is what the page draws. Times are nanoseconds from the trace's start.
type model struct {
	explain.Totals
	Start    int64              `json:"start"`
	End      int64              `json:"end"`
	Wall     int64              `json:"wall"`
	Filter   string             `json:"filter"` // that the page was made with
	Served   bool               `json:"served"` // a server answers for any range
	Caveats  []string           `json:"caveats"`
	Omitted  []string           `json:"omitted"`
	Verdict  verdict.Verdict    `json:"verdict"`
	Blocked  []verdict.Blocked  `json:"blocked"`
	Findings []explain.Finding  `json:"findings"`
	Told     bool               `json:"told"`  // the verdict is the first of those
	Hangs    int                `json:"hangs"` // the first findings
	Cycles   []hang.Cycle       `json:"cycles"`
	Requests []kind             `json:"requests"`
	Sections []explain.Section  `json:"sections"`
	Locks    []lock             `json:"locks"` // and queues
	Episodes []*episode         `json:"episodes"`
	Moments  []*moment          `json:"moments"`
	Traced   []slow             `json:"traced"`
	Flow     picture            `json:"flow"`
	Snippets map[string]snippet `json:"snippets"` // by place

	// A wait is its lock, instance, goroutine, start, extent, length, weight, waiter and largest holder;
	// then its uncut length or 0, and 1 if it is open.
	// The weight is negative if the length does not depend on the extent.
	Waits   [][]float64 `json:"wait_list"`
	Sampled bool        `json:"sampled"` // that has only some of the short ones

	Bins    int      `json:"bins"`
	Aspects []string `json:"aspects"`
	Rows    []row    `json:"rows"`

	Texts  []string    `json:"texts"`
	Frames [][]textRef `json:"frames"` // function and place
	Stacks [][]int     `json:"stacks"` // frames, innermost first
}

// A lock is the waits on one class of lock or queue.
type lock struct {
	Name      string           `json:"name"`
	Queue     format.QueueKind `json:"queue,omitempty"`
	Spread    explain.Spread   `json:"spread"`
	Instances int              `json:"instances"`
	Gain      float64          `json:"gain,omitempty"`
	Sentence  string           `json:"sentence,omitempty"` // on the gain

	// These are of its main holder, as the terminal has them.
	Causes  []explain.Cause `json:"causes,omitempty"`
	Samples int64           `json:"samples,omitempty"`
	Margin  int             `json:"margin,omitempty"`
}

func newLock(l *explain.Lock) lock {
	out := lock{Name: spell.Clean(l.Name), Queue: l.Queue, Spread: l.Waits, Instances: l.Instances}
	out.Gain = l.Ratio
	out.Sentence = spell.Clean(l.Sentence())
	if len(l.Holders) > 0 {
		h := &l.Holders[explain.MainHolder(l.Holders)]
		out.Causes = h.MainCauses(shownCauses)
		out.Samples = h.Samples
		out.Margin = explain.Margin(h.Samples)
	}
	return out
}

// A row is the waiting that has one value for each aspect, and one set of stacks.
type row struct {
	Keys   []textRef   `json:"keys"`
	Stacks [4]stackRef `json:"stacks"` // waiter, holder, root, cause
	Cells  [][2]int64  `json:"cells"`  // bin, nanoseconds
}

// Options say what goes on the page.
type Options struct {
	Filter  query.Filter
	Excerpt explain.Excerpter // nil to leave the source out

	served  bool
	focus   string        // an instance that must have a timeline
	lead    ids.Goroutine // likewise, or 0
	process string        // of that goroutine, or ""
}

// omit says on the page what it lacks.
func (m *model) omit(format string, args ...any) {
	m.Omitted = append(m.Omitted, fmt.Sprintf(format, args...))
}

// encode returns the model of t as JSON of at most budget bytes, if that can be.
func encode(t query.Source, o Options, budget int) ([]byte, *query.Totals, error) {
	head, first, err := begin(t, o)
	if err != nil {
		return nil, nil, err
	}
	totals := first.totals
	steps := &query.Steps{Start: head.Start, Length: head.End - head.Start, Count: maxBins}
	ofWaiters, ofHolders := first.survey.labelAspects(head)
	table := newTable(steps, first, ofWaiters, ofHolders)
	waits := newWaitList(first.locks)
	timelines := newTimelines(first, o.focus)
	moments := newMoments(first, o)
	requests := &traced{keeper[slow]{room: maxTraced}}
	_, err = t.Analyze(o.Filter,
		table.observer(), waits.observer(), timelines.observer(), moments.observer(), requests.observer())
	if err != nil {
		return nil, nil, err
	}
	for detail := 0; ; detail++ {
		m := *head
		m.Omitted = slices.Clone(head.Omitted)
		m.Bins = max(minBins, maxBins>>detail)
		catalog := newCatalog()
		table.export(&m, catalog, detail)
		waits.export(&m, catalog, detail)
		timelines.export(&m, catalog, detail)
		moments.export(&m, catalog, detail)
		requests.export(&m, detail)
		catalog.export(&m)
		data, err := json.Marshal(&m)
		if err != nil || len(data) <= budget || maxRows>>detail == 0 {
			return data, totals, err
		}
	}
}

// A firstPass is what the second needs to know.
type firstPass struct {
	totals *query.Totals
	locks  []explain.Lock // that are not pooled
	survey *survey
	report *verdict.Report
}

// worstWaits returns those of a class, the worst first. In a hang that is one which has not ended.
func (p *firstPass) worstWaits(class string) []*explain.Wait {
	k := cmp.Or(p.survey.classes[class], new(surveyed))
	if k.open == nil || p.report.Verdict.Kind != verdict.Hang {
		return k.worst
	}
	ended := slices.DeleteFunc(slices.Clone(k.worst), func(w *explain.Wait) bool { return w.Open })
	return slices.Insert(ended, 0, k.open)
}

// putFirst moves the items that lead before the others, and keeps the order otherwise.
func putFirst[T any](items []T, leads func(T) bool) {
	rest := slices.DeleteFunc(slices.Clone(items), leads)
	first := slices.DeleteFunc(items, func(item T) bool { return !leads(item) })
	copy(items[len(first):], rest)
}

// begin makes the first pass, and the part of the model that needs no other.
func begin(t query.Source, o Options) (*model, *firstPass, error) {
	first := &firstPass{survey: newSurvey()}
	c := verdict.NewCollector()
	library := newLibrary(o.Excerpt)
	totals, err := t.Analyze(o.Filter, c.Observers(first.survey.observer(), library.observer())...)
	if err != nil {
		return nil, nil, err
	}
	overview := c.Report(totals, o.Filter)
	m := &model{
		Totals:   explain.NewTotals(totals),
		Start:    totals.Start,
		End:      max(totals.End, totals.Start+1),
		Wall:     overview.Wall,
		Filter:   spell.Clean(o.Filter.String()),
		Served:   o.served,
		Verdict:  overview.Verdict,
		Blocked:  overview.Blocked[:min(len(overview.Blocked), shownFindings)],
		Hangs:    min(overview.Hangs, shownFindings),
		Cycles:   overview.Hung.Cycles[:min(len(overview.Hung.Cycles), shownFindings)],
		Told:     overview.IsTold(0),
		Snippets: library.snippets,
		Omitted:  []string{},
		Locks:    []lock{},
	}
	m.Findings = findingsOf(overview)
	m.Flow = painter{overview, totals, library}.picture(m)
	m.Requests = kindsOf(overview, library, m)
	if len(m.Requests) > 0 {
		m.NoPaths = explain.WhyNoPaths(totals)
	}
	m.Caveats = m.Totals.Caveats()
	all := overview.All()
	isHang := overview.Verdict.Kind == verdict.Hang
	putFirst(all, func(l explain.Lock) bool { return isHang && l.OpenWaits > 0 })
	putFirst(all, func(l explain.Lock) bool { return l.Name == overview.Verdict.Lock })
	m.Sections = library.sections(all)
	first.report = overview
	first.totals = totals
	first.locks = all[:min(len(all), maxLocks)]
	for _, l := range first.locks {
		m.Locks = append(m.Locks, newLock(&l))
	}
	if pooled := len(all) - len(first.locks); pooled > 0 {
		m.Locks = append(m.Locks, lock{Name: query.Other})
		m.omit("%s with least waiting are pooled as %s.", spell.Plural(pooled, "lock"), query.Other)
	}
	return m, first, nil
}

// findingsOf returns those that the verdict tells, and of the others those that would gain anything.
func findingsOf(r *verdict.Report) []explain.Finding {
	findings := []explain.Finding{}
	for i, f := range r.Findings[:min(len(r.Findings), maxLocks)] {
		if i < r.Hangs || r.IsTold(i) || !r.Lock(f.Lock).IsSlight() {
			findings = append(findings, f)
		}
	}
	return findings
}
