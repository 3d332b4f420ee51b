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

// unanswered leaves one goroutine waiting for an answer, and another for its second job.
func unanswered() {
	offers := make(chan chan int)
	go takeJobs(offers)
	<-offers <- 1
	ask()
}

func takeJobs(offers chan<- chan int) {
	jobs := make(chan int)
	go func() { time.Sleep(step); offers <- jobs }()
	for range jobs {
	}
}

func ask() { <-make(chan int) }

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
