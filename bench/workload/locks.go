package main

import (
	"runtime"
	"slices"
	"sync"
)

const batch = 1000

var (
	plain  sync.Mutex
	shared sync.RWMutex
)

func uncontended(string) []worker {
	return []worker{func() int {
		for range batch {
			plain.Lock()
			plain.Unlock() //nolint:staticcheck // The pair is what is measured.
		}
		return batch
	}}
}

func uncontendedRead(string) []worker {
	return []worker{func() int {
		for range batch {
			shared.RLock()
			shared.RUnlock() //nolint:staticcheck // Likewise.
		}
		return batch
	}}
}

func uncontendedWrite(string) []worker {
	return []worker{func() int {
		for range batch {
			shared.Lock()
			shared.Unlock() //nolint:staticcheck // Likewise.
		}
		return batch
	}}
}

type counter struct {
	mu    sync.Mutex
	value uint64
}

// steps does n steps of arithmetic, each of which needs the last.
func steps(x uint64, n int) uint64 {
	for range n {
		x = x*6364136223846793005 + 1
	}
	return x
}

// tight has goroutines share a critical section of about 20 ns, and do so many steps
// between two of them.
func tight(goroutines, outside int) workload {
	return func(string) []worker {
		c := new(counter)
		return slices.Repeat([]worker{func() int {
			var own uint64
			for range batch {
				c.mu.Lock()
				c.value = steps(c.value, 16)
				c.mu.Unlock()
				own = steps(own, outside)
			}
			runtime.KeepAlive(own)
			return batch
		}}, goroutines)
	}
}

// brief makes new locks, each of which has one short wait.
func brief(string) []worker {
	return []worker{func() int {
		for range batch {
			mu, done := new(sync.Mutex), make(chan struct{})
			mu.Lock()
			go func() {
				mu.Lock()
				mu.Unlock() //nolint:staticcheck // The wait is what is measured.
				close(done)
			}()
			runtime.Gosched()
			mu.Unlock()
			<-done
		}
		return batch
	}}
}
