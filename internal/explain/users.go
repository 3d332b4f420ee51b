package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// users is who has needed one class of lock or queue.
type users struct {
	byRequest  map[string]int64 // the waiting of each kind's own goroutines, in a trace without paths
	goroutines map[user]*span   // from its first wait to its last; nil if it has only held
	demand     query.Series     // waiting and, in mode all, holding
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

func (c *census) usersOf(class string) *users { return cmp.Or(c.byClass[class], new(users)) }

func (c *census) wait(w *blame.Wait) {
	u := c.of(w.Lock.Class)
	u.crowd = max(u.crowd, w.Crowd)
	u.hung = u.hung || IsHung(w)
	u.demand.Add(w.Start, w.End, float64(w.Nanos))
	u.span.cover(w.Start, w.End)
	if name := w.Goroutine.Request.Name; name != "" && !w.Open && !w.Followed {
		u.byRequest[name] += w.Nanos
	}
	key := user{w.Lock.Process, w.Goroutine.ID}
	if s := u.goroutines[key]; s != nil {
		s.cover(w.Start, w.End)
	} else if c.hasRoom(u) {
		u.goroutines[key] = &span{w.Start, w.End}
		c.count++
	}
}

// IsHung reports whether the open wait w may never end. One that is only ahead of the work is not: it is to hand over
// more, or for a pool whose holders have nothing to do, or it stands by for a leader.
func IsHung(w *blame.Wait) bool {
	isAtWork := func(h *blame.Hold) bool {
		isAwake := h.Now != nil && h.Now.Time-h.Now.Since < format.HangTime
		return h.Now == nil || !graph.IsForInput(h.Now.Stack) || len(w.Holders) == 1 && !isAwake
	}
	isAhead := w.Queue == format.Pool && !slices.ContainsFunc(w.Holders, isAtWork) && w.Goroutine.Request.Name == ""
	return w.IsHung && w.Queue != format.Backlog && !isAhead
}

func (c *census) hasRoom(u *users) bool { return len(u.goroutines) < maxUsers && c.count < maxAllUsers }

func (c *census) hold(h *blame.Hold) {
	if !h.Whole && !h.Hot {
		return
	}
	u := c.of(h.Lock.Class)
	u.hot = u.hot || h.Hot
	if h.Whole {
		u.demand.Add(h.Start, h.End, float64(h.End-h.Start))
	}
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

// period returns when the class was in demand: from its first wait to its last, unless that was only an episode in the
// trace.
func (u *users) period(t *query.Totals) (begin, end int64) {
	if u.span.start < u.span.end && u.span.end-u.span.start >= t.Duration()/2 {
		return u.span.start, u.span.end
	}
	return t.Start, t.Start + max(t.Duration(), 1)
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
	begin, end := u.period(t)
	return max(lived, float64(together)*float64(end-begin))
}
