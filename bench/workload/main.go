// Workload runs one contended workload, by itself or under a tracer, and prints
// what it achieved as JSON.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/sasha-s/go-deadlock"

	"github.com/lcttrace/lcttrace/bench/workload/harness"
)

type worker = harness.Worker

// A workload returns its workers. It may keep files in dir.
type workload func(dir string) []worker

var workloads = map[string]workload{
	"mutex":         uncontended,
	"rwmutex-read":  uncontendedRead,
	"rwmutex-write": uncontendedWrite,
	"tight":         tight(8, 0),
	"brief":         brief,
	"tight-half":    tight(12, 16),
	"bbolt":         bolt,
	"lru":           cache(1, 32),
	"nats":          broker,
	"http":          webServer,
	"logrus":        logger,
	"go-cache":      store,
	"parser":        parsers,

	"channels":    pipeline,
	"jobs":        tinyJobs,
	"semaphore":   semaphore,
	"reply":       usedOnce[int],
	"done":        usedOnce[struct{}],
	"idle-server": idleServer,

	"proxy-small":     proxy(16 << 10),
	"proxy-large":     proxy(1 << 20),
	"esbuild-small":   compiler(10),
	"esbuild-large":   compiler(300),
	"ristretto-small": admitter(1000),
	"ristretto-large": admitter(200_000),

	// Programs and their twins, in which nobody waits for the lock.
	"lru-fixed":          cache(64, 32),
	"bbolt-commit":       committers(1),
	"bbolt-commit-fixed": committers(committerCount),
	"logrus-file":        fileLoggers(1),
	"logrus-file-fixed":  fileLoggers(loggerCount),
	"sql":                database(2),
	"sql-fixed":          database(0),
	"gzip":               compressors(1),
	"gzip-fixed":         compressors(compressorCount),
	"fetch":              fetchers(false),
	"fetch-fixed":        fetchers(true),
	"applier":            applier(false),
	"applier-fixed":      applier(true),
	"fan-out":            fanOut(false),
	"fan-out-fixed":      fanOut(true),
	"in-pool":            inPool(false),
	"in-pool-fixed":      inPool(true),
}

func check(err error) { harness.Check(err) }

func must[T any](v T, err error) T { return harness.Must(v, err) }

func main() {
	flag.Parse()
	defer runtime.KeepAlive(make([]byte, harness.Ballast))
	deadlock.Opts.LogBuf = io.Discard
	deadlock.Opts.OnPotentialDeadlock = func() {}
	dir := must(os.MkdirTemp("", "workload-"))
	defer os.RemoveAll(dir)
	var workers []worker
	var players []*player
	if c, ok := contests[flag.Arg(0)]; ok {
		players, workers = c.seat(dir)
	} else if prepare, ok := workloads[flag.Arg(0)]; ok {
		workers = prepare(dir)
		harness.FaultIn()
	} else {
		log.Panic("name a workload: ", slices.Sorted(maps.Keys(workloads)), slices.Sorted(maps.Keys(contests)))
	}

	figures := harness.Measure(workers, dir)
	if players != nil {
		figures = truth(players)
	}
	check(json.NewEncoder(os.Stdout).Encode(figures))
}
