package web

import (
	"bytes"
	"cmp"
	"net/http"
	"os/exec"
	"runtime"
	"strconv"
	"sync"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/loopback"
)

// A server answers for one trace.
type server struct {
	trace   query.Source
	options Options
	page    bytes.Buffer
	busy    sync.Mutex // an analysis reads the whole trace, so they take turns
}

// NewHandler returns the page for t, and the model of any range of it. Both may hold
// source code, so a site that points its own name at the loopback address is refused.
func NewHandler(t query.Source, o Options) (http.Handler, error) {
	o.served = true
	s := &server{trace: t, options: o}
	if _, err := Write(&s.page, t, o); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.HandleFunc("GET /range", s.serveRange)
	return loopback.Only(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})), nil
}

func (s *server) servePage(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(s.page.Bytes())
}

func (s *server) serveRange(w http.ResponseWriter, r *http.Request) {
	from, badFrom := strconv.ParseInt(r.FormValue("from"), 10, 64)
	to, badTo := strconv.ParseInt(r.FormValue("to"), 10, 64)
	if badFrom != nil || badTo != nil || from < 0 || to <= from {
		http.Error(w, "from and to must be nanoseconds into the trace, the one before the other", http.StatusBadRequest)
		return
	}
	o := s.options
	o.focus = r.FormValue("instance")
	if lead, err := strconv.ParseUint(r.FormValue("goroutine"), 10, 64); err == nil {
		o.lead = ids.Goroutine(lead)
		o.process = r.FormValue("process")
	}
	o.Filter.From = max(o.Filter.From, from)
	o.Filter.To = min(cmp.Or(o.Filter.To, to), to)
	s.busy.Lock()
	defer s.busy.Unlock()
	if r.Context().Err() != nil { // the user has chosen another meanwhile
		return
	}
	data, _, err := encode(s.trace, o, maxModelBytes)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(data)
}

// Browse asks the desktop to open address, and waits for its answer.
func Browse(address string) error {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", address).Run()
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", address).Run()
	default:
		return exec.Command("xdg-open", address).Run()
	}
}
