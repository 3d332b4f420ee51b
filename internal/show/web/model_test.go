package web

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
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

func TestServeAnswersOnlyToLocalNames(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	tracetest.Check(t, err)
	defer l.Close()
	go func() { _ = Serve(l, []byte("page")) }()
	for host, want := range map[string]int{
		l.Addr().String(): http.StatusOK,
		"localhost:1":     http.StatusOK,
		"example.com":     http.StatusForbidden,
	} {
		req, _ := http.NewRequest(http.MethodGet, "http://"+l.Addr().String(), nil)
		req.Host = host
		resp, err := http.DefaultClient.Do(req)
		tracetest.Check(t, err)
		resp.Body.Close()
		tracetest.Equal(t, host, resp.StatusCode, want)
	}
}
