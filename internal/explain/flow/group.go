package flow

import (
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Group is the goroutines that one go statement has started to do one thing. It is a stage if they are standing.
type Group struct {
	Function string
	Callee   string // that does the work, if Function is a literal that only calls it; or else ""
	Creator  symbol.Site
	Strands  []*graph.Strand

	// These are for a stage.
	Busy    float64
	IsPaced bool // most of that is waiting for a timer

	Awaited *Group // the stage that it waits for most; nil if none holds it up

	legs       []leg
	total      float64 // their time
	begin, end int64
	life       float64            // of a goroutine, weighted by time
	active     query.Series       // in which they had work
	inside     map[string]float64 // the critical sections of each class
	computed   float64            // of their time
	serving    float64            // of that, in requests
	joining    float64            // and waiting for others to finish

	hardest float64 // the most that one of them has worked
	dozed   float64 // with a lock or a pool that others waited for, which is no rest

	isStage   bool
	isApart   bool     // neither it nor a stage that it keeps pace with has input from outside
	owner     *Group   // that waits for its goroutines, if they are short-lived; or else nil
	employees []*Group // that work for it in the end
	limit     *Limit   // nil until it is needed

	waits  map[*Group]amount  // for each stage
	joined map[*Group]float64 // of that, for its goroutines to finish
	// What others have waited for it.
	backlog, forTimers float64
	senders            []*Group // that have had the first
}

// A member is a strand, with the calls that its goroutines are nearly always in.
type member struct {
	*graph.Strand
	spine    []symbol.Frame
	standard string
}

// groupsOf sorts strands into groups.
func groupsOf(strands []*graph.Strand) (groups []*Group) {
	var creators []symbol.Site
	members := map[symbol.Site][]member{}
	var vague []*graph.Strand
	for _, s := range strands {
		spine, standard, known := s.Spine()
		if !known {
			vague = append(vague, s)
			continue
		}
		if members[s.Creator] == nil {
			creators = append(creators, s.Creator)
		}
		members[s.Creator] = append(members[s.Creator], member{s, spine, standard})
	}
	for _, creator := range creators {
		groups = split(groups, members[creator], 0)
	}
	for _, s := range vague { // they were only seen runnable, or deep down
		i := slices.IndexFunc(groups, func(g *Group) bool { return g.Creator == s.Creator })
		if i >= 0 && s.Creator.Function != "" {
			groups[i].Strands = append(groups[i].Strands, s)
		} else {
			groups = append(groups, newGroup([]member{{Strand: s}}, 0))
		}
	}
	return groups
}

// split appends the groups of members, which have one go statement and the first calls of their spines in common, up to
// depth. If the last of those is in a helper, they are told apart by what that calls.
func split(groups []*Group, members []member, depth int) []*Group {
	if members[0].Creator == graph.MainSite || depth > 0 && !isHelper(members, depth) {
		return append(groups, newGroup(members, depth))
	}
	var callees []string
	byCallee := map[string][]member{}
	for _, m := range members {
		callee := ""
		if depth < len(m.spine) {
			callee = m.spine[depth].Name
		}
		if byCallee[callee] == nil {
			callees = append(callees, callee)
		}
		byCallee[callee] = append(byCallee[callee], m)
	}
	for _, callee := range callees {
		if callee == "" {
			groups = append(groups, newGroup(byCallee[callee], depth))
		} else {
			groups = split(groups, byCallee[callee], depth+1)
		}
	}
	return groups
}

// isHelper reports whether the function just above that depth only starts goroutines for its callers. Such a function
// calls different ones from one line, or is a library's and leads to the main module.
func isHelper(members []member, depth int) bool {
	callees := map[int]string{} // by line
	for _, m := range members {
		if depth >= len(m.spine) {
			continue
		}
		call := m.spine[depth-1]
		isUsers := func(f symbol.Frame) bool { return f.Origin == symbol.Main }
		if call.Origin == symbol.Library && slices.ContainsFunc(m.spine[depth:], isUsers) {
			return true
		}
		if other, known := callees[call.Line]; known && other != m.spine[depth].Name {
			return true
		}
		callees[call.Line] = m.spine[depth].Name
	}
	return false
}

// newGroup returns the group of members whose spines are the same up to depth.
func newGroup(members []member, depth int) *Group {
	first := members[0]
	g := &Group{Creator: first.Creator, waits: map[*Group]amount{}, joined: map[*Group]float64{}}
	switch {
	case first.Creator == graph.MainSite:
		g.Function = graph.MainSite.Function
	case depth > 1 && calleeOf(members, depth) != "": // a helper's argument
		return newGroup(members, depth+1)
	case depth > 0:
		g.Function = first.spine[depth-1].Name
		g.Callee = calleeOf(members, depth)
	default:
		g.Function = first.standard
	}
	for _, m := range members {
		g.Strands = append(g.Strands, m.Strand)
	}
	return g
}

// calleeOf returns the function at that depth, if the one above is a literal that only calls it; or else "".
func calleeOf(members []member, depth int) string {
	spine := members[0].spine
	differs := func(m member) bool { return depth >= len(m.spine) || m.spine[depth].Name != spine[depth].Name }
	if !symbol.IsLiteral(spine[depth-1].Name) || slices.ContainsFunc(members, differs) ||
		spine[depth].Origin != spine[depth-1].Origin {
		return ""
	}
	return spine[depth].Name
}

// measure adds an account to the time of g.
func (g *Group) measure(a *account) {
	first := len(g.legs)
	g.legs = a.appendLegs(g.legs, nil)
	for _, l := range g.legs[first:] {
		if g.total == 0 {
			g.begin, g.end = l.begin, l.end
		}
		g.total += l.nanos
		g.begin = min(g.begin, l.begin)
		g.end = max(g.end, l.end)
		if len(l.turns) == 0 && l.ending == running {
			g.computed += l.nanos
		}
		if l.firstTurn().how == joins {
			g.joining += l.nanos
		}
	}
	g.serving += a.serving
	for _, nanos := range a.worked {
		g.hardest = max(g.hardest, nanos)
	}
	g.active.Absorb(&a.active)
	if g.inside == nil {
		g.inside = map[string]float64{}
	}
	for class, nanos := range a.inside {
		g.inside[class] += nanos
	}
}

// measureStrands adds up the time of g's strands.
func (g *Group) measureStrands(accounts map[*graph.Strand]*account) {
	var lives, squares float64
	for _, s := range g.Strands {
		g.measure(accounts[s])
		sum, square := s.Lives()
		lives += sum
		squares += square
	}
	for i := range g.legs {
		g.legs[i].of = g
	}
	g.life = squares / max(lives, 1)
}

// weigh returns the time of the legs, each for a part.
func (g *Group) weigh(part func(*leg) float64) (nanos float64) {
	for i := range g.legs {
		nanos += part(&g.legs[i]) * g.legs[i].nanos
	}
	return nanos
}

// sum returns the time of the legs that count.
func (g *Group) sum(counts func(*leg) bool) (nanos float64) {
	for i := range g.legs {
		if counts(&g.legs[i]) {
			nanos += g.legs[i].nanos
		}
	}
	return nanos
}

// Total returns the time of g's goroutines, in nanoseconds.
func (g *Group) Total() int64 { return int64(min(g.total, format.MaxTime)) }

// Waited returns how much of their time was spent waiting for another stage.
func (g *Group) Waited(other *Group) int64 { return int64(min(g.waits[other].nanos, format.MaxTime)) }

// Period returns for how many nanoseconds g has had goroutines.
func (g *Group) Period() int64 { return max(g.end-g.begin, 1) }

// tied is the part of one goroutine's time from which on waiting for another stage ties the two together.
const tied = 0.05

// isMuch reports whether so much of the time of g's goroutines together is enough to tie it to another.
func (g *Group) isMuch(nanos float64) bool { return nanos > tied*min(g.total, float64(g.Period())) }

// Goroutines returns how many g has at a time, to the nearest one.
func (g *Group) Goroutines() int { return int(math.Round(g.size())) }

// size returns how many goroutines g has at a time.
func (g *Group) size() float64 { return max(g.total/float64(g.Period()), 1) }

// recurs reports whether each goroutine of g has had the waiting a again and again. To wait once for a signal to start,
// and once for one to stop, is not to keep pace with whoever gives those.
func (g *Group) recurs(a amount) bool { return a.nanos*a.nanos > 2*g.size()*a.squares }

// lasts reports whether g has had the waiting a for half of a period: again and again, or in one piece.
func (g *Group) lasts(a amount, period int64) bool {
	return g.isMuch(a.nanos) && 2*(a.end-a.begin) >= period && (g.recurs(a) || 2*a.nanos >= g.size()*float64(period))
}

// waitsFor reports whether another stage holds g up.
func (g *Group) waitsFor(other *Group) bool {
	return g.isMuch(g.waits[other].nanos) && g.recurs(g.waits[other])
}

// follows reports whether g takes what another stage makes for most of the time, or waits for it to finish.
func (g *Group) follows(other *Group) bool {
	a := g.waits[other]
	return g.lasts(a, other.Period()) && (g.recurs(a) || 2*g.joined[other] > a.nanos)
}

func (g *Group) addWait(other *Group, a amount) {
	sum := g.waits[other]
	sum.add(a)
	g.waits[other] = sum
}

// HasEmployees reports whether short-lived goroutines work for g.
func (g *Group) HasEmployees() bool { return len(g.employees) > 0 }

// serves reports whether most of the work of g is in requests.
func (g *Group) serves() bool { return g.serving > 0 && 2*g.serving >= g.active.Total() }

// hasPhases reports whether g waits for others to finish. It then has one job, and all its time is a part of that.
func (g *Group) hasPhases() bool { return g.isMuch(g.joining) }

// calls reports whether g both hands a stage its items, and waits for the answers.
func (g *Group) calls(stage *Group) bool {
	isWait := func(h how) bool {
		return slices.ContainsFunc(g.legs, func(l leg) bool {
			return l.firstTurn().how == h && slices.Contains(stage.Strands, l.firstTurn().strand)
		})
	}
	return isWait(hands) && isWait(takes)
}
