package lctprom

import (
	"iter"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lcttrace/lcttrace/internal/blame"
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

// The label lock is the class, as a report names it.
var (
	waitDesc    = describe("lock_wait_seconds", "Waits for a lock that have ended.", "lock")
	thinDesc    = describe("lock_thinned_waits_total", "Waits that were estimated from a sample, not recorded.", "lock")
	waitersDesc = describe("lock_waiters", "Goroutines that are waiting for a lock.", "lock")

	queueDesc    = describe("queue_wait_seconds", "Waits for a pool or a full channel that have ended.", "queue")
	queueingDesc = describe("queue_waiters", "Goroutines that are waiting for a pool or a full channel.", "queue")

	lostDesc  = describe("lost_events_total", "Events that could not be written.")
	costDesc  = describe("cpu_seconds_total", "CPU time that recording has taken, by its own measure.")
	stateDesc = describe("recording", "Whether contention is being recorded.")
)

type collector struct {
	watch         *live.Watch
	locks, queues *query.Tree
}

// NewCollector returns a collector that counts from now on, for as long as the
// program runs. Make one and register it.
func NewCollector() prometheus.Collector {
	locks := query.NewTree(query.By("lock"), query.Measure{Bounds: bounds})
	locks.MaxBranches = maxLocks
	queues := query.NewTree(query.By("lock"), query.Measure{Bounds: bounds})
	queues.MaxBranches = maxLocks
	return &collector{live.Start(locks.Observer(), queues.QueueObserver()), locks, queues}
}

func (*collector) Describe(out chan<- *prometheus.Desc) {
	all := []*prometheus.Desc{waitDesc, thinDesc, waitersDesc, queueDesc, queueingDesc, lostDesc, costDesc, stateDesc}
	for _, d := range all {
		out <- d
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	var metrics []prometheus.Metric
	add := func(d *prometheus.Desc, kind prometheus.ValueType, v float64, labels ...string) {
		metrics = append(metrics, prometheus.MustNewConstMetric(d, kind, v, labels...))
	}
	c.watch.Read(func(a *query.Analysis) {
		for l, s := range seriesOf(c.locks, a.Waiting()) {
			metrics = append(metrics, s.histogram(waitDesc, l))
			add(thinDesc, prometheus.CounterValue, s.Estimated, l)
			add(waitersDesc, prometheus.GaugeValue, float64(s.waiters), l)
		}
		for l, s := range seriesOf(c.queues, a.Queueing()) {
			metrics = append(metrics, s.histogram(queueDesc, l))
			add(queueingDesc, prometheus.GaugeValue, float64(s.waiters), l)
		}
		add(costDesc, prometheus.CounterValue, time.Duration(a.Totals().OwnCPU).Seconds())
		add(lostDesc, prometheus.CounterValue, float64(a.Totals().Lost+record.Get().Unwritten()))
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

// seriesOf returns the figures by their label. A label must be valid UTF-8, so two locks
// may have the same.
func seriesOf(tree *query.Tree, waiting iter.Seq2[*blame.Lock, int]) map[string]*series {
	all := map[string]*series{}
	of := func(leaf *query.Node) *series {
		l := strings.ToValidUTF8(leaf.Key, "?")
		if all[l] == nil {
			all[l] = new(series)
			all[l].Detail = &query.Detail{Bounded: make([]float64, len(bounds)+1)}
		}
		return all[l]
	}
	for l, waiters := range waiting {
		of(tree.Leaf(query.Subject{Process: l.Process, Lock: l})).waiters += waiters
	}
	for _, leaf := range tree.Root.Leaves() {
		of(leaf).Absorb(leaf)
	}
	return all
}

func (s *series) histogram(d *prometheus.Desc, labels ...string) prometheus.Metric {
	var count float64
	upTo := map[float64]uint64{}
	for i, bound := range bounds {
		count += s.Bounded[i]
		upTo[float64(bound)/1e9] = uint64(query.Round(count))
	}
	count += s.Bounded[len(bounds)]
	return prometheus.MustNewConstHistogram(d, uint64(query.Round(count)), float64(s.Nanos)/1e9, upTo, labels...)
}
