// Thumbnails is the pipeline of docs/tutorial.md. It fetches pictures, shrinks them and stores them.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"sync"
	"time"
)

var fetchers = flag.Int("fetchers", 2, "how many pictures to fetch at once")

const pictures = 400

func list(names chan<- int) {
	for name := range pictures {
		names <- name
	}
	close(names)
}

func fetch(names <-chan int, fetched chan<- []byte) {
	for range names {
		time.Sleep(20 * time.Millisecond) // a server would take that long
		fetched <- make([]byte, 1<<20)
	}
}

func shrink(fetched <-chan []byte, small chan<- [32]byte) {
	for picture := range fetched {
		small <- sha256.Sum256(picture)
	}
	close(small)
}

func store(small <-chan [32]byte) {
	for range small {
		time.Sleep(4 * time.Millisecond) // a disk would
	}
}

func main() {
	flag.Parse()
	start := time.Now()
	names, fetched, small := make(chan int, 8), make(chan []byte, 8), make(chan [32]byte, 8)
	var fetching, storing sync.WaitGroup
	go list(names)
	for range *fetchers {
		fetching.Go(func() { fetch(names, fetched) })
	}
	go shrink(fetched, small)
	storing.Go(func() { store(small) })
	fetching.Wait()
	close(fetched)
	storing.Wait()
	fmt.Printf("%.0f pictures a second\n", pictures/time.Since(start).Seconds())
}
