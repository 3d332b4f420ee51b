package lctprom

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/show/live"
)

const maxLocks = 100

// bounds are the buckets' upper ends, in seconds.
var bounds = [...]float64{1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 10}

var (
	byLock    = []string{"lock"}
	waitDesc  = prometheus.NewDesc("lcttrace_lock_wait_seconds", "Waits for a lock that have ended.", byLock, nil)
	thinDesc  = prometheus.NewDesc("lcttrace_lock_thinned_waits_total", "Waits that were estimated from a sample, not recorded.", byLock, nil)
	queueDesc = prometheus.NewDesc("lcttrace_lock_waiters", "Goroutines that are waiting for a lock.", byLock, nil)
	lostDesc  = prometheus.NewDesc("lcttrace_lost_events_total", "Events that could not be written.", nil, nil)
	stateDesc = prometheus.NewDesc("lcttrace_recording", "Whether contention is being recorded.", nil, nil)
)

type collector struct {
	watch *live.Watch
	locks map[string]*series
}

type series struct {
	buckets          [len(bounds) + 1]float64
	seconds, thinned float64
}

// NewCollector returns a collector that counts from now on, for as long as the
// program runs. Make one and register it.
func NewCollector() prometheus.Collector {
	c := &collector{locks: map[string]*series{}}
	c.watch = live.Start(blame.Observer{Wait: c.add})
	return c
}

func (c *collector) series(l *blame.Lock) *series {
	name := strings.ToValidUTF8(l.Class.Name, "?")
	if c.locks[name] == nil && len(c.locks) >= maxLocks {
		name = blame.Other
	}
	if c.locks[name] == nil {
		c.locks[name] = new(series)
	}
	return c.locks[name]
}

func (c *collector) add(w *blame.Wait) {
	s := c.series(w.Lock)
	i, _ := slices.BinarySearch(bounds[:], float64(w.Length)/1e9)
	s.buckets[i] += w.Weight
	s.seconds += float64(w.Nanos) / 1e9
	s.thinned += max(w.Weight-1, 0)
}

func (*collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{waitDesc, thinDesc, queueDesc, lostDesc, stateDesc} {
		out <- d
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	var metrics []prometheus.Metric
	add := func(d *prometheus.Desc, kind prometheus.ValueType, v float64, labels ...string) {
		metrics = append(metrics, prometheus.MustNewConstMetric(d, kind, v, labels...))
	}
	c.watch.Read(func(a *blame.Analysis) {
		waiters := map[*series]float64{}
		for l, n := range a.Waiting() {
			waiters[c.series(l)] += float64(n)
		}
		for name, s := range c.locks {
			metrics = append(metrics, s.histogram(name))
			add(thinDesc, prometheus.CounterValue, s.thinned, name)
			add(queueDesc, prometheus.GaugeValue, waiters[s], name)
		}
		add(lostDesc, prometheus.CounterValue, float64(a.Totals().Lost))
	})
	add(stateDesc, prometheus.GaugeValue, float64(min(len(record.Get().Settings()), 1)))
	for _, m := range metrics {
		out <- m
	}
}

func (s *series) histogram(name string) prometheus.Metric {
	var count float64
	upTo := map[float64]uint64{}
	for i, n := range s.buckets {
		if count += n; i < len(bounds) {
			upTo[bounds[i]] = uint64(explain.Round(count))
		}
	}
	return prometheus.MustNewConstHistogram(waitDesc, uint64(explain.Round(count)), s.seconds, upTo, name)
}
