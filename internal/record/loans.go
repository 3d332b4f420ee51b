package record

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// This file is the part of a census that says who has the pools that have waiters.

// loanOf returns an entry that says that somebody has so many units of the pool that wait is for.
func loanOf(wait *buffer.Entry, units int) buffer.Entry {
	e := buffer.Entry{Kind: format.Returned, Flags: format.Open, Queue: wait.Queue, Value: int64(units)}
	e.Object = wait.Object
	e.Monitor = wait.Monitor
	return e
}

// A waitedPool is one that had a waiter at the latest scan.
type waitedPool struct {
	buffer.Entry                // of a waiter
	takers       []sample.Taker // of a database
}

// notePool notes the pool that g waits for. Only that keeps it alive, so a database is asked for its takers now.
//
//go:norace
func (s *stream) notePool(g *rt.Goroutine, wait *buffer.Entry) {
	key := uint32(rt.Addr(g.Lock))
	pool, isKnown := s.pools[key]
	pool.Entry = *wait
	if !isKnown && g.Queue == sample.Database {
		rt.Takers(g.Lock, func(t sample.Taker) {
			pool.takers = append(pool.takers, sample.Taker{Goroutine: t.Goroutine, Stack: slices.Clone(t.Stack)})
		})
	}
	s.pools[key] = pool
}

// findTakers sorts the connections of databases by the goroutines that have taken them.
//
//go:norace
func (c *census) findTakers() {
	c.takers = map[ids.Goroutine][]buffer.Entry{}
	for _, pool := range c.pools {
		for _, t := range pool.takers {
			e := loanOf(&pool.Entry, 1)
			e.Goroutine = ids.Goroutine(t.Goroutine)
			e.Flags |= format.Cut // until it is found
			e.Holder = c.sampledStack(t.Stack, sample.Select)
			c.takers[e.Goroutine] = append(c.takers[e.Goroutine], e)
		}
	}
}

// addPools says how much g has of the pools. seen is its entry.
//
//go:norace
func (c *census) addPools(g *rt.Goroutine, seen buffer.Entry) {
	by := func(e buffer.Entry) buffer.Entry {
		e.Goroutine, e.Creator, e.Stack = seen.Goroutine, seen.Creator, seen.Stack
		e.Labels, e.Request, e.Span = seen.Labels, seen.Request, seen.Span
		e.Flags &^= format.Cut
		return e
	}
	if parent := ids.Goroutine(g.Parent); c.takers[parent] != nil && mayInherit(g) {
		for i, e := range c.takers[parent] {
			c.takers[parent][i] = by(e)
			c.takers[parent][i].Holder = 0 // it has not taken that itself
		}
	}
	for i, e := range c.takers[seen.Goroutine] {
		if e.Goroutine == seen.Goroutine {
			c.takers[seen.Goroutine][i] = by(e)
		}
	}
	for _, token := range g.Tokens.All() {
		key := token.Key()
		wait, waitedFor := c.pools[key]
		if !waitedFor || wait.Queue == sample.Database {
			continue
		}
		if token.IsInherited() {
			c.heirs[wait.Object] = true
		}
		units, isShared := g.Tokens.Holds(sample.Addr(key), wait.Queue)
		e := by(loanOf(&wait.Entry, units))
		if wait.Queue != sample.FreeList { // to which a send gives back
			e.Holder = c.callAt(g.Loan.PC(key))
		}
		if e.Holder != 0 && g.Loan.IsForgotten {
			e.Flags |= format.Aside
		}
		switch {
		case units == 0:
		case isShared && e.Flags&format.Aside == 0:
			c.shared = append(c.shared, e)
		default:
			c.entries = append(c.entries, e)
		}
	}
}

// mayInherit reports whether the creator of g may have left it a connection.
//
//go:norace
func mayInherit(g *rt.Goroutine) bool {
	creator := runtime.FuncForPC(g.Creator).Name()
	return !strings.HasPrefix(creator, "database/sql.") && !strings.HasPrefix(creator, "net/http.")
}

// callAt returns the ID of a stack that has only the call with that return address, or 0 for 0.
//
//go:norace
func (c *census) callAt(pc uintptr) buffer.StackID {
	if pc == 0 {
		return 0
	}
	return c.sampledStack([]uintptr{pc}, sample.Select)
}

// addEnded adds the takers of connections, and what goroutines have ended with of a channel or a semaphore. That is all
// that nobody else has.
//
//go:norace
func (c *census) addEnded() {
	for _, id := range slices.Sorted(maps.Keys(c.takers)) {
		c.entries = append(c.entries, c.takers[id]...)
	}
	held := map[ids.Object]int64{}
	for i := range c.entries {
		if e := &c.entries[i]; e.Kind == format.Returned && e.Flags&format.Open != 0 {
			held[e.Object] += e.Value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.pools)) {
		wait := c.pools[key]
		e := loanOf(&wait.Entry, int(wait.Value-held[wait.Object]))
		e.Flags |= format.Cut
		e.Goroutine = format.Nobody
		if pc := rt.Abandoned(key); pc != 0 && e.Value > 0 && !c.heirs[wait.Object] && wait.Queue != sample.FreeList {
			e.Holder = c.callAt(pc)
			c.entries = append(c.entries, e)
		}
	}
}
