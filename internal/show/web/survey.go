package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
)

const (
	maxLabelKeys = 3
	worstPerLock = 5
	maxSurveyed  = 4096 // classes
)

// A survey is the first pass: it finds what deserves detail.
type survey struct {
	labelKeys []string
	classes   map[string]*surveyed
}

type surveyed struct {
	spans int             // waits and holds
	worst []*explain.Wait // longest first, no two of one episode
}

func newSurvey() *survey {
	return &survey{classes: map[string]*surveyed{}}
}

func (s *survey) observer() query.Observer {
	return query.Observer{Wait: s.wait, Hold: func(h *blame.Hold) { s.note(h.Lock, &h.Goroutine) }}
}

func (s *survey) note(l *blame.Lock, g *blame.Goroutine) *surveyed {
	for _, label := range g.Labels {
		usable := label.Key != "" && !strings.Contains(label.Key, ",")
		if usable && len(s.labelKeys) < maxLabelKeys && !slices.Contains(s.labelKeys, label.Key) {
			s.labelKeys = append(s.labelKeys, label.Key)
		}
	}
	k := s.classes[l.Class.Name]
	if k == nil {
		k = new(surveyed)
		if len(s.classes) < maxSurveyed {
			s.classes[l.Class.Name] = k
		}
	}
	k.spans++
	return k
}

func (s *survey) wait(w *blame.Wait) {
	k := s.note(w.Lock, &w.Goroutine)
	length := w.Longest()
	if len(k.worst) == worstPerLock && length <= k.worst[worstPerLock-1].Nanos {
		return
	}
	// Everyone in one queue has a long wait, and one of them tells the story.
	instance := w.Lock.String()
	overlaps := func(o *explain.Wait) bool {
		return o.Start < w.End && w.Start < o.Start+o.Nanos && o.Instance == instance
	}
	if i := slices.IndexFunc(k.worst, overlaps); i >= 0 && k.worst[i].Nanos >= length {
		return
	}
	k.worst = append(slices.DeleteFunc(k.worst, overlaps), explain.NewWait(w))
	slices.SortStableFunc(k.worst, func(a, b *explain.Wait) int { return cmp.Compare(b.Nanos, a.Nanos) })
	k.worst = k.worst[:min(len(k.worst), worstPerLock)]
}
