package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/trace"
	"syscall"
	"time"
	"unsafe"

	"example.com/user/park"
)

func init() {
	parts["interrupts"] = interrupts
	parts["rest"] = rest
}

// naps are system calls that any signal interrupts.
var naps = map[string]func(*syscall.Timespec) syscall.Errno{
	"Syscall": func(length *syscall.Timespec) syscall.Errno {
		_, _, err := syscall.Syscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(length)), 0, 0)
		return err
	},
	"RawSyscall": func(length *syscall.Timespec) syscall.Errno {
		_, _, err := syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(length)), 0, 0)
		return err
	},
}

// interrupts has a request compute and nap by turns, so that many a tick comes just before a nap.
// It prints the naps that were interrupted. Go itself signals a goroutine that has not yielded for
// 10 ms, so a round does not count if it and the one before it took half as long.
func interrupts() {
	debug.SetGCPercent(-1)
	nap := naps[os.Args[2]]
	length := syscall.NsecToTimespec(int64(20 * time.Microsecond))
	interrupted := 0
	previous := time.Now()
	for range 2000 {
		start := time.Now()
		runtime.Gosched()
		_, task := trace.NewTask(context.Background(), "nap")
		for time.Since(start) < 30*time.Microsecond {
		}
		if nap(&length) != 0 && time.Since(previous) < 5*time.Millisecond {
			interrupted++
		}
		task.End()
		previous = start
	}
	fmt.Println(interrupted)
}

// rest does each thing that makes the sampler tick. Then it says so, and waits for its input to end.
func rest() {
	_, task := trace.NewTask(context.Background(), "request")
	task.End()

	mu.Lock()
	park.Contend(mu.Lock, mu.Unlock)

	slots := make(chan struct{}, 1)
	use := func(inside func()) {
		slots <- struct{}{}
		inside()
		<-slots
	}
	for range 20 { // by which it is known for a pool
		var g park.Group
		use(func() { g.ParkOn("chan send", func() { use(func() {}) }) })
		g.Wait()
	}
	fmt.Println("resting")
	io.ReadAll(os.Stdin)
}
