package web

import (
	"cmp"
	"slices"
	"sort"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
)

// maxStalls bounds the stalls that have findings of their own.
const maxStalls = 16

// A stall is a stretch of waiting with none just before or after it. A saved page cannot
// analyse a range, but one that a user drags is often just that.
type stall struct {
	Start    int64             `json:"start"`
	End      int64             `json:"end"`
	Nanos    int64             `json:"wait_ns"`
	Findings []explain.Finding `json:"findings"`

	collector *explain.Collector
	observer  query.Observer
}

// stallFinder is a part of the first pass. The waits come in order of their ends.
type stallFinder struct{ stalls []*stall }

func (f *stallFinder) add(w *blame.Wait) {
	s := &stall{Start: w.Start, End: w.End, Nanos: w.Nanos}
	for n := len(f.stalls); n > 0 && f.stalls[n-1].End >= s.Start; n-- {
		s.Start = min(s.Start, f.stalls[n-1].Start)
		s.End = max(s.End, f.stalls[n-1].End)
		s.Nanos += f.stalls[n-1].Nanos
		f.stalls = f.stalls[:n-1]
	}
	f.stalls = append(f.stalls, s)
	if len(f.stalls) > 64*maxStalls {
		f.keepLargest()
	}
}

func (f *stallFinder) keepLargest() {
	slices.SortStableFunc(f.stalls, func(a, b *stall) int { return cmp.Compare(b.Nanos, a.Nanos) })
	f.stalls = f.stalls[:min(len(f.stalls), maxStalls)]
	slices.SortFunc(f.stalls, func(a, b *stall) int { return cmp.Compare(a.Start, b.Start) })
}

// observer is a part of the second pass. It gives each stall its own waits and holds.
func (f *stallFinder) observer() query.Observer {
	f.keepLargest()
	for _, s := range f.stalls {
		s.collector = explain.NewCollector()
		s.observer = s.collector.Observer()
	}
	return query.Observer{
		Wait: func(w *blame.Wait) {
			if s := f.at(w.End); s != nil && s.Start <= w.Start {
				s.observer.Wait(w)
			}
		},
		Hold: func(h *blame.Hold) {
			if s := f.at(h.End); s != nil {
				s.observer.Hold(h)
			}
		},
	}
}

func (f *stallFinder) at(time int64) *stall {
	i := sort.Search(len(f.stalls), func(i int) bool { return f.stalls[i].End >= time })
	if i == len(f.stalls) || f.stalls[i].Start > time {
		return nil
	}
	return f.stalls[i]
}

// list returns the stalls with their findings.
func (f *stallFinder) list(whole *query.Totals) []*stall {
	for _, s := range f.stalls {
		t := *whole
		t.Start = s.Start
		t.End = s.End
		t.Nanos = s.Nanos
		t.Queued = 0
		findings := s.collector.Overview(&t).Findings
		s.Findings = findings[:min(len(findings), shownFindings)]
	}
	return append([]*stall{}, f.stalls...)
}
