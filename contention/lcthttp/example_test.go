package lcthttp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/contention/lcthttp"
)

func ExampleHandler() {
	mux := http.NewServeMux()
	mux.Handle("/debug/lcttrace/", lcthttp.Handler())
	if err := contention.Start(contention.Options{}); err != nil {
		fmt.Println(err)
	}

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/debug/lcttrace/waiting", nil))
	line, _ := answer.Body.ReadString('\n')
	fmt.Print(line, contention.Stop())
	// Output:
	// Nobody is waiting for a lock at the end of the trace.
	// <nil>
}
