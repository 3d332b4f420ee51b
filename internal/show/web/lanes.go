package web

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxLanes      = 24      // of a moment
	maxLaneStates = 96      // of a lane
	maxGathered   = 1 << 15 // states of a moment, while they are collected
)

// A lane is what one goroutine did in a moment.
type lane struct {
	Goroutine ids.Goroutine `json:"g"`
	Name      textRef       `json:"name"`
	OnWay     int64         `json:"on_way,omitempty"` // the time for which the lead has waited for it
	Omitted   int           `json:"omitted,omitempty"`
	States    []shownState  `json:"states"`

	function string
	depth    int   // its first place on the way, from 1; or 0
	busy     int64 // running, or held up
	isStuck  bool  // in a wait or in the program's own code, as the trace ends
	states   keeper[state]
	latest   map[int64]bool // the starts of those that have been added lately
}

// A state is a span of the wait graph.
type state struct {
	start, end int64
	doing      format.Doing
	stack      *symbol.Stack
	class      string        // that it has waited for
	next       ids.Goroutine // that it has waited for
	others     int64         // goroutines at the same place
	isOpen     bool
	isOnWay    bool
}

type shownState struct {
	Start  int64         `json:"t"`
	Length int64         `json:"d"`
	Kind   textRef       `json:"k"` // a cause, or else "lock" or "unknown"
	Stack  stackRef      `json:"s"`
	Place  textRef       `json:"at"` // the function of the program's that it is in
	Class  *textRef      `json:"lock,omitempty"`
	Next   ids.Goroutine `json:"next,omitempty"`
	Others int64         `json:"others,omitempty"`
	Open   bool          `json:"open,omitempty"`
}

func (s state) worth() int64 { return worthOf(s.end-s.start, s.isOpen || s.isOnWay) }

func stateOf(l *graph.Link, stint *graph.Stint) state {
	s := state{start: l.Begin, end: l.End, doing: l.Doing, stack: l.Stack}
	switch {
	case l.Begin == l.End: // it is no span
		s.start, s.end = stint.Begin, stint.End
	case l.Doing == format.Running || l.Doing == format.Unknown: // it may be only the gap between two
		s.start, s.end = max(l.Begin, stint.Begin), min(l.End, stint.End)
	}
	if l.Target != nil {
		s.class = l.Target.Class
	}
	if l.For != nil {
		s.next = l.For.ID
	}
	return s
}

// followedOf returns how much of a stretch counts for the way, if it is followed at all.
func (m *moment) followedOf(isFollowed bool, start, end int64) int64 {
	if !isFollowed {
		return 0
	}
	return max(min(end, m.followed[1])-max(start, m.followed[0]), 0)
}

// addStint adds the state of a goroutine. If that is followed, it adds those of all on its way. Without a lead, all
// who wait for a lock or in a queue are.
func (m *moment) addStint(stint *graph.Stint) {
	isQueued := len(stint.Links) > 0 && stint.Links[0].Target != nil
	followed := m.followedOf(stint.Goroutine == m.Lead || m.Lead == 0 && isQueued, stint.Begin, stint.End)
	g := stint.Goroutine
	for depth := 0; depth <= len(stint.Links) && g != 0 && (depth == 0 || followed > 0); depth++ {
		link := &graph.Link{Span: stint.Root}
		if depth < len(stint.Links) {
			link = &stint.Links[depth]
		}
		s := stateOf(link, stint)
		s.isOnWay = followed > 0
		if l := m.addState(g, s, followed); l != nil {
			l.depth = cmp.Or(l.depth, int(min(followed, 1))*(depth+1))
		}
		g = s.next
	}
}

// addState adds s to the lane of g, on which the lead has waited for so long. It returns the lane, or nil.
func (m *moment) addState(g ids.Goroutine, s state, followed int64) *lane {
	if m.states > maxGathered {
		m.keepBest(max(len(m.lanes)/2, maxLanes))
		m.isFull = true
	}
	l := m.lanes[g]
	if l == nil && m.isFull && followed == 0 && !s.isOpen {
		return nil
	}
	if l == nil {
		l = &lane{Goroutine: g, states: keeper[state]{room: maxLaneStates}, latest: map[int64]bool{}}
		m.lanes[g] = l
	}
	l.OnWay += followed
	if l.latest[s.start] {
		return l
	}
	if len(l.latest) > 2*maxLaneStates {
		clear(l.latest)
	}
	l.latest[s.start] = true
	m.states -= len(l.states.items)
	l.add(s, min(s.end, m.End)-max(s.start, m.Start))
	m.states += len(l.states.items)
	return l
}

// add adds a state, of which the moment has so many nanoseconds.
func (l *lane) add(s state, nanos int64) {
	if s.stack != nil && l.function == "" {
		l.function = entryOf(s.stack)
	}
	if s.isOpen && (s.class != "" || s.stack != nil && s.stack.Own.Origin == symbol.Main) {
		l.isStuck = true
	}
	if isIdle := s.class == "" && (s.doing.IsSleep() || s.doing == format.Network); !isIdle {
		l.busy += nanos
	}
	if l.states.admits(s.worth()) {
		l.states.add(s)
	}
}

// entryOf returns the outermost function of the program's in a stack, or else its outermost.
func entryOf(stack *symbol.Stack) string {
	for _, last := range [...]symbol.Origin{symbol.Main, symbol.Standard} {
		for _, f := range slices.Backward(stack.Frames) {
			if f.Origin <= last {
				return f.Name
			}
		}
	}
	return ""
}

// rank is greater for a lane that matters more. In a hang those are the goroutines that are stuck.
func (m *moment) rank(l *lane) int64 { return worthOf(l.OnWay, l.isStuck && m.ID == hangID) }

// keepBest drops all but so many lanes, and lists the rest in order.
func (m *moment) keepBest(room int) {
	m.Lanes = slices.SortedFunc(maps.Values(m.lanes), func(a, b *lane) int {
		return cmp.Or(cmp.Compare(m.rank(b), m.rank(a)), cmp.Compare(a.depth, b.depth), cmp.Compare(b.busy, a.busy),
			cmp.Compare(a.Goroutine, b.Goroutine))
	})
	for _, l := range m.Lanes[min(room, len(m.Lanes)):] {
		delete(m.lanes, l.Goroutine)
		m.Omits = true
	}
	m.Lanes = append([]*lane{}, m.Lanes[:len(m.lanes)]...)
	m.states = 0
	for _, l := range m.Lanes {
		m.states += len(l.states.items)
	}
}

func (l *lane) export(n *catalog, detail int) {
	l.Name = n.text(l.function)
	l.States = []shownState{}
	for _, s := range l.states.best(detail) {
		shown := shownState{Start: s.start, Length: s.end - s.start, Next: s.next, Others: s.others, Open: s.isOpen}
		shown.Kind = n.text(string(kindOf(s.doing)))
		shown.Stack = n.stack(call{stack: s.stack, outer: true, brief: detail > 2})
		shown.Place = n.text(placeOf(s.stack))
		if s.class != "" {
			shown.Class = new(n.text(s.class))
		}
		l.States = append(l.States, shown)
	}
	l.Omitted = l.states.omitted
}

func placeOf(stack *symbol.Stack) string {
	if stack == nil {
		return ""
	}
	return stack.User.Name
}

func kindOf(doing format.Doing) partKind {
	if doing == format.LockWait {
		return forLock
	}
	return cmp.Or(partKind(blame.CauseOf(doing)), partKind(format.Unknown))
}
