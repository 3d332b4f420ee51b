package blame

import (
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// The default mode does not record who has a lock. But once a wait is long, a census says
// where every goroutine is, and the source says which of those places are inside a critical
// section of the lock's class.

// A Search is what came of looking for the holder of a lock, when none was found.
type Search struct {
	Leaked bool       // every goroutine has left its critical sections, and the lock is never lent
	Likely []Sighting // otherwise, the goroutines that may have it, the likeliest first
}

const (
	// minStill is for how long a lock must have kept its holder before a census, for that to count.
	minStill = 50e6

	// These bound the goroutines that are listed for one lock.
	maxInferred = 16
	maxLikely   = 5
)

// A suspect is a goroutine that may have a lock.
type suspect struct {
	Sighting
	waitsFor *Lock // a lock or a pool, or nil
}

// A section is a suspect's being inside a critical section.
type section struct {
	*suspect
	frame, since int // the index of the frame that took the lock, and the line
	read         bool
}

// An inference has the goroutines of one process, as its stream ends.
type inference struct {
	*stream
	suspects []*suspect
	byID     map[ids.Goroutine]*suspect
	sections map[string][]section // by class
	deferred map[string][]section // by the method that is deferred
	anyCut   bool
	usual    []*suspect // see usualSuspects
}

// findHolders says where the known holders of the open waits are now, and infers those that
// are not known.
func (s *stream) findHolders(open []*wait) {
	if len(s.census.sightings) == 0 {
		return
	}
	in := s.newInference(open)
	census := s.census.sightings[0]
	s.allAsleep = census.AllAsleep
	for _, w := range open {
		l := w.lock
		if l.searched {
			continue
		}
		l.searched = true
		since := max(l.changed, w.began)
		known := s.holders(l)
		for _, h := range known {
			if x := in.byID[h.Goroutine.ID]; x != nil && (x.waitsFor != nil || x.Time >= since) {
				h.Now = &x.Sighting
			}
		}
		if len(known) == 0 && census.Time >= since+minStill {
			in.infer(l, w.stack, since)
		}
	}
}

func (s *stream) newInference(open []*wait) *inference {
	in := &inference{
		stream:   s,
		byID:     map[ids.Goroutine]*suspect{},
		sections: map[string][]section{},
		deferred: map[string][]section{},
	}
	waitingAt := map[symbol.Frame]bool{}
	addWaiter := func(id ids.Goroutine, stack *symbol.Stack, l *Lock) {
		if stack != nil {
			x := &suspect{Sighting{Process: s.process, Goroutine: id, Stack: stack}, l}
			in.suspects = append(in.suspects, x)
			in.byID[id] = x
			waitingAt[stack.Site] = true
		}
	}
	for _, w := range open {
		addWaiter(w.who.ID, w.stack, w.lock.Lock)
	}
	for _, q := range s.sortedQueues() {
		for _, w := range q.openWaits() {
			addWaiter(w.who.ID, w.stack, q.Lock)
		}
	}
	for _, seen := range s.census.sightings {
		in.anyCut = in.anyCut || seen.Cut
		switch waiter := in.byID[seen.Goroutine]; {
		case seen.Stack == nil || seen.Goroutine == 0 && waitingAt[seen.Stack.Site]:
		case waiter == nil:
			x := &suspect{Sighting: seen}
			in.suspects = append(in.suspects, x)
			if x.Goroutine != 0 {
				in.byID[x.Goroutine] = x
			}
		case seen.Stack.Site == waiter.Stack.Site: // a census goes deeper
			waiter.Stack = seen.Stack
		}
	}
	for _, x := range in.suspects {
		in.place(x)
	}
	in.usual = usualSuspects(in.suspects)
	return in
}

// usualSuspects returns the program's own goroutines, first those whose stack is cut. For each
// stack it keeps only two that wait for different locks, since one of those serves for any lock.
func usualSuspects(all []*suspect) (usual []*suspect) {
	for _, cut := range []bool{true, false} {
		kept := map[*symbol.Stack][]*suspect{}
		for _, x := range all {
			alike := kept[x.Stack]
			isNew := len(alike) == 0 || len(alike) == 1 && alike[0].waitsFor != nil && !x.awaits(alike[0].waitsFor)
			if isNew && x.Cut == cut && x.Stack.Own.Origin == symbol.Main {
				kept[x.Stack] = append(alike, x)
				usual = append(usual, x)
			}
		}
	}
	return usual
}

// place notes the sections that x is inside of, and the handles whose closing it has deferred.
func (in *inference) place(x *suspect) {
	taken := map[string]section{}
	letGo := map[string]bool{}
	inCond := x.Stack.Has("sync.(*Cond).Wait") // which has let go of the innermost lock
	for i, f := range x.Stack.Frames {
		facts := x.Stack.FactsOn(i)
		for _, c := range slices.Backward(facts) {
			_, hasInner := taken[c.Class]
			isAsking := x.waitsFor != nil && x.waitsFor.Class.Name == c.Class && int(c.Since) == f.Line
			switch at := (section{suspect: x, frame: i, since: int(c.Since)}); {
			case c.Role == format.Defers:
				in.deferred[c.Class] = append(in.deferred[c.Class], at)
			case c.Role != format.Inside && c.Role != format.Keeps:
			case isAsking && !hasInner:
			case inCond:
				inCond = false
			case letGo[c.Class]:
				delete(letGo, c.Class)
			default:
				at.read = slices.Contains(facts, format.Claims{Role: format.Reads, Class: c.Class, Since: c.Since})
				taken[c.Class] = at
			}
		}
		for _, class := range classesWith(facts, format.LetsGo) {
			letGo[class] = true
		}
	}
	for class, at := range taken {
		in.sections[class] = append(in.sections[class], at)
	}
}

func classesWith(facts []format.Claims, roles ...format.Role) (classes []string) {
	for _, c := range facts {
		if slices.Contains(roles, c.Role) {
			classes = append(classes, c.Class)
		}
	}
	return classes
}

// factsAtLock returns those of the frames in which a waiter asks for its lock.
func factsAtLock(stack *symbol.Stack) (facts []format.Claims) {
	for i := 0; stack != nil && i <= slices.Index(stack.Frames, stack.Site); i++ {
		facts = append(facts, stack.FactsOn(i)...)
	}
	return facts
}

// infer finds who may have l, for which a goroutine waits at the stack.
func (in *inference) infer(l *lock, waiter *symbol.Stack, since int64) {
	facts := factsAtLock(waiter)
	classes := []string{l.Class.Name}
	if l.Unnamed() { // as where one line takes two locks
		classes = append(classes, classesWith(facts, format.Operates)...)
	}
	var closers []string
	for _, loan := range classesWith(facts, format.ReleasedBy) {
		if class, method, _ := strings.Cut(loan, "="); class == l.Class.Name {
			closers = append(closers, method)
		}
	}
	fits := others(l, in.sections, classes)
	if fits == nil {
		fits = others(l, in.deferred, closers)
	}
	if fits == nil { // one of its own waiters may have taken it before
		own := in.sections[l.Class.Name]
		fits = own[:min(len(own), maxInferred)]
	}
	for _, at := range fits {
		l.inferred = append(l.inferred, &Hold{
			Lock:      l.Lock,
			Goroutine: Goroutine{ID: at.Goroutine},
			Acquired:  at.Stack.From(at.frame, at.since),
			Start:     since,
			Read:      at.read,
			Inferred:  true,
			Now:       &at.Sighting,
			callers:   &in.callers,
		})
	}
	if len(fits) > 0 {
		return
	}
	l.search = &Search{Leaked: !in.anyCut && slices.Contains(classesWith(facts, format.Confined), l.Class.Name)}
	if !l.search.Leaked {
		l.search.Likely = in.likely(l, closers)
	}
}

// others returns the sections under the keys, of goroutines that are not waiting for l.
func others(l *lock, index map[string][]section, keys []string) (fits []section) {
	for _, key := range keys {
		for _, at := range index[key] {
			isListed := func(other section) bool { return other.suspect == at.suspect }
			if !at.awaits(l.Lock) && !slices.ContainsFunc(fits, isListed) {
				fits = append(fits, at)
			}
			if len(fits) == maxInferred {
				return fits
			}
		}
	}
	return fits
}

func (x *suspect) awaits(l *Lock) bool { return x.waitsFor != nil && x.waitsFor.Object == l.Object }

// likely returns first the goroutines that have deferred a method of an interface with the name
// of one of the closers, then those whose stack is cut, and then the program's others.
func (in *inference) likely(l *lock, closers []string) (likely []Sighting) {
	var names []string
	for _, method := range closers {
		names = append(names, method[strings.LastIndexByte(method, '.')+1:])
	}
	var order []*suspect
	for _, name := range names {
		for _, at := range others(l, in.deferred, []string{"." + name}) {
			order = append(order, at.suspect)
		}
	}
	for _, list := range [][]*suspect{order, in.usual} {
		for _, x := range list {
			isAlike := func(s Sighting) bool { return s.Stack == x.Stack }
			if !x.awaits(l.Lock) && !slices.ContainsFunc(likely, isAlike) {
				likely = append(likely, x.Sighting)
			}
			if len(likely) == maxLikely {
				return likely
			}
		}
	}
	return likely
}

// soleHolder returns the first of the inferred holds if they are all at one line, or else nil.
func soleHolder(inferred []*Hold) *Hold {
	isElsewhere := func(h *Hold) bool { return h.Acquired.Site != inferred[0].Acquired.Site }
	if slices.ContainsFunc(inferred, isElsewhere) {
		return nil
	}
	return inferred[0]
}
