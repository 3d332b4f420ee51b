package record

import (
	"cmp"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The writer calls what is in this file, to learn of goroutines that are not telling.

// unlisted appends the open waits that only a patched runtime knows of.
//
//go:norace
func (s *stream) unlisted(waits []buffer.Entry) []buffer.Entry {
	rt.Hide()
	defer rt.Show()
	session := s.session()
	if session == nil {
		return waits
	}
	clear(s.chanLocks)
	rt.Unlisted(func(g *rt.Goroutine) {
		e := s.entryOf(g)
		e.Time = max(g.Start, s.began)
		if g.Queue == 0 {
			e.Kind = format.Contend
			e.Flags = flagsOf(g.How) | format.Thinned
			session.monitor(g.Lock).describe(&e)
		} else {
			e.Kind = format.Queued
			e.Flags = format.Open
			e.Queue = g.Queue
			session.queueMonitor(g.Lock, g.Queue).describe(&e)
		}
		if g.Queue == rt.ChanLock {
			s.chanLocks[uint32(rt.Addr(g.Lock))] = e
		}
		if g.Start >= s.began || g.Queue != 0 { // the end of an earlier wait for a lock is not recorded
			waits = append(waits, e)
		}
	})
	return waits
}

// session returns the one in force, if it is of this stream.
func (s *stream) session() *session {
	if session := active.Load(); session != nil && session.stream == s {
		return session
	}
	return nil
}

//go:norace
func (s *stream) entryOf(g *rt.Goroutine) buffer.Entry {
	e := buffer.Entry{Goroutine: ids.Goroutine(g.ID), Creator: g.Creator, Labels: s.buffers.Intern(g.Labels)}
	e.Request = s.requestID(g.Request)
	if len(g.Stack) > 0 {
		stack, _ := s.stacks.GetOrAdd(g.Stack, 0)
		e.Stack = buffer.StackID(stack.ID())
	}
	return e
}

// A census has an event for so many goroutines at each stack, and for so many more that
// have had events before, since mode all may know one of those as a holder.
const (
	maxAlike = 8
	maxSeen  = 4096
)

// look appends the sleeps that have not ended and, if hung, where the goroutines are.
//
//go:norace
func (s *stream) look(entries []buffer.Entry, hung bool) []buffer.Entry {
	rt.Hide()
	defer rt.Show()
	session := s.session()
	if session == nil {
		return entries
	}
	if wanted := hung || session.sleeps && rt.Instrumented; !wanted {
		return entries
	}
	c := census{stream: s, entries: entries, alike: map[buffer.StackID]*alike{}}
	rt.Census(func(g *rt.Goroutine) {
		e := s.entryOf(g)
		if g.Asleep > 0 && g.Sleep <= rt.WaitGroup {
			sleep := e
			sleep.Kind = format.Sleep
			sleep.Flags = format.Open
			sleep.Sleep = g.Sleep
			sleep.Span = s.clock.Ticks(g.Asleep)
			c.entries = append(c.entries, sleep)
		}
		if hung {
			c.addChanLocks(g, e)
			c.add(g, e)
		}
	})
	return c.entries
}

type census struct {
	*stream
	entries []buffer.Entry
	alike   map[buffer.StackID]*alike
	seen    int
}

// alike are the goroutines at one stack.
type alike struct{ count, first int }

//go:norace
func (c *census) add(g *rt.Goroutine, e buffer.Entry) {
	group := c.alike[e.Stack]
	if group == nil {
		group = &alike{first: len(c.entries)}
		c.alike[e.Stack] = group
	}
	group.count++
	if group.count > maxAlike && (!g.Seen || c.seen == maxSeen) {
		c.entries[group.first].Value++
		return
	}
	if group.count > maxAlike {
		c.seen++
	}
	e.Kind = format.Found
	e.Goroutine = cmp.Or(e.Goroutine, format.Nobody)
	c.entries = append(c.entries, e)
}

// addChanLocks says which of the channels that serve as locks, and have waiters, g has.
//
//go:norace
func (c *census) addChanLocks(g *rt.Goroutine, e buffer.Entry) {
	for _, key := range g.Took {
		if wait, ok := c.chanLocks[key]; ok {
			e.Kind = format.Returned
			e.Flags = format.Open
			e.Queue = rt.ChanLock
			e.Object = wait.Object
			e.Monitor = wait.Monitor
			c.entries = append(c.entries, e)
		}
	}
}
