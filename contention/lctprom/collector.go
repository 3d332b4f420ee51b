package lctprom

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/show/live"
)

const maxLocks = 100

// bounds are the buckets' upper ends, in nanoseconds.
var bounds = []int64{1e3, 1e4, 1e5, 3e5, 1e6, 3e6, 1e7, 3e7, 1e8, 3e8, 1e9, 1e10}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("lcttrace_"+name, help, labels, nil)
}

var (
	waitDesc = describe("lock_wait_seconds", "Waits for a lock that have ended.", "lock")
	thinDesc = describe("lock_thinned_waits_total",
		"Waits that were estimated from a sample, not recorded.", "lock")
	queueDesc = describe("lock_waiters", "Goroutines that are waiting for a lock.", "lock")
	lostDesc  = describe("lost_events_total", "Events that could not be written.")
	stateDesc = describe("recording", "Whether contention is being recorded.")
)

type collector struct {
	watch *live.Watch
	locks *query.Tree
}

// NewCollector returns a collector that counts from now on, for as long as the
// program runs. Make one and register it.
func NewCollector() prometheus.Collector {
	locks := query.NewTree(query.By("lock"), query.Measure{Bounds: bounds})
	locks.MaxBranches = maxLocks
	return &collector{live.Start(locks.Observer()), locks}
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
	c.watch.Read(func(a *query.Analysis) {
		for name, s := range c.series(a) {
			metrics = append(metrics, s.histogram(name))
			add(thinDesc, prometheus.CounterValue, s.Estimated, name)
			add(queueDesc, prometheus.GaugeValue, float64(s.waiters), name)
		}
		add(lostDesc, prometheus.CounterValue, float64(a.Totals().Lost))
	})
	var recording float64
	if record.Get().Settings() != nil {
		recording = 1
	}
	add(stateDesc, prometheus.GaugeValue, recording)
	for _, m := range metrics {
		out <- m
	}
}

// A series is the figures that have one value of the label.
type series struct {
	query.Node
	waiters int
}

// series returns the figures by label. A label must be valid UTF-8, so two locks
// may have one.
func (c *collector) series(a *query.Analysis) map[string]*series {
	all := map[string]*series{}
	of := func(n *query.Node) *series {
		label := strings.ToValidUTF8(n.Key, "?")
		if all[label] == nil {
			all[label] = new(series)
			all[label].Detail = &query.Detail{Bounded: make([]float64, len(bounds)+1)}
		}
		return all[label]
	}
	for l, waiters := range a.Waiting() {
		of(c.locks.Leaf(query.Subject{Process: l.Process, Lock: l})).waiters += waiters
	}
	for _, n := range c.locks.Root.Children() {
		of(n).Absorb(n)
	}
	return all
}

func (s *series) histogram(name string) prometheus.Metric {
	var count float64
	upTo := map[float64]uint64{}
	for i, bound := range bounds {
		count += s.Bounded[i]
		upTo[float64(bound)/1e9] = uint64(query.Round(count))
	}
	count += s.Bounded[len(bounds)]
	return prometheus.MustNewConstHistogram(waitDesc, uint64(query.Round(count)), float64(s.Nanos)/1e9, upTo, name)
}
