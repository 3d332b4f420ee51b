package record

import (
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// The events in this file come only from a patched runtime.

// GoEnd notes the end of a goroutine whose start was recorded.
//
//go:norace
func GoEnd() {
	rt.Hide()
	if s := active.Load(); s != nil {
		s.put(nil, &buffer.Entry{Kind: format.GoEnd, Time: s.clock.Now()})
	}
	rt.Show()
}

// A Sleep is one that has just ended, on a channel, Cond or WaitGroup.
type Sleep struct {
	Kind       sample.Activity
	Total      time.Duration
	Runnable   time.Duration // the last part of Total
	Waker      ids.Goroutine // 0 if no goroutine woke it
	WakerStack []uintptr
}

// Slept notes the caller's sleep.
//
//go:norace
func Slept(sleep Sleep) {
	rt.Hide()
	defer rt.Show()
	s := active.Load()
	if s == nil || s.clock.Span(sleep.Total) < s.minWait || rt.CurrentLabels() == rt.Own {
		return
	}
	now := s.clock.Now()
	if sleep.Waker != 0 {
		// Both get one time, so that no chunk ends between them.
		stack, _ := s.stacks.GetOrAdd(sleep.WakerStack, 0)
		s.buffers.Put(&buffer.Entry{
			Kind:      format.Wake,
			Time:      now,
			Goroutine: sleep.Waker,
			Stack:     buffer.StackID(stack.ID()),
			Value:     int64(self()),
		})
	}
	s.put(nil, &buffer.Entry{
		Kind:  format.Sleep,
		Doing: sleep.Kind,
		Time:  now,
		Span:  s.clock.Span(sleep.Total),
		Value: int64(sleep.Runnable),
		Stack: s.stack(),
	})
}
