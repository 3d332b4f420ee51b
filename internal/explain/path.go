package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A PathRow is the time of requests that has one way to one root.
type PathRow struct {
	WaitsIn  string `json:"waits_in"` // where the request's own goroutine was asleep; "" if it is the root
	Lock     string `json:"lock"`     // the last on the way
	Cause    string `json:"cause"`    // these three are the root's aspects cause, cause-func and cause-line
	Function string `json:"function"`
	Line     string `json:"line"`
	Nanos    int64  `json:"ns"`

	Through string      `json:"through,omitempty"` // the function that waited for the lock, if not the request's own
	Holder  symbol.Site `json:"holder,omitzero"`   // the call that released it
	Place   symbol.Site `json:"place,omitzero"`    // the line of the program's that is nearest to the root
	Calls   string      `json:"calls,omitempty"`   // the function of the standard library that this calls
	IsEarly bool        `json:"before_handler,omitempty"`
}

var causeAspects = query.By("cause,cause-func,cause-line")

// unknownRow stands for the time of requests that have no sample.
var unknownRow = PathRow{Cause: symbol.Unknown, Function: symbol.Unknown, Line: symbol.Unknown}

// A rowCache remembers the rows of steps, since a row takes a while to spell. The zero rowCache is empty.
type rowCache struct {
	rows symbol.Interned[stepKey, PathRow]
}

const maxCachedRows = 1 << 14

// A stepKey has all of a step that its row depends on.
type stepKey struct {
	blame       *blame.Blame
	own, waiter *symbol.Stack
	class       *blame.Class
	isEarly     bool
}

func (c *rowCache) rowOf(step *blame.Step) *PathRow {
	key := stepKey{blame: step.Shares[0].Blame, own: step.Waiter.Stack, class: step.Lock.Class, isEarly: step.IsEarly}
	if len(step.Hops) > 0 {
		key.waiter = step.Hops[len(step.Hops)-1].Waiter.Stack
	}
	c.rows.Limit = maxCachedRows
	return c.rows.Get(key, func() *PathRow { return new(rowOf(step)) })
}

// otherRow stands for a step that the filter leaves out.
var otherRow = PathRow{Cause: query.Other, Function: query.Other, Line: query.Other}

// appendRows appends the row of each step of p.
func (c *rowCache) appendRows(stepRows []*PathRow, p *blame.Path) []*PathRow {
	for i := range p.Steps {
		row := &otherRow
		if p.Steps[i].Nanos > 0 {
			row = c.rowOf(&p.Steps[i])
		}
		stepRows = append(stepRows, row)
	}
	return stepRows
}

// rowOf returns the row of a step that has its share, without the time.
func rowOf(step *blame.Step) PathRow {
	b := step.Shares[0].Blame
	s := query.OfWait(&step.Wait, b)
	row := PathRow{
		Cause:    causeAspects[0].Value(&s),
		Function: causeAspects[1].Value(&s),
		Line:     causeAspects[2].Value(&s),
		IsEarly:  step.IsEarly,
	}
	places := []*symbol.Stack{b.Cause.Stack}
	if len(step.Hops) > 0 {
		last := step.Hops[len(step.Hops)-1]
		row.Lock = last.Lock.Class.Name
		if last.Waiter.State == blame.Held && last.Waiter.Stack.User != step.Waiter.Stack.User {
			row.Through = last.Waiter.Stack.Outside().Site.Name
		}
		if b.Holder.State == blame.Held {
			row.Holder = symbol.SiteOf(b.Holder.Stack)
			places = append(places, b.Holder.Stack)
		}
	}
	if own := step.Waiter.Stack; own.Site.Name != query.None {
		row.WaitsIn = own.Site.Name
		places = append(places, own)
	}
	if b.Cause.Cause != "" {
		row.Place, row.Calls = nearest(places)
	}
	return row
}

// nearest returns the first line of the program's that the stacks have, and what that calls in
// the standard library. If they have none, it returns the library's own line in the first.
func nearest(stacks []*symbol.Stack) (place symbol.Site, calls string) {
	for _, s := range stacks {
		if s.User.File == "" && strings.HasPrefix(s.User.Name, "(") || s.User.Origin >= symbol.Standard {
			continue
		}
		if callee, ok := s.Callee(s.User); ok && callee.Origin == symbol.Standard {
			calls = callee.Name
		}
		return s.User.Site(), calls
	}
	return stacks[0].Site.Site(), ""
}

