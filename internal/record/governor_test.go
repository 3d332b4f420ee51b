package record

import (
	"slices"
	"testing"
	"time"
)

func TestTheGovernorHoldsBackOnlyOverItsShare(t *testing.T) {
	for _, c := range []struct {
		name    string
		cores   time.Duration // that the process keeps busy
		entries int
		own     []time.Duration // milliseconds in each second
		want    []int
	}{
		{"within its share", 1, 1e5, []time.Duration{19, 19, 19}, []int{0, 0, 0}},
		{"one burst", 1, 1e5, []time.Duration{30, 15, 30}, []int{0, 0, 1}},
		{"a little over", 1, 1e5, []time.Duration{28, 28, 28, 28, 28}, []int{0, 1, 2, 3, 3}},
		{"far over, until it thins", 1, 1e5, []time.Duration{100, 5, 5}, []int{3, 3, 3}},
		{"far over, and then idle", 1, 1e5, []time.Duration{100, 0, 0, 0, 0, 0}, []int{3, 3, 3, 2, 1, 0}},
		{"far over, and then within its share", 1, 100, []time.Duration{50, 5, 5, 5}, []int{2, 2, 1, 0}},
		{"over, but not for its events", 1, 100, []time.Duration{100, 100}, []int{2, 2}},
		{"a share of many cores", 8, 1e5, []time.Duration{150, 150}, []int{0, 0}},
	} {
		var g governor
		var own, used time.Duration
		var got []int
		for _, spent := range c.own {
			own += spent * time.Millisecond
			used += c.cores * time.Second
			entries := c.entries * int(min(spent, 1))
			got = append(got, slices.Index(restraints, g.review(own, used, time.Second, entries)))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: levels %v, want %v", c.name, got, c.want)
		}
	}
}

func TestFewEntriesInAShortChunkAreNotThinned(t *testing.T) {
	var g governor
	if r := g.review(mostDebt, mostDebt, 100*time.Microsecond, 2); r.thinAll {
		t.Errorf("got %+v", r)
	}
}
