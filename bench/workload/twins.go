package main

import (
	"compress/gzip"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"go.etcd.io/bbolt"
)

const (
	committerCount  = 4
	loggerCount     = 8
	compressorCount = 8
)

// spread returns count workers, which share so many of what prepare makes.
func spread(count, shared int, prepare func(n int) worker) (workers []worker) {
	for n := range shared {
		workers = append(workers, prepare(n))
	}
	return slices.Repeat(workers, count/shared)
}

// committers have goroutines write to so many databases. Each transaction also waits a
// millisecond for another service.
func committers(databases int) workload {
	return func(dir string) []worker {
		return spread(committerCount, databases, func(n int) worker {
			db := must(bbolt.Open(fmt.Sprint(dir, "/db", n), 0o600, &bbolt.Options{NoSync: true}))
			return func() int {
				check(db.Update(func(tx *bbolt.Tx) error {
					time.Sleep(time.Millisecond)
					return must(tx.CreateBucketIfNotExists([]byte("b"))).Put([]byte{byte(rand.Int())}, nil)
				}))
				return 1
			}
		})
	}
}

// fileLoggers have goroutines log JSON to so many files.
func fileLoggers(files int) workload {
	return func(dir string) []worker {
		return spread(loggerCount, files, func(n int) worker {
			l := logrus.New()
			l.SetFormatter(new(logrus.JSONFormatter))
			l.SetOutput(must(os.Create(fmt.Sprint(dir, "/log", n))))
			return func() int {
				l.WithField("request", n).Info("served")
				return 1
			}
		})
	}
}

// A slowDriver is a database that takes two milliseconds to commit.
type slowDriver struct{}

func (d slowDriver) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (slowDriver) Driver() driver.Driver                          { return nil }
func (slowDriver) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (d slowDriver) Begin() (driver.Tx, error)                    { return d, nil }
func (slowDriver) Close() error                                   { return nil }
func (slowDriver) Rollback() error                                { return nil }

func (slowDriver) Commit() error {
	time.Sleep(2 * time.Millisecond)
	return nil
}

// database has 12 goroutines share so many connections, or any number for 0.
func database(connections int) workload {
	return func(string) []worker {
		db := sql.OpenDB(slowDriver{})
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(12)
		return slices.Repeat([]worker{func() int {
			check(must(db.Begin()).Commit())
			time.Sleep(time.Millisecond)
			return 1
		}}, 12)
	}
}

// A compressor is a gzip.Writer that is kept for reuse.
type compressor struct {
	mu     sync.Mutex
	writer *gzip.Writer
}

// compressors have goroutines compress pages with so many writers.
func compressors(writers int) workload {
	return func(string) []worker {
		var page []byte
		for len(page) < 16<<10 {
			page = fmt.Appendln(page, rand.IntN(1000))
		}
		return spread(compressorCount, writers, func(int) worker {
			c := &compressor{writer: gzip.NewWriter(io.Discard)}
			return func() int {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.writer.Reset(io.Discard)
				must(c.writer.Write(page))
				check(c.writer.Close())
				return 1
			}
		})
	}
}

// A rateCache is refreshed from another service, by one request in eight.
type rateCache struct {
	mu    sync.Mutex
	calls int
}

func (c *rateCache) get(fixed bool) {
	c.mu.Lock()
	c.calls++
	stale := c.calls%8 == 0
	if stale && !fixed {
		time.Sleep(10 * time.Millisecond)
	}
	c.mu.Unlock()
	if stale && fixed {
		time.Sleep(10 * time.Millisecond)
	}
}

// fetchers are 8 clients of an HTTP server that has such a cache.
func fetchers(fixed bool) workload {
	return func(string) []worker {
		var c rateCache
		s := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			c.get(fixed)
			time.Sleep(2 * time.Millisecond)
		}))
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}
		return slices.Repeat([]worker{func() int {
			get(client, s.URL)
			return 1
		}}, 8)
	}
}
