package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"

	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	gocache "github.com/patrickmn/go-cache"
	"github.com/sirupsen/logrus"
	"go.etcd.io/bbolt"
)

// bolt has 16 readers and 2 writers on one database.
func bolt(dir string) []worker {
	const keys = 10_000
	db := must(bbolt.Open(dir+"/db", 0o600, &bbolt.Options{NoSync: true, InitialMmapSize: 1 << 30}))
	bucket := []byte("bucket")
	value := make([]byte, 64)
	key := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	check(db.Update(func(tx *bbolt.Tx) error {
		b := must(tx.CreateBucket(bucket))
		for n := range keys {
			check(b.Put(key(n), value))
		}
		return nil
	}))
	read := func() int {
		check(db.View(func(tx *bbolt.Tx) error { tx.Bucket(bucket).Get(key(rand.IntN(keys))); return nil }))
		return 1
	}
	write := func() int {
		check(db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(bucket).Put(key(rand.IntN(keys)), value) }))
		time.Sleep(time.Millisecond)
		return 1
	}
	return append(slices.Repeat([]worker{read}, 16), write, write)
}

// cache has goroutines share a cache that holds half of their keys.
func cache(shards, goroutines int) workload {
	const size = 8192
	return func(string) []worker {
		caches := make([]*lru.Cache[int, int], shards)
		for i := range caches {
			caches[i] = must(lru.New[int, int](size / shards))
		}
		return slices.Repeat([]worker{func() int {
			for range 100 {
				key := rand.IntN(2 * size)
				if _, ok := caches[key%shards].Get(key); !ok {
					caches[key%shards].Add(key, key)
				}
			}
			return 100
		}}, goroutines)
	}
}

// broker has 8 publishers and 4 subscribers on one subject of an embedded server.
func broker(string) []worker {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true}))
	s.Start()
	if !s.ReadyForConnections(10 * time.Second) {
		log.Fatal("the NATS server did not start")
	}
	for range 4 {
		c := must(nats.Connect(s.ClientURL(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
		must(c.Subscribe("prices", func(*nats.Msg) {}))
		check(c.Flush())
	}
	var workers []worker
	message := make([]byte, 128)
	for range 8 {
		c := must(nats.Connect(s.ClientURL()))
		workers = append(workers, func() int {
			for range 100 {
				check(c.Publish("prices", message))
			}
			check(c.Flush())
			return 100
		})
	}
	return workers
}

// webServer has 32 clients of a server that logs each request to a file.
func webServer(dir string) []worker {
	logger := log.New(must(os.Create(dir+"/log")), "", log.LstdFlags)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		logger.Println(r.Method, r.URL, r.RemoteAddr)
		fmt.Fprintln(w, "hello")
		logger.Println(r.URL, http.StatusOK)
	}))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	return slices.Repeat([]worker{func() int {
		get(client, s.URL)
		return 1
	}}, 32)
}

// logger has 16 goroutines write structured lines through one logger.
func logger(string) []worker {
	l := logrus.New()
	l.SetOutput(bufio.NewWriter(io.Discard))
	return slices.Repeat([]worker{func() int {
		for n := range 10 {
			l.WithField("request", n).Info("served")
		}
		return 10
	}}, 16)
}

// store has 16 goroutines use a map behind an RWMutex. One call in ten writes.
func store(string) []worker {
	keys := make([]string, 10_000)
	c := gocache.New(gocache.NoExpiration, 0)
	for n := range keys {
		keys[n] = "key" + strconv.Itoa(n)
		c.SetDefault(keys[n], n)
	}
	return slices.Repeat([]worker{func() int {
		for n := range 100 {
			if key := keys[rand.IntN(len(keys))]; n%10 == 0 {
				c.SetDefault(key, n)
			} else {
				c.Get(key)
			}
		}
		return 100
	}}, 16)
}

// parsers has 8 goroutines parse a Go file again and again, with one set of files.
func parsers(string) []worker {
	const function = `
func f(a, b int) int {
	// Add them.
	if a > b {
		return g(a, b+1)
	}
	return a + b
}
`
	source := "package p\n" + strings.Repeat(function, 20)
	files := token.NewFileSet()
	return slices.Repeat([]worker{func() int {
		parsed := must(parser.ParseFile(files, "p.go", source, parser.ParseComments))
		for _, declaration := range parsed.Decls {
			files.Position(declaration.Pos())
		}
		files.RemoveFile(files.File(parsed.Pos()))
		return 1
	}}, 8)
}
