package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"example.com/user/park"
)

var over atomic.Bool

// hammer keeps the lock hot, and adds up its own waiting.
func hammer(waited *atomic.Int64) {
	var sum time.Duration
	for !over.Load() {
		if !mu.TryLock() {
			start := time.Now()
			mu.Lock()
			sum += time.Since(start)
		}
		for i := 0; i < 200; i++ {
			runtime.KeepAlive(i)
		}
		mu.Unlock()
	}
	waited.Add(int64(sum))
}

// hot prints the waiting for a hot lock, which then has one long hold.
func hot() {
	var waited atomic.Int64
	var g sync.WaitGroup
	for range 8 {
		g.Go(func() { hammer(&waited) })
	}
	time.Sleep(10 * step)
	interrupt()
	over.Store(true)
	g.Wait()
	fmt.Println(waited.Load())
}

func interrupt() {
	mu.Lock()
	nap()
	mu.Unlock()
}

// long ends while all the users of a hot lock wait for it.
func long() {
	for range 8 {
		go hammer(new(atomic.Int64))
	}
	time.Sleep(4 * step)
	mu.Lock()
	nap()
}

func feed(items chan int, waited, waits *atomic.Int64) {
	var sum time.Duration
	for !over.Load() {
		select {
		case items <- 1:
		default:
			start := time.Now()
			items <- 1
			sum += time.Since(start)
			waits.Add(1)
		}
	}
	waited.Add(int64(sum))
}

func drain(items chan int) {
	for range items {
		for i := 0; i < 60_000; i++ {
			runtime.KeepAlive(i)
		}
	}
}

// busy prints the waiting for room in a channel that is too busy to time each wait, and the number of waits.
func busy() {
	items := make(chan int, 4)
	var waited, waits atomic.Int64
	var g park.Group
	for range 32 {
		g.Go(func() { feed(items, &waited, &waits) })
	}
	go drain(items)
	time.Sleep(8 * step)
	over.Store(true)
	g.Wait()
	fmt.Println(waited.Load(), waits.Load())
}
