package web

import (
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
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

	waits, holds keeper[span] // apart, since each of a crowd waits for longer than the holder holds
	process      *blame.Process
	found        map[ids.Goroutine]bool // to hold it at the end
}

// A routine is a goroutine of some process.
type routine struct {
	process *blame.Process
	id      ids.Goroutine
}

// timelines is a part of the second pass: the episodes.
type timelines struct {
	episodes []*episode
	unseen   int // locks without an episode
	partial  bool

	byName map[string][]*episode
	byLock map[*blame.Lock][]*episode
	stuck  map[routine]part // the open wait of each
}

func newTimelines(first *firstPass, focus string) *timelines {
	c := &timelines{byName: map[string][]*episode{}, byLock: map[*blame.Lock][]*episode{}, stuck: map[routine]part{}}
	t := first.totals
	if number := strings.LastIndexByte(focus, '#'); number >= 0 {
		c.add(&episode{Lock: focus[:number], Instance: focus, Start: t.Start, End: t.End}, maxSpans/2)
	}
	locks := first.locks[:min(len(first.locks), timelineLocks)]
	c.unseen = len(first.locks) - len(locks)
	for _, l := range locks {
		room := maxSpans / len(locks)
		worst := first.worstWaits(l.Name)
		for _, w := range worst {
			e := &episode{Lock: spell.Clean(l.Name), Instance: spell.Clean(w.Instance), Start: t.Start, End: t.End}
			switch {
			case e.Instance == focus:
			case first.survey.classes[l.Name].spans > room/2:
				e.Start, e.End = around(w.Start, w.Start+w.Nanos, t)
				c.add(e, room/len(worst))
				c.partial = true
			case c.byName[e.Instance] == nil:
				c.add(e, room)
			}
		}
	}
	return c
}

// around returns a stretch of the trace, with a margin.
func around(start, end int64, t *query.Totals) (from, to int64) {
	margin := (end-start)/2 + 1
	from = max(t.Start, start-margin)
	return from, max(min(t.End, end+margin), from+1)
}

func (c *timelines) add(e *episode, room int) {
	e.waits.room = room / 2
	e.holds.room = room / 2
	e.found = map[ids.Goroutine]bool{}
	c.episodes = append(c.episodes, e)
	c.byName[e.Instance] = append(c.byName[e.Instance], e)
}

func (c *timelines) observer() query.Observer {
	return query.Observer{Wait: c.wait, Queue: c.wait, Hold: c.hold, Loan: c.hold}
}

func (c *timelines) episodesOf(l *blame.Lock) []*episode {
	episodes, known := c.byLock[l]
	if !known {
		if len(c.byLock) >= maxSpans {
			clear(c.byLock)
		}
		episodes = c.byName[spell.Clean(l.String())]
		c.byLock[l] = episodes
	}
	return episodes
}

func (c *timelines) wait(w *blame.Wait) {
	if w.Open && len(c.stuck) < maxSpans {
		lock := symbol.Site{Function: w.Lock.Class.Name}
		c.stuck[routine{w.Lock.Process, w.Goroutine.ID}] = part{w.Start, w.End, forLock, lock}
	}
	for _, e := range c.episodesOf(w.Lock) {
		if w.End < e.Start || w.Start > e.End {
			continue
		}
		e.process = w.Lock.Process
		if e.waits.admits(worthOf(w.End-w.Start, w.Open)) {
			e.waits.add(waitSpan(w))
		}
		for _, h := range w.Holders {
			if h.Now != nil && !e.found[h.Goroutine.ID] && len(e.found) < e.holds.room {
				e.found[h.Goroutine.ID] = true
				e.holds.add(foundSpan(h, w))
			}
		}
	}
}

func (c *timelines) hold(h *blame.Hold) {
	for _, e := range c.episodesOf(h.Lock) {
		isFound := h.Open && e.found[h.Goroutine.ID]
		if h.End >= e.Start && h.Start <= e.End && !isFound && e.holds.admits(worthOf(h.End-h.Start, h.Open)) {
			e.holds.add(holdSpan(h))
		}
	}
}

// export adds the episodes to m. Each step of detail halves their room.
func (c *timelines) export(m *model, n *catalog, detail int) {
	m.Episodes = append([]*episode{}, c.episodes...)
	for _, e := range c.episodes {
		e.Spans = append([]span{}, slices.Concat(e.waits.best(detail), e.holds.best(detail))...)
		e.Omitted = e.waits.omitted + e.holds.omitted
		for i := range e.Spans {
			s := &e.Spans[i]
			if wait, isStuck := c.stuck[routine{e.process, s.Goroutine}]; isStuck && s.Hold && s.Open {
				wait.start = max(wait.start, s.Start)
				s.parts = []part{wait}
			}
			s.export(n)
		}
	}
	if c.partial {
		m.omit("Timelines of the busiest locks cover only the time around their worst waits.")
	}
	if c.unseen > 0 {
		m.omit("Only the worst %d locks have a timeline.", timelineLocks)
	}
}
