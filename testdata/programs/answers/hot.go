package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"sync"
	"sync/atomic"
	"time"
	"unsafe"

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

var shards [4096]struct {
	mu sync.Mutex
	_  [8]byte
}

// place is that of package sample.
func place(mu *sync.Mutex) uint32 { return uint32(uintptr(unsafe.Pointer(mu))) * 0x9e3779b1 >> 24 }

// colliding prints the waiting for two hot locks whose marks have one place.
func colliding() {
	pair := [2]*sync.Mutex{&shards[0].mu}
	for i := 1; pair[1] == nil; i++ {
		if place(&shards[i].mu) == place(pair[0]) {
			pair[1] = &shards[i].mu
		}
	}
	var waited atomic.Int64
	repeat(2, 20, func(int) {
		var sum time.Duration
		for range 100 {
			mu := pair[rand.IntN(2)]
			if !mu.TryLock() {
				start := time.Now()
				mu.Lock()
				sum += time.Since(start)
			}
			for i := 0; i < 4000; i++ {
				runtime.KeepAlive(i)
			}
			mu.Unlock()
		}
		waited.Add(int64(sum))
	})
	fmt.Println(waited.Load())
}

// hooked does little but what the hooks of channels look at.
func hooked() {
	outer, inner := make(chan struct{}, 2), make(chan struct{}, 2)
	repeat(1, 10, func(int) {
		for range 1000 {
			outer <- struct{}{}
			inner <- struct{}{}
			<-inner
			<-outer
		}
	})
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

// feed sends the time at which each send began, or the zero time if there was room.
func feed(items chan time.Time) {
	for !over.Load() {
		select {
		case items <- time.Time{}:
		default:
			items <- time.Now()
		}
	}
}

// drain adds up the waiting of the senders. A send ends when the receiver makes room for it, by
// taking the item that is so many places ahead. Its goroutine may get a CPU much later.
func drain(items chan time.Time) (waited time.Duration, waits int) {
	roomMade := make([]time.Time, cap(items))
	n := 0
	for began := range items {
		place := &roomMade[n%len(roomMade)]
		if !began.IsZero() && place.After(began) {
			waited += place.Sub(began)
			waits++
		}
		*place = time.Now()
		n++
		for i := 0; i < 60_000; i++ {
			runtime.KeepAlive(i)
		}
	}
	return waited, waits
}

// busy prints the waiting for room in a channel that is too busy to time each wait, and the number of waits.
func busy() {
	items := make(chan time.Time, 4)
	var g park.Group
	for range 32 {
		g.Go(func() { feed(items) })
	}
	go func() {
		time.Sleep(8 * step)
		over.Store(true)
		g.Wait()
		close(items)
	}()
	waited, waits := drain(items)
	fmt.Println(int64(waited), waits)
}

// alone does nothing but take a lock that nobody else wants.
func alone() {
	var rw sync.RWMutex
	for start := time.Now(); time.Since(start) < 10*step; {
		for range 10_000 {
			rw.Lock()
			rw.Unlock()
		}
	}
}
