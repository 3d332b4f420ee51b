package lctprom_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/contention/lctprom"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/internal/tracetest/park"
)

func TestCardinalityIsBoundedAndNoWaitIsDropped(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(lctprom.NewCollector())
	Check(t, contention.Start(contention.Options{}))
	var g park.Group
	var mu *contention.Mutex
	for i := range 150 {
		mu = new(contention.Mutex)
		contention.Name(mu, fmt.Sprint("\xff", i))
		mu.Lock()
		park.Contend(mu.Lock, mu.Unlock)
	}
	g.Park(mu.Lock)
	families, err := registry.Gather()
	mu.Unlock()
	g.Wait()
	Check(t, err)
	Check(t, contention.Stop())
	got := map[string][2]float64{}
	for _, f := range families {
		sum := 0.0
		for _, m := range f.GetMetric() {
			sum += float64(m.GetHistogram().GetSampleCount()) + m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
		got[f.GetName()] = [2]float64{float64(len(f.GetMetric())), sum}
	}
	Equal(t, "recording has taken time", got["lcttrace_cpu_seconds_total"][1] > 0, true)
	delete(got, "lcttrace_cpu_seconds_total")
	Equal(t, "series and their sum", got, map[string][2]float64{
		"lcttrace_lock_wait_seconds":        {101, 150},
		"lcttrace_lock_waiters":             {101, 1},
		"lcttrace_lock_thinned_waits_total": {101, 0},
		"lcttrace_lost_events_total":        {1, 0}, "lcttrace_recording": {1, 1},
	})
}

func background(t *testing.T, cmd *exec.Cmd) {
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// instance starts the service, and returns its address.
func instance(t *testing.T, service string) string {
	cmd := Command("", "LCTTRACE_RING=1MB", service)
	_, _ = cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	background(t, cmd)
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	return lines.Text()
}

func TestAFleet(t *testing.T) {
	service := Build(t, "service")
	a := instance(t, service)
	b := instance(t, service)
	t.Run("pprof", func(t *testing.T) {
		t.Parallel()
		out := Run(t, "", "PPROF_TMPDIR="+t.TempDir(), "go", "tool", "pprof",
			"-top", "http://"+a+"/debug/lcttrace/profile?seconds=2").Out
		Contains(t, out, "Type: delay", "main.work")
	})
	t.Run("prometheus", func(t *testing.T) {
		t.Parallel()
		program := Needs(t, "prometheus")
		dir := t.TempDir()
		l, err := net.Listen("tcp", "127.0.0.1:0")
		Check(t, err)
		Check(t, l.Close())
		Write(t, dir, "prometheus.yml",
			fmt.Sprintf(
				"scrape_configs: [{job_name: app, scrape_interval: 1s, static_configs: [{targets: [%q, %q]}]}]", a, b))
		background(t, Command(dir, "HOME="+dir, program, "--config.file=prometheus.yml",
			"--storage.tsdb.path=data", "--web.listen-address="+l.Addr().String()))
		var answer struct {
			Data struct {
				Result []struct{ Metric map[string]string }
			}
		}
		query := url.QueryEscape(`topk by (instance) (1, rate(lcttrace_lock_wait_seconds_sum[1m]))`)
		Eventually(t, "two scrapes of each", func() bool {
			resp, err := http.Get("http://" + l.Addr().String() + "/api/v1/query?query=" + query)
			if err != nil {
				return false
			}
			defer resp.Body.Close()
			return json.NewDecoder(resp.Body).Decode(&answer) == nil && len(answer.Data.Result) == 2
		})
		hottest := map[string]string{}
		for _, r := range answer.Data.Result {
			hottest[r.Metric["instance"]] = r.Metric["lock"]
		}
		Equal(t, "the hottest lock", hottest, map[string]string{a: "hot", b: "hot"})
	})
}
