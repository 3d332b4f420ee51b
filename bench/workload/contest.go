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
	"contest-3to1":     {8, alternate(3)},
	"contest-9to1":     {8, alternate(9)},
	"contest-3to1-two": {2, alternate(3)},
	"contest-rare":     {8, rarely(1000)},
	"contest-grid":     {8, periodic(10*unit, counterPhase)},
	"contest-tick":     {8, periodic(unit, clockPhase)},
	"contest-readers":  {8, readOrWrite},
	"contest-call":     {8, computeAndCall},
}

func alternate(ratio int) func(*player, int) {
	return func(p *player, _ int) {
		p.slowHolder(&p.table.mu, unit*ratio)
		p.fastHolder(&p.table.mu, unit)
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

// computeAndCall computes for some 20 µs in each hold, and then makes a quick system call. The
// time of that counts as the slow holder's.
func computeAndCall(p *player, _ int) {
	p.hold(&p.table.mu, 40*unit, holdingFast)
	began := p.table.now()
	must(syscall.Pwrite(int(p.table.file.Fd()), p.table.block[:], 0))
	p.spans = append(p.spans, span{holdingSlow, began, p.table.now()})
	p.table.mu.Unlock()
	p.state = steps(p.state, 10*unit)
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
	file  *os.File
	block [32 << 10]byte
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
	_      [128]byte
}

// hold takes l and works for n steps. The caller, whose name is blamed, unlocks.
func (p *player) hold(l tryLocker, n int, a activity) {
	var asked time.Duration
	if !l.TryLock() {
		asked = p.table.now()
		l.Lock()
	}
	entered := p.table.now()
	if asked != 0 {
		p.spans = append(p.spans, span{waiting, asked, entered})
	}
	p.spans = append(p.spans, span{activity: a, from: entered})
	p.state = steps(p.state, n)
	p.spans[len(p.spans)-1].to = p.table.now()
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
	t := &table{began: time.Now(), file: must(os.Create(dir + "/block"))}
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
