package buffer

import (
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A LabelsID stands for a copy of a set of pprof labels; 0 for none.
type LabelsID uint32

// A labelSet is such a copy. The program's own strings are never kept, since a short
// one may be a slice of a large buffer.
type labelSet struct {
	id      LabelsID
	hash    uint32
	list    []metadata.Label
	evicted atomic.Bool // no further entry will refer to it
	stale   bool        // the writer's own: it was evicted before the last sweep
}

// A labelTable finds recent sets by their content. Each request may have a set of its
// own, so the others are kept only until their entries have been written.
type labelTable struct {
	recent [1024]atomic.Pointer[labelSet]
	last   atomic.Uint32 // the latest ID
	fresh  stack[*labelSet]

	// The writer's own.
	byID  map[LabelsID]*labelSet
	swept sample.Time
}

// Intern returns the ID of a copy of labels, which may be nil.
//
//go:norace
func (s *Set) Intern(labels *rt.Labels) LabelsID {
	if labels == nil || len(labels.List()) == 0 {
		return 0
	}
	return s.labels.intern(labels.List())
}

//go:norace
func (t *labelTable) intern(list []rt.Label) LabelsID {
	list = list[:min(len(list), format.MaxLabels)]
	var hash uint32
	for i := range list {
		hash = hashText(hash, list[i].Key)
		hash = hashText(hash, list[i].Value)
	}
	place := &t.recent[hash%uint32(len(t.recent))]
	set := place.Load()
	if set != nil && set.hash == hash && set.is(list) {
		return set.id
	}
	set = &labelSet{id: LabelsID(t.last.Add(1)), hash: hash, list: make([]metadata.Label, len(list))}
	for i := range list {
		set.list[i].Key = rt.Clone(format.Clip(list[i].Key))
		set.list[i].Value = rt.Clone(format.Clip(list[i].Value))
	}
	t.fresh.push(set)
	if old := place.Swap(set); old != nil {
		old.evicted.Store(true)
	}
	return set.id
}

// hashText is FNV-1a, where the race detector does not look.
//
//go:norace
func hashText(hash uint32, text string) uint32 {
	for i := range min(len(text), format.MaxString) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	return hash
}

//go:norace
func (set *labelSet) is(list []rt.Label) bool {
	if len(list) != len(set.list) {
		return false
	}
	for i := range list {
		if set.list[i].Key != format.Clip(list[i].Key) || set.list[i].Value != format.Clip(list[i].Value) {
			return false
		}
	}
	return true
}

// Labels returns the set that id stands for.
func (s *Set) Labels(id LabelsID) []metadata.Label {
	t := &s.labels
	if t.byID[id] == nil {
		t.adopt()
	}
	if set := t.byID[id]; set != nil {
		return set.list
	}
	return nil
}

func (t *labelTable) adopt() {
	if t.byID == nil {
		t.byID = map[LabelsID]*labelSet{}
	}
	for _, set := range t.fresh.drain() {
		t.byID[set.id] = set
	}
}

// sweepEvery is longer than a goroutine takes from Intern to Put, even if it is preempted.
const sweepEvery = 400 * time.Millisecond

// SweepLabels drops the sets that no entry can refer to any more. The writer calls
// it after it has written a chunk.
func (s *Set) SweepLabels() {
	t := &s.labels
	now := s.Clock.Now()
	if now-t.swept < s.Clock.Span(sweepEvery) {
		return
	}
	t.swept = now
	t.adopt()
	for id, set := range t.byID {
		if set.stale {
			delete(t.byID, id)
		}
		set.stale = set.evicted.Load()
	}
}
