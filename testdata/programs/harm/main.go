// Harm is an unmodified program that does what a tracer could damage, and prints
// what it sees. Its argument names the part.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/user/park"
)

var parts = map[string]func(){
	"crowd":    crowd,
	"slice":    slice,
	"exit":     exit,
	"busy":     busy,
	"replace":  replace,
	"labels":   labels,
	"profiles": profiles,
	"asleep":   asleep,
	"escape":   escape,
	"stacks":   stacks,
}

func main() { parts[os.Args[1]]() }

func count() int {
	n, _ := strconv.Atoi(os.Args[2])
	return n
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// gather starts n goroutines that run wait, and returns once they are all asleep.
func gather(n int, wait func(i int)) *sync.WaitGroup {
	group := new(sync.WaitGroup)
	var started atomic.Int64
	group.Add(n)
	for i := range n {
		go func() {
			started.Add(1)
			wait(i)
			group.Done()
		}()
	}
	for started.Load() < int64(n) || metric("/sched/goroutines/waiting:goroutines") < uint64(n) ||
		metric("/sched/goroutines/running:goroutines")+metric("/sched/goroutines/runnable:goroutines") > 1 {
		time.Sleep(time.Millisecond)
	}
	return group
}

var mu sync.Mutex

// crowd leaves many goroutines waiting, and prints the bytes allocated for each.
func crowd() {
	mu.Lock()
	gather(count(), func(int) { mu.Lock() })
	fmt.Println(metric("/gc/heap/allocs:bytes") / uint64(count()))
}

// slice holds many locks of one allocation at once, each with a waiter.
func slice() {
	locks := make([]sync.Mutex, count())
	for i := range locks {
		locks[i].Lock()
	}
	group := gather(len(locks), func(i int) { locks[i].Lock() })
	for i := range locks {
		locks[i].Unlock()
	}
	group.Wait()
}

// exit ends while another goroutine waits to see the trace being finished. It cannot,
// unless it is allowed to run on.
func exit() {
	mu.Lock()
	park.Contend(mu.Lock, mu.Unlock)
	trace := os.Getenv("LCTTRACE_OUT")
	size := func() int64 {
		info, _ := os.Stat(trace)
		return info.Size()
	}
	for size() < 200 { // the wait has been written, so nothing more will be until the end
		time.Sleep(time.Millisecond)
	}
	var watching sync.WaitGroup
	watching.Add(1)
	go func() {
		before := size()
		watching.Done()
		for size() == before {
		}
		println("a goroutine ran on")
	}()
	watching.Wait()
	if os.Args[2] == "os.Exit" {
		os.Exit(0)
	}
	if os.Args[2] == "syscall.Exit" {
		syscall.Exit(0)
	}
}

// replace has a wait before and after an exec that fails, and then replaces itself.
func replace() {
	for _, program := range []string{"/no/such/program", "/bin/sh"} {
		mu.Lock()
		park.Contend(mu.Lock, mu.Unlock)
		mu.Unlock()
		syscall.Exec(program, []string{"sh", "-c", ":"}, nil)
	}
}

// busy ends while goroutines keep using what the recorder needs too: the heap, pools and the environment.
func busy() {
	var rounds atomic.Int64
	var kept atomic.Value
	for range 2 {
		for _, work := range []func(){
			func() { new(sync.Pool).Get() },
			func() { new(sync.Pool).Put(1) },
			func() { os.Setenv("BUSY", "yes") },
			func() { mu.Lock(); kept.Store(make([]*int, 512)); mu.Unlock() },
		} {
			go func() {
				for {
					work()
					rounds.Add(1)
				}
			}()
		}
	}
	for enough := rand.Int64N(20_000); rounds.Load() < enough; {
	}
}

// labels waits under labels that are slices of large strings, and prints the megabytes
// that are alive afterwards.
func labels() {
	for i := range 8 {
		body := strings.Repeat(strconv.Itoa(i), 8<<20)
		pprof.Do(context.Background(), pprof.Labels("id", body[:8]), func(context.Context) {
			mu.Lock()
			park.Contend(mu.Lock, mu.Unlock)
			mu.Unlock()
		})
	}
	runtime.GC()
	runtime.GC()
	fmt.Println(metric("/gc/heap/live:bytes") >> 20)
}

// profiles prints the stacks in the mutex and block profiles that end in a lock of sync
// or mention the recorder.
func profiles() {
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	mu.Lock()
	park.Contend(mu.Lock, mu.Unlock)
	var rw sync.RWMutex
	rw.Lock()
	park.Contend(rw.Lock, rw.Unlock)
	park.Contend(rw.RLock, rw.Unlock)
	park.Contend(rw.Lock, rw.RUnlock)
	address := regexp.MustCompile(`0x[0-9a-f]+\s*|\+0x[0-9a-f]+|\s/.*/`)
	for _, name := range []string{"mutex", "block"} {
		var text strings.Builder
		pprof.Lookup(name).WriteTo(&text, 1)
		var stacks []string
		for entry := range strings.SplitSeq(text.String(), "\n\n") {
			_, stack, _ := strings.Cut(entry, "#")
			if strings.Contains(stack, "Mutex") || strings.Contains(stack, "_lcttrace") {
				stacks = append(stacks, strings.Join(strings.Fields(address.ReplaceAllString(stack, " ")), " "))
			}
		}
		slices.Sort(stacks)
		fmt.Println(name, strings.Join(stacks, "\n"))
	}
}

func asleep() {
	mu.Lock()
	mu.Lock()
}

// escape prints the allocations of locks that are only tried.
func escape() {
	fmt.Println(testing.AllocsPerRun(100, func() {
		var m sync.Mutex
		var rw sync.RWMutex
		m.TryLock()
		rw.TryRLock()
	}))
}

// stacks prints the bytes of stack of a waiting goroutine.
func stacks() {
	var rw sync.RWMutex
	mu.Lock()
	rw.Lock()
	gather(count(), func(i int) {
		switch i % 3 {
		case 0:
			mu.Lock()
		case 1:
			rw.Lock()
		default:
			rw.RLock()
		}
	})
	fmt.Println(metric("/memory/classes/heap/stacks:bytes") / uint64(count()))
}
