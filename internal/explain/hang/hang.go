// Package hang finds what is stuck at the end of a trace, and what could have been.
//
// It takes a lock to belong to the goroutine that acquired it. Go does not, so a
// lock that one goroutine takes and another is to release can look like a cycle.
package hang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Report is the JSON of "lcttrace deadlocks".
type Report struct {
	explain.Totals
	Stuck      []Stuck     `json:"waiting"` // longest first
	Cycles     []Cycle     `json:"cycles"`
	Recursions []Step      `json:"recursive_read_locks"`
	Inversions []Inversion `json:"inversions"`
	Incomplete bool        `json:"order_search_incomplete"` // there were too many locks or paths
}

// A Call is one goroutine's attempt on one lock.
type Call struct {
	Lock      string        `json:"lock"`
	Instance  string        `json:"instance"`
	Mode      string        `json:"mode"`
	Goroutine ids.Goroutine `json:"goroutine"`
	Nanos     int64         `json:"for_ns,omitempty"` // waiting or holding
	Stack     []symbol.Site `json:"stack"`
	Site      symbol.Site   `json:"site"`

	More int `json:"more,omitempty"` // further waiters that it stands for

	// These are for a holder.
	Inferred  bool          `json:"inferred,omitempty"` // from where it is, and the source
	Ended     bool          `json:"ended,omitempty"`    // its goroutine has
	Now       []symbol.Site `json:"now,omitempty"`      // its stack at the latest look
	BlockedOn string        `json:"blocked_on,omitempty"`

	read      bool
	stack     *symbol.Stack
	now       symbol.Site
	nowAt     *symbol.Stack // the whole of now
	isTaking  bool          // stack is where it took its part of a pool
	hasGoneOn bool          // to other work, with that
	units     int64         // that it has of a pool
	alike     int64         // further goroutines that fit as well
}

// OwnDepth returns the index in Stack of the innermost call of the main module, or else of the site.
func (c *Call) OwnDepth() int { return max(slices.Index(c.Stack, ownCalls(c.stack)[0]), 0) }

// Stuck is a lock that has waiters.
type Stuck struct {
	Lock     string `json:"lock"`
	Instance string `json:"instance"`
	Waiters  []Call `json:"waiters"` // longest first
	Holders  []Call `json:"holders"` // as far as they are known

	// Likely has the goroutines that may have it, if no holder is known.
	Likely []Call `json:"likely_holders,omitempty"`

	isHung   bool // it has not changed hands for so long that it may never
	hasMoved bool // a pool has, before
	process  *blame.Process
	isPool   bool
	inUse    int64 // units of a pool; 0 if that is not known
	leaked   bool  // every goroutine has left its critical sections
}

// Count returns the number of calls, with those that they stand for.
func Count(calls []Call) int {
	n := len(calls)
	for i := range calls {
		n += calls[i].More
	}
	return n
}

// A Step is a goroutine that has one lock and wants another.
type Step struct {
	Holds *Call `json:"holds"` // nil for a writer that blocks readers only by waiting
	Wants Call  `json:"wants"`
}

// A Cycle is a deadlock. Each step wants what the next one holds.
type Cycle struct {
	Kind     CycleKind `json:"kind"`
	Steps    []Step    `json:"steps"`
	Inferred bool      `json:"inferred,omitempty"` // a holder in it is
}

// A CycleKind says how a deadlock came about.
type CycleKind string

const (
	WaitFor       CycleKind = "wait-for"
	RecursiveRead CycleKind = "recursive-read" // a second read lock, behind a writer
	WholePool     CycleKind = "whole-pool"     // every holder of a pool waits for more of it
)

// An Inversion is a cycle in the order in which locks were taken.
type Inversion struct {
	Locks []string `json:"locks"` // the classes, sorted: its identity across runs
	Steps []Step   `json:"steps"`
}

// A Collector observes an analysis. The zero Collector has seen nothing.
//
// A cycle runs through locks that a filter leaves out, so it looks at them all, and
// reports whatever has a part that matches.
type Collector struct {
	NoOrder bool // leave out lock order, which costs time

	matcher *query.Matcher
	waiters []*waiter
	stuck   map[blame.Instance]*Stuck
	order   order
}

type waiter struct {
	Call
	lock    blame.Instance
	matches bool
	state   searchState
}

// Observer returns the observer that fills c.
func (c *Collector) Observer() query.Observer {
	return query.Observer{Unfiltered: func(m *query.Matcher) blame.Observer {
		c.matcher = m
		c.order.matcher = m
		c.stuck = map[blame.Instance]*Stuck{}
		o := blame.Observer{Wait: c.wait, Queue: c.wait}
		if !c.NoOrder {
			o.Nest = c.order.nest
			o.Hold = c.order.hold
		}
		return o
	}}
}

