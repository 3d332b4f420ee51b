package explain

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Section is a critical section, known by the call that ends it.
type Section struct {
	Lock   string `json:"lock"`
	IsPool bool   `json:"pool,omitempty"`
	Charge
	First  int      `json:"first_line,omitempty"`     // of Source
	Source []string `json:"source,omitempty"`         // if it is at hand
	Cut    int      `json:"lines_left_out,omitempty"` // of a long one
	Lines  []Line   `json:"lines,omitempty"`          // of its function that caused waiting, in order

	// Elsewhere is the waiting that lines of other functions have caused, as when a helper ends the section.
	Elsewhere int64 `json:"elsewhere_ns,omitempty"`
}

// An Excerpter returns the source of the critical section that ends at a stack's
// site, and the number of its first line. If whole, it returns all of that function.
type Excerpter func(_ format.Process, _ *symbol.Stack, whole bool) (first int, lines []string)

// FindSource fills in the section's source, if it can be found. Of a long one it keeps the stretch that has caused
// most waiting, so the lines must have been spread.
func (s *Section) FindSource(excerpt Excerpter) {
	if s.File != "" {
		s.First, s.Source = excerpt(s.Process.Process, s.Stack, s.IsPool)
	}
	s.Cut = max(0, len(s.Source)-maxSource)
	if s.Cut == 0 {
		return
	}
	skipUpTo := func(last int) int { return min(max(0, last-s.First+1-maxSource), s.Cut) }
	skipped := skipUpTo(s.Line)
	for _, line := range s.Lines {
		if other := skipUpTo(line.Line + linesBelow); s.within(s.First+other) > s.within(s.First+skipped) {
			skipped = other
		}
	}
	s.First += skipped
	s.Source = s.Source[skipped:][:maxSource]
}

// within returns the waiting that the maxSource lines from first on have caused.
func (s *Section) within(first int) (nanos int64) {
	for _, line := range s.Lines {
		if first <= line.Line && line.Line < first+maxSource {
			nanos += line.Nanos
		}
	}
	return nanos
}

// linesBelow are shown after a costly line.
const linesBelow = 3

// maxSource is the most lines that are shown of one critical section.
const maxSource = 150

// A Line is the waiting that one line of a critical section caused, with all that it called.
type Line struct {
	Line  int         `json:"line"`
	Kind  blame.Cause `json:"cause"` // the main one
	Nanos int64       `json:"wait_ns"`
}

// A LineCollector spreads waiting over the lines of critical sections.
type LineCollector struct{ *query.Tree }

// NewLineCollector returns one that has seen nothing.
func NewLineCollector() LineCollector {
	causes := query.Joined(query.By("cause,cause-stack,via"))
	return LineCollector{query.NewTree(append(query.By("lock,holder,holder-line"), causes), query.Measure{})}
}

// Observer returns the observer that fills c, with the waits in queues too.
func (c LineCollector) Observer() query.Observer {
	return query.Observer{Aspects: c.Aspects, Wait: c.AddWait, Queue: c.AddWait}
}

// Spread fills in the lines of s.
func (c LineCollector) Spread(s *Section) {
	kinds := map[int]map[blame.Cause]int64{}
	holder := c.Root.Child(s.Lock).Child(s.Function)
	if !s.IsPool { // whose holders are whole functions
		holder = holder.Child(s.Function + " " + s.Place())
	}
	for _, leaf := range holder.Leaves() {
		if leaf.Example == nil {
			continue
		}
		b := leaf.Example.Blame
		line, kind := lineOf(b, s.Site)
		if line == 0 && b.Via == nil && b.Cause.Stack.Site.File != "" {
			s.Elsewhere += leaf.Nanos
		}
		if line == 0 {
			continue
		}
		if kinds[line] == nil {
			kinds[line] = map[blame.Cause]int64{}
		}
		kinds[line][kind] += leaf.Nanos
	}
	for number, amounts := range kinds {
		line := Line{Line: number, Kind: largestFirst(amounts, cmp.Compare)[0]}
		for _, nanos := range amounts {
			line.Nanos += nanos
		}
		s.Lines = append(s.Lines, line)
	}
	slices.SortFunc(s.Lines, func(a, b Line) int { return cmp.Compare(a.Line, b.Line) })
}

// lineOf returns the line of the holder's function that b's cause is under, or 0.
func lineOf(b *blame.Blame, holder symbol.Site) (int, blame.Cause) {
	if b.Via != nil || b.Cause.Cause == "" { // the stack is another goroutine's, or there is none
		return 0, ""
	}
	for _, f := range b.Cause.Stack.Frames {
		if f.Name == holder.Function && f.File == holder.File {
			return f.Line, b.Cause.Cause
		}
	}
	return 0, ""
}
