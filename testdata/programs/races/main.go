// Races has two goroutines change one variable, one after the other, with
// recorded contention in between that must not order them.
package main

import (
	"os"
	"runtime"
	"time"

	sync "github.com/lcttrace/lcttrace/contention"
	_ "github.com/lcttrace/lcttrace/contention/auto"
)

var shared int

// busy has the caller wait for a lock that nobody else knows.
func busy() {
	var mu sync.Mutex
	sync.Name(&mu, "busy")
	sync.Mark("busy")
	mu.Lock()
	go func() {
		time.Sleep(time.Millisecond)
		mu.Unlock()
	}()
	mu.Lock()
}

func main() {
	defer sync.Stop()
	var a, b sync.RWMutex
	locks := map[string][2]sync.Locker{
		"clean":     {&a, &a},
		"two-locks": {&a, &b},
		"read-lock": {a.RLocker(), a.RLocker()},
	}[os.Args[1]]
	var group sync.WaitGroup
	for _, l := range locks {
		group.Go(func() {
			for range 20 {
				busy()
				l.Lock()
				shared++
				runtime.Gosched()
				l.Unlock()
			}
		})
	}
	group.Wait()
}
