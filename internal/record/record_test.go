package record_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const us = time.Microsecond

func TestEveryNanosecondOfAQueue(t *testing.T) {
	s := newSim(t, nil)
	a := s.actors(3)
	a[1].park(0)
	s.pass(30*us, slow)
	a[2].park(0)
	a[0].do(func() { s.slow(100*us, sample.Released) })
	s.pass(7*us, handoff)
	a[0].do(func() {
		s.barge()
		s.fast(11*us, sample.Released)
	})
	s.pass(2*us, handoff)
	a[1].enter(0)
	a[1].do(func() { s.fast(50*us, sample.Released) })
	s.pass(1*us, handoff)
	a[2].enter(0)
	Equal(t, "blame", s.finish().Rows(t, "holder"), Rows{slow: 230 * us, fast: 72 * us, handoff: 19 * us})
}

func TestAReleaseThatIsTimedLateGoesBeforeTheEnterThatItLetIn(t *testing.T) {
	s := newSim(t, nil)
	a := s.actors(2)
	a[1].park(0)
	s.pass(100*us, slow)
	a[1].enter(0)
	a[0].do(func() { s.slow(5*us, sample.Released|sample.Queued) })
	rows := s.finish().Rows(t, "holder")
	Equal(t, "holders", rows.Code(), []string{slow})
	Equal(t, "blame", rows[slow].Round(us), 100*us)
}

func TestAClockThatStandsStillKeepsTheOrder(t *testing.T) {
	s := newSim(t, nil)
	a := s.actors(3)
	a[1].park(0)
	a[2].park(0)
	a[0].do(func() { s.slow(100*us, sample.Released) })
	a[1].enter(0)
	a[1].do(func() { s.fast(0, sample.Released) })
	a[2].enter(0)
	Equal(t, "blame", s.finish().Rows(t, "holder"), Rows{slow: 200 * us, fast: 1, handoff: 3})
}

func TestAWaitBelowTheMinimumStillHoldsOthersUp(t *testing.T) {
	s := newSim(t, map[string]string{"min_wait": "50us"})
	a := s.actors(3)
	a[2].park(0)
	s.pass(60*us, slow)
	a[1].park(0)
	a[0].do(func() { s.slow(20*us, sample.Released) })
	s.pass(5*us, handoff)
	a[1].enter(0)
	a[1].do(func() { s.fast(40*us, sample.Released) })
	s.pass(1*us, handoff)
	a[2].enter(0)
	Equal(t, "blame", s.finish().Rows(t, "holder"), Rows{slow: 80 * us, fast: 40 * us, handoff: 6 * us})
}

// A pattern holds the lock for the nth time, and releases it.
type pattern func(s *sim, n int)

// patterns returns holds of about unit.
func patterns(unit time.Duration) map[string]pattern {
	// either has the slow function hold the lock when isSlow says so.
	either := func(factor time.Duration, isSlow func(s *sim, n int) bool) pattern {
		return func(s *sim, n int) {
			if isSlow(s, n) {
				s.slow(factor*unit, sample.Released)
			} else {
				s.fast(unit, sample.Released)
			}
		}
	}
	phase := func(period time.Duration) func(*sim, int) bool {
		return func(s *sim, _ int) bool { return time.Duration(s.now.Load())%period < period/4 }
	}
	return map[string]pattern{
		"three to one":            either(3, func(_ *sim, n int) bool { return n%2 == 0 }),
		"one long hold in 1,000":  either(1000, func(_ *sim, n int) bool { return n%1000 == 0 }),
		"the period of the grid":  either(1, phase(1<<17)),
		"the period of the ticks": either(1, phase(650*us)),
	}
}

// totalAgrees checks the total of a thinned trace, and returns the true one.
func totalAgrees(t *testing.T, s *sim, totals *query.Totals) float64 {
	t.Helper()
	total := float64(s.truth[slow] + s.truth[fast] + s.truth[handoff])
	if ratio := float64(totals.Nanos) / total; math.Abs(ratio-1) > 0.03 {
		t.Errorf("the total is %.3f of the truth", ratio)
	}
	return total
}

// agrees checks what a thinned trace promises: shares, totals and the long waits.
func agrees(t *testing.T, s *sim) {
	t.Helper()
	trace := s.finish()
	var longWaits []time.Duration
	totals := trace.Totals(t, query.Observer{Wait: func(w *blame.Wait) {
		if w.Length > int64(time.Millisecond) && !w.Open {
			longWaits = append(longWaits, time.Duration(w.Length))
		}
	}})
	if !totals.Thinned || totals.Lost > 0 {
		t.Fatalf("want a thinned trace that lost nothing, got %+v", totals)
	}
	slices.Sort(longWaits)
	slices.Sort(s.longWaits)
	if !slices.Equal(longWaits, s.longWaits) {
		t.Errorf("the %d waits over 1 ms are not the true %d", len(longWaits), len(s.longWaits))
	}

	total := totalAgrees(t, s, totals)
	rows := trace.Rows(t, "holder")
	for _, holder := range []string{slow, fast, handoff} {
		got := 100 * float64(rows[holder]) / float64(totals.Nanos)
		want := 100 * float64(s.truth[holder]) / total
		if math.Abs(got-want) > 3 {
			t.Errorf("%s has %.1f%%, want %.1f%%, in %v", holder, got, want, rows)
		}
	}
}

