package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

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
