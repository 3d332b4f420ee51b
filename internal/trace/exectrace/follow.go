package exectrace

import (
	"math/rand/v2"

	"golang.org/x/exp/trace"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A follower keeps the logs that the recorder would have kept, with much quicker ticks. So
// the paths of tasks come from the same walk.
type follower struct {
	store    *sample.Store
	random   *rand.Rand
	nextTick int64
	routines map[trace.GoID]*routine

	// In a log a stack is one word: its place here. That also stands for the lock that it waits for.
	stacks []trace.Stack
	places map[trace.Stack]uintptr
}

type routine struct {
	log     sample.Log
	absence sample.Absence
	stack   trace.Stack
}

// The gaps between ticks, in nanoseconds. A quiet stretch gets no more than mostTicks.
const (
	shortestGap = 50_000
	gapSpread   = 100_000
	mostTicks   = 1000
)

func newFollower() *follower {
	return &follower{
		store:    new(sample.Store),
		random:   rand.New(rand.NewPCG(1, 1)),
		routines: map[trace.GoID]*routine{},
		stacks:   []trace.Stack{trace.NoStack},
		places:   map[trace.Stack]uintptr{trace.NoStack: 0},
	}
}

// advance gives the ticks up to now.
func (f *follower) advance(now int64) {
	f.nextTick = max(f.nextTick, now-mostTicks*shortestGap, 1)
	for ; f.nextTick <= now; f.nextTick += shortestGap + f.random.Int64N(gapSpread) {
		f.store.Tick(sample.Time(f.nextTick), sample.Tick{CanSample: true, Sample: true})
	}
}

func (f *follower) place(stack trace.Stack) uintptr {
	if _, known := f.places[stack]; !known {
		f.places[stack] = uintptr(len(f.stacks))
		f.stacks = append(f.stacks, stack)
	}
	return f.places[stack]
}

// log returns that of a goroutine, or nil if g is none.
func (f *follower) log(g trace.GoID) *sample.Log {
	if g <= 0 {
		return nil
	}
	if f.routines[g] == nil {
		f.routines[g] = &routine{absence: sample.Absence{Before: sample.Unknown, After: sample.Runnable}}
	}
	return &f.routines[g].log
}

// transition applies the change t of the goroutine g, which the event e has made.
func (f *follower) transition(g trace.GoID, e trace.Event, t trace.StateTransition) {
	log := f.log(g)
	r := f.routines[g]
	switch from, to := t.Goroutine(); {
	case from == to:
	case to == trace.GoNotExist:
		delete(f.routines, g)
	case from == trace.GoNotExist:
		log.Begin(f.store, f.log(e.Goroutine()))
		r.stack = t.Stack
	case to == trace.GoRunning:
		if from == trace.GoSyscall {
			log.Ready(f.store)
		}
		if log.HasMissedTick(f.store) {
			at := sample.Place{Shard: sample.Shard(f.random.Uint32()), Stack: []uintptr{f.place(r.stack)}}
			log.Restart(f.store, r.absence, at)
		}
	case from == trace.GoWaiting || from == trace.GoSyscall:
		if waker := e.Goroutine(); waker > 0 && waker != g {
			log.WakeBy(f.store, f.log(waker))
		}
		log.Ready(f.store)
	default:
		log.Stop(f.store)
		r.stack = t.Stack
		r.absence = f.absence(to, t)
	}
}

// reasons has the activities for what an execution trace says that a goroutine waits for.
var reasons = map[string]sample.Activity{
	"chan send":                    sample.ChanSend,
	"chan receive":                 sample.ChanReceive,
	"select":                       sample.Select,
	"sync.(*Cond).Wait":            sample.Cond,
	"sync":                         sample.WaitGroup,
	"network":                      sample.Network,
	"sleep":                        sample.TimeSleep,
	"GC mark assist wait for work": sample.Collector,
	"wait until GC ends":           sample.Collector,
	"preempted":                    sample.Collector,
}

func (f *follower) absence(state trace.GoState, t trace.StateTransition) sample.Absence {
	a := sample.Absence{Before: sample.Unknown, After: sample.Runnable, ByWaker: true}
	_, onLock := parkedOnLock(t.Stack)
	switch doing, known := reasons[t.Reason]; {
	case state == trace.GoSyscall:
		a.Before = sample.Syscall
	case state == trace.GoWaiting && onLock:
		a.Before = sample.LockWait
		a.Target.Addr = sample.Addr(f.place(t.Stack))
	case known:
		a.Before = doing
	}
	return a
}