// takeTurns has four goroutines take the lock in order, for a second.
func takeTurns(s *sim, hold pattern) {
	a := s.actors(4)
	for _, waiter := range a[1:] {
		waiter.park(0)
	}
	for n := 0; s.elapsed() < time.Second; n++ {
		holder := a[n%len(a)]
		holder.do(func() { hold(s, n) })
		holder.park(0)
		s.pass(3*us, handoff)
		a[(n+1)%len(a)].enter(0)
	}
}

func TestTheGridKeepsSharesAndTotals(t *testing.T) {
	for name, hold := range patterns(12 * us) {
		t.Run(name, func(t *testing.T) {
			s := newSim(t, nil)
			takeTurns(s, hold)
			agrees(t, s)
		})
	}
}

func TestTheLeastBudgetStillKeepsLongWaits(t *testing.T) {
	s := newSim(t, map[string]string{"rate": "1000"})
	takeTurns(s, patterns(150 * us)["three to one"])
	agrees(t, s)
}

// starve has so many goroutines take turns for two seconds. In its turn each barges in
// again and again. It returns the part of the holds that stayed out of the recorder.
func starve(s *sim, goroutines int, turn time.Duration, hold pattern) float64 {
	a := s.actors(goroutines)
	for _, waiter := range a[1:] {
		waiter.park(0)
	}
	holds := 0
	skipped := 0
	for n := 0; s.elapsed() < 2*time.Second; n++ {
		holder := a[n%len(a)]
		holder.do(func() {
			for until := s.elapsed() + turn; ; s.barge() {
				holds++
				hold(s, holds)
				if s.elapsed() > until {
					return
				}
				s.pass(50, handoff)
				if s.isMarked() {
					skipped++
				}
			}
		})
		holder.park(0)
		s.pass(20*us, handoff)
		a[(n+1)%len(a)].enter(0)
	}
	return float64(skipped) / float64(holds)
}

func TestTicksKeepSharesAndTotals(t *testing.T) {
	for name, hold := range patterns(500) {
		t.Run(name, func(t *testing.T) {
			s := newSim(t, nil)
			s.tick(1)
			skipped := starve(s, 4, time.Millisecond, hold)
			agrees(t, s)
			if skipped < 0.9 {
				t.Errorf("only %.2f of the holds stayed out of the recorder", skipped)
			}
		})
	}
}

func TestWaitsShorterThanATick(t *testing.T) {
	hold := patterns(500)["three to one"]
	t.Run("are drawn by their length", func(t *testing.T) {
		s := newSim(t, nil)
		s.flushEvery = 500 * time.Millisecond
		s.tick(1)
		starve(s, 2, 300*us, hold)
		totalAgrees(t, s, s.finish().Totals(t))
	})
	t.Run("are all kept if over 1 ms", func(t *testing.T) {
		s := newSim(t, nil)
		s.flushEvery = 500 * time.Millisecond
		s.tick(3)
		starve(s, 2, 1100*us, hold)
		agrees(t, s)
	})
}

func TestHandoffOnAThinnedRWMutexIsNotTheReaders(t *testing.T) {
	s := newSim(t, nil)
	a := s.actors(4)
	writer := a[0]
	readers := a[1:]
	for s.elapsed() < time.Second {
		for _, r := range readers {
			r.park(sample.Reading)
		}
		writer.do(func() { s.slow(30*us, sample.Released) })
		writer.do(func() { record.Claim(s.lock) })
		writer.park(0)
		for _, r := range readers {
			s.pass(8*us, handoff)
			r.enter(sample.Reading)
			r.do(func() { s.fast(2*us, sample.Reading) })
		}
		s.pass(5*us, handoff)
		writer.enter(sample.Queued)
	}
	agrees(t, s)
}

func TestAnOpenWaitShowsOnAThinnedLock(t *testing.T) {
	s := newSim(t, nil)
	a := s.actors(2)
	a[1].park(0)
	a[0].do(func() {
		for s.elapsed() < 100*time.Millisecond {
			s.fast(2*us, sample.Released)
			s.barge()
		}
	})
	totals := s.finish().Totals(t)
	Equal(t, "thinned, and open waits", []any{totals.Thinned, totals.OpenWaits}, []any{true, 1})
}

func TestModeAllShedsTheHottestLockAndLosesNothing(t *testing.T) {
	s := newSim(t, map[string]string{"mode": "all"})
	var hot, cold sync.Mutex
	s.control.Name(&hot, "hot")
	s.control.Name(&cold, "cold")
	pair := func(m *sync.Mutex) {
		s.now.Add(10)
		record.Acquire(rt.LockOf(m), 0)
		s.now.Add(10)
		record.Release(rt.LockOf(m), sample.Released)
	}
	const rounds = 10_000 // of 42 events, where there is room for 262,144
	s.flusher.Lock()
	for range rounds {
		pair(&cold)
		for range 20 {
			pair(&hot)
		}
	}
	s.flusher.Unlock()
	trace := s.finish()
	events := map[string]int{}
	Check(t, trace.Each(func(c *format.Chunk) {
		for _, e := range c.Events {
			if e.Lock != 0 {
				events[c.Locks[e.Lock].Class+" "+e.Kind.String()]++
			}
		}
	}))
	Equal(t, "events lost", trace.Totals(t).Lost, 0)
	Equal(t, "the cold lock's enters", events["cold enter"], rounds)
	Equal(t, "locks shed", []int{events["hot shed"], events["cold shed"]}, []int{1, 0})
}
