package contention_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sync "github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

func start(t *testing.T, o sync.Options) {
	t.Helper()
	Check(t, sync.Start(o))
	t.Cleanup(func() { _ = sync.Stop() })
}

// snapshot ends a chunk, too.
func snapshot(t *testing.T) Trace {
	var out bytes.Buffer
	Check(t, sync.Snapshot(&out))
	return out.Bytes()
}

func traceFiles(t *testing.T, dir string) (traces []Trace) {
	names, err := filepath.Glob(filepath.Join(dir, "*.lct"))
	Check(t, err)
	for _, name := range names {
		if data, _ := os.ReadFile(name); len(data) > 0 { // it may just have been renamed
			traces = append(traces, data)
		}
	}
	return traces
}

func TestStartAndStop(t *testing.T) {
	Fails(t, sync.SetMode(sync.All), "not recording")
	Fails(t, sync.Snapshot(io.Discard), "not recording")
	Fails(t, sync.Start(sync.Options{Mode: "some"}), "want contended or all")
	Fails(t, sync.Start(sync.Options{Trigger: time.Second}), "needs an output file")
	Fails(t, sync.Start(sync.Options{Path: filepath.Join(Write(t, t.TempDir(), "file", ""), "x.lct")}), "file")
	dir := filepath.Join(t.TempDir(), "new", "traces")
	for range 3 {
		Check(t, sync.Start(sync.Options{Path: filepath.Join(dir, "app.lct")}))
		Fails(t, sync.Start(sync.Options{}), "already recording")
		collide(new(sync.Mutex))
		Check(t, errors.Join(sync.Stop(), sync.Stop()))
	}
	traces := traceFiles(t, dir)
	Equal(t, "traces left by three runs", len(traces), 3)
	for _, trace := range traces {
		if totals := trace.Totals(t); totals.Waits != 1 || totals.Truncated {
			t.Errorf("got %+v", totals)
		}
	}
	buf := make([]byte, 1<<20)
	Eventually(t, "lcttrace's goroutines to end", func() bool {
		return !strings.Contains(string(buf[:runtime.Stack(buf, true)]), "lcttrace/writer")
	})
}

func TestSetModeWhileRunning(t *testing.T) {
	var mu sync.Mutex
	trace := Record(t, sync.Options{}, func() {
		for _, mode := range []sync.Mode{sync.All, sync.Contended} {
			first(&mu)
			Check(t, sync.SetMode(mode))
		}
		first(&mu)
	})
	Equal(t, "releases", trace.Count(t, format.Release), 1)
}

func TestRotationStaysUnderTheCap(t *testing.T) {
	const limit = 20_000
	dir := t.TempDir()
	bystander := Write(t, dir, "app.notes.txt", "mine")
	start(t, sync.Options{Path: filepath.Join(dir, "app.lct"), RotateSize: 4000, MaxSize: limit})
	for range 100 {
		collide(new(sync.Mutex))
		snapshot(t)
	}
	Check(t, sync.Stop())
	size := 0
	traces := traceFiles(t, dir)
	for _, trace := range traces {
		size += len(trace)
		if trace.Totals(t).Truncated {
			t.Error("a rotated file is truncated")
		}
	}
	if len(traces) < 3 || size > limit || string(Read(t, bystander)) != "mine" {
		t.Errorf("%d files of %d bytes", len(traces), size)
	}
}

func TestAWaitAcrossRotationsByAgeCountsOnce(t *testing.T) {
	dir := t.TempDir()
	start(t, sync.Options{Path: filepath.Join(dir, "app.lct"), RotateAge: time.Nanosecond})
	var mu sync.Mutex
	mu.Lock()
	park.Contend(func() { first(&mu) }, func() {
		Eventually(t, "rotations", func() bool { return snapshot(t) != nil && len(traceFiles(t, dir)) > 3 })
		letGo(&mu)
	})
	Check(t, sync.Stop())
	var all Trace
	for _, trace := range traceFiles(t, dir) {
		all = append(all, trace...)
	}
	Equal(t, "waits", all.Totals(t).Waits, 1)
	wantCode("holder", "letGo")(t, all)
}

func TestTheRingKeepsTheLatest(t *testing.T) {
	start(t, sync.Options{Ring: 5000})
	for range 50 {
		collide(new(sync.Mutex))
		snapshot(t)
	}
	sync.Mark("last")
	collide(new(sync.Mutex))
	if trace := snapshot(t); len(trace) > 5500 || trace.Totals(t).Truncated || trace.Rows(t, "phase")["last"] == 0 {
		t.Errorf("%d bytes with %v", len(trace), trace.Rows(t, "phase"))
	}
}

