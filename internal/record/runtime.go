package record

import (
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/writer"
)

// The events in this file come only from a patched runtime.

// introduce notes the start of the caller, whose record of is, if that is news.
//
//go:norace
func (s *session) introduce(of *writer.Record) {
	if age := rt.Introduce(); age != 0 {
		s.writer.Put(&writer.Record{
			Kind: format.GoStart, Time: max(of.Time, of.End), Span: s.ticks(age),
			Goroutine: of.Goroutine, Creator: of.Creator, Labels: of.Labels,
		})
	}
}

// GoEnd notes the end of a goroutine that was introduced.
//
//go:norace
func GoEnd() {
	if s := current(); s != nil {
		rt.Hide()
		r := writer.Record{Kind: format.GoEnd, Time: rt.Now()}
		identify(&r)
		s.writer.Put(&r)
		rt.Show()
	}
}

// minSleep is the shortest sleep that is recorded. A goroutine can sleep a
// million times a second, and sleeps have no grid to thin them.
const minSleep = 100 * time.Microsecond

// Slept notes that the caller has slept for total nanoseconds, the last
// runnable of them after the goroutine waker had woken it from wakerStack.
//
//go:norace
func Slept(kind uint8, total, runnable int64, waker uint64, wakerStack []uintptr) {
	s := current()
	if s == nil || total < int64(minSleep) || s.ticks(total) < s.minWait || rt.CurrentLabels() == rt.Own {
		return
	}
	rt.Hide()
	r := writer.Record{Kind: format.Sleep, Sleep: rt.SleepKind(kind), Time: rt.Now(), Span: s.ticks(total), Value: runnable}
	r.Stack = s.stack()
	identify(&r)
	s.introduce(&r)
	if waker != 0 {
		// Both get one time, so that no chunk ends between them.
		wake := writer.Record{Kind: format.Wake, Time: r.Time, Goroutine: ids.Goroutine(waker), Value: int64(r.Goroutine)}
		wake.Stack, _ = s.stacks.GetOrAdd(wakerStack, 0)
		s.writer.Put(&wake)
	}
	s.writer.Put(&r)
	rt.Show()
}

//go:norace
func (s *session) ticks(ns int64) rt.Ticks { return rt.Ticks(float64(ns) * s.ticksPerNano) }
