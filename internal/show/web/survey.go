package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
)

const (
	maxLabelKeys = 8
	worstPerLock = 5
	maxSurveyed  = 4096 // classes
)

// A survey is the first pass: it finds what deserves detail.
type survey struct {
	labelKeys map[string]int64 // the waiting of the goroutines that have each
	classes   map[string]*surveyed
}

type surveyed struct {
	spans int             // waits and holds
	worst []*explain.Wait // longest first, no two of one episode
}

func newSurvey() *survey {
	return &survey{labelKeys: map[string]int64{}, classes: map[string]*surveyed{}}
}

func (s *survey) observer() query.Observer {
	hold := func(h *blame.Hold) { s.note(h.Lock, &h.Goroutine, h.End-h.Start) }
	return query.Observer{Wait: s.wait, Queue: s.wait, Hold: hold}
}

// worstKeys returns the keys of labels that have the most waiting, and says if there are more.
func (s *survey) worstKeys(m *model) []string {
	keys := slices.SortedFunc(maps.Keys(s.labelKeys), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.labelKeys[b], s.labelKeys[a]), cmp.Compare(a, b))
	})
	if len(keys) > maxLabelKeys {
		m.omit("Only the %d keys of labels with the most waiting can be grouped by.", maxLabelKeys)
	}
	return keys[:min(len(keys), maxLabelKeys)]
}

func (s *survey) note(l *blame.Lock, g *blame.Goroutine, nanos int64) *surveyed {
	for _, label := range g.Labels {
		if label.Key != "" && !strings.Contains(label.Key, ",") && len(s.labelKeys) < maxSurveyed {
			s.labelKeys[label.Key] += nanos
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
	k := s.note(w.Lock, &w.Goroutine, w.Nanos)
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
