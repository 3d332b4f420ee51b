// Package demo is a small HTTP service with a contention bug, and its clients.
package demo

import (
	"bytes"
	"cmp"
	_ "embed"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/lcttrace/lcttrace/contention"
)

// Run runs the service in this process, as a swapped build, and writes the trace to out.
// It returns the number of requests that were served.
func Run(out io.Writer, d time.Duration, fixed bool) (int64, error) {
	shop := NewShop()
	contention.Name(&shop.mu, "demo.Shop.mu") // with the source at hand a report finds this itself
	if err := contention.Start(contention.Options{Writer: out}); err != nil {
		return 0, err
	}
	served, err := Serve(shop, d, fixed)
	return served, cmp.Or(err, contention.Stop())
}

var (
	//go:embed shop.go
	shopSource []byte

	//go:embed load.go
	loadSource []byte
)

const mainSource = `package main

import (
	"flag"
	"log"

	"shop/demo"
)

func main() {
	d := flag.Duration("duration", 0, "how long to load it")
	fixed := flag.Bool("fixed", false, "run with the bug fixed")
	flag.Parse()
	log.SetFlags(0)
	served, err := demo.Serve(demo.NewShop(), *d, *fixed)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("lcttrace: it served %d requests", served)
}
`

// WriteModule puts the service in dir, as a program that has never heard of lcttrace.
// It leaves alone the files that are right already, so that older traces still trust them.
func WriteModule(dir string) error {
	const swap = `sync "github.com/lcttrace/lcttrace/contention"`
	for name, text := range map[string][]byte{
		"go.mod":       []byte("module shop\n\ngo 1.26\n"),
		"main.go":      []byte(mainSource),
		"demo/shop.go": bytes.Replace(shopSource, []byte(swap), []byte(`"sync"`), 1),
		"demo/load.go": loadSource,
	} {
		name = filepath.Join(dir, name)
		if old, _ := os.ReadFile(name); bytes.Equal(old, text) {
			continue
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, text, 0o666)); err != nil {
			return err
		}
	}
	return nil
}
