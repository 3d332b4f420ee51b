package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"runtime/trace"
	"sync"
	"time"
)

func serveNothing(http.ResponseWriter, *http.Request) {}

// routers has routers behind each other, and handlers that call a router themselves.
func routers() {
	inner := http.NewServeMux()
	inner.HandleFunc("GET /orders/{id}", serveNothing)
	prefixes, handlers := make(chan string), make(chan http.Handler)
	go func() { handlers <- http.StripPrefix(<-prefixes, inner) }()
	mux := http.NewServeMux()
	mux.Handle("/shop/", http.StripPrefix("/shop", inner))
	mux.HandleFunc("/tenants/", func(w http.ResponseWriter, r *http.Request) {
		prefixes <- r.URL.Path[:len("/tenants/secret")]
		(<-handlers).ServeHTTP(w, r)
	})
	mux.HandleFunc("/pages/", func(http.ResponseWriter, *http.Request) {
		inner.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", "/orders/1", nil))
	})
	mux.HandleFunc("/home", func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = "/orders/1"
		inner.ServeHTTP(w, r)
	})
	server := httptest.NewServer(http.StripPrefix("/api", mux))
	for _, path := range []string{"/shop/orders/secret", "/tenants/secret/orders/7", "/pages/secret", "/home"} {
		send(http.MethodGet, server.URL+"/api"+path)
	}
	server.Close()
}

// socket has a WebSocket that never ends. After its handler it waits for a lock, and then takes a message.
func socket() {
	taken := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
		go func() {
			<-r.Context().Done()
			hold(nap)
			_, message := trace.NewTask(r.Context(), "message")
			message.End()
			close(taken)
		}()
	}))
	r, _ := http.NewRequest(http.MethodGet, server.URL, nil)
	r.Header.Set("Upgrade", "WebSocket")
	http.DefaultClient.Do(r)
	<-taken
}

// tasks has some begin in a handler, and one that a standing worker does a part of.
func tasks() {
	jobs := make(chan context.Context)
	go func() {
		for ctx := range jobs {
			_, part := trace.NewTask(ctx, "part")
			hold(nap)
			part.End()
			jobs <- nil
		}
	}()
	foreign, task := trace.NewTask(context.Background(), "foreign")
	defer task.End()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		trace.WithRegion(foreign, "", func() { hold(nap) }) // whose wait stays the handler's
		_, inner := trace.NewTask(r.Context(), "inner")
		inner.End()
		request("called", func() {})
		ctx, job := trace.NewTask(context.Background(), "job")
		jobs <- ctx
		<-jobs
		var other sync.WaitGroup
		other.Go(job.End)
		other.Wait()
		other.Go(func() { request("started", func() {}) })
		other.Wait()
		jobs <- ctx // whose task has ended
		<-jobs
	}))
	send(http.MethodGet, server.URL)
	server.Close()
}

// relayed has tasks that a standing worker does, and names in some way. Another goroutine, which has slept meanwhile,
// ends them. If EXECUTION names a file, Go's tracer writes to that.
func relayed() {
	if f, err := os.Create(os.Getenv("EXECUTION")); err == nil {
		trace.Start(f)
		defer trace.Stop()
	}
	for name, work := range map[string]func(context.Context){
		"WithRegion":  func(ctx context.Context) { trace.WithRegion(ctx, "", func() { hold(nap) }) },
		"StartRegion": func(ctx context.Context) { defer trace.StartRegion(ctx, "").End(); hold(nap) },
		"NewTask":     func(ctx context.Context) { _, part := trace.NewTask(ctx, ""); hold(nap); part.End() },
		"wrapped":     func(ctx context.Context) { trace.WithRegion(struct{ context.Context }{ctx}, "", nap) },
	} {
		jobs, done := make(chan context.Context), make(chan *trace.Task, 1)
		var others sync.WaitGroup
		var task *trace.Task
		others.Go(func() { work(<-jobs); done <- task })
		others.Go(func() { acknowledge(done) })
		var ctx context.Context
		ctx, task = trace.NewTask(context.Background(), name)
		jobs <- ctx
		others.Wait()
	}
	_, task := trace.NewTask(context.Background(), "ended by a new goroutine")
	nap()
	var ender sync.WaitGroup
	ender.Go(task.End)
	ender.Wait()
	done := make(chan *trace.Task, 1)
	ender.Go(func() { acknowledge(done) })
	ctx, task := trace.NewTask(context.Background(), "begun in a region")
	trace.WithRegion(ctx, "", nap)
	done <- task
	ender.Wait()
	ctx, task = trace.NewTask(context.Background(), "ended by its beginner")
	_, next := trace.NewTask(context.Background(), "next")
	go func() { trace.WithRegion(ctx, "", nap); done <- task }()
	acknowledge(done)
	nap()
	nap()
	next.End()
	ctx, task = trace.NewTask(context.Background(), "inner")
	request("resumed", func() {
		request("inner", func() {})
		trace.WithRegion(ctx, "", func() {})
		hold(nap)
	})
	task.End()
}

// dispatched begins many tasks in the regions of another, and hands each on. It prints whether they are kept alive.
func dispatched() {
	ctx, run := trace.NewTask(context.Background(), "run")
	defer run.End()
	live := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapObjects
	}
	const count = 50_000
	jobs, free := make(chan *trace.Task), make(chan bool, 1)
	go func() {
		free <- true
		for job := range jobs {
			free <- true
			job.End()
		}
	}()
	before := live()
	for range count {
		trace.WithRegion(ctx, "submit", func() {
			<-free
			_, job := trace.NewTask(context.Background(), "job")
			jobs <- job
		})
	}
	fmt.Print("kept: ", live() > before+count)
}

func acknowledge(done chan *trace.Task) {
	for len(done) == 0 {
		time.Sleep(step / 10)
	}
	(<-done).End()
}

// polls has one request wait for an event, and one for a worker that is as slow.
func polls() {
	events, jobs := make(chan bool), make(chan chan bool, 1)
	slowly := func(answer chan bool) { time.Sleep(3 * step); answer <- true; select {} }
	request("poll", func() { go slowly(events); <-events })
	go func() { slowly(<-jobs) }()
	request("call", func() {
		answer := make(chan bool)
		jobs <- answer
		<-answer
	})
}

// overloaded has requests whose handlers take no time, on a CPU that others keep busy. Before each one its
// connection is idle, which must not count. It prints the time that the client has waited.
func overloaded() {
	runtime.GOMAXPROCS(1)
	server := httptest.NewServer(http.HandlerFunc(serveNothing))
	send(http.MethodGet, server.URL)
	var waited time.Duration
	for range 4 {
		nap()
		var others sync.WaitGroup
		for range 4 {
			others.Go(func() { compute(); compute() })
		}
		start := time.Now()
		send(http.MethodGet, server.URL)
		waited += time.Since(start)
		others.Wait()
	}
	server.Close()
	print(int64(waited))
}

// resting has a connection of HTTP/2 that is idle for a step before each request.
func resting() {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	for range 5 {
		response, _ := server.Client().Get(server.URL)
		io.ReadAll(response.Body)
		nap()
	}
	server.Close()
}
