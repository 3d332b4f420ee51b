// Package lib has locks that another package uses.
package lib

import "sync"

var Global sync.Mutex

type Table[K comparable] struct {
	mu   sync.RWMutex
	Rows map[K]int
}

func (t *Table[K]) Freeze() { t.mu.Lock() }
func (t *Table[K]) Thaw()   { t.mu.Unlock() }

func Acquire(l sync.Locker) { l.Lock() }
func Release(l sync.Locker) { l.Unlock() }
