// Package drive is what the programs share: their argument, their temporary directory and the timing of their work.
package drive

import (
	"fmt"
	"log"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Variant is one of the three ways in which a program runs.
type Variant string

const (
	Healthy  Variant = "healthy"  // moderate use, with nothing to fix
	Troubled Variant = "troubled" // one thing limits the work
	Mended   Variant = "mended"   // the same, with that one thing changed
)

const (
	length      = 3 * time.Second
	usageStatus = 2
)

// tempDir is known to Check, since a failure on any goroutine must remove it.
var tempDir string

// Main runs the variant that the argument names in a temporary directory, and prints the rate that it returns.
func Main(run func(variant Variant, dir string) float64) {
	variant := argument()
	tempDir = Must(os.MkdirTemp("", "programs-"))
	rate := run(variant, tempDir)
	Check(os.RemoveAll(tempDir))
	Must(fmt.Printf("%.2f\n", rate))
}

func argument() Variant {
	variants := []Variant{Healthy, Troubled, Mended}
	if len(os.Args) != 2 || !slices.Contains(variants, Variant(os.Args[1])) {
		fmt.Fprintf(os.Stderr, "usage: %s healthy|troubled|mended\n", os.Args[0])
		os.Exit(usageStatus)
	}
	return Variant(os.Args[1])
}

// Check ends the program if there is an error.
func Check(err error) {
	if err == nil {
		return
	}
	log.Print(err)
	if err := os.RemoveAll(tempDir); err != nil {
		log.Print(err)
	}
	os.Exit(1)
}

// Must is Check for a call that has a result.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// A Load is some workers, each of which repeats a piece of work.
type Load struct {
	Workers int
	Pause   time.Duration // how long a worker sleeps after each piece
}

// Rate has the workers call work for about three seconds, and returns the calls in a second.
// A call that has begun is finished, and both it and its time count.
func (l Load) Rate(work func(worker int)) float64 {
	var calls atomic.Int64
	var group sync.WaitGroup
	began := time.Now()
	for worker := range l.Workers {
		group.Go(func() {
			time.Sleep(l.offset(worker))
			for time.Since(began) < length {
				work(worker)
				calls.Add(1)
				time.Sleep(l.Pause)
			}
		})
	}
	group.Wait()
	return float64(calls.Load()) / time.Since(began).Seconds()
}

// offset spreads the workers' starts over one pause, so that they do not come in bursts.
func (l Load) offset(worker int) time.Duration {
	return l.Pause * time.Duration(worker) / time.Duration(l.Workers)
}
