package web

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	timelineLocks = 12
	maxSpans      = 24_000 // in all episodes
)

// An episode is the waits and holds of one instance over a stretch of time.
type episode struct {
	Lock     string `json:"lock"`
	Instance string `json:"instance"`
	Start    int64  `json:"start"`
	End      int64  `json:"end"`
	Omitted  int    `json:"omitted"` // the shortest spans
	Spans    []span `json:"spans"`

	// What the holders were doing: a start, a length and a kind of cause.
	Causes [][3]int64 `json:"causes"`

	room   int
	causes []blame.Piece
	told   [2]int64 // the stretch whose pieces causes has
}

// A span is a wait or a hold.
type span struct {
	Goroutine ids.Goroutine `json:"g"`
	Start     int64         `json:"t"`
	Length    int64         `json:"d"`
	Hold      bool          `json:"hold,omitempty"`
	Read      bool          `json:"read,omitempty"`
	Handoff   int64         `json:"handoff,omitempty"` // at the end of a wait
	Behind    int64         `json:"behind,omitempty"`  // the largest holder's part of a wait
	Stacks    [2]stackRef   `json:"s"`                 // waiter and largest holder, or release and acquisition

	stacks [2]*symbol.Stack
}

// timelines is a part of the second pass: the episodes.
type timelines struct {
	episodes []*episode
	unseen   int // locks without an episode
	partial  bool

	byName map[string][]*episode
	byLock map[*blame.Lock][]*episode
}

func newTimelines(t *query.Totals, locks []explain.Lock, s *survey) *timelines {
	c := &timelines{byName: map[string][]*episode{}, byLock: map[*blame.Lock][]*episode{}}
	c.unseen = max(0, len(locks)-timelineLocks)
	locks = locks[:min(len(locks), timelineLocks)]
	for _, l := range locks {
		k := cmp.Or(s.classes[l.Name], new(surveyed))
		room := maxSpans / len(locks)
		for _, w := range k.worst {
			e := &episode{
				Lock:     spell.Clean(l.Name),
				Instance: spell.Clean(w.Instance),
				Start:    t.Start,
				End:      t.End,
				room:     room,
			}
			if k.spans > room {
				margin := w.Nanos/2 + 1
				e.Start = max(t.Start, w.Start-margin)
				e.End = min(t.End, w.Start+w.Nanos+margin)
				e.room = room / len(k.worst)
				c.partial = true
			} else if c.byName[w.Instance] != nil { // it has one for the whole trace
				continue
			}
			c.episodes = append(c.episodes, e)
			c.byName[w.Instance] = append(c.byName[w.Instance], e)
		}
	}
	return c
}

func (c *timelines) observer() query.Observer {
	return query.Observer{Wait: c.wait, Queue: c.wait, Hold: c.hold}
}

func (c *timelines) episodesOf(l *blame.Lock) []*episode {
	episodes, known := c.byLock[l]
	if !known {
		if len(c.byLock) >= maxSpans {
			clear(c.byLock)
		}
		episodes = c.byName[l.String()]
		c.byLock[l] = episodes
	}
	return episodes
}

func (c *timelines) wait(w *blame.Wait) {
	for _, e := range c.episodesOf(w.Lock) {
		if w.End < e.Start || w.Start > e.End {
			continue
		}
		s := span{Goroutine: w.Goroutine.ID, Start: w.Start, Length: w.End - w.Start, Read: w.Read}
		s.Handoff = finalHandoff(w)
		s.stacks[0] = w.Waiter.Stack
		if holders := explain.HoldersOf(w); len(holders) > 0 {
			s.stacks[1] = holders[0].Stack
			s.Behind = holders[0].Nanos
		}
		e.add(s)
		e.addCauses(w)
	}
}

// addCauses adds the pieces of w that no earlier wait has had.
func (e *episode) addCauses(w *blame.Wait) {
	if w.Start > e.told[1] {
		e.told = [2]int64{w.Start, w.Start}
	}
	for p := range w.Backward() {
		isTold := e.told[0] <= p.Start && p.End <= e.told[1]
		if len(e.causes) >= e.room || isTold && e.told[0] <= w.Start {
			break
		}
		if !isTold && p.Cause.Cause != "" {
			e.causes = append(e.causes, p)
		}
	}
	e.told = [2]int64{min(e.told[0], w.Start), max(e.told[1], w.End)}
}

// finalHandoff returns how long the lock was free at the end of w.
func finalHandoff(w *blame.Wait) int64 {
	freed := w.End
	for p := range w.Backward() {
		if p.Holder.State != blame.Handoff || p.End < freed {
			break
		}
		freed = p.Start
	}
	return w.End - freed
}

func (c *timelines) hold(h *blame.Hold) {
	for _, e := range c.episodesOf(h.Lock) {
		if h.End >= e.Start && h.Start <= e.End {
			e.add(span{
				Goroutine: h.Goroutine.ID,
				Start:     h.Start,
				Length:    h.End - h.Start,
				Hold:      true,
				Read:      h.Read,
				stacks:    [2]*symbol.Stack{h.Released, h.Acquired},
			})
		}
	}
}

func (e *episode) add(s span) {
	e.Spans = append(e.Spans, s)
	if len(e.Spans) > 2*e.room {
		e.keepLongest(e.room)
	}
}

func (e *episode) keepLongest(n int) {
	if len(e.Spans) > n {
		slices.SortStableFunc(e.Spans, func(a, b span) int { return cmp.Compare(b.Length, a.Length) })
		e.Omitted += len(e.Spans) - n
		e.Spans = e.Spans[:n]
	}
}

// export adds the episodes to m. Each step of detail halves their room.
func (c *timelines) export(m *model, n *catalog, detail int) {
	m.Episodes = append([]*episode{}, c.episodes...)
	for _, e := range c.episodes {
		e.keepLongest(max(1, e.room>>detail))
		e.Spans = append([]span{}, e.Spans...)
		e.Causes = [][3]int64{}
		for _, p := range e.causes[:min(len(e.causes), e.room>>detail)] {
			e.Causes = append(e.Causes, [3]int64{p.Start, p.End - p.Start, int64(n.text(string(p.Cause.Cause)))})
		}
		for i := range e.Spans {
			s := &e.Spans[i]
			s.Stacks = [2]stackRef{n.stack(call{stack: s.stacks[0]}), n.stack(call{stack: s.stacks[1]})}
		}
	}
	if c.partial {
		m.omit("Timelines of the busiest locks cover only the time around their worst waits.")
	}
	if c.unseen > 0 {
		m.omit("Only the worst %d locks have a timeline.", timelineLocks)
	}
}
