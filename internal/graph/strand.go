package graph

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Strand is the goroutines that one go statement has started, and that were first seen in the same functions.
// Which strands make up a stage is known only at the end, since the go statement may be a helper's.
type Strand struct {
	Creator symbol.Site // the go statement
	Begin   int64       // of the first of its stints
	End     int64

	bases          map[base]int64 // the time at each
	lives, squares float64        // the sums of its goroutines' lives, and of the squares of those
	total          float64        // of its stints
	parent         *Goroutine     // of one of its goroutines, and like that of most
	lead           int            // of such parents over others
	all            *Strands
}

// A base is the outermost calls of a stack that are outside the standard library. The last place is for
// the outermost function of all, if that is the standard library's.
type base [baseDepth + 1]symbol.Frame

const baseDepth = 4

// Strands finds the strand of a goroutine. The zero Strands has none.
type Strands struct {
	byKey map[strandKey]*Strand
	bases symbol.Interned[*symbol.Stack, base]
}

type strandKey struct {
	creator   symbol.Site
	functions [baseDepth]string
}

// maxStrands bounds those that are told apart by their functions.
const maxStrands = 1 << 12

// mainGoroutine is the ID of the one that runs main.main.
const mainGoroutine = 1

// MainSite stands for the go statement of the main goroutine.
var MainSite = symbol.Site{Function: "main.main"}

// Of returns the strand of g.
func (ss *Strands) Of(g *Goroutine) *Strand {
	if g.strand != nil {
		return g.strand
	}
	i := slices.IndexFunc(g.spans[:min(len(g.spans), nearby)], func(s Span) bool { return s.hasBase() })
	if i < 0 && len(g.spans) < nearby {
		return ss.find(g, nil)
	}
	g.strand = ss.find(g, g.spans[max(i, 0)].Stack)
	return g.strand
}

// Name gives each link of w its strand.
func (ss *Strands) Name(w *Way) {
	for i := range w.Links {
		if g := w.Links[i].For; g != nil {
			w.Links[i].Strand = ss.Of(g)
		}
	}
}

// IsWhole reports whether a stack, which may be nil, surely has its outermost calls. The recorder keeps the
// innermost 64.
func IsWhole(s *symbol.Stack) bool { return s != nil && len(s.Frames) < 56 }

// IsForInput reports whether a goroutine that is asleep at the stack, which may be nil, receives in its own function.
// One that has asked for something usually waits further down.
func IsForInput(s *symbol.Stack) bool {
	if !IsWhole(s) || !s.Has("runtime.chanrecv") && !s.Has("runtime.selectgo") {
		return false
	}
	callers := s.Frames[slices.Index(s.Frames, s.Site)+1:]
	return !slices.ContainsFunc(callers, func(f symbol.Frame) bool { return f.Origin == s.Site.Origin })
}

// Entry returns the function that g was started to run, or "" if no span of it shows that.
func (g *Goroutine) Entry() string {
	for _, s := range slices.Backward(g.spans[max(0, len(g.spans)-nearby):]) {
		if !s.hasBase() {
			continue
		}
		for _, f := range slices.Backward(s.Stack.Frames) {
			if f.Origin != symbol.Machinery {
				return f.Name
			}
		}
	}
	return ""
}

// hasBase reports whether the stack of s shows what its goroutine is there to do. One that is runnable may not
// have begun.
func (s *Span) hasBase() bool {
	return IsWhole(s.Stack) && s.Doing != format.Runnable && s.Doing != format.WorldStop
}

// find returns the strand of g, if that is first seen at the stack, which may be nil.
func (ss *Strands) find(g *Goroutine, stack *symbol.Stack) *Strand {
	var key strandKey
	switch {
	case g.ID == mainGoroutine:
		key.creator = MainSite
		stack = nil
	case g.Creator != nil:
		key.creator = g.Creator.Frames[0].Site()
	}
	if stack != nil {
		for i, f := range ss.baseOf(stack)[:baseDepth] {
			if f.Function != nil {
				key.functions[i] = f.Name
			}
		}
	}
	if ss.byKey[key] == nil && len(ss.byKey) >= maxStrands {
		key = strandKey{creator: key.creator}
	}
	if ss.byKey[key] == nil {
		if ss.byKey == nil {
			ss.byKey = map[strandKey]*Strand{}
		}
		ss.byKey[key] = &Strand{Creator: key.creator, Begin: never, End: always, bases: map[base]int64{}, all: ss}
	}
	strand := ss.byKey[key]
	strand.voteFor(g.parent)
	return strand
}

