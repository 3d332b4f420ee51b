package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Limit is something that work waits for.
type Limit struct {
	Kind Kind
	Name string // of its class, or its stage's function

	Stage *Group // that it is, or that receives from it; or nil
	Class *Class // nil if it has no events of its own

	// These are for a pool, as far as they are known.
	Setting *Setting
	Caller  symbol.Site // that has waited most
	Holders int         // that it has usually had then

	waits []*leg // that begin with it
}

// A Kind says what a limit is.
type Kind uint8

const (
	Lock Kind = iota
	Pool
	Backlog // room in a channel
	Stage
	Receiver // at the other end of a connection
	Peers    // other requests, for a reason that the trace does not show
	CPUs
)

// isHeld reports whether one goroutine has l while others wait.
func (l *Limit) isHeld() bool { return l.Kind == Lock || l.Kind == Pool }

// A Class is what the events of a lock or a queue say of it.
type Class struct {
	Name    string
	Kind    Kind
	Busy    float64       // nanoseconds for which its busiest instance is known to have been held
	Waited  float64       // by all its waiters
	Wall    float64       // for which it has had any
	Demand  *query.Series // when that was
	Longest int64         // wait

	IsSingle, IsSeveral bool                    // it is known to have one instance, or more
	IsNoOnes            bool                    // nobody could change it
	Overlaps            func(other string) bool // most of its users need that class too
}

// classLimit returns the limit that has the name of a class, which it adds if it is new.
func (m *Model) classLimit(name string, kind Kind) *Limit {
	if m.byClass[name] == nil {
		m.byClass[name] = &Limit{Kind: kind, Name: name}
		m.limits = append(m.limits, m.byClass[name])
	}
	return m.byClass[name]
}

func (m *Model) stageLimit(g *Group) *Limit {
	if g.limit == nil {
		g.limit = &Limit{Kind: Stage, Name: g.Function, Stage: g}
		m.limits = append(m.limits, g.limit)
	}
	return g.limit
}

// findLimits sets the limits that l passes through.
func (m *Model) findLimits(l *leg) {
	if carrier := m.carrierOf(l); carrier != nil {
		l.through = append(l.through, m.stageLimit(carrier))
	}
	isJoining := false // a stage, whose pace is nothing to the waiter
	for i, t := range l.turns {
		other := m.byStrand[t.strand]
		if t.class != "" {
			limit := m.classLimit(t.class, kindOf(t.how))
			l.through = append(l.through, limit)
			if i == 0 && l.of != nil {
				limit.waits = append(limit.waits, l)
			}
			if t.how == hands && other != nil {
				limit.Stage = m.employerOf(other)
			}
		}
		isJoining = isJoining || t.how == joins && other != nil && other.isStage
		if other == nil || t.how > joins || isJoining {
			continue
		}
		switch stage := m.employerOf(other); {
		case l.of == nil && other.serves() && t.how == takes && i == 0:
			if len(l.turns) > 1 || l.ending != listening { // or the other has yet to come, as for a long poll
				l.through = append(l.through, m.peers)
			}
		case stage.isStage && (l.of == nil || stage != m.employerOf(l.of)):
			l.through = append(l.through, m.stageLimit(stage))
		}
	}
}

func kindOf(h how) Kind {
	switch h {
	case hands:
		return Backlog
	case borrows:
		return Pool
	case sends:
		return Receiver
	default:
		return Lock
	}
}

// describePool adds to the pool l what its waits say.
func (m *Model) describePool(l *Limit, use *poolUse) {
	l.Setting = use.setting
	l.Caller = largest(use.callers, symbol.Site.Compare)
	l.Holders = largest(use.holders, cmp.Compare)
	if l.Setting == nil || l.Setting.dialler == "" {
		return
	}
	var waited, dialled float64
	for _, wait := range l.waits {
		waited += wait.nanos
	}
	for _, g := range m.groups {
		if g.Creator.Function == l.Setting.dialler {
			dialled += g.total
		}
	}
	if 2*dialled >= waited {
		l.Setting = &Setting{Name: l.Setting.forDials}
	}
}

// largest returns the key that has the most, or the zero key if there is none.
func largest[K comparable](amounts map[K]float64, compare func(a, b K) int) (key K) {
	for _, k := range slices.SortedFunc(maps.Keys(amounts), compare) {
		if amounts[k] > amounts[key] {
			key = k
		}
	}
	return key
}

// isSavedBy reports whether l would be gone without x. It would only be in the next queue, if it goes on to a lock
// or a pool, or to a receiver that its waiter sends to as well. The work of a stage is its own unless it waits for
// another, which may just read its answers.
func (l *leg) isSavedBy(x *Limit) bool {
	for _, later := range slices.Backward(l.through) {
		switch {
		case later == x:
			return true
		case later.isHeld(), later.Kind == Receiver && (l.isSender || x.Kind == Stage):
			return false
		case x.Kind == Stage && l.ending != listening:
			return false
		}
	}
	return false
}
