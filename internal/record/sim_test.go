package record_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A sim calls the hooks as a lock would, on a clock of its own, and adds up the true
// waiting. One goroutine acts at a time, and no real lock is taken.
type sim struct {
	t       *testing.T
	control record.Control
	flush   func()
	out     bytes.Buffer
	lock    rt.Lock

	flushEvery time.Duration

	now      atomic.Int64
	flusher  sync.Mutex // held to keep the writer from draining the buffers
	ticker   *rt.Ticker
	nextTick int64 // 0 for none
	slowdown int64 // of the ticks
	random   *rand.Rand

	waiting   int
	truth     Rows // by holder
	longWaits []time.Duration
}

// origin is where a sim's clock begins. It is ahead of any machine's, so that a test which
// mixes the two fails everywhere, and not only on a machine that has just started.
const origin = 100_000 * time.Hour

func newSim(t *testing.T, settings map[string]string) *sim {
	if !rt.Transparent {
		t.Skip("the portable build takes no hints about queues")
	}
	s := &sim{t: t, lock: &new([8]int32)[0], truth: Rows{}, random: rand.New(rand.NewPCG(1, 2))}
	s.now.Store(int64(origin))
	s.flushEvery = 20 * time.Millisecond // so that the buffers never fill
	var err error
	s.control, s.ticker, err = record.StartWithClock(settings, &s.out, s.clock)
	Check(t, err)
	s.flush, _ = s.control.Subscribe(io.Discard)
	t.Cleanup(func() { Check(t, s.control.Stop()) })
	return s
}

func (s *sim) clock() sample.Time {
	if rt.CurrentLabels() == rt.Own {
		s.flusher.Lock()
		defer s.flusher.Unlock()
	}
	return sample.Time(s.now.Load())
}

// isMarked is rt.IsMarked on the sim's clock.
func (s *sim) isMarked() bool { return sample.Marked.HasAt(rt.Addr(s.lock), sample.Time(s.now.Load())) }

// tick makes ticks come from now on, so many times slower than at first.
func (s *sim) tick(slowdown int64) {
	s.slowdown = slowdown
	s.ticker.Tick(sample.Time(s.now.Load()), false)
	s.nextTick = s.now.Load() + 1
}

// pass lets time go by, for which holder is to blame.
func (s *sim) pass(d time.Duration, holder string) {
	if s.waiting > 0 {
		s.truth[holder] += d * time.Duration(s.waiting)
	}
	end := s.now.Load() + int64(d)
	for s.nextTick != 0 && s.nextTick <= end {
		s.ticker.Tick(sample.Time(s.nextTick), true)
		s.nextTick += s.slowdown * (350_000 + s.random.Int64N(600_000))
	}
	flushEvery := int64(s.flushEvery)
	if s.now.Swap(end)/flushEvery != end/flushEvery {
		s.flush()
	}
}

func (s *sim) elapsed() time.Duration { return time.Duration(s.now.Load()) - origin }

func (s *sim) finish() Trace {
	s.pass(time.Microsecond, "")
	Check(s.t, s.control.Stop())
	return s.out.Bytes()
}

// An actor is a goroutine that does as it is told.
type actor struct {
	*sim
	orders chan func()
	done   chan struct{}
	start  sample.Time
	wait   *record.Wait
}

func (s *sim) actors(n int) (actors []*actor) {
	for range n {
		a := &actor{sim: s, orders: make(chan func()), done: make(chan struct{})}
		go func() {
			for order := range a.orders {
				order()
				a.done <- struct{}{}
			}
		}()
		s.t.Cleanup(func() { close(a.orders) })
		actors = append(actors, a)
	}
	return actors
}

func (a *actor) do(order func()) {
	a.orders <- order
	<-a.done
}

func (a *actor) park(how sample.How) {
	a.waiting++
	a.do(func() {
		a.start = record.Begin()
		a.wait = record.Park(a.lock, a.start, how)
	})
}

func (a *actor) enter(how sample.How) {
	a.waiting--
	if length := time.Duration(a.now.Load() - int64(a.start)); length > time.Millisecond {
		a.longWaits = append(a.longWaits, length)
	}
	a.do(func() { record.Enter(a.lock, a.start, a.wait, how|a.queue()) })
}

func (s *sim) queue() sample.How {
	if s.waiting > 0 {
		return sample.Queued
	}
	return 0
}

// The names of the holders, in a trace and in the truth.
const (
	slow    = "record_test.(*sim).slow"
	fast    = "record_test.(*sim).fast"
	handoff = "(handoff)"
)

//go:noinline
func (s *sim) slow(d time.Duration, how sample.How) {
	s.pass(d, slow)
	if !s.isMarked() {
		record.Release(s.lock, how|s.queue())
	}
}

//go:noinline
func (s *sim) fast(d time.Duration, how sample.How) {
	s.pass(d, fast)
	if !s.isMarked() {
		record.Release(s.lock, how|s.queue())
	}
}

func (s *sim) barge() {
	if !s.isMarked() {
		record.Acquire(s.lock, s.queue())
	}
}
