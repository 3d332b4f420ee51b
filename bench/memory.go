package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// churn makes n locks, each of which a new goroutine has to wait for.
func churn(n int) {
	var group sync.WaitGroup
	for range n {
		mu := new(contention.Mutex)
		coming := make(chan struct{})
		mu.Lock()
		group.Go(func() {
			close(coming)
			mu.Lock()
			defer mu.Unlock()
		})
		<-coming
		runtime.Gosched()
		mu.Unlock()
	}
	group.Wait()
}

// hammer has 8 goroutines fight over a lock for about a second.
func hammer() {
	var mu contention.Mutex
	var group sync.WaitGroup
	end := time.Now().Add(time.Second)
	for range 8 {
		group.Go(func() {
			for over := false; !over; {
				mu.Lock()
				over = time.Now().After(end)
				mu.Unlock()
			}
		})
	}
	group.Wait()
}

// liveHeap returns the bytes in use, with the runtime's records of cleanups and
// weak pointers, which lie outside the heap.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.OtherSys)
}

func memory() {
	churn(10_000) // so that the runtime's own pools are warm
	before := liveHeap()
	from, to := io.Pipe()
	trace := filepath.Join(scratch, "churn.lct")
	go func() { must(io.Copy(must(os.Create(trace)), from)) }()
	check(contention.Start(contention.Options{Writer: to}))
	printHead("Locks and goroutines so far", "Recorder memory")
	for done := 0; done < 1_000_000; {
		churn(200_000)
		done += 200_000
		printRow(spell.Count(done), spell.Bytes(liveHeap()-before))
	}
	check(contention.Stop())
	totals := analyze(must(os.Open(trace)))
	fmt.Printf("\nThe trace has %s, and lost %s.\n",
		spell.Plural(totals.Waits, "wait"), spell.Plural(totals.Lost, "event"))
}

// soak records churn and a hot lock for ten minutes, in rotating files, and reads
// every file that is set aside.
func soak() {
	dir := filepath.Join(scratch, "soak")
	check(os.Mkdir(dir, 0o777))
	before := liveHeap()
	check(contention.Start(contention.Options{
		Path:       filepath.Join(dir, "soak.lct"),
		RotateSize: 4 << 20,
		RotateAge:  20 * time.Second,
		MaxSize:    32 << 20,
	}))
	printHead("Minute", "Memory", "Disk", "Files read", "Events read", "Events lost", "Files truncated")
	seen := rotated{read: map[string]bool{}}
	for minute := 1; minute <= 10; minute++ {
		var disk int64
		for end := time.Now().Add(time.Minute); time.Now().Before(end); {
			churn(20_000)
			hammer()
			disk = max(disk, seen.readNew(dir))
		}
		printRow(fmt.Sprint(minute), spell.Bytes(liveHeap()-before), spell.Bytes(disk), fmt.Sprint(len(seen.read)),
			spell.Count(seen.events), spell.Count(seen.lost), spell.Count(seen.truncated))
	}
	check(contention.Stop())
}

// rotated adds up the files that have been set aside.
type rotated struct {
	read                    map[string]bool
	events, lost, truncated int64
}

// readNew reads those in dir that it has not seen, and returns the size of all its files.
func (r *rotated) readNew(dir string) (size int64) {
	for _, entry := range must(os.ReadDir(dir)) {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil { // rotated just now
			continue
		}
		size += int64(len(data))
		if entry.Name() == "soak.lct" || r.read[entry.Name()] {
			continue
		}
		r.read[entry.Name()] = true
		totals := analyze(bytes.NewReader(data)) // which panics at any damage
		r.events += totals.Events
		r.lost += totals.Lost
		if totals.Truncated {
			r.truncated++
		}
	}
	return size
}
