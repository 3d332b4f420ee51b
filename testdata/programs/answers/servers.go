package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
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
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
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
