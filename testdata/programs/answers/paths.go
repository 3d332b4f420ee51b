package main

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os/signal"
	"runtime/trace"
	"sync"
	"time"

	"example.com/user/park"
)

// apply takes the lock for a request that does not.
func apply(writes chan chan struct{}) {
	for done := range writes {
		visit()
		close(done)
	}
}

func compact(held chan struct{}) {
	mu.Lock()
	close(held)
	nap()
	nap()
	mu.Unlock()
}

// put has the applier do a write while a compaction has the lock.
func put(writes chan chan struct{}) {
	held := make(chan struct{})
	go compact(held)
	<-held
	done := make(chan struct{})
	writes <- done
	<-done
}

func request(name string, serve func()) {
	_, task := trace.NewTask(context.Background(), name)
	serve()
	task.End()
}

// paths has requests wait through other goroutines, in each way that there is.
func paths() {
	writes := make(chan chan struct{})
	go apply(writes)
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /key", func(http.ResponseWriter, *http.Request) { put(writes) })
	mux.HandleFunc("GET /events", func(w http.ResponseWriter, _ *http.Request) {
		for range 3 {
			w.(http.Flusher).Flush()
			time.Sleep(6 * step)
		}
	})
	server := httptest.NewServer(mux)
	var stream sync.WaitGroup
	stream.Go(func() { send(http.MethodGet, server.URL+"/events") })
	send(http.MethodPut, server.URL+"/key")

	request("fan-out", func() { // the last to answer takes no lock
		var calls sync.WaitGroup
		calls.Go(func() { hold(nap) })
		calls.Go(func() { receive(); receive(); receive() })
		calls.Wait()
	})
	request("signalled", func() {
		ready := sync.NewCond(new(sync.Mutex))
		ready.L.Lock()
		go func() { call(); ready.L.Lock(); ready.Signal(); ready.L.Unlock() }()
		ready.Wait()
	})
	request("computing", compute)
	stream.Wait()
	server.Close()
}

func send(method, url string) {
	r, _ := http.NewRequest(method, url, nil)
	r.Header.Set("Traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	response, _ := http.DefaultClient.Do(r)
	io.ReadAll(response.Body)
}

// ignore computes and makes a system call, with the sampler's signal ignored.
func ignore() {
	signal.Ignore()
	hold(func() { compute(); call() })
}

func coroutine() {
	next, stop := iter.Pull(func(yield func(int) bool) {
		compute()
		yield(1)
	})
	defer stop()
	hold(func() { next() })
}

// dispatch takes a slot for each goroutine that it starts, which gives it back.
func dispatch() {
	slots := make(chan struct{}, 2)
	var g park.Group
	for range 12 {
		slots <- struct{}{}
		g.Go(func() { work(slots) })
	}
	g.Wait()
}

func work(slots chan struct{}) {
	time.Sleep(step / 10)
	<-slots
}
