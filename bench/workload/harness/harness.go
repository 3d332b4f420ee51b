// Package harness times workers, by themselves or under the tracer that the flags name.
package harness

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	tracerName = flag.String("tracer", "none", "none, lcttrace, lcttrace-all, profiles or exectrace")
	length     = flag.Duration("for", 2*time.Second, "how long to measure")
	warmUp     = flag.Duration("warm-up", 0, "how long to run before that")
	keep       = flag.String("out", "", "where to keep the tracer's output")
	sliced     = flag.Bool("slices", false, "after the warm-up, measure once for each line of input: on, or off")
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

// Figures are what a run has achieved, by name.
type Figures = map[string]float64

// Measure returns what the workers achieve. It may keep a file in dir.
func Measure(workers []Worker, dir string) Figures {
	out := Must(os.Create(cmp.Or(*keep, dir+"/trace")))
	t := tracerNamed(*tracerName, out)
	began, cpu := time.Now(), cpuTime()
	t.start()
	run(workers, *warmUp)
	var figures Figures
	if *sliced {
		figures = serveSlices(t, workers, cpu)
	} else {
		figures = run(workers, *length)
	}
	t.stop()
	figures["bytes_per_s"] = float64(Must(out.Stat()).Size()) / time.Since(began).Seconds()
	return figures
}

// settling is how long a tracer takes to get back to its usual state, after a change.
const settling = 6 * time.Millisecond

// serveSlices runs the workers once for each line of input, with or without the tracer, and prints the figures.
// It returns the CPU time of the process, but for that without the tracer.
func serveSlices(t tracer, workers []Worker, cpuAtStart time.Duration) Figures {
	var figures Figures
	var without time.Duration
	latest := "on"
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); latest = lines.Text() {
		measure := func() {
			if lines.Text() != latest {
				run(workers, settling)
			}
			figures = run(workers, *length)
		}
		if began := cpuTime(); lines.Text() == "on" {
			measure()
		} else {
			t.without(measure)
			without += cpuTime() - began
		}
		Check(json.NewEncoder(os.Stdout).Encode(figures))
	}
	return Figures{"traced_cpu_ns": float64(cpuTime() - without - cpuAtStart)}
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

func run(workers []Worker, length time.Duration) Figures {
	began, cpu := time.Now(), cpuTime()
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
	done := float64(max(ops.Load(), 1))
	return Figures{"ops": done, "wall_ns": float64(time.Since(began)) / done, "cpu_ns": float64(cpuTime()-cpu) / done}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