func (ss *Strands) baseOf(stack *symbol.Stack) *base {
	return ss.bases.Get(stack, func() *base {
		b := new(base)
		depth := 0
		for _, f := range slices.Backward(stack.Frames) {
			if f.Origin < symbol.Standard && depth < baseDepth {
				b[depth] = f
				depth++
			}
			if f.Origin == symbol.Standard && depth == 0 && b[baseDepth].Function == nil {
				b[baseDepth] = symbol.Frame{Function: f.Function}
			}
		}
		b[baseDepth-1].Line = 0
		return b
	})
}

// maxBases bounds those of a strand.
const maxBases = 64

// count adds a stint to its strand. own is the span of its goroutine.
func (ss *Strands) count(stint *Stint, own *Span) {
	s := stint.Strand
	s.Begin = min(s.Begin, stint.Begin)
	s.End = max(s.End, stint.End)
	s.total += float64(stint.Nanos())
	if !own.hasBase() {
		return
	}
	b := *ss.baseOf(own.Stack)
	if len(s.bases) >= maxBases && s.bases[b] == 0 {
		clear(b[1:baseDepth])
		b[0].Line = 0
	}
	s.bases[b] += stint.Nanos()
}

// size returns how many goroutines s has had at a time, as far as that has been told.
func (s *Strand) size() float64 {
	if s.total == 0 {
		return 1
	}
	return max(s.total/float64(s.End-s.Begin), 1)
}

func (s *Strand) addLives(count, length int64) {
	s.lives += float64(count) * float64(max(length, 0))
	s.squares += float64(count) * float64(max(length, 0)) * float64(max(length, 0))
}

// Lives returns the sum of the lives of s's goroutines, and the sum of their squares. The second over the first is
// how long the goroutine lives that has a random moment of their time.
func (s *Strand) Lives() (sum, squares float64) { return s.lives, s.squares }

// voteFor counts the parent of a goroutine, which may be nil. One in whose place an earlier ancestor stands must not
// decide for all.
func (s *Strand) voteFor(parent *Goroutine) {
	switch {
	case parent == nil:
	case s.lead == 0 || parent.Creator == s.parent.Creator:
		s.parent = parent
		s.lead++
	default:
		s.lead--
	}
}

// Parent returns the strand of the goroutines that have started most of s's, or nil.
func (s *Strand) Parent() *Strand {
	if s.parent == nil {
		return nil
	}
	return s.all.Of(s.parent)
}

// usually is the part of their time for which a strand's goroutines must be inside a call, for that to be what they are
// there to do.
const usually = 0.95

// Spine returns the calls outside the standard library that the goroutines of s are nearly always in, outermost first.
// Each has the line at which it calls the next. standard is their outermost function if that is the standard
// library's, or else "". known is false if s has had no stack that could tell.
func (s *Strand) Spine() (spine []symbol.Frame, standard string, known bool) {
	var total, most int64
	var usual base
	for b, nanos := range s.bases {
		total += nanos
		if nanos > most || nanos == most && b.compare(usual) < 0 {
			most = nanos
			usual = b
		}
	}
	for depth := 0; depth < baseDepth && usual[depth].Function != nil; depth++ {
		var inside int64
		for b, nanos := range s.bases {
			if b.callsAlike(usual, depth) {
				inside += nanos
			}
		}
		if float64(inside) < usually*float64(total) {
			break
		}
		spine = append(spine, usual[depth])
	}
	if f := usual[baseDepth].Function; f != nil {
		standard = f.Name
	}
	return spine, standard, total > 0
}

// callsAlike reports whether b and other come to the same function at that depth, by the same lines.
func (b base) callsAlike(other base, depth int) bool {
	isSame := func(f, g symbol.Frame) bool { return f.Function != nil && f.Name == g.Name && f.Line == g.Line }
	return b[depth].Function != nil && b[depth].Name == other[depth].Name &&
		slices.EqualFunc(b[:depth], other[:depth], isSame)
}

func (b base) compare(other base) int {
	site := func(f symbol.Frame) symbol.Site {
		if f.Function == nil {
			return symbol.Site{}
		}
		return f.Site()
	}
	return slices.CompareFunc(b[:], other[:], func(f, g symbol.Frame) int { return site(f).Compare(site(g)) })
}
