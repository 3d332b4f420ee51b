package hang

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// An order holds which locks were taken while which were held. Between classes
// it finds what any two instances could do; between instances, what happens
// within one class, or under guards that only share a name.
type order struct {
	matcher   *query.Matcher
	classes   graph[string]
	instances graph[blame.Instance]
	written   map[string]bool // classes that were ever held for writing
	recursive map[[2]*symbol.Stack]Step
}

func classOf(l *blame.Lock) string { return l.Class.Name }

func (o *order) hold(h *blame.Hold) {
	if !h.Read && !o.written[classOf(h.Lock)] {
		if o.written == nil {
			o.written = map[string]bool{}
		}
		o.written[classOf(h.Lock)] = true
	}
}

func (o *order) nest(h *blame.Hold, others []*blame.Hold) {
	if h.Try { // it would have given up, not waited
		return
	}
	for _, held := range others {
		matches := o.matcher.Order(held, h)
		if held.Lock.Instance() == h.Lock.Instance() {
			if matches {
				o.recurse(held, h)
			}
			continue
		}
		o.instances.add((*blame.Lock).Instance, held, h, others, matches)
		if classOf(held.Lock) != classOf(h.Lock) {
			o.classes.add(classOf, held, h, others, matches)
		}
	}
}

func newStep(held, wanted *blame.Hold) Step {
	call := func(h *blame.Hold) Call { return newCall(h.Lock, h.Goroutine.ID, h.Read, h.Acquired, 0) }
	return Step{new(call(held)), call(wanted)}
}

func (o *order) recurse(held, h *blame.Hold) {
	key := [2]*symbol.Stack{held.Acquired, h.Acquired}
	if _, known := o.recursive[key]; !known && len(o.recursive) < maxEdges {
		if o.recursive == nil {
			o.recursive = map[[2]*symbol.Stack]Step{}
		}
		o.recursive[key] = newStep(held, h)
	}
}

// recursions returns the read locks taken twice, of locks that have writers.
func (o *order) recursions() []Step {
	compare := func(a, b Step) int {
		return cmp.Or(
			cmp.Compare(a.Wants.Lock, b.Wants.Lock),
			a.Wants.Site.Compare(b.Wants.Site),
			a.Holds.Site.Compare(b.Holds.Site),
		)
	}
	steps := []Step{}
	for _, s := range o.recursive {
		if o.written[s.Wants.Lock] {
			steps = append(steps, s)
		}
	}
	slices.SortFunc(steps, compare)
	return slices.CompactFunc(steps, func(a, b Step) bool { return compare(a, b) == 0 })
}

func (o *order) inversions() (found []Inversion, incomplete bool) {
	found = []Inversion{}
	for _, steps := range slices.Concat(o.instances.cycles(o.written), o.classes.cycles(o.written)) {
		locks := ClassesOf(steps)
		if !slices.ContainsFunc(found, func(i Inversion) bool { return slices.Equal(i.Locks, locks) }) {
			found = append(found, Inversion{locks, steps})
		}
	}
	slices.SortFunc(found, func(a, b Inversion) int { return slices.Compare(a.Locks, b.Locks) })
	return found, o.instances.incomplete || o.classes.incomplete
}
