// Plain is an unmodified program. It contends, and then ends in a chosen way.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/trace"
	"sync"
	"time"

	"example.com/user/park"
)

var mu, other sync.Mutex

func visit() {
	mu.Lock()
	defer mu.Unlock()
}

func hold(work func()) {
	var g park.Group
	mu.Lock()
	g.Park(visit)
	work()
	mu.Unlock()
	g.Wait()
}

type writer func()

func (w writer) Write(p []byte) (int, error) { w(); return len(p), nil }

func slow() { time.Sleep(50 * time.Millisecond) }

func receive() {
	c := make(chan bool)
	go func() { slow(); send(c) }()
	<-c
}

func send(c chan bool) { c <- true }

// sendTooLate sleeps in a select until its channel is closed.
func sendTooLate() {
	c := make(chan bool)
	go func() { slow(); close(c) }()
	defer func() { fmt.Println(recover()) }()
	select {
	case c <- true:
	case <-make(chan bool):
	}
}

func main() {
	hold(runtime.GC)
	switch os.Args[1] {
	case "echo":
		fmt.Printf("%q\n", os.Args[2:])
		io.Copy(os.Stdout, os.Stdin)
		os.Exit(3)
	case "child":
		out, _ := exec.Command(os.Args[0], "nothing").CombinedOutput()
		fmt.Printf("%q\n", out)
	case "panic":
		panic("on purpose")
	case "deadlock":
		var g park.Group
		mu.Lock()
		g.Park(func() { other.Lock(); mu.Lock() })
		other.Lock()
	case "linger":
		hold(func() { fmt.Println("lingering"); time.Sleep(time.Hour) })
	case "channel":
		hold(receive)
		sendTooLate()
	case "log":
		var g park.Group
		var once sync.Once
		log.SetOutput(writer(func() { once.Do(func() { g.Park(func() { log.Print() }) }) }))
		log.Print()
		g.Wait()
	case "both":
		f, _ := os.Create(os.Args[2])
		trace.Start(f)
		for range 4 {
			hold(slow)
		}
		trace.Stop()
	}
}
