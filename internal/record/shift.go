package record

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A task may be handed from one goroutine to the next. Those that name it in a region or an inner task show who
// has it when. A log does not, since a bystander may write one.

// A shift is the work of one goroutine on a task. It does not change.
type shift struct {
	interval
	goroutine ids.Goroutine
	before    *shift // the one that has ended last until then, or nil
	count     int    // of all those
}

// maxShifts bounds those of a task. The time after them is followed from the goroutine that ends it.
const maxShifts = 256

// BeginShift has the caller work for a task. start is 0 if that has ended. proxy, which may be nil,
// gives the caller's waits to the task meanwhile. They stay with any request that is no task.
//
//go:norace
func BeginShift(task *Request) (proxy *Request, start sample.Time) {
	s := current()
	own := currentRequest()
	if s == nil || task.Ended {
		return nil, 0
	}
	if own == nil || own.id != task.id && own.source == sample.Task {
		proxy = &Request{id: task.id, stream: task.stream, source: sample.Task}
		proxy.carryInside(own)
	}
	return proxy, s.clock.Now()
}

// EndShift ends what BeginShift has begun.
//
//go:norace
func EndShift(task, proxy *Request, start sample.Time) {
	if proxy != nil {
		proxy.leave()
	}
	s := current()
	if s == nil || task.Ended {
		return
	}
	rt.Hide()
	defer rt.Show()
	for {
		before := task.shifts.Load()
		since, count := task.start, 0
		if before != nil {
			since, count = before.end, before.count+1
		}
		// Without a tick in it, or in the time that leads up to it, it says nothing.
		if tick := rt.LatestTick(); tick < min(since, start) || count == maxShifts {
			return
		}
		own := &shift{interval{start, s.clock.Now()}, ids.Goroutine(rt.OwnName()), before, count}
		if task.shifts.CompareAndSwap(before, own) {
			return
		}
	}
}

// putShifts records those of the task r, which another goroutine has begun. finish is the event of its end.
//
//go:norace
func (s *session) putShifts(r *Request, finish buffer.Entry) {
	finish.Kind = format.Shift
	finish.Waker = ids.Goroutine(rt.OwnName())
	s.putPart(finish, interval{finish.Time, finish.Time})
	for sh := r.shifts.Load(); sh != nil; sh = sh.before {
		finish.Waker = sh.goroutine
		s.putPart(finish, sh.interval)
	}
	finish.Waker = r.goroutine
	s.putPart(finish, interval{r.start, r.start})
}
