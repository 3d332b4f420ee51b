package explain

import (
	"math"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// users is who has needed one class of lock or queue, and what waiting for it cost them.
// That includes waiting for another whose holder waited for this one.
type users struct {
	nanos      int64
	waits      float64
	byRequest  map[string]int64
	goroutines map[user]*span // from its first wait to its last; nil if it has only held
	span       span
	crowd      int // the most that waited at once
	hung       bool
	hot        bool // it was sampled by ticks
}

type user struct {
	process *blame.Process
	id      ids.Goroutine
}

// maxUsers bounds the goroutines that are remembered of one class, and of all.
const (
	maxUsers    = 4096
	maxAllUsers = 1 << 18
)

// A census has the users of each class.
type census struct {
	byClass map[string]*users
	count   int

	latestClass *blame.Class
	latest      *users
}

func (c *census) of(class *blame.Class) *users {
	if class == c.latestClass {
		return c.latest
	}
	u := c.byClass[class.Name]
	if u == nil {
		u = &users{byRequest: map[string]int64{}, goroutines: map[user]*span{}}
		u.span = span{math.MaxInt64, math.MinInt64}
		if len(c.byClass) < maxClasses {
			c.byClass[class.Name] = u
		}
	}
	c.latestClass = class
	c.latest = u
	return u
}

func (c *census) wait(w *blame.Wait) {
	u := c.of(w.Lock.Class)
	u.waits += w.Weight
	u.crowd = max(u.crowd, w.Crowd)
	u.hung = u.hung || w.Still >= format.HangTime
	c.add(u, w, w.Nanos)
	for _, s := range w.Shares {
		if s.Via != nil && s.Via != w.Lock.Class {
			c.add(c.of(s.Via), w, s.Nanos)
		}
	}
}

func (c *census) add(u *users, w *blame.Wait, nanos int64) {
	u.nanos += nanos
	u.span.cover(w.Start, w.End)
	if name := w.Goroutine.Request.Name; name != "" && !w.Open && !w.Followed {
		u.byRequest[name] += nanos
	}
	key := user{w.Lock.Process, w.Goroutine.ID}
	if s := u.goroutines[key]; s != nil {
		s.cover(w.Start, w.End)
	} else if c.hasRoom(u) {
		u.goroutines[key] = &span{w.Start, w.End}
		c.count++
	}
}

func (c *census) hasRoom(u *users) bool { return len(u.goroutines) < maxUsers && c.count < maxAllUsers }

func (c *census) hold(h *blame.Hold) {
	if !h.Whole && !h.Hot {
		return
	}
	u := c.of(h.Lock.Class)
	u.hot = u.hot || h.Hot
	key := user{h.Lock.Process, h.Goroutine.ID}
	if _, known := u.goroutines[key]; !known && c.hasRoom(u) {
		u.goroutines[key] = nil
		c.count++
	}
}

// overlaps reports whether most of u need the other class too.
func (u *users) overlaps(other *users) bool {
	common := 0
	for key := range u.goroutines {
		if _, ok := other.goroutines[key]; ok {
			common++
		}
	}
	return common > 0 && 2*common >= len(u.goroutines)
}

// period returns for how long the class was in demand: from its first wait to its last,
// unless that was only an episode in the trace.
func (u *users) period(t *query.Totals) float64 {
	if length := u.span.end - u.span.start; u.waits > 0 && length >= t.Duration()/2 {
		return float64(length)
	}
	return float64(max(t.Duration(), 1))
}

// time returns the time of the goroutines that use the class. Those that live long show it
// by their own waits. Those that come and go count as the most that were seen together.
func (u *users) time(t *query.Totals) float64 {
	var lived float64
	for _, s := range u.goroutines {
		if s != nil {
			lived += float64(s.end - s.start)
		}
	}
	together := min(u.crowd+1, len(u.goroutines))
	return max(lived, float64(together)*u.period(t))
}
