package record

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The writer calls what is in this file, to learn of goroutines that are not telling.

// waiters yields the open waits that a patched runtime knows of.
//
//go:norace
func (s *stream) waiters(yield func(*buffer.Entry)) {
	rt.Hide()
	defer rt.Show()
	session := s.session()
	if session == nil {
		return
	}
	clear(s.pools)
	var e buffer.Entry
	rt.Waiters(func(g *rt.Goroutine) {
		e = s.entryOf(g)
		e.Time = max(g.Start, s.began)
		if g.Queue == sample.NoQueue {
			e.Kind = format.Contend
			e.Flags = flagsOf(g.How)
			m := session.monitor(g.Lock)
			m.contended = true
			m.describe(&e)
			if m.width != 0 {
				e.Flags |= format.Thinned
			}
		} else {
			e.Kind = format.Queued
			e.Flags = format.Open
			e.Queue = g.Queue
			e.Value = g.InUse
			session.queueMonitor(g.Lock, g.Queue).describe(&e)
		}
		if g.Queue.IsPool() {
			s.notePool(g, &e)
		}
		if g.Start >= s.began || g.Queue != sample.NoQueue { // the end of an earlier wait for a lock is not recorded
			yield(&e)
		}
	})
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
	e.Request = s.requestID(requestOf(g.Request))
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

// look appends where the goroutines are now.
//
//go:norace
func (s *stream) look(entries []buffer.Entry, now sample.Time) []buffer.Entry {
	rt.Hide()
	defer rt.Show()
	session := s.session()
	if session == nil {
		return entries
	}
	c := census{session: session, entries: entries, alike: map[place]*alike{}, heirs: map[ids.Object]bool{}}
	c.findTakers()
	rt.Census(func(g *rt.Goroutine) {
		c.shorten(g)
		e := s.entryOf(g)
		if rt.Instrumented && g.Doing != sample.Running {
			e.Span = max(now-max(g.Since, s.began), 1)
		}
		c.addPools(g, e)
		c.add(g, e)
	})
	hasHeir := func(e buffer.Entry) bool { return c.heirs[e.Object] }
	c.entries = append(c.entries, slices.DeleteFunc(c.shared, hasHeir)...)
	c.addEnded()
	return c.entries
}

type census struct {
	*session
	entries []buffer.Entry
	alike   map[place]*alike
	seen    int

	// A goroutine may have taken a part of a pool for one that it has started. It is the holder
	// itself only if all such have ended.
	shared []buffer.Entry
	heirs  map[ids.Object]bool

	takers map[ids.Goroutine][]buffer.Entry // of connections
}

// maxCensusDepth is more than a stack has of distinct calls, and leaves room for inlined ones.
const maxCensusDepth = format.MaxDepth / 4

// shorten takes recursion out of a deep stack, since a holder's frame may be at its far end.
//
//go:norace
func (c *census) shorten(g *rt.Goroutine) {
	if len(g.Stack) <= maxDepth {
		return
	}
	seen := map[uintptr]bool{}
	g.Stack = slices.DeleteFunc(g.Stack, func(pc uintptr) bool {
		repeated := seen[pc]
		seen[pc] = true
		return repeated
	})
	if excess := len(g.Stack) - maxCensusDepth; excess > 0 {
		g.Stack = slices.Delete(g.Stack, maxCensusDepth/2, maxCensusDepth/2+excess)
		g.Whole = false
	}
}

// A place is what the goroutines that a census counts together have in common.
type place struct {
	stack   buffer.StackID
	creator uintptr
	request buffer.RequestID // its kind
}

// alike are the goroutines at one place. The last that has an entry stands for those that have none.
type alike struct{ count, last int }

//go:norace
func (c *census) add(g *rt.Goroutine, e buffer.Entry) {
	key := place{e.Stack, e.Creator, e.Request.Kind()}
	group := c.alike[key]
	if group == nil {
		group = new(alike)
		c.alike[key] = group
	}
	group.count++
	if group.count > maxAlike && (!g.Seen || !c.all || c.seen == maxSeen) {
		last := &c.entries[group.last]
		last.Value++
		last.Span += (e.Span - last.Span) / sample.Time(last.Value+1)
		return
	}
	group.last = len(c.entries)
	if group.count > maxAlike {
		c.seen++
	}
	e.Kind = format.Found
	e.Doing = g.Doing
	if !g.Whole {
		e.Flags = format.Cut
	}
	if g.IsAsking {
		e.Flags |= format.Try
	}
	e.Goroutine = cmp.Or(e.Goroutine, format.Nobody)
	c.entries = append(c.entries, e)
}
