package graph

import "testing"

func TestSearchEndsInOnePlaceFromAnyStart(t *testing.T) {
	for n := range 40 {
		for want := range n + 1 {
			for start := range n + 3 { // the list may have shrunk
				f := finger(start)
				if got := f.search(n, func(i int) bool { return i >= want }); got != want {
					t.Fatalf("from %d of %d, the search ends at %d, want %d", start, n, got, want)
				}
			}
		}
	}
}
