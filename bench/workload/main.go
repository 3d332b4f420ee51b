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
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sasha-s/go-deadlock"

	"github.com/lcttrace/lcttrace/contention"
)

// A workload returns its workers. Each call of one does some operations, and
// returns their number.
type workload func(dir string) []func() int

var workloads = map[string]workload{
	"mutex": uncontended, "rwmutex-read": uncontendedRead, "rwmutex-write": uncontendedWrite, "tight": tight,
	"bbolt": bolt, "lru": cache(1, 32), "nats": broker, "http": webServer,
	"lru-sharded": cache(64, 32), "lru-pooled": cache(64, runtime.GOMAXPROCS(0)), // the tutorial's fixes
}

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
	prepare := workloads[flag.Arg(0)]
	if prepare == nil {
		log.Fatal("name a workload: ", slices.Sorted(maps.Keys(workloads)))
	}
	deadlock.Opts.LogBuf, deadlock.Opts.OnPotentialDeadlock = io.Discard, func() {}
	dir := must(os.MkdirTemp("", "workload-"))
	defer os.RemoveAll(dir)
	workers := prepare(dir)

	out := must(os.Create(cmp.Or(*keep, dir+"/trace")))
	traced := time.Now()
	stop := start(*tracer, out)
	run(workers, *warmUp)
	began, cpu := time.Now(), cpuTime()
	ops := run(workers, *length)
	wall := time.Since(began)
	stop() // what is still buffered counts as CPU time
	check(json.NewEncoder(os.Stdout).Encode(map[string]float64{
		"ops_per_s": float64(ops) / wall.Seconds(),
		"wall_ns":   float64(wall) / float64(ops), "cpu_ns": float64(cpuTime()-cpu) / float64(ops),
		"bytes_per_s": float64(must(out.Stat()).Size()) / time.Since(traced).Seconds(),
	}))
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
	case "exectrace":
		buffered := bufio.NewWriter(out)
		check(trace.Start(buffered))
		return func() { trace.Stop(); check(buffered.Flush()) }
	case "none":
	default:
		check(fmt.Errorf("unknown tracer %q", tracer))
	}
	return func() {}
}

func run(workers []func() int, length time.Duration) int64 {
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
