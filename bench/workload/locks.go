package main

import (
	"slices"
	"sync"
)

const batch = 1000

var (
	plain  sync.Mutex
	shared sync.RWMutex
)

func uncontended(string) []func() int {
	return []func() int{func() int {
		for range batch {
			plain.Lock()
			plain.Unlock() //nolint:staticcheck // The pair is what is measured.
		}
		return batch
	}}
}

func uncontendedRead(string) []func() int {
	return []func() int{func() int {
		for range batch {
			shared.RLock()
			shared.RUnlock() //nolint:staticcheck // Likewise.
		}
		return batch
	}}
}

func uncontendedWrite(string) []func() int {
	return []func() int{func() int {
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

// tight has 8 goroutines share a critical section of about 20 ns.
func tight(string) []func() int {
	c := new(counter)
	return slices.Repeat([]func() int{func() int {
		for range batch {
			c.mu.Lock()
			x := c.value
			for range 16 {
				x = x*6364136223846793005 + 1
			}
			c.value = x
			c.mu.Unlock()
		}
		return batch
	}}, 8)
}