// rows are amounts of time by row.
type rows map[PathRow]float64

// add adds time to a row. Beyond maxRows, a new one keeps only its lock and its cause.
func (r rows) add(row *PathRow, nanos float64) {
	if len(r) >= maxRows && r[*row] == 0 {
		row = &PathRow{Lock: row.Lock, Cause: row.Cause, Function: query.Other, Line: query.Other, IsEarly: row.IsEarly}
	}
	r[*row] += nanos
}

const maxRows = 2048

// scaled returns the rows, longest first, where whole stands for total. The rounding keeps
// their sum.
func (r rows) scaled(whole float64, total int64) []PathRow {
	list := []PathRow{}
	var running float64
	var given int64
	for _, row := range largestFirst(r, compareRows) {
		running += r[row]
		row.Nanos = min(query.Round(running/whole*float64(total)), total) - given
		given += row.Nanos
		if row.Nanos > 0 {
			list = append(list, row)
		}
	}
	slices.SortStableFunc(list, func(a, b PathRow) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return list
}

func compareRows(a, b PathRow) int {
	return cmp.Or(
		cmp.Compare(a.Lock, b.Lock), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.WaitsIn, b.WaitsIn), cmp.Compare(a.Through, b.Through), a.Holder.Compare(b.Holder),
		a.Place.Compare(b.Place), cmp.Compare(a.Calls, b.Calls), falseFirst(a.IsEarly, b.IsEarly),
	)
}

// A sampled is the steps of some paths.
type sampled struct {
	rows    rows
	classes map[string]float64 // the time that passes through each, at any hop
	nanos   float64            // before any filter
	idle    float64            // of that, waiting for something to happen
	samples float64
	steps   float64 // that had a sample of their own
}

// samplePace is the time between the samples of a request, at their slowest.
const samplePace = 6e6

func (s *sampled) add(p *blame.Path, stepRows []*PathRow) {
	if s.rows == nil {
		*s = sampled{rows: rows{}, classes: map[string]float64{}}
	}
	s.nanos += float64(p.Nanos)
	steps := max(1, min(float64(p.Sampled)/samplePace, float64(len(p.Steps))))
	s.steps += steps
	s.samples += max(steps, float64(p.Looks))
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Nanos == 0 {
			continue
		}
		s.rows.add(stepRows[i], float64(step.Nanos))
		if step.IsIdle {
			s.idle += float64(step.Nanos)
		}
		for j, hop := range step.Hops {
			isSame := func(h blame.Hop) bool { return h.Lock.Class.Name == hop.Lock.Class.Name }
			if !slices.ContainsFunc(step.Hops[:j], isSame) && len(s.classes) < maxClasses {
				s.classes[hop.Lock.Class.Name] += float64(step.Nanos)
			}
		}
	}
}

// absorb adds a part of other to s.
func (s *sampled) absorb(other *sampled, part float64) {
	if s.rows == nil {
		*s = sampled{rows: rows{}, classes: map[string]float64{}}
	}
	s.nanos += part * other.nanos
	s.idle += part * other.idle
	s.samples += part * other.samples
	s.steps += part * other.steps
	for row, nanos := range other.rows {
		s.rows[row] += part * nanos
	}
	for class, nanos := range other.classes {
		s.classes[class] += part * nanos
	}
}

// path returns the rows, scaled to the total time of the requests.
func (s *sampled) path(total int64) []PathRow {
	if s.nanos == 0 {
		return rows{unknownRow: 1}.scaled(1, total)
	}
	return s.rows.scaled(s.nanos, total)
}

// share returns the part of the time that passes through the class.
func (s *sampled) share(class string) float64 { return s.classes[class] / max(s.nanos, 1) }

// Margin returns by how many points a share from so many samples may be off, 19 times in 20.
// It is 0 if there are none, or enough.
func Margin(samples int64) int {
	if samples == 0 || samples >= fewSamples {
		return 0
	}
	return int(math.Ceil(98 / math.Sqrt(float64(samples))))
}

const (
	// fewSamples give a share to within 10 points or worse.
	fewSamples = 100

	// No share is printed from under handful samples.
	handful = 10
)

// IsEnough reports whether a share from so many samples may be printed.
func IsEnough(samples int64) bool { return samples >= handful }
