package graph

import (
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

func TestAStrandHasTheParentOfMostOfItsGoroutines(t *testing.T) {
	usual, odd := &Goroutine{Creator: new(symbol.Stack)}, &Goroutine{ID: mainGoroutine}
	for _, parents := range [][]*Goroutine{{odd, usual, usual}, {usual, usual, odd}, {usual, nil, nil}} {
		var s Strand
		for _, parent := range parents {
			s.voteFor(parent)
		}
		if s.parent != usual {
			t.Errorf("of %v the parent is %v", parents, s.parent)
		}
	}
}