func TestATriggerFiresDuringTheWaitAndOnlySoOften(t *testing.T) {
	dir := t.TempDir()
	start(t, sync.Options{Path: filepath.Join(dir, "app.lct"), Trigger: 5 * time.Millisecond, TriggerEvery: time.Hour})
	dumps := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "app.*.lct"))
		return names
	}
	var mu sync.Mutex
	mu.Lock()
	park.Contend(func() { first(&mu) }, func() {
		Eventually(t, "a dump", func() bool { return dumps() != nil })
		mu.Unlock()
	})
	Equal(t, "open waits in the dump", Trace(Read(t, dumps()[0])).Totals(t).OpenWaits, 1)
	rareHolder(&mu, 10*time.Millisecond)
	Check(t, sync.Stop())
	Equal(t, "dumps", len(dumps()), 1)
	Equal(t, "waits written by Stop", Trace(Read(t, filepath.Join(dir, "app.lct"))).Totals(t).Waits, 2)
}

func TestATriggerThatComesTooSoonIsPutOff(t *testing.T) {
	dir := t.TempDir()
	const every = 3 * time.Second // more than an incident's aftermath
	start(t, sync.Options{Path: filepath.Join(dir, "app.lct"), Trigger: time.Millisecond, TriggerEvery: every})
	files := func() int {
		names, _ := filepath.Glob(filepath.Join(dir, "app.*.lct"))
		return len(names)
	}
	var mu sync.Mutex
	rareHolder(&mu, 10*time.Millisecond)
	Eventually(t, "the dump and what followed", func() bool { return files() == 2 })
	mu.Lock()
	park.Contend(func() { first(&mu) }, func() {
		Eventually(t, "the second dump", func() bool { return files() > 2 })
		mu.Unlock()
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAFailingSinkLosesCountedEventsAndRecovers(t *testing.T) {
	var out bytes.Buffer
	start(t, sync.Options{Writer: writerFunc(func(p []byte) (int, error) {
		if bytes.Contains(p, []byte("doomed")) {
			return 0, errors.New("disk full")
		}
		return out.Write(p)
	})})
	for _, name := range []string{"doomed", "kept"} {
		mu := new(sync.Mutex)
		defer runtime.KeepAlive(mu) // or a later chunk would name it again, as it is retired
		sync.Name(mu, name)
		collide(mu)
		snapshot(t)
	}
	Fails(t, sync.Stop(), "disk full")
	wantCode("lock", "kept")(t, out.Bytes())
	if totals := Trace(out.Bytes()).Totals(t); totals.Lost < 3 || !totals.Truncated {
		t.Errorf("got %+v", totals)
	}
}

func TestAStalledSinkBlocksNobody(t *testing.T) {
	var out bytes.Buffer
	flowing := make(chan struct{})
	start(t, sync.Options{Writer: writerFunc(func(p []byte) (int, error) {
		<-flowing
		return out.Write(p)
	})})
	for i := range 1500 { // over 4 MB of chunks
		sync.Mark(strings.Repeat("x", 4000) + string(rune('a'+i%26)))
		if i%26 == 0 {
			collide(new(sync.Mutex))
		}
		Check(t, sync.Snapshot(io.Discard))
	}
	close(flowing)
	Fails(t, sync.Stop(), "chunks were dropped")
	if totals := Trace(out.Bytes()).Totals(t); totals.Lost == 0 {
		t.Errorf("got %+v", totals)
	}
}

func TestStopGivesUpOnASinkThatNeverReturns(t *testing.T) {
	Builds(t) // as slow as if it did
	never := make(chan struct{})
	defer close(never)
	start(t, sync.Options{Writer: writerFunc(func([]byte) (int, error) { <-never; return 0, nil })})
	Fails(t, sync.Stop(), "stalled")
	Equal(t, "waits in the next recording",
		Record(t, sync.Options{}, func() { collide(new(sync.Mutex)) }).Totals(t).Waits, 1)
}

func TestASinkMayPanic(t *testing.T) {
	start(t, sync.Options{Writer: writerFunc(func([]byte) (int, error) { panic("oops") })})
	Fails(t, sync.Stop(), "panicked: oops")
}

func TestASinkMayTakeATracedLock(t *testing.T) {
	var mu sync.Mutex
	var writes atomic.Int64
	start(t, sync.Options{Mode: sync.All, Writer: writerFunc(func(p []byte) (int, error) {
		first(&mu)
		writes.Add(1)
		return len(p), nil
	})})
	mu.Lock()
	Eventually(t, "the sink to wait", func() bool { return snapshot(t).Totals(t).OpenWaits == 1 })
	mu.Unlock()
	Check(t, sync.Stop())
	if writes.Load() == 0 {
		t.Error("nothing was written")
	}
}

func TestAFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	start(t, sync.Options{Path: "/dev/full"})
	collide(new(sync.Mutex))
	Equal(t, "waits in memory", snapshot(t).Totals(t).Waits, 1)
	Fails(t, sync.Stop(), "no space left")
}
