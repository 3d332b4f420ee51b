package main

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"runtime/trace"
	"strconv"
	"sync"
	"time"
)

// leak returns a program that calls careful and careless by turns, each on a goroutine of its own, until one blocks.
func leak(careful, careless func()) func() {
	return func() {
		for {
			for _, use := range []func(){careful, careless} {
				var user sync.WaitGroup
				user.Go(use)
				user.Wait()
			}
		}
	}
}

var database = sync.OnceValue(func() *sql.DB {
	db := sql.OpenDB(fake{})
	db.SetMaxOpenConns(2)
	return db
})

func closeConn()  { conn, _ := database().Conn(context.Background()); conn.Close() }
func forgetConn() { database().Conn(context.Background()) }

func forgetSlot() { conns <- struct{}{} }

func releaseUnit() { limit.Acquire(context.Background(), 1); limit.Release(1) }
func forgetUnit()  { limit.Acquire(context.Background(), 1) }

// slowHolders has a pool whose holders are stuck, and have leaked nothing.
func slowHolders() {
	for {
		acquire()
		go func() { acquire(); select {} }()
		time.Sleep(step)
		<-conns
	}
}

//go:noinline
func acquire() { conns <- struct{}{} }

// passedOn leaves its connections to goroutines that are stuck.
func passedOn() {
	for {
		var taker sync.WaitGroup
		taker.Go(func() {
			conn, _ := database().Conn(context.Background())
			go keep(conn)
		})
		taker.Wait()
	}
}

func keep(*sql.Conn) { select {} }

// unanswered leaves one goroutine waiting for an answer, and others for something to do.
func unanswered() {
	offers := make(chan chan int)
	go takeJobs(offers)
	go subscribe()
	go await(nil)
	<-offers <- 1
	ask()
}

func takeJobs(offers chan<- chan int) {
	jobs := make(chan int)
	go func() { time.Sleep(step); offers <- jobs }()
	for range jobs {
	}
}

func ask() {
	calls, reply := make(chan chan int, 1), make(chan int)
	calls <- reply
	<-reply
}

func subscribe() { <-make(chan int) }

func await(jobs <-chan int) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := ctx.Done()
	os.Stat(".")
	select {
	case <-jobs:
	case <-done:
	}
}

// paused is stopped twice, for a second each time.
func paused() {
	const script = "for i in 1 2; do sleep 0.2; kill -STOP $0; sleep 1; kill -CONT $0; done"
	go func() {
		for range time.Tick(step / 10) {
		}
	}()
	exec.Command("sh", "-c", script, strconv.Itoa(os.Getpid())).Run()
	time.Sleep(step)
}

// handed begins tasks on one goroutine, and ends them on another.
func handed() {
	var tasks [3]*trace.Task
	for i := range tasks {
		_, tasks[i] = trace.NewTask(context.Background(), "job")
	}
	var worker sync.WaitGroup
	worker.Go(func() {
		for _, task := range tasks {
			task.End()
		}
	})
	worker.Wait()
}
