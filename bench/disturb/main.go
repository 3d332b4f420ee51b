//go:build linux

// Disturb does something that a tracer could upset, and prints how much it was, as JSON.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"github.com/lcttrace/lcttrace/contention"
	_ "github.com/lcttrace/lcttrace/contention/auto"
)

var mu contention.Mutex

func main() {
	measure := map[string]func() map[string]float64{"signals": signals, "hang": hang}[os.Args[1]]
	if err := json.NewEncoder(os.Stdout).Encode(measure()); err != nil {
		log.Fatal(err)
	}
}

var garbage []byte

// signals has holders compute, allocate and make a system call that any signal interrupts.
func signals() map[string]float64 {
	var calls, interrupted float64
	var group sync.WaitGroup
	end := time.Now().Add(10 * time.Second)
	for range 4 {
		group.Go(func() {
			for time.Now().Before(end) {
				mu.Lock()
				for start := time.Now(); time.Since(start) < 20*time.Microsecond; {
					garbage = make([]byte, 64)
				}
				calls++
				if errors.Is(syscall.Nanosleep(&syscall.Timespec{Nsec: 1000}, nil), syscall.EINTR) {
					interrupted++
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	runtime.KeepAlive(garbage)
	return map[string]float64{"calls": calls, "interrupted": interrupted}
}

// hang has one long wait among 100,000 idle goroutines, and another goroutine that keeps time.
func hang() map[string]float64 {
	never := make(chan struct{})
	for range 100_000 {
		go func() { <-never }()
	}
	runtime.GC()
	stops, _ := worldStops()
	mu.Lock()
	go mu.Lock()
	var late time.Duration
	for range 3000 {
		start := time.Now()
		time.Sleep(time.Millisecond)
		late = max(late, time.Since(start)-time.Millisecond)
	}
	after, longest := worldStops()
	return map[string]float64{"stops": after - stops, "longest_stop_s": longest, "late_ns": float64(late)}
}

// worldStops counts those that were not the collector's, and bounds the longest.
func worldStops() (count, longest float64) {
	sample := []metrics.Sample{{Name: "/sched/pauses/total/other:seconds"}}
	metrics.Read(sample)
	h := sample[0].Value.Float64Histogram()
	for i, n := range h.Counts {
		if n > 0 {
			count += float64(n)
			longest = h.Buckets[i+1]
		}
	}
	return count, longest
}
