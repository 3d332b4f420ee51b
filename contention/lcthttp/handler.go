package lcthttp

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/internal/record"
)

const (
	maxSeconds  = 300
	maxRequests = 8

	// writeTime is what a client has, beyond the seconds it asked for, to take
	// its answer. One that stalls gives up its place.
	writeTime = 30 * time.Second
)

type handler struct {
	places chan struct{}
	totals cumulative
}

// Handler returns the handler of the endpoints. It goes by the last element of
// the path, so it can be mounted anywhere. Cumulative profiles count from the
// first call.
func Handler() http.Handler { return theHandler() }

var theHandler = sync.OnceValue(func() http.Handler {
	h := &handler{places: make(chan struct{}, maxRequests)}
	h.totals.start()
	// A page in the operator's browser must not be able to stop the recording.
	return http.NewCrossOriginProtection().Handler(h)
})

// A failure is an error with its status.
type failure struct {
	status int
	error
}

func fail(status int, format string, args ...any) *failure {
	return &failure{status, fmt.Errorf(format, args...)}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	record.Get().Discard() // it lasts for as long as it is asked to
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if f := h.serve(w, r); f != nil {
		w.Header().Del("Content-Disposition")
		w.Header().Set("X-Go-Pprof", "1") // so that pprof shows the text
		http.Error(w, f.Error(), f.status)
	}
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) *failure {
	name := path.Base(r.URL.Path)
	method := http.MethodGet
	var serve func(http.ResponseWriter, *http.Request) *failure
	switch name {
	case "profile":
		serve = h.profile
	case "trace":
		serve = trace
	case "snapshot":
		serve = snapshot
	case "report":
		serve = screen
	case "waiting":
		serve = waiting
	case "start", "stop", "mode":
		serve = control
		method = http.MethodPost
	default:
		if _, file := path.Split(r.URL.Path); file != "" && file != "lcttrace" {
			return fail(http.StatusNotFound, "no such endpoint\n\n%s", index)
		}
		status(w)
		return nil
	}
	switch {
	case r.Method != method:
		w.Header().Set("Allow", method)
		return fail(http.StatusMethodNotAllowed, "%s needs %s", name, method)
	case method == http.MethodPost: // busy readers must not keep the operator out
		return serve(w, r)
	case record.Get().Settings() == nil:
		return fail(http.StatusServiceUnavailable, "not recording: POST to start")
	}
	select {
	case h.places <- struct{}{}:
		defer func() { <-h.places }()
		allow(w, 0)
		return serve(w, r)
	default:
		w.Header().Set("Retry-After", "1")
		return fail(http.StatusTooManyRequests, "%d requests are running already", maxRequests)
	}
}

// allow sets the write deadline, where the server lets it, to outlast d.
func allow(w http.ResponseWriter, d time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(d + writeTime))
}

// seconds returns the duration that r asks for, or else otherwise.
func seconds(r *http.Request, otherwise time.Duration) (time.Duration, *failure) {
	if !r.URL.Query().Has("seconds") {
		return otherwise, nil
	}
	n, err := strconv.Atoi(r.URL.Query().Get("seconds"))
	if err != nil || n < 1 || n > maxSeconds {
		return 0, fail(http.StatusBadRequest, "seconds must be a whole number from 1 to %d", maxSeconds)
	}
	return time.Duration(n) * time.Second, nil
}

// sleep reports whether the client is still there after d.
func sleep(r *http.Request, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.Context().Done():
		return false
	}
}

const index = `GET  report    ?format=json
GET  profile   ?seconds=N &side=holder|waiter|root|cause|path &lock_frame=1
GET  trace     ?seconds=N
GET  snapshot
GET  waiting   ?format=json
POST start     ?mode=contended|all
POST stop
POST mode      ?mode=contended|all
`

func status(w http.ResponseWriter) {
	state := "not recording"
	if settings := record.Get().Settings(); settings != nil {
		state = "recording in mode " + settings["mode"]
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "lcttrace: "+state+"\n\n"+index)
}
