package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/reader"
)

type tryLocker interface {
	sync.Locker
	TryLock() bool
}

// A contest is goroutines that take one lock from two functions, and time their
// own waits.
type contest struct {
	lock         tryLocker
	unit, ratio  int
	waited, long atomic.Int64 // nanoseconds, and waits over 1 ms
	state        uint64
}

// slack is the time around a wait that its goroutine may see and the recorder not.
const slack = 50 * time.Microsecond

func (c *contest) acquire() (waited time.Duration) {
	if c.lock.TryLock() {
		return 0
	}
	began := time.Now()
	c.lock.Lock()
	return time.Since(began)
}

//go:noinline
func (c *contest) work(steps int) {
	x := c.state
	for range steps {
		x = x*6364136223846793005 + 1
	}
	c.state = x
}

func (c *contest) slowHolder() time.Duration {
	waited := c.acquire()
	c.work(c.unit * c.ratio)
	c.lock.Unlock()
	return waited
}

func (c *contest) fastHolder() time.Duration {
	waited := c.acquire()
	c.work(c.unit)
	c.lock.Unlock()
	return waited
}

func (c *contest) run(goroutines int) {
	var over atomic.Bool
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			var total time.Duration
			for !over.Load() {
				for _, waited := range [...]time.Duration{c.slowHolder(), c.fastHolder()} {
					if total += waited; waited > time.Millisecond+slack {
						c.long.Add(1)
					}
				}
			}
			c.waited.Add(int64(total))
		})
	}
	time.Sleep(time.Second)
	over.Store(true)
	group.Wait()
}

// A verdict is what a tool says of a contest.
type verdict struct {
	slow, fast, total, long int64
	thinned                 bool
}

func (v *verdict) charge(function string, nanos int64) {
	if strings.HasSuffix(function, "slowHolder") {
		v.slow += nanos
	} else if strings.HasSuffix(function, "fastHolder") {
		v.fast += nanos
	}
}

func analyze(trace io.Reader, observers ...query.Observer) *query.Totals {
	a := query.New(query.Options{}, observers...)
	for r := reader.NewReader(trace); ; {
		c, err := r.Next()
		if errors.Is(err, io.EOF) {
			a.Finish()
			return a.Totals()
		}
		a.Add(must(c, err))
	}
}

func askLcttrace(c *contest, goroutines int) (v verdict) {
	var trace bytes.Buffer
	c.lock = new(contention.Mutex)
	check(contention.Start(contention.Options{Writer: &trace}))
	c.run(goroutines)
	check(contention.Stop())
	totals := analyze(&trace, query.Observer{Wait: func(w *blame.Wait) {
		if w.Length > int64(time.Millisecond) {
			v.long++
		}
		for _, s := range w.Shares {
			v.charge(s.Holder.Name(), s.Nanos)
		}
	}})
	v.total, v.thinned = totals.Nanos, totals.Thinned
	return v
}

func askMutexProfile(c *contest, goroutines int) verdict {
	read := func() (v verdict) {
		var data bytes.Buffer
		check(pprof.Lookup("mutex").WriteTo(&data, 0))
		for _, s := range must(profile.Parse(&data)).Sample {
			for _, l := range s.Location {
				for _, line := range l.Line {
					v.charge(line.Function.Name, s.Value[1])
				}
			}
		}
		return v
	}
	c.lock = new(sync.Mutex)
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(1))
	before := read()
	c.run(goroutines)
	after := read()
	slow, fast := after.slow-before.slow, after.fast-before.fast
	return verdict{slow: slow, fast: fast, total: slow + fast}
}

func accuracy() {
	printHead("Goroutines, short hold, ratio", "True share, %", "lcttrace", "mutex profile", "lcttrace total / timed", "mutex profile total / timed", "Waits over 1 ms missed", "Runs thinned")
	const unit = 400 // steps of about 1.2 ns
	for _, setting := range [][2]int{{8, 3}, {8, 9}, {2, 3}, {2, 9}} {
		goroutines, ratio := setting[0], setting[1]
		var shares, totals [2][]float64
		var missed, long int64
		runs, thinned := max(5, *rounds/3), 0
		for range runs {
			for i, ask := range []func(*contest, int) verdict{askLcttrace, askMutexProfile} {
				c := &contest{unit: unit, ratio: ratio}
				v := ask(c, goroutines)
				shares[i] = append(shares[i], 100*float64(v.slow)/float64(v.slow+v.fast))
				totals[i] = append(totals[i], float64(v.total)/float64(c.waited.Load()))
				if i == 0 {
					missed, long = missed+max(0, c.long.Load()-v.long), long+c.long.Load()
				}
				if v.thinned {
					thinned++
				}
			}
		}
		printRow(fmt.Sprintf("%d, %v, %d:1", goroutines, holdTime(unit), ratio), fmt.Sprint(100*ratio/(ratio+1)), spell("%.1f", shares[0]), spell("%.1f", shares[1]),
			spell("%.2f", totals[0]), spell("%.2f", totals[1]), fmt.Sprintf("%d of %d", missed, long), fmt.Sprintf("%d of %d", thinned, runs))
	}
}

func holdTime(steps int) time.Duration {
	var times []time.Duration
	for range 9 {
		began := time.Now()
		new(contest).work(1000 * steps)
		times = append(times, time.Since(began)/1000)
	}
	return slices.Min(times).Round(10 * time.Nanosecond)
}
