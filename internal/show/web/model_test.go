package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestAModelOverBudgetLosesDetailAndNoWaiting(t *testing.T) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text,
			"%dms contend lock=l%d#%d g=2 stack=w%d,c%d\n"+
				"%[1]d%03[6]dus release lock=l%[2]d#%[3]d g=1 stack=h\n"+
				"%[1]d999us enter lock=l%[2]d#%[3]d g=2\n",
			i, i%120, i%7, i%5, i, i%999)
	}
	const budget = 200_000
	data, totals, err := encode(tracetest.Parse(t, text.String()), Options{}, budget)
	tracetest.Check(t, err)
	var m model
	tracetest.Check(t, json.Unmarshal(data, &m))
	var sum int64
	for _, r := range m.Rows {
		for _, cell := range r.Cells {
			sum += cell[1]
		}
	}
	if len(data) > budget || sum != totals.Nanos {
		t.Errorf("%d bytes, with %d of %d ns", len(data), sum, totals.Nanos)
	}
	tracetest.Contains(t, strings.Join(m.Omitted, "\n"), "are left out", "20 locks with least waiting are pooled")
}

func TestTheServerAnswersOnlyToLocalNamesAndGoodRanges(t *testing.T) {
	handler, err := NewHandler(tracetest.Parse(t, "chunk end=1s final"), Options{})
	tracetest.Check(t, err)
	for address, want := range map[string]int{
		"http://127.0.0.1:1/":                  http.StatusOK,
		"http://localhost:1/range?from=0&to=5": http.StatusOK,
		"http://localhost:1/range?from=5&to=5": http.StatusBadRequest,
		"http://localhost:1/range?from=x&to=5": http.StatusBadRequest,
		"http://example.com/":                  http.StatusForbidden,
		"http://example.com/range?from=0&to=5": http.StatusForbidden,
	} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, address, nil))
		tracetest.Equal(t, address, w.Code, want)
	}
}

func TestARequestKeepsItsLongestSteps(t *testing.T) {
	r := explain.SlowRequest{Latency: 1400}
	for i := range 400 {
		r.Steps = append(r.Steps, explain.PathRow{Lock: fmt.Sprint(i), Nanos: 1})
	}
	r.Steps[300].Nanos = 1001
	steps := newSlow(&r).Steps
	tracetest.Equal(t, "steps", []any{len(steps), steps[len(steps)-1].Lock, steps[len(steps)-1].After},
		[]any{maxSteps, "300", int64(300)})
}

func TestAMomentKeepsItsWayAmongManyGoroutines(t *testing.T) {
	var s tracetest.Story
	for g := 100; g < 100+2*maxGathered; g++ {
		s.Span(g, 0, 50, "syscall", "main.job:1")
	}
	s.Span(3, 0, 60, "sleep", "main.slow:1")
	s.Sleep(2, 0, 60, "chan receive", "main.get:1", 3)
	m := modelOf(t, s.Trace(t, 90), Options{lead: 2})
	lanes := m.Moments[0].Lanes
	tracetest.Equal(t, "lanes", fmt.Sprint(len(lanes), lanes[0].Goroutine, lanes[1].Goroutine, m.Moments[0].Omits),
		"24 2 3 true")
}

func TestAMomentHasTheGoroutinesOfOneProcess(t *testing.T) {
	var trace tracetest.Trace
	for i, name := range []string{"quiet", "troubled"} {
		s := tracetest.Story{Stream: ids.Stream(i + 1)}
		s.Declare("process pid=%d name=%s host=h", i+1, name)
		s.Span(2, 0, 60, "syscall", "main."+name+":1")
		if name == "troubled" {
			s.Hold(2, 0, 60, "main.mu", "main.troubled:2")
			s.Wait(3, 0, 60, "main.mu", "main.get:1")
		}
		trace = append(trace, s.Trace(t, 90)...)
	}
	m := modelOf(t, trace, Options{}).Moments[0]
	tracetest.Equal(t, "the process and the lanes", []any{m.Process, len(m.Lanes), len(m.Lanes[1].States)},
		[]any{"troubled[2]@h", 2, 1})
}
