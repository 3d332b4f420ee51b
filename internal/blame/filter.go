package blame

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Filter chooses the waiting that counts. The zero Filter takes it all.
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

type filter struct {
	Filter
	from, to int64
	stacks   map[*Stack]*bool
}

func (f *filter) init(given Filter) {
	f.Filter, f.from, f.to = given, given.From, given.To
	if f.from == 0 {
		f.from = math.MinInt64
	}
	if f.to == 0 {
		f.to = math.MaxInt64
	}
}

func (f *filter) admitsLock(l *Lock) bool {
	return f.Lock == "" || strings.Contains(l.Class.Name, f.Lock) || strings.Contains(f.Lock, "#") && l.String() == f.Lock
}

func (f *filter) admitsStacks(stacks ...*Stack) bool {
	return f.Function == "" || slices.ContainsFunc(stacks, func(s *Stack) bool {
		return s != nil && *intern(&f.stacks, s, func() *bool {
			return new(slices.ContainsFunc(s.Frames, func(c Frame) bool { return strings.Contains(c.Name, f.Function) }))
		})
	})
}

// admitsHold applies the conditions on a hold's lock, mode, process and phase.
// The others concern waits alone.
func (f *filter) admitsHold(h *Hold, phase string) bool {
	if h.End < f.from || h.Start > f.to || !f.admitsLock(h.Lock) || !f.admitsStacks(h.Acquired, h.Released) {
		return false
	}
	for _, c := range f.Where {
		if c.Aspect.needs&(needWaiter|needBlame) == 0 && c.Aspect.value(&Wait{Lock: h.Lock, Read: h.Read, Phase: phase}, nil) != c.Value {
			return false
		}
	}
	return true
}

// narrow removes the shares of w that do not count, and reports whether any do.
func (f *filter) narrow(w *Wait) bool {
	if f.Function == "" && len(f.Where) == 0 {
		return true
	}
	w.Shares = slices.DeleteFunc(w.Shares, func(s Share) bool {
		keep := f.admitsStacks(w.Waiter.Stack, s.Holder.Stack, s.Root.Stack) &&
			!slices.ContainsFunc(f.Where, func(c Condition) bool { return c.Aspect.value(w, s.Blame) != c.Value })
		if !keep {
			w.Nanos -= s.Nanos
		}
		return !keep
	})
	return len(w.Shares) > 0
}
