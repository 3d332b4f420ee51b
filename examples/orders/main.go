// Orders is the program of docs/tutorial.md: an HTTP service with two bottlenecks, one
// behind the other, and its own clients.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

var step = flag.Int("step", 0, "how many of the tutorial's fixes to apply")

// A Ledger numbers the orders.
type Ledger struct {
	mu   sync.Mutex
	next int
}

func (l *Ledger) record() int {
	l.mu.Lock()
	l.next++
	number := l.next
	if *step < 1 {
		saveReceipt()
	}
	l.mu.Unlock()
	if *step >= 1 {
		saveReceipt()
	}
	return number
}

// A Stock counts what is left.
type Stock struct {
	mu   sync.Mutex
	sold int
}

func (s *Stock) reserve() {
	s.mu.Lock()
	s.sold++
	if *step < 2 {
		tellWarehouse()
	}
	s.mu.Unlock()
	if *step >= 2 {
		tellWarehouse()
	}
}

// These stand for a disk and for another service.
func saveReceipt()   { time.Sleep(6 * time.Millisecond) }
func tellWarehouse() { time.Sleep(3 * time.Millisecond) }

func main() {
	flag.Parse()
	var ledger Ledger
	var stock Stock
	mux := http.NewServeMux()
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, _ *http.Request) {
		number := ledger.record()
		stock.reserve()
		fmt.Fprintln(w, number)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	load(server.URL + "/orders")
}

// load has twelve clients order for three seconds, each as fast as it is answered.
func load(url string) {
	const clients = 12
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	end := time.Now().Add(3 * time.Second)
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for time.Now().Before(end) {
				response, err := client.Post(url, "", nil)
				if err != nil {
					log.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
	group.Wait()
}
