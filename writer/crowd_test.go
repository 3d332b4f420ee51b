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
		c := newCrowder(now)
		for i := range open {
			c.add(&open[i])
		}
		listed, crowds := c.finish(nil)
		count := int64(len(listed) - 1)
		latest := sample.Time(0)
		for _, e := range listed[:len(listed)-1] {
			latest = max(latest, e.Time)
			waited -= now - e.Time
		}
		for _, e := range crowds {
			count += e.Value
			waited -= (now - e.Time) * sample.Time(e.Value)
		}
		// Each mean is rounded down.
		areFew := len(crowds) < maxCrowds+16
		got := []any{listed[len(listed)-1].Object, latest, count, 0 <= waited && waited < waiters, areFew}
		want := []any{ids.Object(2), sample.Time(16 * maxListed), int64(waiters), true, true}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with %d labels: got %v, want %v", labels, got, want)
		}
	}
}
