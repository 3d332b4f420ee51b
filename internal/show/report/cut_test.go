package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const longSection = `chunk end=1s final causes
	100ms contend lock=mu g=2 stack=main.get:12
	500ms activity lock=mu g=1 stack=main.flush:20 holder=main.flush:390 text=syscall span=400ms
	600ms activity lock=mu g=1 stack=main.flush:380 holder=main.flush:390 text=running span=100ms
	600ms release lock=mu g=1 stack=main.flush:390
	600ms enter lock=mu g=2`

// printed returns the text of a report, with single spaces.
func printed(r interface{ Print(*term.Page) }) string {
	var p term.Page
	r.Print(&p)
	return strings.Join(strings.Fields(p.String()), " ")
}

func TestALongSectionKeepsItsWorstLineAndCountsTheRest(t *testing.T) {
	excerpt := func(format.Process, *symbol.Stack, bool) (first int, lines []string) {
		for line := range 390 {
			lines = append(lines, fmt.Sprintf("step%d()", line+1))
		}
		return 1, lines
	}
	l, err := report.NewListing(Parse(t, longSection), query.Filter{}, excerpt, 1)
	Check(t, err)
	Contains(t, printed(l), "400 ms syscall 20 step20()", "step150() 100 ms in lines that are left out")
}

func TestAWaitThatTheRangeCutsHasItsWholeLengthToo(t *testing.T) {
	s, err := report.NewScreen(Parse(t, longSection), query.Filter{From: 2e8, To: 4e8}, report.ScreenOptions{})
	Check(t, err)
	Contains(t, printed(s), "Worst wait: 200 ms for mu#1", "The range cuts it: the whole is 500 ms")
}
