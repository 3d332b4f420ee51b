package main

import (
	"fmt"
	"io"
	"io/fs"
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
		mu, coming := new(contention.Mutex), make(chan struct{})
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
	fmt.Printf("\nThe trace has %s, and lost %s.\n", spell.Plural(totals.Waits, "wait"), spell.Plural(totals.Lost, "event"))
}

// soak records churn and a hot lock for ten minutes, in rotating files, and reads
// every file that is set aside.
func soak() {
	dir := filepath.Join(scratch, "soak")
	check(os.Mkdir(dir, 0o777))
	before := liveHeap()
	check(contention.Start(contention.Options{Path: filepath.Join(dir, "soak.lct"), RotateSize: 4 << 20, RotateAge: 20 * time.Second, MaxSize: 32 << 20}))
	printHead("Minute", "Memory", "Disk", "Files read", "Events read", "Events lost", "Files truncated")
	read := map[string]bool{}
	var events, lost, truncated int64
	for minute := 1; minute <= 10; minute++ {
		var disk int64
		for end := time.Now().Add(time.Minute); time.Now().Before(end); {
			churn(20_000)
			(&contest{lock: new(contention.Mutex), unit: 400, ratio: 3}).run(8)
			var size int64
			for _, entry := range must(os.ReadDir(dir)) {
				f, err := os.Open(filepath.Join(dir, entry.Name()))
				if err != nil { // rotated just now
					continue
				}
				if size += must[fs.FileInfo](f.Stat()).Size(); entry.Name() != "soak.lct" && !read[entry.Name()] {
					totals := analyze(f) // which panics at any damage
					if read[entry.Name()], events, lost = true, events+totals.Events, lost+totals.Lost; totals.Truncated {
						truncated++
					}
				}
				f.Close()
			}
			disk = max(disk, size)
		}
		printRow(fmt.Sprint(minute), spell.Bytes(liveHeap()-before), spell.Bytes(disk), fmt.Sprint(len(read)), spell.Count(events), spell.Count(lost), spell.Count(truncated))
	}
	check(contention.Stop())
}
