// Package harness times workers, by themselves or under the tracer that the flags name.
package harness

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/lcttrace/lcttrace/contention"
)

var (
	tracer = flag.String("tracer", "none", "none, lcttrace, lcttrace-all, profiles or exectrace")
	length = flag.Duration("for", 2*time.Second, "how long to measure")
	warmUp = flag.Duration("warm-up", 0, "how long to run before that")
	keep   = flag.String("out", "", "where to keep the tracer's output")
)

// A Worker does some operations at each call, and returns their number.
type Worker = func() int

// Ballast is heap that every variant has. Without it a tracer's few megabytes would make
// collections rarer, and so the program faster.
const Ballast = 64 << 20

// Check ends the program if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call that has a result.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Measure returns what the workers achieve. It may keep a file in dir.
func Measure(workers []Worker, dir string) map[string]float64 {
	out := Must(os.Create(cmp.Or(*keep, dir+"/trace")))
	traced := time.Now()
	stop := start(*tracer, out)
	run(workers, *warmUp)
	began := time.Now()
	cpu := cpuTime()
	ops := run(workers, *length)
	wall := time.Since(began)
	stop() // what is still buffered counts as CPU time
	return map[string]float64{
		"ops_per_s":   float64(ops) / wall.Seconds(),
		"wall_ns":     float64(wall) / float64(ops),
		"cpu_ns":      float64(cpuTime()-cpu) / float64(ops),
		"bytes_per_s": float64(Must(out.Stat()).Size()) / time.Since(traced).Seconds(),
	}
}

// FaultIn touches the memory that the heap will grow into, so that no run pays for that.
// It is a little more than the ballast, since a workload and its tracer have heap of their own.
func FaultIn() {
	room := make([]byte, Ballast+Ballast/4)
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
		Check(contention.Start(o))
		return func() {
			if err := contention.Stop(); err != nil {
				log.Print(err) // the trace counts what was lost
			}
		}
	case "profiles":
		runtime.SetMutexProfileFraction(1)
		runtime.SetBlockProfileRate(1)
		return func() { Check(pprof.Lookup("mutex").WriteTo(out, 0)) }
	case "exectrace":
		buffered := bufio.NewWriter(out)
		Check(trace.Start(buffered))
		return func() {
			trace.Stop()
			Check(buffered.Flush())
		}
	case "none":
	default:
		Check(fmt.Errorf("unknown tracer %q", tracer))
	}
	return func() {}
}

func run(workers []Worker, length time.Duration) int64 {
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
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
