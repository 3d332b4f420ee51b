package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/top"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

var fixture = Path("testdata/v1.lct")

func TestEveryKindOfInputReadsTheSame(t *testing.T) {
	data := Read(t, fixture)
	dir := t.TempDir()
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write(data)
	Check(t, z.Close())
	n := 0
	Check(t, Trace(data).Each(func(c *format.Chunk) { // a file for each chunk, named out of order
		n++
		if c.Marker {
			Write(t, dir, "parts/z.lct", format.Append(nil, c))
		} else {
			Write(t, dir, fmt.Sprintf("parts/%d.lct", 9-n), format.Append(nil, c))
		}
	}))
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/lcttrace/snapshot", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	server := httptest.NewServer(mux)
	defer server.Close()
	text := call(nil, "dump", fixture).Out

	want := call(nil, "report", fixture)
	for _, arg := range []string{
		"-",
		server.URL,
		filepath.Join(dir, "parts"),
		Write(t, dir, "x.gz", zipped.Bytes()),
		Write(t, dir, "twice", slices.Concat(data, data)),
		Write(t, dir, "undumped", call([]byte(text), "undump", "--out", "-", "-").Out),
	} {
		Equal(t, arg, call(data, "report", arg), want)
	}
	Contains(t, call(nil, "report", server.URL+"/wrong").Err, "404")
}

func TestDamageIsSaidAndFailsACheck(t *testing.T) {
	data := Read(t, fixture)
	data[len(data)/2] ^= 1
	r := call(data, "report", "-")
	Contains(t, r.Err, "warning: standard input: skipped", "at offset", "checksum")
	Contains(t, r.Out, "Truncated")
	Equal(t, "statuses", []int{r.Code, call(data, "check", "--max-total", "1h", "-").Code}, []int{0, exitFailedCheck})

	format.Seal(data, format.Version+1)
	Contains(t, call(data, "report", "-").Err, "upgrade lcttrace")
}

func TestPprof(t *testing.T) {
	var report struct {
		Total int64 `json:"total_wait_ns"`
		Waits int64
	}
	Check(t, json.Unmarshal([]byte(call(nil, "report", "--json", fixture).Out), &report))
	for _, side := range []string{"holder", "waiter", "root"} {
		p, err := profile.ParseData(
			[]byte(call(nil, "pprof", "--out", "-", "--side", side, "--labels", "waiter-label:tenant", fixture).Out))
		Check(t, err)
		var sums [2]int64
		for _, s := range p.Sample {
			sums[0] += s.Value[0]
			sums[1] += s.Value[1]
			if s.Label["lock"] == nil || s.Label["waiter_label_tenant"] == nil {
				t.Errorf("%s: labels %v", side, s.Label)
			}
		}
		Equal(t, side, sums, [2]int64{report.Waits, report.Total})
		Contains(t, p.String(), "PeriodType: contentions count\nPeriod: 1\n", "contentions/count delay/nanoseconds")
	}
	Builds(t)
	out := filepath.Join(t.TempDir(), "p.pprof")
	call(nil, "pprof", "--out", out, "--lock-frame", fixture)
	Contains(t, Run(t, "", "go", "tool", "pprof", "-top", "-nodefraction=0", out).Out,
		"main.Store.mu", "main.put", "(handoff)")
	Contains(t, Run(t, "", "go", "tool", "pprof", "-tags", out).Out, "lock:", "main.Index.mu", "waiter:")
	Contains(t, Run(t, "", "go", "tool", "pprof", "-top", "-diff_base", out, out).Out, "accounting for 0, 0%")
}

