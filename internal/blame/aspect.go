package blame

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Aspect is something by which waiting can be grouped or filtered.
type Aspect struct {
	Name  string
	value func(*Wait, *Blame) string
	party func(*Wait, *Blame) *Party // nil unless it describes one
	needs needs
	label string
}

// needs says which of a wait's details an aspect reads.
type needs uint8

const (
	needWaiter needs = 1 << iota
	needBlame
	needInstance
	needPhase
	needGoroutine
)

// Value returns the aspect of one share of a wait.
func (a Aspect) Value(w *Wait, b *Blame) string { return a.value(w, b) }

// Party returns the waiter, holder or root that a describes, or nil.
func (a Aspect) Party(w *Wait, b *Blame) *Party {
	if a.party == nil {
		return nil
	}
	return a.party(w, b)
}

// AspectNames lists what [ParseAspect] accepts.
var AspectNames = []string{
	"lock", "instance", "waiter", "holder", "root", "waiter-line", "holder-line", "root-line",
	"waiter-stack", "holder-stack", "root-stack", "waiter-goroutine", "holder-goroutine", "root-goroutine",
	"waiter-label:KEY", "holder-label:KEY", "root-label:KEY", "mode", "package", "module", "process", "phase",
}

var waitAspects = map[string]Aspect{
	"lock":     {value: func(w *Wait, _ *Blame) string { return w.Lock.Class.Name }},
	"instance": {needs: needInstance, value: func(w *Wait, _ *Blame) string { return w.Lock.String() }},
	"mode":     {value: func(w *Wait, _ *Blame) string { return ModeName(w.Read) }},
	"process":  {value: func(w *Wait, _ *Blame) string { return w.Lock.Process.Label }},
	"phase":    {needs: needPhase, value: func(w *Wait, _ *Blame) string { return cmp.Or(w.Phase, None) }},
	"package":  {needs: needWaiter, value: func(w *Wait, _ *Blame) string { return cmp.Or(w.Waiter.Stack.Site.Package, Unknown) }},
	"module":   {needs: needWaiter, value: func(w *Wait, _ *Blame) string { return cmp.Or(w.Waiter.Stack.Site.Module.Path, Unknown) }},
}

var sides = map[string]Aspect{
	"waiter": {needs: needWaiter, party: func(w *Wait, _ *Blame) *Party { return w.Waiter }},
	"holder": {needs: needBlame, party: func(_ *Wait, b *Blame) *Party { return b.Holder }},
	"root":   {needs: needBlame, party: func(_ *Wait, b *Blame) *Party { return b.Root }},
}

// ParseAspect returns the aspect of that name.
func ParseAspect(name string) (Aspect, error) {
	if a, ok := waitAspects[name]; ok {
		a.Name = name
		return a, nil
	}
	side, detail, _ := strings.Cut(name, "-")
	a, ok := sides[side]
	a.Name = name
	var describe func(*Wait, *Party) string
	key, isLabel := strings.CutPrefix(detail, "label:")
	switch {
	case name == side:
		describe = func(_ *Wait, p *Party) string { return p.Name() }
	case detail == "line":
		describe = func(_ *Wait, p *Party) string { return strings.TrimSpace(p.Name() + " " + p.Stack.Site.Place()) }
	case detail == "stack":
		describe = func(_ *Wait, p *Party) string { return p.folded() }
	case detail == "goroutine":
		a.needs |= needGoroutine
		describe = describeGoroutine
	case isLabel && key != "":
		a.label = key
		describe = func(_ *Wait, p *Party) string { return p.label(key) }
	}
	if !ok || describe == nil {
		return Aspect{}, fmt.Errorf("unknown aspect %q: choose from %s", name, strings.Join(AspectNames, ", "))
	}
	party := a.party
	a.value = func(w *Wait, b *Blame) string { return describe(w, party(w, b)) }
	return a, nil
}

// ParseAspects returns the aspects in a list such as "lock,holder".
func ParseAspects(list string) (aspects []Aspect, err error) {
	for name := range strings.SplitSeq(list, ",") {
		a, err := ParseAspect(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(aspects, func(b Aspect) bool { return a.Name == b.Name }) {
			return nil, fmt.Errorf("aspect %q is given twice", a.Name)
		}
		aspects = append(aspects, a)
	}
	return aspects, nil
}

// By is [ParseAspects] for a constant list.
func By(list string) []Aspect {
	aspects, err := ParseAspects(list)
	if err != nil {
		panic(err)
	}
	return aspects
}

// ModeName returns "read" or "write".
func ModeName(read bool) string {
	if read {
		return "read"
	}
	return "write"
}

// String returns the class and the number of the instance.
func (l *Lock) String() string {
	return l.Class.Name + "#" + strconv.FormatUint(uint64(l.Object), 10) + l.Process.qualifier
}

// Place returns file:line, or "" if there is no file.
func (f Frame) Place() string {
	if f.File == "" {
		return ""
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// IsPseudo reports whether name is one like [Handoff], and no function's.
func IsPseudo(name string) bool { return strings.HasPrefix(name, "(") }

func describeGoroutine(w *Wait, p *Party) string {
	if p.Goroutine == 0 {
		return p.Name()
	}
	return strconv.FormatUint(uint64(p.Goroutine), 10) + w.Lock.Process.qualifier
}

func (p *Party) label(key string) string {
	if p.labels != nil {
		if value, ok := (*p.labels)[key]; ok {
			return value
		}
	}
	if name := p.Name(); IsPseudo(name) {
		return name
	}
	return None
}

// folded returns the stack with its lines, outermost first.
func (p *Party) folded() string {
	var calls []string
	for _, f := range slices.Backward(p.Stack.Frames) {
		if calls = append(calls, f.Name); f.Line > 0 {
			calls[len(calls)-1] += ":" + strconv.Itoa(f.Line)
		}
	}
	if p.Asleep != "" {
		calls = append(calls, "("+p.Asleep+")")
	}
	return strings.Join(calls, ";")
}
