package web

import (
	"cmp"
	"slices"
	"strings"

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

	room     int
	shortest int64 // that can still be among the longest
}

// A span is a wait or a hold.
type span struct {
	Goroutine ids.Goroutine `json:"g"`
	Start     int64         `json:"t"`
	Length    int64         `json:"d"`
	Hold      bool          `json:"hold,omitempty"`
	Read      bool          `json:"read,omitempty"`
	Handoff   int64         `json:"handoff,omitempty"` // of a wait, in all
	Behind    int64         `json:"behind,omitempty"`  // the largest holder's part of a wait
	Stacks    [2]stackRef   `json:"s"`                 // waiter and largest holder, or release and acquisition

	// A part is a start, a length, a kind, and a frame or -1. Those of a wait are its hand-off, and
	// those of a hold are what its goroutine did.
	Parts [][4]int64 `json:"parts,omitempty"`

	stacks [2]*symbol.Stack
	parts  []part
}

type part struct {
	start, end int64
	kind       string // a cause, "lock" or "handoff"
	site       symbol.Site
}

const (
	maxParts   = 16  // of a span
	maxScanned = 256 // pieces of a wait, for its hand-off
)

func (s *span) addPart(p part) {
	last := len(s.parts) - 1
	if last >= 0 && s.parts[last].kind == p.kind && s.parts[last].site == p.site &&
		s.parts[last].start <= p.start && p.start <= s.parts[last].end {
		s.parts[last].end = max(s.parts[last].end, p.end)
		return
	}
	s.parts = append(s.parts, p)
}

// keepLongestParts bounds the parts of s.
func (s *span) keepLongestParts() {
	if len(s.parts) > maxParts {
		slices.SortStableFunc(s.parts, func(a, b part) int { return cmp.Compare(b.end-b.start, a.end-a.start) })
		s.parts = slices.Clone(s.parts[:maxParts])
	}
}

// timelines is a part of the second pass: the episodes.
type timelines struct {
	episodes []*episode
	unseen   int // locks without an episode
	partial  bool

	byName map[string][]*episode
	byLock map[*blame.Lock][]*episode
}

func newTimelines(t *query.Totals, locks []explain.Lock, s *survey, focus string) *timelines {
	c := &timelines{byName: map[string][]*episode{}, byLock: map[*blame.Lock][]*episode{}}
	if number := strings.LastIndexByte(focus, '#'); number >= 0 {
		c.episodes = []*episode{{Lock: focus[:number], Instance: focus, Start: t.Start, End: t.End, room: maxSpans / 2}}
		c.byName[focus] = c.episodes[:1:1]
	}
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
			if e.Instance == focus {
				continue
			}
			if k.spans > room {
				margin := w.Nanos/2 + 1
				e.Start = max(t.Start, w.Start-margin)
				e.End = min(t.End, w.Start+w.Nanos+margin)
				e.room = room / len(k.worst)
				c.partial = true
			} else if c.byName[e.Instance] != nil { // it has one for the whole trace
				continue
			}
			c.episodes = append(c.episodes, e)
			c.byName[e.Instance] = append(c.byName[e.Instance], e)
		}
	}
	return c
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
	for _, e := range c.episodesOf(w.Lock) {
		if e.admit(w.Start, w.End) {
			e.add(waitSpan(w))
		}
	}
}

func waitSpan(w *blame.Wait) span {
	s := span{Goroutine: w.Goroutine.ID, Start: w.Start, Length: w.End - w.Start, Read: w.Read}
	s.stacks[0] = w.Waiter.Stack
	holders := explain.HoldersOf(w)
	if len(holders) > 0 {
		s.stacks[1] = holders[0].Stack
		s.Behind = holders[0].Nanos
	}
	if i := slices.IndexFunc(holders, func(c explain.Charge) bool { return c.State == blame.Handoff }); i >= 0 {
		s.Handoff = holders[i].Nanos
	}
	scanned := 0
	for p := range w.Backward() {
		if scanned++; scanned > maxScanned || s.Handoff == 0 {
			break
		}
		if p.Holder.State == blame.Handoff {
			s.addPart(part{start: p.Start, end: p.End, kind: "handoff"})
		}
	}
	return s
}

func (c *timelines) hold(h *blame.Hold) {
	for _, e := range c.episodesOf(h.Lock) {
		if e.admit(h.Start, h.End) {
			e.add(holdSpan(h))
		}
	}
}

func holdSpan(h *blame.Hold) span {
	s := span{Goroutine: h.Goroutine.ID, Start: h.Start, Length: h.End - h.Start, Hold: true, Read: h.Read}
	s.stacks = [2]*symbol.Stack{h.Released, h.Acquired}
	for _, p := range h.Pieces() {
		if p.Via != nil {
			s.addPart(part{p.Start, p.End, "lock", symbol.Site{Function: p.Via.Name}})
		} else if p.Cause.Cause != "" {
			s.addPart(part{p.Start, p.End, string(p.Cause.Cause), explain.NewCause(p.Blame).Site})
		}
	}
	return s
}

// admit reports whether a span belongs to e, and is long enough to be kept.
func (e *episode) admit(start, end int64) bool {
	if end < e.Start || start > e.End {
		return false
	}
	if end-start < e.shortest {
		e.Omitted++
	}
	return end-start >= e.shortest
}

func (e *episode) add(s span) {
	s.keepLongestParts()
	e.Spans = append(e.Spans, s)
	if len(e.Spans) > 2*e.room {
		e.keepLongest(e.room)
		e.shortest = e.Spans[len(e.Spans)-1].Length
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
		for i := range e.Spans {
			e.Spans[i].export(n)
		}
	}
	if c.partial {
		m.omit("Timelines of the busiest locks cover only the time around their worst waits.")
	}
	if c.unseen > 0 {
		m.omit("Only the worst %d locks have a timeline.", timelineLocks)
	}
}

func (s *span) export(n *catalog) {
	for i, stack := range s.stacks {
		s.Stacks[i] = n.stack(call{stack: stack, outer: true})
	}
	s.Parts = nil
	for _, p := range s.parts {
		frame := -1
		if p.site.Function != "" {
			frame = n.frame(p.site)
		}
		s.Parts = append(s.Parts, [4]int64{p.start, p.end - p.start, int64(n.text(p.kind)), int64(frame)})
	}
}
