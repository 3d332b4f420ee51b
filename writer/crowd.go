package writer

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// Every chunk has the waits that are open, so that it can be read without those before it.
// But a wait that ends is written whole then. So beyond the oldest, it is enough to count them.

const (
	// maxListed is the open waits of one lock or queue that have events of their own.
	maxListed = 512

	// The others are told apart by their labels and requests, if that makes at most maxCrowds.
	maxCrowds = 256

	// Each crowd is cut into so many by age.
	ageSlices = 16
)

// A crowdKey is what the waits of a crowd have in common.
type crowdKey struct {
	object  ids.Object
	stack   buffer.StackID
	flags   format.Flags
	labels  buffer.LabelsID
	request buffer.RequestID
}

// poolCrowds returns the oldest of the waits for each lock, and entries of the kind Crowd for
// the rest. It reuses the room of open.
func poolCrowds(open []buffer.Entry, now sample.Time) (listed, crowds []buffer.Entry) {
	if len(open) <= maxListed {
		return open, nil
	}
	order := make([]int32, len(open))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		if open[i].Time != open[j].Time {
			return cmp.Compare(open[i].Time, open[j].Time)
		}
		return cmp.Compare(open[i].Goroutine, open[j].Goroutine)
	})
	counts := map[ids.Object]int{}
	isPooled := make([]bool, len(open))
	pooled := order[:0]
	for _, i := range order {
		counts[open[i].Object]++
		if isPooled[i] = counts[open[i].Object] > maxListed; isPooled[i] && open[i].Time < now {
			pooled = append(pooled, i)
		}
	}
	groups := groupCrowds(open, pooled, true)
	if groups == nil {
		groups = groupCrowds(open, pooled, false)
	}
	for _, g := range groups {
		for members := range slices.Chunk(g.members, (len(g.members)+ageSlices-1)/ageSlices) {
			crowds = append(crowds, g.entry(open, members, now))
		}
	}
	listed = open[:0]
	for i := range open {
		if !isPooled[i] {
			listed = append(listed, open[i])
		}
	}
	return listed, crowds
}

type crowd struct {
	crowdKey
	members []int32 // oldest first
}

// groupCrowds returns nil if it is to be detailed, and that would make too many.
func groupCrowds(open []buffer.Entry, pooled []int32, detailed bool) (crowds []*crowd) {
	byKey := map[crowdKey]*crowd{}
	for _, i := range pooled {
		e := &open[i]
		key := crowdKey{object: e.Object, stack: e.Stack, flags: e.Flags & format.Read}
		if detailed {
			key.labels = e.Labels
			key.request = e.Request.Kind()
		}
		if byKey[key] == nil {
			if detailed && len(crowds) == maxCrowds {
				return nil
			}
			byKey[key] = &crowd{crowdKey: key}
			crowds = append(crowds, byKey[key])
		}
		byKey[key].members = append(byKey[key].members, i)
	}
	return crowds
}

// entry returns the one that stands for some of c's members.
func (c *crowd) entry(open []buffer.Entry, members []int32, now sample.Time) buffer.Entry {
	e := open[members[0]]
	var later sample.Time
	for _, i := range members {
		later += open[i].Time - e.Time
	}
	e.Kind = format.Crowd
	e.Flags = c.flags
	e.Labels = c.labels
	if c.request == 0 {
		e.Request = 0
	}
	e.Value = int64(len(members))
	e.Span = now - e.Time - later/sample.Time(len(members))
	e.Time = now - 1
	return e
}
