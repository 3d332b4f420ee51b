package blame_test

import (
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestOnlyTheLastChunksCrowdIsCounted(t *testing.T) {
	trace := Parse(t, `chunk end=1s all
		0s enter lock=mu g=1 stack=main.hog
		0s contend lock=mu g=2 stack=main.first
		1s crowd lock=mu g=3 stack=main.rest value=10 span=500ms
		chunk end=2s all final
		1s contend lock=mu g=2 stack=main.first span=1s
		2s crowd lock=mu g=3 stack=main.rest value=20 span=1s`)
	Equal(t, "waiting", trace.Rows(t, "waiter,holder"),
		Rows{"main.first main.hog": 2 * time.Second, "main.rest main.hog": 20 * time.Second})
	Equal(t, "open waits", trace.Totals(t).OpenWaits, 21)
}

func TestAWaitThatWasInACrowdIsWholeOnceItEnds(t *testing.T) {
	trace := Parse(t, `chunk end=1s
		0s contend lock=mu g=2 stack=main.first
		1s crowd lock=mu g=3 stack=main.rest value=1 span=500ms
		chunk end=2s final
		1s contend lock=mu g=2 stack=main.first span=1s
		1s contend lock=mu g=3 stack=main.rest span=500ms
		1500ms release lock=mu g=1 stack=main.hog
		1500ms enter lock=mu g=2
		1500ms release lock=mu g=2 stack=main.first
		1500ms enter lock=mu g=3`)
	Equal(t, "waiting", trace.Rows(t, "waiter,holder"),
		Rows{"main.first main.hog": 1500 * time.Millisecond, "main.rest main.hog": time.Second})
}

func TestAWaitThatWasDrawnFromManyStandsForThem(t *testing.T) {
	trace := Parse(t, `0s contend lock=mu g=2 stack=main.w thinned value=8
		400us release lock=mu g=1 stack=main.h thinned
		400us enter lock=mu g=2 thinned weighted span=100us`)
	Equal(t, "waiting", trace.Rows(t, "holder"), Rows{"main.h": 3200 * time.Microsecond})
	Equal(t, "waits", trace.Totals(t).Waits, 32)
}
