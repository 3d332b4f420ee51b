package main

import (
	"sync"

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
