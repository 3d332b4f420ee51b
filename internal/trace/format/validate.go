package format

import (
	"errors"
	"fmt"
	"slices"
)

// Validate checks that c's references resolve and its times are in order. Code
// that reads a valid chunk needs no checks of its own.
func (c *Chunk) Validate() error {
	switch {
	case c.Start < 0 || c.End < c.Start || c.End > MaxTime:
		return fmt.Errorf("chunk runs from %d to %d", c.Start, c.End)
	case c.MinWait < 0 || c.Before > MaxTime:
		return errors.New("chunk header: minimum wait or event count is out of range")
	case !c.Usage.isValid():
		return errors.New("chunk header: CPU time is out of range")
	case c.Marker && len(c.Events) > 0:
		return errors.New("marker chunk has events")
	}
	if err := c.validateTables(); err != nil {
		return err
	}
	now := c.Start
	for i := range c.Events {
		e := &c.Events[i]
		if problem := c.fault(e, now); problem != "" {
			return fmt.Errorf("event %d (%v): %s", i, e.Kind, problem)
		}
		now = e.Time
	}
	return nil
}

func outside[R ~uint32, T any](ref R, table []T) bool { return uint64(ref) >= uint64(len(table)) }

func (c *Chunk) fault(e *Event, now int64) string {
	spec := &Specs[e.Kind]
	switch {
	case e.Time < now || e.Time > c.End:
		return "time is out of order or outside the chunk"
	case e.Span < 0 || e.Span > MaxTime || e.Value < 0 || e.Value > MaxTime:
		return "span or value is out of range"
	case outside(e.Lock, c.Locks) || e.Lock == 0 && e.Kind.needsLock():
		return "no such lock"
	case outside(e.Goroutine, c.Goroutines) || spec.Goroutine && e.Goroutine == 0:
		return "no such goroutine"
	case outside(e.Stack, c.Stacks) || outside(e.Holder, c.Stacks):
		return "no such stack"
	case outside(e.Text, c.Texts):
		return "no such text"
	}
	return ""
}

func (c *Chunk) validateTables() error {
	for i, p := range c.Packages {
		if outside(p.Module, c.Modules) {
			return fmt.Errorf("package %d: no such module", i)
		}
	}
	for i, f := range c.Functions {
		if outside(f.Package, c.Packages) || len(f.Name) > MaxString || len(f.File) > MaxString {
			return fmt.Errorf("function %d: no such package, or a name over the limit", i)
		}
	}
	for i, frames := range c.Stacks {
		for _, f := range frames {
			if outside(f.Function, c.Functions) {
				return fmt.Errorf("stack %d: no such function", i)
			}
		}
	}
	for i, f := range c.Facts {
		if outside(f.Function, c.Functions) {
			return fmt.Errorf("fact %d: no such function", i)
		}
	}
	for i, g := range c.Goroutines {
		if outside(g.Creator, c.Stacks) || outside(g.Labels, c.Labels) || outside(g.Request, c.Texts) {
			return fmt.Errorf("goroutine %d: no such creator, label set or request", i)
		}
	}
	return nil
}

func (u *Usage) isValid() bool {
	times := []int64{u.CPU, u.Overhead, u.RunQueue, u.Throttled, u.Own}
	return slices.Min(times) >= 0 && slices.Max(times) <= MaxTime
}
