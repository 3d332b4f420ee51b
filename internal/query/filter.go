package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Filter chooses what counts. The zero Filter takes it all.
//
// Each part applies to every subject that has what it asks about. The others
// pass, as the context of those that match: a pause has no lock.
type Filter struct {
	Lock     string // part of a class's name, or with a # a whole instance's
	Function string // part of the name of any function on either side
	From, To int64  // a To of 0 is the end
	Where    []Condition
}

// A Condition requires an aspect to have a value.
type Condition struct {
	Aspect Aspect
	Value  string
}

// ParseCondition parses ASPECT=VALUE.
func ParseCondition(s string) (Condition, error) {
	name, value, ok := strings.Cut(s, "=")
	if !ok {
		return Condition{}, fmt.Errorf("condition %q: want ASPECT=VALUE", s)
	}
	a, err := ParseAspect(name)
	return Condition{a, value}, err
}

// IsSet reports whether f leaves anything out.
func (f *Filter) IsSet() bool {
	return f.Lock != "" || f.Function != "" || f.From != 0 || f.To != 0 || len(f.Where) > 0
}

// String spells f as the flags that would give it.
func (f *Filter) String() string {
	var flags []string
	add := func(isSet bool, flag, value string) {
		if isSet {
			flags = append(flags, flag+" "+value)
		}
	}
	add(f.Lock != "", "--lock", f.Lock)
	add(f.Function != "", "--func", f.Function)
	add(f.From != 0, "--from", time.Duration(f.From).String())
	add(f.To != 0, "--to", time.Duration(f.To).String())
	for _, c := range f.Where {
		add(true, "--where", c.Aspect.Name+"="+c.Value)
	}
	return strings.Join(flags, " ")
}

// Selects reports whether f leaves out anything inside its time range.
func (f *Filter) Selects() bool { return f.Lock != "" || f.Function != "" || len(f.Where) > 0 }

// Check returns an error if a part of f means nothing for subjects of that kind.
// A report on them must refuse such a filter, since it would pass them all.
func (f *Filter) Check(kind Kind) error {
	if f.Lock != "" && kind.has&ofClass == 0 {
		return fmt.Errorf("--lock cannot be used here: %s have no lock", kind.name)
	}
	for _, c := range f.Where {
		if c.Aspect.reads&^kind.has != 0 {
			return fmt.Errorf("--where %s cannot be used here: %s have no %[1]s", c.Aspect.Name, kind.name)
		}
	}
	return nil
}

// A Matcher applies a filter, all but its time range, to which blame cuts everything.
type Matcher struct {
	filter     Filter
	stacks     symbol.Interned[*symbol.Stack, bool] // whether each has filter.Function
	shortNames symbol.Interned[string, string]
}

// Selects reports whether the filter leaves out anything inside its time range.
func (m *Matcher) Selects() bool { return m.filter.Selects() }

// narrows reports whether the filter can take some of a wait's shares and not others.
func (m *Matcher) narrows() bool { return m.filter.Function != "" || len(m.filter.Where) > 0 }

func (m *Matcher) lock(l *blame.Lock) bool {
	text := m.filter.Lock
	if text == "" || strings.Contains(l.Class.Name, text) ||
		strings.Contains(text, ellipsis) && containsShown(l.Class.Name, text) {
		return true
	}
	return strings.Contains(text, "#") && l.String() == text
}

func (m *Matcher) function(stacks ...*symbol.Stack) bool {
	if m.filter.Function == "" {
		return true
	}
	named := func(f symbol.Frame) bool { return containsShown(f.Name, m.filter.Function) }
	return slices.ContainsFunc(stacks, func(s *symbol.Stack) bool {
		return s != nil && *m.stacks.Get(s, func() *bool { return new(slices.ContainsFunc(s.Frames, named)) })
	})
}

func (m *Matcher) where(kind Kind, s Subject) bool {
	for _, c := range m.filter.Where {
		if c.Aspect.reads&^kind.has == 0 && !m.meets(&s, &c) {
			return false
		}
	}
	return true
}

func (m *Matcher) share(w *blame.Wait, b *blame.Blame) bool {
	return m.function(w.Waiter.Stack, b.Holder.Stack, b.Root.Stack) && m.where(Waits, OfWait(w, b))
}

// Wait reports whether any part of w matches.
func (m *Matcher) Wait(w *blame.Wait) bool {
	matches := func(s blame.Share) bool { return m.share(w, s.Blame) }
	return m.lock(w.Lock) && (!m.narrows() || slices.ContainsFunc(w.Shares, matches))
}

// narrow takes from w what does not match, and reports whether anything is left.
func (m *Matcher) narrow(w *blame.Wait) bool {
	if !m.lock(w.Lock) {
		return false
	}
	return !m.narrows() || w.Narrow(func(b *blame.Blame) bool { return m.share(w, b) })
}

// narrowPath takes their shares from the steps of p that do not match. It reports whether
// p is of a request that the filter counts. A step matches a lock at any of its hops.
func (m *Matcher) narrowPath(p *blame.Path) bool {
	if !m.note(&blame.Note{Kind: format.Path, Process: p.Process, Phase: p.Phase, Text: p.Goroutine.Request.Name}) {
		return false
	}
	for i := 0; i < len(p.Steps) && m.Selects(); i++ {
		step := &p.Steps[i]
		onTheWay := m.filter.Lock == "" ||
			slices.ContainsFunc(step.Hops, func(h blame.Hop) bool { return m.lock(h.Lock) })
		step.Narrow(func(b *blame.Blame) bool { return onTheWay && m.share(&step.Wait, b) })
	}
	return true
}

func (m *Matcher) hold(h *blame.Hold) bool {
	if !m.lock(h.Lock) {
		return false
	}
	return !m.narrows() || m.function(h.Acquired, h.Released) && m.where(Holds, OfHold(h, h.Holder()))
}

// Order reports whether either lock matches, of two that one goroutine took. The
// first acquisition counts as the holder, and the second as the waiter.
func (m *Matcher) Order(held, wanted *blame.Hold) bool {
	matches := func(h *blame.Hold) bool {
		if !m.lock(h.Lock) {
			return false
		}
		if !m.narrows() {
			return true
		}
		s := OfHold(h, held.Acquirer())
		s.Waiter = wanted.Acquirer()
		return m.function(held.Acquired, wanted.Acquired) && m.where(Waits, s)
	}
	return matches(held) || matches(wanted)
}

func (m *Matcher) sleep(s *blame.Sleep) bool {
	return m.function(s.Sleeper.Stack, s.Waker.Stack) && m.where(Sleeps, OfSleep(s))
}

func (m *Matcher) note(n *blame.Note) bool {
	for _, c := range m.filter.Where {
		if c.Aspect.Name == "request" && n.Kind >= format.Requests && !isShownAs(n.Text, c.Value) {
			return false
		}
	}
	return m.where(Notes, Subject{Process: n.Process, Phase: n.Phase})
}
