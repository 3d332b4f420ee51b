package demo

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"

	sync "github.com/lcttrace/lcttrace/contention"
)

// A Shop serves prices, orders, and an export of all its prices.
type Shop struct {
	mu     sync.RWMutex
	prices map[int]int
	orders chan order
}

type order struct {
	product int
	charged chan int
}

const products = 10_000

// NewShop returns a shop that is stocked.
func NewShop() *Shop {
	s := &Shop{prices: map[int]int{}, orders: make(chan order, 64)}
	for id := range products {
		s.prices[id] = 100 + id*7919%9900
	}
	return s
}

func (s *Shop) price(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	s.mu.RLock()
	price := s.prices[id]
	s.mu.RUnlock()
	fmt.Fprintln(w, price)
}

func (s *Shop) reprice(_ http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	s.mu.Lock()
	s.prices[id]++
	s.mu.Unlock()
}

// order takes no lock. But it waits for the cashier, who does.
func (s *Shop) order(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	o := order{id, make(chan int, 1)}
	s.orders <- o
	fmt.Fprintln(w, <-o.charged)
}

// cashier charges one order after another, until it is told to stop.
func (s *Shop) cashier(stop <-chan struct{}) {
	for {
		select {
		case o := <-s.orders:
			s.mu.RLock()
			price := s.prices[o.product]
			s.mu.RUnlock()
			o.charged <- price
		case <-stop:
			return
		}
	}
}

// export has the bug. It takes only a read lock, which looks harmless. But once
// reprice waits for that, every call to price queues behind reprice.
func (s *Shop) export(w http.ResponseWriter, _ *http.Request) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	compress(w, s.prices)
}

// exportCopy is the fix.
func (s *Shop) exportCopy(w http.ResponseWriter, _ *http.Request) {
	s.mu.RLock()
	prices := maps.Clone(s.prices)
	s.mu.RUnlock()
	compress(w, prices)
}

func compress(w io.Writer, prices map[int]int) {
	var zipped bytes.Buffer
	z, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	_ = json.NewEncoder(z).Encode(prices)
	_ = z.Close()
	_, _ = zipped.WriteTo(w)
}
