package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/show/report"
)

func TestIdleServersRaiseNoAlarm(t *testing.T) {
	scratch = t.TempDir()
	trace := filepath.Join(scratch, "servers.lct")
	output("", tool(), "run", "--quiet", "--out", trace, "./servers")

	var r verdict.Report
	check(json.Unmarshal(output("", tool(), "report", "--json", trace), &r))
	if r.Verdict.Kind == verdict.Hang {
		t.Errorf("an alarm: %s %s", r.Verdict.Headline, r.Verdict.Evidence)
	}
	for _, l := range r.All() {
		if l.OpenWaits > 0 || l.Queue != "" && l.Waits.Max > int64(time.Second) {
			t.Errorf("idle goroutines count as waiting for %s", l.Name)
		}
	}

	var requests report.Requests
	check(json.Unmarshal(output("", tool(), "requests", "--json", trace), &requests))
	counts := map[string]int64{}
	for _, kind := range requests.Rows {
		if !kind.IsStream {
			counts[kind.Name] = kind.Count
		}
	}
	if want := map[string]int64{"/grpc.health.v1.Health/Check": 50, "GET /orders/{id}": 50}; !maps.Equal(counts, want) {
		t.Errorf("requests: got %v, want %v", counts, want)
	}
}
