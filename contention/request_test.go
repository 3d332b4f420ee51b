package contention_test

import (
	"context"
	"fmt"
	"runtime/pprof"
	"testing"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

func TestARequestHasTheWaitsOfTheGoroutinesThatItStarts(t *testing.T) {
	var mu contention.Mutex
	contend := func() {
		mu.Lock()
		park.Contend(mu.Lock, mu.Unlock)
		mu.Unlock()
	}
	trace := Record(t, contention.Options{}, func() {
		pprof.Do(context.Background(), pprof.Labels("tenant", "blue"), func(context.Context) {
			end := contention.Request("resize")
			contend()
			end()
			end()
			contend()
		})
		for i := range 300 {
			contention.Request(fmt.Sprint("/user/", i))()
		}
	})
	c := explain.NewRequestCollector()
	totals := trace.Totals(t, c.Observer())
	Equal(t, "requests and kinds", []int64{c.All.Count, int64(len(c.Requests(totals)))}, []int64{301, 257})
	if !rt.Transparent {
		t.Skip("the portable build cannot carry a request")
	}
	Equal(t, "waits", trace.Rows(t, "request,waiter-label:tenant").Code(), []string{"(none) blue", "resize blue"})
}
