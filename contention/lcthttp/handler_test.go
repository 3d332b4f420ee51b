package lcthttp_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/contention/lcthttp"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

// serve returns the handler's address, on a server too impatient for ?seconds=1.
func serve(t *testing.T) string {
	s := httptest.NewUnstartedServer(lcthttp.Handler())
	s.Config.WriteTimeout = 500 * time.Millisecond
	s.Start()
	t.Cleanup(func() {
		s.Close()
		Check(t, contention.Stop())
	})
	return s.URL + "/debug/lcttrace/"
}

func ask(t *testing.T, method, url string, header ...string) (int, string) {
	req, _ := http.NewRequest(method, url, nil)
	if header != nil {
		req.Header.Set(header[0], header[1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

// block leaves one goroutine waiting for a new lock, until the result is called.
func block(name string) (release func()) {
	var mu contention.Mutex
	var g park.Group
	contention.Name(&mu, name)
	mu.Lock()
	g.Park(func() { mu.Lock() })
	return func() { mu.Unlock(); g.Wait() }
}

func delays(t *testing.T, url string) map[string]int64 {
	_, body := ask(t, "GET", url)
	p, err := profile.ParseData([]byte(body))
	if err != nil {
		t.Error(err, body)
		return nil
	}
	byLock := map[string]int64{}
	for _, s := range p.Sample {
		byLock[s.Label["lock"][0]] += s.Value[1]
	}
	return byLock
}

func TestStatuses(t *testing.T) {
	base := serve(t)
	for _, step := range []struct {
		request string
		status  int
		text    string
	}{
		{"GET ", 200, "not recording"},
		{"GET profile", 503, "not recording"},
		{"POST mode?mode=all", 409, "not recording"},
		{"GET start", 405, "needs POST"},
		{"POST start?mode=some", 400, "want contended or all"},
		{"POST start", 200, "mode contended"},
		{"POST start", 409, "already"},
		{"POST mode?mode=all", 200, "mode all"},
		{"POST stop", 200, "not recording"},
		{"POST start", 200, "mode all"},
		{"GET profile?seconds=soon", 400, "from 1 to 300"},
		{"GET trace?seconds=301", 400, "from 1 to 300"},
		{"GET profile?side=left", 400, "unknown side"},
		{"GET waiting?format=xml", 400, "text or json"},
		{"GET nothing", 404, "no such endpoint"},
		{"POST mode?mode=contended", 200, "mode contended"},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		status, body := ask(t, method, base+path)
		Equal(t, step.request, status, step.status)
		Contains(t, body, step.text)
	}
	status, _ := ask(t, "POST", base+"stop", "Sec-Fetch-Site", "cross-site")
	Equal(t, "a stop from another site's page", status, http.StatusForbidden)
}

func TestOnlyADeltaProfileHasADuration(t *testing.T) {
	base := serve(t)
	Check(t, contention.Start(contention.Options{}))
	block("past")()
	fetch := func(path string) *profile.Profile {
		_, body := ask(t, "GET", base+path)
		p, err := profile.ParseData([]byte(body))
		Check(t, err)
		return p
	}
	delta := fetch("profile?seconds=1")
	asked := time.Now().UnixNano()
	whole := fetch("profile")
	if delta.DurationNanos < 1e9 || whole.DurationNanos != 0 || whole.TimeNanos < asked {
		t.Errorf("a delta lasts %d ns; the whole lasts %d, and is dated %d after it was asked for",
			delta.DurationNanos, whole.DurationNanos, whole.TimeNanos-asked)
	}
}

func TestConcurrentClientsAndTheFileEachGetTheirOwn(t *testing.T) {
	base := serve(t)
	file := filepath.Join(t.TempDir(), "app.lct")
	Check(t, contention.Start(contention.Options{Path: file}))
	block("past")()
	before := delays(t, base+"profile")
	release := block("present")

	var clients park.Group
	for range 2 {
		clients.Go(func() {
			if d := delays(t, base+"profile?seconds=1"); d["past"] != 0 || d["present"] < 0.99e9 {
				t.Errorf("a delta has %v", d)
			}
		})
		clients.Go(func() {
			_, body := ask(t, "GET", base+"trace?seconds=1")
			Equal(t, "locks in a download", Trace(body).Rows(t, "lock").Code(), []string{"present"})
		})
	}
	_, waiting := ask(t, "GET", base+"waiting")
	Contains(t, waiting, "present#", "1 goroutine still waiting")
	_, snapshot := ask(t, "GET", base+"snapshot")
	Equal(t, "locks in a snapshot", Trace(snapshot).Rows(t, "lock").Code(), []string{"past", "present"})
	clients.Wait()
	release()

	after := delays(t, base+"profile")
	if before["past"] == 0 || after["past"] != before["past"] || after["present"] < 0.99e9 {
		t.Errorf("the cumulative profile went from %v to %v", before, after)
	}
	Check(t, contention.Stop())
	if totals := Trace(Read(t, file)).Totals(t); totals.Waits != 2 || totals.Truncated {
		t.Errorf("the file has %+v", totals)
	}
}

func TestRequestsAreCappedUntilTheirClientsLeave(t *testing.T) {
	base := serve(t)
	Check(t, contention.Start(contention.Options{}))
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	for range 8 {
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, base+"trace?seconds=300", nil)
		resp, err := http.DefaultClient.Do(req)
		Check(t, err)
		defer resp.Body.Close()
	}
	status, _ := ask(t, "GET", base+"waiting")
	Equal(t, "a ninth request", status, http.StatusTooManyRequests)
	leave()
	Eventually(t, "a place", func() bool { status, _ := ask(t, "GET", base+"waiting"); return status == http.StatusOK })
}

func TestABarePortMeansLoopback(t *testing.T) {
	for _, address := range []string{"0", ":0"} {
		l, err := lcthttp.Listen(address)
		Check(t, err)
		Contains(t, l.Addr().String(), "127.0.0.1:")
		Check(t, l.Close())
	}
}
