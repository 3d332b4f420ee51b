package main

import (
	"context"
	"runtime/trace"
	"slices"
	"sync"
	"time"
)

// These are twins whose requests wait through other goroutines, or through a pool.

// requests returns workers that each serve one request at a time.
func requests(count int, serve func()) []worker {
	return slices.Repeat([]worker{func() int {
		_, task := trace.NewTask(context.Background(), "request")
		serve()
		task.End()
		return 1
	}}, count)
}

type ledger struct{ mu sync.Mutex }

// work takes d, with the lock held unless that is fixed.
func (l *ledger) work(d time.Duration, fixed bool) {
	if !fixed {
		l.mu.Lock()
		defer l.mu.Unlock()
	}
	time.Sleep(d)
}

// applier has requests hand their writes to one goroutine, which a compaction keeps waiting.
func applier(fixed bool) workload {
	return func(string) []worker {
		var l ledger
		writes := make(chan chan struct{}, 64)
		go func() {
			for done := range writes {
				l.work(0, false)
				close(done)
			}
		}()
		go func() {
			for {
				l.work(20*time.Millisecond, fixed)
				time.Sleep(10 * time.Millisecond)
			}
		}()
		return requests(8, func() {
			time.Sleep(time.Millisecond)
			done := make(chan struct{})
			writes <- done
			<-done
		})
	}
}

type shard struct{ mu sync.Mutex }

// fanOut has each request ask four shards and a slow service at once. The shards queue for a
// lock, but the service is the last to answer.
func fanOut(fixed bool) workload {
	return func(string) []worker {
		var shards [4]shard
		return requests(2, func() {
			var calls sync.WaitGroup
			for i := range shards {
				s := &shards[0]
				if fixed {
					s = &shards[i]
				}
				calls.Go(func() {
					s.mu.Lock()
					time.Sleep(time.Millisecond)
					s.mu.Unlock()
				})
			}
			calls.Go(func() { time.Sleep(12 * time.Millisecond) })
			calls.Wait()
		})
	}
}

// inPool has requests queue for four connections, whose holders queue for a lock.
func inPool(fixed bool) workload {
	return func(string) []worker {
		var l ledger
		connections := make(chan struct{}, 4)
		return requests(12, func() {
			connections <- struct{}{}
			time.Sleep(2 * time.Millisecond)
			l.work(2*time.Millisecond, fixed)
			<-connections
		})
	}
}
