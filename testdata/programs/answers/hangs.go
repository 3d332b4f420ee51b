package main

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"example.com/user/park"
)

// These leave Go with nothing to run.

func deep() {
	mu.Lock()
	defer mu.Unlock()
	new(park.Group).Park(visit)
	descend(200)
}

//go:noinline
func descend(levels int) {
	if levels == 0 {
		select {}
	}
	descend(levels - 1)
}

var conns = make(chan struct{}, 2)

func items() {
	conns <- struct{}{}
	<-conns
}

func orders(taken *sync.WaitGroup) {
	conns <- struct{}{}
	taken.Done()
	taken.Wait()
	items()
	<-conns
}

func twice() {
	var taken sync.WaitGroup
	taken.Add(2)
	go orders(&taken)
	orders(&taken)
}

var limit = semaphore.NewWeighted(2)

// connect starts a goroutine while it has a unit, as pools of connections do.
//
//go:noinline
func connect() {
	limit.Acquire(context.Background(), 1)
	var dial sync.WaitGroup
	dial.Go(func() {})
	dial.Wait()
}

func report(taken *sync.WaitGroup) {
	connect()
	taken.Done()
	taken.Wait()
	connect()
}

func connectTwice() {
	var taken sync.WaitGroup
	taken.Add(2)
	go report(&taken)
	report(&taken)
}

// awaitWorkers is no deadlock on the semaphore: its workers have that.
func awaitWorkers() {
	for range 2 {
		limit.Acquire(context.Background(), 1)
		go func() { select {} }()
	}
	limit.Acquire(context.Background(), 2)
}

type DB struct{ mapping sync.RWMutex }

type Tx struct{ db *DB }

func (db *DB) Begin() *Tx {
	db.mapping.RLock()
	return &Tx{db}
}

func (tx *Tx) Rollback() { tx.db.mapping.RUnlock() }

func (db *DB) grow() {
	db.mapping.Lock()
	defer db.mapping.Unlock()
}

func handle() {
	db := new(DB)
	tx := db.Begin()
	defer tx.Rollback()
	go db.grow()
	select {}
}
