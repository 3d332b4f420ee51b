// Workload runs one contended workload, by itself or under a tracer, and prints
// what it achieved as JSON.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sasha-s/go-deadlock"

	"github.com/lcttrace/lcttrace/contention"
)

// A worker does some operations at each call, and returns their number.
type worker func() int

// A workload returns its workers. It may keep files in dir.
type workload func(dir string) []worker

var workloads = map[string]workload{
	"mutex":         uncontended,
	"rwmutex-read":  uncontendedRead,
	"rwmutex-write": uncontendedWrite,
	"tight":         tight(8, 0),
	"tight-half":    tight(12, 16),
	"bbolt":         bolt,
	"lru":           cache(1, 32),
	"nats":          broker,
	"http":          webServer,
	"logrus":        logger,
	"go-cache":      store,
	"channels":      pipeline,
	"idle-server":   idleServer,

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

// ballast is heap that every variant has. Without it a tracer's few megabytes would make
// collections rarer, and so the program faster.
const ballast = 64 << 20

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func main() {
	tracer := flag.String("tracer", "none", "none, lcttrace, lcttrace-all, profiles or exectrace")
	length := flag.Duration("for", 2*time.Second, "how long to measure")
	warmUp := flag.Duration("warm-up", 0, "how long to run before that")
	keep := flag.String("out", "", "where to keep the tracer's output")
	flag.Parse()
	defer runtime.KeepAlive(make([]byte, ballast))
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
		faultIn()
	} else {
		log.Panic("name a workload: ", slices.Sorted(maps.Keys(workloads)), slices.Sorted(maps.Keys(contests)))
	}

	out := must(os.Create(cmp.Or(*keep, dir+"/trace")))
	traced := time.Now()
	stop := start(*tracer, out)
	run(workers, *warmUp)
	began := time.Now()
	cpu := cpuTime()
	ops := run(workers, *length)
	wall := time.Since(began)
	stop() // what is still buffered counts as CPU time
	figures := map[string]float64{
		"ops_per_s":   float64(ops) / wall.Seconds(),
		"wall_ns":     float64(wall) / float64(ops),
		"cpu_ns":      float64(cpuTime()-cpu) / float64(ops),
		"bytes_per_s": float64(must(out.Stat()).Size()) / time.Since(traced).Seconds(),
	}
	if players != nil {
		figures = truth(players)
	}
	check(json.NewEncoder(os.Stdout).Encode(figures))
}

// faultIn touches the memory that the heap will grow into, so that no run pays for that.
// It is a little more than the ballast, since a workload and its tracer have heap of their own.
func faultIn() {
	room := make([]byte, ballast+ballast/4)
	for i := 0; i < len(room); i += os.Getpagesize() {
		room[i] = 1
	}
	runtime.KeepAlive(room)
	runtime.GC()
}

func start(tracer string, out *os.File) (stop func()) {
	switch tracer {
	case "lcttrace", "lcttrace-all":
		o := contention.Options{Writer: out}
		if tracer == "lcttrace-all" {
			o.Mode = contention.All
		}
		check(contention.Start(o))
		return func() {
			if err := contention.Stop(); err != nil {
				log.Print(err) // the trace counts what was lost
			}
		}
	case "profiles":
		runtime.SetMutexProfileFraction(1)
		runtime.SetBlockProfileRate(1)
		return func() { check(pprof.Lookup("mutex").WriteTo(out, 0)) }
	case "exectrace":
		buffered := bufio.NewWriter(out)
		check(trace.Start(buffered))
		return func() {
			trace.Stop()
			check(buffered.Flush())
		}
	case "none":
	default:
		check(fmt.Errorf("unknown tracer %q", tracer))
	}
	return func() {}
}

func run(workers []worker, length time.Duration) int64 {
	var ops atomic.Int64
	var over atomic.Bool
	var group sync.WaitGroup
	for _, work := range workers {
		group.Go(func() {
			done := 0
			for !over.Load() {
				done += work()
			}
			ops.Add(int64(done))
		})
	}
	time.Sleep(length)
	over.Store(true)
	group.Wait()
	return ops.Load()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
