package graph

import (
	"slices"
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

func TestAHolderChangesHalfWayBetweenTwoTicks(t *testing.T) {
	var table Table
	for at := int64(100); at <= 400; at += 100 {
		table.AddTick(at, 100)
	}
	g := table.Goroutine(1, nil)
	table.Add(g, Span{Begin: 10, End: 210, Doing: format.Syscall})
	table.Add(g, Span{Begin: 210, End: 410, Doing: format.TimeSleep})
	table.Advance(500)
	var ends []int64
	for _, p := range table.During(Hold{Begin: 10, End: 410, Goroutine: g}, nil) {
		ends = append(ends, p.End)
	}
	if want := []int64{250, 410}; !slices.Equal(ends, want) {
		t.Errorf("the parts end at %v, want %v", ends, want)
	}
}