func TestTopFollowsAGrowingFile(t *testing.T) {
	var chunks [][]byte
	Check(t, Parse(t, `chunk end=1s
		0ms contend lock=old g=2 stack=w
		5ms enter lock=old g=2
		chunk end=10s
		9s contend lock=new g=2 stack=w`).Each(func(c *format.Chunk) {
		chunks = append(chunks, format.Append(nil, c))
	}))
	name := filepath.Join(t.TempDir(), "live.lct")
	window := top.Window{Target: name, Length: 2 * time.Second}
	for _, step := range []struct {
		content []byte
		want    int64
	}{{chunks[0], 5e6}, {slices.Concat(chunks[0], chunks[1][:30]), 5e6}, {slices.Concat(chunks...), 1e9}} {
		Check(t, os.WriteFile(name, step.content, 0o666))
		Check(t, window.Update())
		totals, err := window.Analyze(query.Filter{})
		Check(t, err)
		Equal(t, "waiting in the window", totals.Nanos, step.want)
	}
	Contains(t, call(nil, "top", "--count", "1", "--window", "2s", name).Out, "1  new")
}

func TestHelpFitsAndCompletes(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		for line := range strings.Lines(call(nil, cmd.Name(), "--help").Out) {
			if len(line) > 101 {
				t.Errorf("%s: %s", cmd.Name(), line)
			}
		}
	}
	Contains(t, call(nil, "__complete", "report", "--by", "lock,").Out, "lock,holder\n")
	Contains(t, call(nil, "version").Out, "trace format 2")
}

func TestTopFollowsRotationWithoutLoss(t *testing.T) {
	var chunks [][]byte
	Check(t, Parse(t, `chunk end=1s
		0ms contend lock=mu g=2 stack=w
		5ms enter lock=mu g=2
		chunk end=2s
		1s contend lock=mu g=2 stack=w
		1020ms enter lock=mu g=2
		chunk end=3s
		2s contend lock=mu g=2 stack=w
		2100ms enter lock=mu g=2`).Each(func(c *format.Chunk) { chunks = append(chunks, format.Append(nil, c)) }))
	dir := t.TempDir()
	window := top.Window{Target: Write(t, dir, "live.lct", chunks[0]), Length: time.Minute}
	Check(t, window.Update())
	Write(t, dir, "live.lct", slices.Concat(chunks[:2]...))
	Check(t, os.Rename(window.Target, filepath.Join(dir, "live.20260101T000000.000Z.lct")))
	Write(t, dir, "live.lct", chunks[2])
	Check(t, window.Update())
	totals, err := window.Analyze(query.Filter{})
	Check(t, err)
	Equal(t, "waiting and lost events", []int64{totals.Nanos, totals.Lost}, []int64{125e6, 0})
}

func TestATextTraceAsEditorsSaveIt(t *testing.T) {
	text := call(nil, "dump", fixture).Out
	want := call([]byte(text), "undump", "--out", "-", "-")
	for name, saved := range map[string]string{
		"a byte order mark": "\ufeff" + text,
		"CRLF":              strings.ReplaceAll(text, "\n", "\r\n"),
		"no final newline":  strings.TrimSuffix(text, "\n"),
	} {
		if got := call([]byte(saved), "undump", "--out", "-", "-"); got != want {
			t.Errorf("%s: %q", name, got.Err)
		}
	}
}

// A goroutine parks before the execution trace begins, as it would under a flight recorder.
func TestAnImportedWaitCountsFromTheStartOfTheTrace(t *testing.T) {
	var mu sync.Mutex
	var g park.Group
	var theirs bytes.Buffer
	mu.Lock()
	g.Park(mu.Lock)
	if trace.Start(&theirs) != nil {
		t.Skip("the tests are being traced")
	}
	began := time.Now()
	runtime.GC()
	held := time.Since(began)
	mu.Unlock()
	g.Wait()
	trace.Stop()
	imported := Trace(call(theirs.Bytes(), "import", "--out", "-", "-").Out)
	if got := imported.Rows(t, "holder")["lcttrace."+t.Name()]; got < held {
		t.Errorf("a hold of %v is blamed for %v, in %v", held, got, imported.Rows(t, "holder"))
	}
}
