// Tsdb has goroutines append to the head of a Prometheus database and query it, and prints the queries in a second.
// Each query follows one scrape of its target, and is a task of runtime/trace.
//
//	healthy   a light, paced load on two CPUs
//	troubled  there is far more to compute than one CPU can do, and GOMAXPROCS is 1
//	mended    GOMAXPROCS is 2
package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/trace"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb"
	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

const (
	targetCount     = 32
	seriesPerTarget = 40
	window          = 360 // the latest samples of a series that a query reads
	targetLabel     = "instance"
)

var (
	easyLoad = drive.Load{Workers: targetCount, Pause: 80 * time.Millisecond}
	fullLoad = drive.Load{Workers: targetCount}
)

// A target is the series that one goroutine appends to and queries.
type target struct {
	matcher *labels.Matcher
	series  []labels.Labels
	now     int64 // the time of the latest scrape, which is also the number of scrapes
}

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, dir string) float64 {
	runtime.GOMAXPROCS(cpus(variant))
	db := drive.Must(tsdb.Open(dir, nil, nil, tsdb.DefaultOptions(), nil))
	defer func() { drive.Check(db.Close()) }()
	var targets []*target
	for number := range targetCount {
		t := newTarget(strconv.Itoa(number))
		t.scrape(db, window) // so that the first query has as much to read as the last
		targets = append(targets, t)
	}
	load := fullLoad
	if variant == drive.Healthy {
		load = easyLoad
	}
	return load.Rate(func(worker int) {
		targets[worker].scrape(db, 1)
		targets[worker].query(db)
	})
}

func cpus(variant drive.Variant) int {
	if variant == drive.Troubled {
		return 1
	}
	return 2
}

func newTarget(name string) *target {
	t := &target{matcher: labels.MustNewMatcher(labels.MatchEqual, targetLabel, name)}
	for number := range seriesPerTarget {
		metric := "metric_" + strconv.Itoa(number)
		t.series = append(t.series, labels.FromStrings("__name__", metric, targetLabel, name))
	}
	return t
}

// scrape appends some samples to each series, in one commit.
func (t *target) scrape(db *tsdb.DB, samples int) {
	appender := db.Appender(context.Background())
	for range samples {
		t.now++
		for _, series := range t.series {
			drive.Must(appender.Append(0, series, t.now, float64(t.now)))
		}
	}
	drive.Check(appender.Commit())
}

// query reads the latest window of each series.
func (t *target) query(db *tsdb.DB) {
	ctx, task := trace.NewTask(context.Background(), "query")
	defer task.End()
	querier := drive.Must(db.Querier(t.now-window+1, t.now))
	samples := countSamples(querier.Select(ctx, false, nil, t.matcher))
	drive.Check(querier.Close())
	if want := seriesPerTarget * window; samples != want {
		drive.Check(fmt.Errorf("a query read %d samples, not %d", samples, want))
	}
}

func countSamples(set storage.SeriesSet) int {
	count := 0
	var samples chunkenc.Iterator
	for set.Next() {
		samples = set.At().Iterator(samples)
		for samples.Next() != chunkenc.ValNone {
			count++
		}
		drive.Check(samples.Err())
	}
	drive.Check(set.Err())
	return count
}
