package demo

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Serve loads shop on loopback for d, with or without its fix. It returns the number
// of requests that were served.
func Serve(shop *Shop, d time.Duration, fixed bool) (int64, error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /price/{id}", shop.price)
	mux.HandleFunc("POST /price/{id}", shop.reprice)
	mux.HandleFunc("POST /order/{id}", shop.order)
	export := shop.export
	if fixed {
		export = shop.exportCopy
	}
	mux.HandleFunc("GET /export/", export)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(l) }() // a failure shows in the clients
	defer server.Close()
	stop := make(chan struct{})
	defer close(stop)
	go shop.cashier(stop)
	return load("http://"+l.Addr().String(), d)
}

var clients = []struct {
	count        int
	method, path string
	pause        time.Duration
}{
	{8, http.MethodPost, "order", 2 * time.Millisecond},
	{4, http.MethodGet, "price", 2 * time.Millisecond},
	{2, http.MethodPost, "price", 5 * time.Millisecond},
	{1, http.MethodGet, "export", 40 * time.Millisecond},
}

func load(base string, d time.Duration) (int64, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	defer client.CloseIdleConnections()
	ctx, abort := context.WithCancelCause(context.Background())
	defer abort(nil)
	var served atomic.Int64
	var group sync.WaitGroup
	end := time.Now().Add(d)
	for _, c := range clients {
		for range c.count {
			group.Go(func() {
				for ; ctx.Err() == nil && time.Now().Before(end); time.Sleep(c.pause) {
					if err := call(client, c.method,
						fmt.Sprintf("%s/%s/%d", base, c.path, rand.IntN(products))); err != nil {
						abort(err)
					}
					served.Add(1)
				}
			})
		}
	}
	group.Wait()
	return served.Load(), context.Cause(ctx)
}

func call(client *http.Client, method, url string) error {
	req, err := http.NewRequest(method, url, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}
