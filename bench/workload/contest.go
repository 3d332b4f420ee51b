package main

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// A contest is goroutines that take one lock from two functions, and time every wait
// and hold for themselves.
type contest struct {
	goroutines int
	turn       func(p *player, round int)
}

// unit is a short hold, in steps of about 1.2 ns.
const unit = 400

var contests = map[string]contest{
	"contest-3to1":      {8, alternate(3, unit)},
	"contest-9to1":      {8, alternate(9, unit)},
	"contest-3to1-two":  {2, alternate(3, unit)},
	"contest-rare":      {8, rarely(1000)},
	"contest-grid":      {8, periodic(10*unit, counterPhase)},
	"contest-tick":      {8, periodic(unit, clockPhase)},
	"contest-readers":   {8, readOrWrite},
	"contest-3to1-10us": {8, alternate(3, 10*unit)},
	"contest-3to1-1ms":  {8, alternate(3, 1000*unit)},

	"cause-1us":            {8, mixed(compute(unit), call(8))},
	"cause-1us-call-first": {8, mixed(call(8), compute(unit))},
	"cause-5us":            {8, mixed(compute(4*unit), call(8), allocate(16), call(8))},
	"cause-20us":           {8, mixed(compute(40*unit), call(32<<10))},
	"cause-200us":          {8, mixed(allocate(1000), call(1<<20), compute(100*unit))},
	"cause-2ms":            {8, mixed(sleep(time.Millisecond), compute(2000*unit))},
	"cause-10ms":           {8, mixed(compute(6000*unit), sleep(5*time.Millisecond), allocate(20_000))},
}

func alternate(ratio, steps int) func(*player, int) {
	return func(p *player, _ int) {
		p.slowHolder(&p.table.mu, steps*ratio)
		p.fastHolder(&p.table.mu, steps)
	}
}

// rarely has one hold in n take as long as the others together.
func rarely(n int) func(*player, int) {
	return func(p *player, round int) {
		if round%n == 0 {
			p.slowHolder(&p.table.mu, unit*n)
		} else {
			p.fastHolder(&p.table.mu, unit)
		}
	}
}

// periodic gives the first quarter of each period to one function.
func periodic(steps int, phase func(*table) float64) func(*player, int) {
	return func(p *player, _ int) {
		if phase(p.table) < 0.25 {
			p.slowHolder(&p.table.mu, steps)
		} else {
			p.fastHolder(&p.table.mu, steps)
		}
	}
}

// counterPhase has a period that divides the cells of the grid.
func counterPhase(*table) float64 {
	const period = 1 << 17
	return float64(rt.Now()%period) / period
}

// clockPhase has a period of the mean gap between two ticks.
func clockPhase(t *table) float64 {
	const period = 700 * time.Microsecond
	return float64(t.now()%period) / float64(period)
}

// readOrWrite has one player write, as the slow holder, and the others read.
func readOrWrite(p *player, _ int) {
	if p.number == 0 {
		p.slowHolder(&p.table.rw, 6*unit)
	} else {
		p.fastHolder(readSide{&p.table.rw}, 2*unit)
	}
	p.state = steps(p.state, unit)
}

type tryLocker interface {
	sync.Locker
	TryLock() bool
}

type readSide struct{ rw *sync.RWMutex }

func (r readSide) Lock()         { r.rw.RLock() }
func (r readSide) Unlock()       { r.rw.RUnlock() }
func (r readSide) TryLock() bool { return r.rw.TryRLock() }

// A table is what the players share.
type table struct {
	mu    sync.Mutex
	rw    sync.RWMutex
	_     [128]byte
	began time.Time
	fd    int
	block [1 << 20]byte
}

func (t *table) now() time.Duration { return time.Since(t.began) }

type activity uint8

const (
	waiting activity = iota
	holdingSlow
	holdingFast
)

// A span is a stretch of one player's time.
type span struct {
	activity activity
	from, to time.Duration
}

type player struct {
	table  *table
	number int
	state  uint64
	spans  []span
	kept   []byte
	_      [128]byte
}

// hold takes l and works for n steps. The caller, whose name is blamed, unlocks.
func (p *player) hold(l tryLocker, n int, a activity) {
	entered := p.take(l)
	p.state = steps(p.state, n)
	p.spans = append(p.spans, span{a, entered, p.table.now()})
}

// take takes l, and returns when it had that.
func (p *player) take(l tryLocker) time.Duration {
	var asked time.Duration
	if !l.TryLock() {
		asked = p.table.now()
		l.Lock()
	}
	entered := p.table.now()
	if asked != 0 {
		p.spans = append(p.spans, span{waiting, asked, entered})
	}
	return entered
}

func (p *player) slowHolder(l tryLocker, n int) {
	p.hold(l, n, holdingSlow)
	l.Unlock()
}

func (p *player) fastHolder(l tryLocker, n int) {
	p.hold(l, n, holdingFast)
	l.Unlock()
}

// seat returns the players of c, and their workers.
func (c contest) seat(dir string) (players []*player, workers []worker) {
	rt.Calibrate()
	t := &table{began: time.Now(), fd: must(syscall.Open(dir+"/block", os.O_CREATE|os.O_WRONLY, 0o600))}
	for number := range c.goroutines {
		p := &player{table: t, number: number, spans: make([]span, 1<<23/c.goroutines)}
		clear(p.spans) // so that no page faults come later
		p.spans = p.spans[:0]
		players = append(players, p)
		round := 0
		workers = append(workers, func() int {
			round++
			c.turn(p, round)
			return 1
		})
	}
	return players, workers
}

// slack is the time around a wait that its goroutine may see and the recorder not.
const slack = 50 * time.Microsecond

// truth adds up the waiting, in all and by what held the lock meanwhile.
func truth(players []*player) map[string]float64 {
	type edge struct {
		at       time.Duration
		activity activity
		step     int
	}
	figures := map[string]float64{}
	var edges []edge
	for _, p := range players {
		for _, s := range p.spans {
			edges = append(edges, edge{s.from, s.activity, +1}, edge{s.to, s.activity, -1})
			if s.activity == waiting && s.to-s.from > time.Millisecond+slack {
				figures["long_waits"]++
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	var count [holdingFast + 1]int
	var total, slow, fast, last time.Duration
	for _, e := range edges {
		waited := time.Duration(count[waiting]) * (e.at - last)
		total += waited
		if count[holdingSlow] > 0 {
			slow += waited
		} else if count[holdingFast] > 0 {
			fast += waited
		}
		count[e.activity] += e.step
		last = e.at
	}
	figures["waited_ns"] = float64(total)
	figures["slow_ns"] = float64(slow)
	figures["fast_ns"] = float64(fast)
	return figures
}
