package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"
)

// pipeline has 8 producers feed 4 workers, which feed one consumer, through buffered
// channels that are often full. Each batch ends with a reply on a channel of its own.
func pipeline(string) []worker {
	type job struct {
		value uint64
		done  chan struct{} // nil but for the last of a batch
	}
	jobs := make(chan job, 32)
	results := make(chan job, 32)
	for range 4 {
		go func() {
			for j := range jobs {
				j.value = steps(j.value, 64)
				results <- j
			}
		}()
	}
	go func() {
		for j := range results {
			if j.done != nil {
				j.done <- struct{}{}
			}
		}
	}()
	return slices.Repeat([]worker{func() int {
		for n := range 99 {
			jobs <- job{value: uint64(n)}
		}
		done := make(chan struct{}, 1)
		jobs <- job{done: done}
		<-done
		return 100
	}}, 8)
}

// tinyJobs has 8 callers hand 4 workers one job at a time, each with a new channel for the reply.
func tinyJobs(string) []worker {
	jobs := make(chan chan uint64, 16)
	for range 4 {
		go func() {
			for reply := range jobs {
				reply <- steps(1, 16)
			}
		}()
	}
	return slices.Repeat([]worker{func() int {
		for range 100 {
			reply := make(chan uint64, 1)
			jobs <- reply
			<-reply
		}
		return 100
	}}, 8)
}

// semaphore takes and gives back a place in a channel, and never waits.
func semaphore(string) []worker {
	places := make(chan struct{}, 8)
	return []worker{func() int {
		for range batch {
			places <- struct{}{}
			<-places
		}
		return batch
	}}
}

// usedOnce sends one item on each new channel, and never waits.
func usedOnce[T any](string) []worker {
	var item T
	return []worker{func() int {
		for range batch {
			c := make(chan T, 1)
			c <- item
			<-c
		}
		return batch
	}}
}

// idleServer has 1,000 idle workers and as many open connections, and 200 requests a
// second. Only its CPU time can differ.
func idleServer(string) []worker {
	jobs := make(chan chan int, 16)
	for range 1000 {
		go func() {
			for reply := range jobs {
				reply <- 1
			}
		}()
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply := make(chan int)
		jobs <- reply
		fmt.Fprintln(w, <-reply)
	}))
	for range 1000 {
		idle = append(idle, must(net.Dial("tcp", s.Listener.Addr().String())))
	}
	pace := time.Tick(5 * time.Millisecond)
	return []worker{func() int {
		<-pace
		get(s.Client(), s.URL)
		return 1
	}}
}

var idle []net.Conn

func get(client *http.Client, url string) {
	response, err := client.Get(url)
	check(err)
	must(io.Copy(io.Discard, response.Body))
	check(response.Body.Close())
}
