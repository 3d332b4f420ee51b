package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/dgraph-io/ristretto/v2"
	"github.com/evanw/esbuild/pkg/api"
)

// These workloads each come in a small and a large size.

// proxy has 16 clients get a body of that size from a server, through a reverse proxy.
func proxy(size int) workload {
	return func(string) []worker {
		body := make([]byte, size)
		serve := func(w http.ResponseWriter, _ *http.Request) { must(w.Write(body)) }
		origin := httptest.NewServer(http.HandlerFunc(serve))

		forwarder := httputil.NewSingleHostReverseProxy(must(url.Parse(origin.URL)))
		forwarder.Transport = &http.Transport{MaxIdleConnsPerHost: 16}
		s := httptest.NewServer(forwarder)
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
		return slices.Repeat([]worker{func() int {
			get(client, s.URL)
			return 1
		}}, 16)
	}
}

// compiler has esbuild bundle so many modules, again and again.
func compiler(modules int) workload {
	const module = `
export class Counter%[1]d {
	private counts = new Map<string, number>();
	add(key: string, n = %[1]d): number {
		this.counts.set(key, (this.counts.get(key) ?? 0) + n);
		return this.counts.size;
	}
}
`
	return func(dir string) []worker {
		var entry strings.Builder
		for n := range modules {
			fmt.Fprintf(&entry, "export * from './m%d';\n", n)
			check(os.WriteFile(fmt.Sprintf("%s/m%d.ts", dir, n), fmt.Appendf(nil, module, n), 0o600))
		}
		options := api.BuildOptions{
			Stdin:             &api.StdinOptions{Contents: entry.String(), ResolveDir: dir},
			Bundle:            true,
			MinifyIdentifiers: true,
		}
		return []worker{func() int {
			if problems := api.Build(options).Errors; len(problems) > 0 {
				log.Fatal(problems[0].Text)
			}
			return 1
		}}
	}
}

// admitter has 16 goroutines share a Ristretto cache, which has room for half of so many keys.
func admitter(keys int64) workload {
	return func(string) []worker {
		config := ristretto.Config[int64, int64]{NumCounters: 5 * keys, MaxCost: keys / 2, BufferItems: 64}
		config.IgnoreInternalCost = true
		c := must(ristretto.NewCache(&config))
		return slices.Repeat([]worker{func() int {
			for range 100 {
				key := rand.Int64N(keys)
				if _, ok := c.Get(key); !ok {
					c.Set(key, key, 1)
				}
			}
			return 100
		}}, 16)
	}
}
