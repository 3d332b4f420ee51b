package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The parts in this file do far more than is recorded, and print what they have measured.

// repeat runs f again and again on each of n goroutines, for so many steps.
func repeat(n int, steps time.Duration, f func(round int)) {
	var g sync.WaitGroup
	end := time.Now().Add(steps * step)
	for first := range n {
		g.Go(func() {
			for round := first; time.Now().Before(end); round++ {
				f(round)
			}
		})
	}
	g.Wait()
}

func blink() { time.Sleep(step / 100) }

// mixed has many quick requests and a few slow ones, of one kind. It prints the time of the quick.
func mixed() {
	var quick atomic.Int64
	repeat(100, 15, func(round int) {
		request("get", func() {
			if round%100 == 0 {
				nap()
				return
			}
			start := time.Now()
			blink()
			quick.Add(int64(time.Since(start)))
		})
	})
	fmt.Println(quick.Load())
}

func spin(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
	}
}

// crowded has one P, which each holder of a hot lock keeps for a while after it has woken the
// waiter. It prints the time from those wake-ups until the waiter ran.
func crowded() {
	runtime.GOMAXPROCS(1)
	var released time.Time
	var runnable time.Duration
	turns, done := make(chan struct{}), make(chan struct{})
	go func() {
		for range turns {
			mu.Lock()
			runnable += time.Since(released)
			mu.Unlock()
			done <- struct{}{}
		}
	}()
	repeat(1, 30, func(int) {
		mu.Lock()
		turns <- struct{}{}
		runtime.Gosched()
		spin(4 * time.Microsecond)
		mu.Unlock()
		released = time.Now()
		spin(4 * time.Microsecond)
		<-done
	})
	fmt.Println(int64(runnable))
}

// flushing has four clients of a handler that does little but hold one lock, and then flushes.
func flushing() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		blink()
		mu.Unlock()
		w.(http.Flusher).Flush()
	}))
	repeat(4, 10, func(int) { send(http.MethodGet, server.URL) })
}