func newCall(l *blame.Lock, g ids.Goroutine, read bool, stack *symbol.Stack, nanos int64) Call {
	return Call{
		Lock:      l.Class.Name,
		Instance:  l.String(),
		Mode:      query.ModeName(read),
		Goroutine: g,
		Nanos:     nanos,
		Stack:     symbol.Calls(stack),
		Site:      symbol.SiteOf(stack),
		read:      read,
		stack:     stack,
	}
}

func (c *Collector) wait(w *blame.Wait) {
	if !w.Open || w.Queue == format.Backlog {
		return
	}
	call := newCall(w.Lock, w.Goroutine.ID, w.Read, w.Waiter.Stack, w.Age)
	call.More = w.Goroutines() - 1
	key := w.Lock.Instance()
	matches := c.matcher.Wait(w)
	c.waiters = append(c.waiters, &waiter{Call: call, lock: key, matches: matches})
	if c.stuck[key] == nil {
		c.stuck[key] = newStuck(w)
	}
	if s := c.stuck[key]; matches {
		s.Waiters = append(s.Waiters, call)
	}
}

// newStuck returns the lock of the open wait w, without its waiters.
func newStuck(w *blame.Wait) *Stuck {
	s := &Stuck{
		Lock:     w.Lock.Class.Name,
		Instance: w.Lock.String(),
		Holders:  []Call{},
		isHung:   explain.IsHung(w),
		hasMoved: w.HasMoved,
		process:  w.Lock.Process,
		isPool:   w.Queue != "",
		inUse:    w.InUse,
	}
	for _, h := range w.Holders {
		holder := newCall(h.Lock, h.Goroutine.ID, h.Read, h.Acquired, max(w.End-h.Start, w.Still))
		holder.Ended = h.Orphaned
		if holder.Goroutine == format.Nobody {
			holder.Goroutine = 0
		}
		holder.Inferred = h.Inferred
		holder.units = h.Units
		holder.isTaking = h.IsTaking
		holder.hasGoneOn = h.HasGoneOn
		holder.place(h.Now)
		s.Holders = append(s.Holders, holder)
	}
	if w.Search == nil {
		return s
	}
	s.leaked = w.Search.Leaked
	for _, seen := range w.Search.Likely {
		likely := newCall(w.Lock, seen.Goroutine, false, seen.Stack.Outside(), w.Still)
		likely.Mode = symbol.Unknown
		likely.Inferred = true
		likely.place(&seen)
		s.Likely = append(s.Likely, likely)
	}
	return s
}

// waiting returns the waiters by goroutine, and tells the holders among them what they wait for.
func (c *Collector) waiting() map[goroutine]*waiter {
	waiting := map[goroutine]*waiter{}
	for _, w := range c.waiters {
		waiting[goroutine{w.lock.Process, w.Goroutine}] = w
	}
	for _, s := range c.stuck {
		for i := range s.Holders {
			h := &s.Holders[i]
			if w := waiting[goroutine{s.process, h.Goroutine}]; w != nil {
				h.place(&blame.Sighting{Stack: w.stack})
				h.BlockedOn = w.Lock
			}
		}
	}
	return waiting
}

// Report sums up what c has seen.
func (c *Collector) Report(t *query.Totals) *Report {
	r := &Report{
		Totals:     explain.NewTotals(t),
		Stuck:      []Stuck{},
		Cycles:     c.cycles(),
		Recursions: c.order.recursions(),
	}
	for _, s := range c.stuck {
		if len(s.Waiters) > 0 {
			r.Stuck = append(r.Stuck, *s)
		}
	}
	slices.SortFunc(r.Stuck, func(a, b Stuck) int {
		return cmp.Or(cmp.Compare(b.Waiters[0].Nanos, a.Waiters[0].Nanos), cmp.Compare(a.Instance, b.Instance))
	})
	r.Inversions, r.Incomplete = c.order.inversions()
	return r
}

// Problems returns a name for each cycle, recursion and inversion, which is the
// same in every run that has it.
func (r *Report) Problems() []string {
	var names []string
	for _, c := range r.Cycles {
		names = append(names, fmt.Sprint("deadlock on ", ClassesOf(c.Steps)))
	}
	for _, s := range r.Recursions {
		names = append(names, "recursive read lock of "+s.Wants.Lock+" in "+s.Wants.Site.Function)
	}
	for _, i := range r.Inversions {
		names = append(names, fmt.Sprint("inversion of ", i.Locks))
	}
	return names
}

// ClassesOf returns the classes that steps want, sorted.
func ClassesOf(steps []Step) []string {
	var classes []string
	for _, s := range steps {
		classes = append(classes, s.Wants.Lock)
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}
