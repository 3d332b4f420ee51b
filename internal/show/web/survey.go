package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
)

const (
	maxLabelKeys = 8
	maxValues    = 64 // of a label, and instances
	worstPerLock = 5
	maxSurveyed  = 4096 // classes, and values of one ranking
)

// A survey is the first pass: it finds what deserves detail.
type survey struct {
	labelKeys ranking[string] // by the waiting that the goroutines with each have had, or caused
	labels    map[string]*labelValues
	instances ranking[instance]
	classes   map[string]*surveyed
}

// labelValues are those of one key. A holder that keeps the rest waiting may never wait itself.
type labelValues struct{ waiters, holders ranking[string] }

type surveyed struct {
	open  *explain.Wait   // the longest that has not ended, or nil
	spans int             // waits and holds
	worst []*explain.Wait // longest first, no two of one episode
}

// An instance is a lock's identity in both passes.
type instance struct {
	process string
	object  ids.Object
}

func instanceOf(l *blame.Lock) instance { return instance{l.Process.Label, l.Object} }

func compareInstances(a, b instance) int {
	return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.object, b.object))
}

// A ranking has the time of those values that have most.
type ranking[V comparable] map[V]int64

func (r ranking[V]) add(value V, nanos int64) {
	r[value] += nanos
	if len(r) > maxSurveyed {
		median := slices.Sorted(maps.Values(r))[len(r)/2]
		maps.DeleteFunc(r, func(_ V, nanos int64) bool { return nanos <= median })
	}
}

// worst returns up to n values, the worst first. compare orders those that are equal.
func (r ranking[V]) worst(n int, compare func(a, b V) int) []V {
	values := slices.SortedFunc(maps.Keys(r),
		func(a, b V) int { return cmp.Or(cmp.Compare(r[b], r[a]), compare(a, b)) })
	return values[:min(len(values), n)]
}

func setOf[V comparable](values []V) map[V]bool {
	set := map[V]bool{}
	for _, v := range values {
		set[v] = true
	}
	return set
}

func newSurvey() *survey {
	return &survey{ranking[string]{}, map[string]*labelValues{}, ranking[instance]{}, map[string]*surveyed{}}
}

func (s *survey) observer() query.Observer {
	return query.Observer{Wait: s.wait, Queue: s.wait, Hold: s.hold, Loan: s.hold}
}

// labelAspects returns those of the labels that have most waiting, and says what it leaves out.
func (s *survey) labelAspects(m *model) (ofWaiters, ofHolders []query.Aspect) {
	if len(s.labelKeys) > maxLabelKeys {
		m.omit("Only the %d keys of labels with the most waiting can be grouped by.", maxLabelKeys)
	}
	isPooled := len(s.instances) > maxValues
	for _, key := range s.labelKeys.worst(maxLabelKeys, cmp.Compare) {
		waiters, holders := s.labels[key].waiters, s.labels[key].holders
		values := setOf(slices.Concat(waiters.worst(maxValues, cmp.Compare), holders.worst(maxValues, cmp.Compare)))
		isPooled = isPooled || max(len(waiters), len(holders)) > maxValues
		ofWaiters = append(ofWaiters, query.By("waiter-label:" + key)[0].Only(values))
		ofHolders = append(ofHolders, query.By("holder-label:" + key)[0].Only(values))
	}
	if isPooled {
		m.omit("Of instances, and of the labels of waiters and of holders, all but the %d worst are %s.",
			maxValues, query.Other)
	}
	return ofWaiters, ofHolders
}

// valuesOf returns those of a label's key, and counts so much waiting for that. It returns nil for a key too many.
func (s *survey) valuesOf(key string, nanos int64) *labelValues {
	if s.labels[key] == nil && len(s.labels) < maxValues && key != "" && !strings.Contains(key, ",") {
		s.labels[key] = &labelValues{ranking[string]{}, ranking[string]{}}
	}
	if s.labels[key] != nil {
		s.labelKeys.add(key, nanos)
	}
	return s.labels[key]
}

// countSpan counts a wait or a hold of l, and returns what is known of its class.
func (s *survey) countSpan(l *blame.Lock) *surveyed {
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

func (s *survey) hold(h *blame.Hold) {
	s.countSpan(h.Lock)
	caused := (h.End - h.Start) * int64(h.Waiters())
	for _, label := range h.Goroutine.Labels {
		if values := s.valuesOf(label.Key, caused); values != nil {
			values.holders.add(label.Value, caused)
		}
	}
}

func (s *survey) wait(w *blame.Wait) {
	for _, label := range w.Goroutine.Labels {
		if values := s.valuesOf(label.Key, w.Nanos); values != nil {
			values.waiters.add(label.Value, w.Nanos)
		}
	}
	k := s.countSpan(w.Lock)
	if w.Open && (k.open == nil || w.Longest() > k.open.Nanos) {
		k.open = explain.NewWait(w)
	}
	s.instances.add(instanceOf(w.Lock), w.Nanos)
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
