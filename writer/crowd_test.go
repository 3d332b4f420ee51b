package writer

import (
	"reflect"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

func TestACrowdKeepsItsOldestAndItsSums(t *testing.T) {
	const waiters, now = 10_000, 1 << 20
	for _, labels := range []int{2, waiters} {
		open := []buffer.Entry{{Object: 2, Time: now - 1}}
		var waited sample.Time
		for i := waiters; i > 0; i-- {
			e := buffer.Entry{Object: 1, Goroutine: ids.Goroutine(i), Time: sample.Time(16 * i)}
			e.Labels = buffer.LabelsID(1 + i%labels)
			open = append(open, e)
			waited += now - e.Time
		}
		listed, crowds := poolCrowds(open, now)
		count := int64(len(listed) - 1)
		latest := sample.Time(0)
		for _, e := range listed[1:] {
			latest = max(latest, e.Time)
			waited -= now - e.Time
		}
		for _, e := range crowds {
			count += e.Value
			waited -= e.Span * sample.Time(e.Value)
		}
		got := []int64{int64(listed[0].Object), int64(latest), count, int64(waited), int64(len(crowds))}
		want := []int64{2, 16 * maxListed, waiters, 0, map[int]int64{2: 2 * ageSlices, waiters: ageSlices}[labels]}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with %d labels: got %v, want %v", labels, got, want)
		}
	}
}
