package export_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/lcttrace/lcttrace/internal/show/export"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestChromeSlicesNestAndArrowsLandInThem(t *testing.T) {
	// Goroutine 1 goes hand over hand, so its holds overlap without nesting.
	trace := Parse(t, `chunk all final
		0us enter lock=a g=1 stack=f
		10us contend lock=a g=2 stack=w
		20us enter lock=b g=1 stack=f
		30us release lock=a g=1 stack=f
		35us enter lock=a g=2
		40us release lock=b g=1 stack=f
		50us release lock=a g=2 stack=w`)
	var out bytes.Buffer
	c := export.NewChrome(&out)
	trace.Totals(t, c.Observer())
	Check(t, c.Close())
	type event struct {
		Name, Ph string
		TS, Dur  float64
		TID      int
	}
	var file struct{ TraceEvents []event }
	Check(t, json.Unmarshal(out.Bytes(), &file))
	Equal(t, "events", file.TraceEvents, []event{
		{"process_name", "M", 0, 0, 0}, {"thread_name", "M", 0, 0, 1}, {"hold a", "X", 0, 30, 1},
		{"thread_name", "M", 0, 0, 2},
		{"wait a", "X", 10, 25, 2},
		{"handoff", "s", 29.999, 0, 1},
		{"handoff", "f", 34.999, 0, 2},
		{"thread_name", "M", 0, 0, 3}, {"hold b", "X", 20, 20, 3}, {"hold a", "X", 35.001, 14.999, 2},
	})
}
