package buffer

import (
	"slices"
	"sync/atomic"
)

// A stack takes values from any goroutine without a lock, and gives them to one.
type stack[T any] struct{ top atomic.Pointer[node[T]] }

type node[T any] struct {
	value T
	next  *node[T]
}

//go:norace
func (s *stack[T]) push(value T) {
	n := &node[T]{value: value}
	for {
		n.next = s.top.Load()
		if s.top.CompareAndSwap(n.next, n) {
			return
		}
	}
}

// drain empties s, and returns its values, oldest first.
func (s *stack[T]) drain() (values []T) {
	for n := s.top.Swap(nil); n != nil; n = n.next {
		values = append(values, n.value)
	}
	slices.Reverse(values)
	return values
}
