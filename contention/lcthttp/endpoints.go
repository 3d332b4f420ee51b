package lcthttp

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"time"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/show/live"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

func download(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
}

// A client gets chunks from a goroutine that may outlive its request.
type client struct {
	mu record.Mutex
	w  http.ResponseWriter // nil once the request is over
}

func (c *client) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.w == nil {
		return 0, os.ErrClosed
	}
	n, err := c.w.Write(data)
	_ = http.NewResponseController(c.w).Flush()
	return n, err
}

func trace(w http.ResponseWriter, r *http.Request) *failure {
	d, f := seconds(r, 5*time.Second)
	if f != nil {
		return f
	}
	download(w, "trace.lct")
	allow(w, d)
	c := &client{w: w}
	_, cancel := record.Get().Subscribe(c)
	sleep(r, d)
	_ = cancel() // the client can tell from the trace what it missed
	c.mu.Lock()
	defer c.mu.Unlock()
	c.w = nil
	return nil
}

func snapshot(w http.ResponseWriter, _ *http.Request) *failure {
	download(w, "snapshot.lct")
	if err := record.Get().Snapshot(w); err != nil && record.Get().Settings() == nil {
		return &failure{http.StatusServiceUnavailable, err}
	}
	return nil
}

func waiting(w http.ResponseWriter, r *http.Request) *failure {
	deadlocks, err := report.NewDeadlocks(live.Recent{}, query.Filter{})
	return answer(w, r, deadlocks, err)
}

func screen(w http.ResponseWriter, r *http.Request) *failure {
	screen, err := report.NewScreen(live.Recent{}, query.Filter{}, report.ScreenOptions{Rows: true})
	return answer(w, r, screen, err)
}

// answer writes a report, unless there was an error in making it.
func answer(w http.ResponseWriter, r *http.Request, doc interface{ Print(*term.Page) }, err error) *failure {
	if err != nil {
		return &failure{http.StatusServiceUnavailable, err}
	}
	switch r.URL.Query().Get("format") {
	case "json":
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(doc)
	case "", "text":
		var page term.Page
		doc.Print(&page)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, page.String())
	default:
		return fail(http.StatusBadRequest, "format must be text or json")
	}
	return nil
}

// stopped holds the settings of the recording that a request stopped, so that
// another can resume it. No request can choose a file.
var stopped struct {
	record.Mutex
	settings map[string]string
}

func control(w http.ResponseWriter, r *http.Request) *failure {
	c := record.Get()
	mode := r.FormValue("mode")
	stopped.Lock()
	defer stopped.Unlock()
	var err error
	switch path.Base(r.URL.Path) {
	case "start":
		settings := record.Environment()
		maps.Copy(settings, stopped.settings)
		settings["mode"] = cmp.Or(mode, settings["mode"])
		err = c.Start(settings, nil)
	case "stop":
		if settings := c.Settings(); settings != nil {
			stopped.settings = settings
		}
		err = c.Stop()
	default:
		err = c.Change(map[string]string{"mode": cmp.Or(mode, "missing")})
	}
	if _, bad := errors.AsType[*record.SettingError](err); bad {
		return &failure{http.StatusBadRequest, err}
	} else if err != nil {
		return &failure{http.StatusConflict, err}
	}
	status(w)
	return nil
}
