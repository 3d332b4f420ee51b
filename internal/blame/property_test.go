package blame_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A world plays goroutines on locks, one step in each millisecond. It writes what
// a recorder would, and works out the blame by looking at who has each lock.
type world struct {
	*rand.Rand
	all     bool
	now     int
	locks   []*toyLock
	players []*player
	text    strings.Builder
	want    map[string]float64
}

type toyLock struct {
	id      int
	rw      bool
	holders []*player
	written bool
	queue   []*player // writers; for an rw the first shuts out new readers
}

type player struct {
	id    int
	held  []*toyLock
	wants *toyLock
	since int
	reads bool // what it wants
	woken bool // a reader that only has to run
}

func (w *world) waiters(l *toyLock) []*player {
	return slices.DeleteFunc(slices.Clone(w.players), func(p *player) bool { return p.wants != l })
}

func (w *world) emit(kind string, l *toyLock, p *player, read bool, more string) {
	if read {
		more += " read"
	}
	fmt.Fprintf(&w.text, "%dms %s lock=l%d g=%d stack=g%[4]dl%[3]d%[5]s\n", w.now, kind, l.id, p.id, more)
}

func (w *world) step(p *player, mayLock bool) {
	next := 0
	if len(p.held) > 0 {
		next = p.held[len(p.held)-1].id + 1 // in order, so that nobody deadlocks
	}
	switch l := p.wants; {
	case l != nil:
		readersComing := slices.ContainsFunc(w.waiters(l), func(q *player) bool { return q.woken })
		if p.woken || !p.reads && l.queue[0] == p && len(l.holders) == 0 && !readersComing {
			l.queue = slices.DeleteFunc(l.queue, func(q *player) bool { return q == p })
			w.take(p, l, true)
		}
	case mayLock && next < len(w.locks) && w.IntN(3) > 0:
		w.ask(p, w.locks[next+w.IntN(len(w.locks)-next)])
	case len(p.held) > 0:
		w.release(p, p.held[w.IntN(len(p.held))])
	}
}

func (w *world) ask(p *player, l *toyLock) {
	p.reads = l.rw && w.IntN(3) > 0
	if p.reads && !l.written && len(l.queue) == 0 || len(l.holders) == 0 && (!l.rw || len(w.waiters(l)) == 0) {
		w.take(p, l, w.all || !p.reads && len(l.queue) > 0)
		return
	}
	if p.wants, p.since = l, w.now; !p.reads {
		l.queue = append(l.queue, p)
	}
	w.emit("contend", l, p, p.reads, "")
}

func (w *world) take(p *player, l *toyLock, recorded bool) {
	if recorded {
		w.emit("enter", l, p, p.reads, "")
	}
	l.holders, l.written = append(l.holders, p), !p.reads
	p.held, p.wants, p.woken = append(p.held, l), nil, false
}

func (w *world) release(p *player, l *toyLock) {
	if w.all || len(l.queue) > 0 || l.written && len(w.waiters(l)) > 0 {
		w.emit("release", l, p, !l.written, "")
	}
	for _, q := range w.waiters(l) {
		q.woken = q.woken || l.written && q.reads
	}
	l.holders, l.written = slices.DeleteFunc(l.holders, func(q *player) bool { return q == p }), false
	p.held = slices.DeleteFunc(p.held, func(k *toyLock) bool { return k == l })
}

// blame charges share of the present millisecond of p's wait.
func (w *world) blame(p *player, share float64, charge func(holder, root string, share float64)) {
	l := p.wants
	if len(l.holders) == 0 || p.woken {
		charge("(handoff)", "(handoff)", share)
		return
	}
	for _, h := range l.holders {
		name, share := fmt.Sprintf("g%dl%d", h.id, l.id), share/float64(len(l.holders))
		if h.wants == nil {
			charge(name, name, share)
		} else {
			w.blame(h, share, func(_, root string, share float64) { charge(name, root, share) })
		}
	}
}

func (w *world) beginChunk() {
	fmt.Fprintf(&w.text, "chunk%s\n", map[bool]string{true: " all"}[w.all])
	for _, p := range w.players {
		if p.wants != nil {
			w.emit("contend", p.wants, p, p.reads, fmt.Sprintf(" span=%dms", w.now-p.since))
		}
	}
}

func play(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), all: seed%3 == 0, want: map[string]float64{}}
	for i := range 1 + w.IntN(4) {
		w.locks = append(w.locks, &toyLock{id: i, rw: w.IntN(2) == 0})
	}
	for i := range 2 + w.IntN(14) {
		w.players = append(w.players, &player{id: i + 1})
	}
	w.beginChunk()
	for ; w.now < 400 || slices.ContainsFunc(w.players, func(p *player) bool { return p.wants != nil }); w.now++ {
		if w.IntN(60) == 0 {
			fmt.Fprintf(&w.text, "%dms mark\n", w.now) // so that the chunk ends now
			w.beginChunk()
		}
		w.step(w.players[w.IntN(len(w.players))], w.now < 400)
		for _, p := range w.players {
			if p.wants != nil {
				w.blame(p, 1, func(holder, root string, share float64) {
					w.want[fmt.Sprintf("g%dl%d %s %s", p.id, p.wants.id, holder, root)] += share
				})
			}
		}
	}
	return w
}

func TestAgainstNaiveReference(t *testing.T) {
	seeds := uint64(300)
	if testing.Short() {
		seeds = 30
	}
	for seed := range seeds {
		w := play(seed)
		got := Parse(t, w.text.String()).Rows(t, "waiter,holder,root")
		for key := range got {
			w.want[key] += 0
		}
		for key, millis := range w.want {
			// Each wait rounds each of its shares to a nanosecond.
			if want := time.Duration(millis * 1e6); (got[key] - want).Abs() > 100 {
				t.Fatalf("seed %d: %s has %v, want %v\n%s", seed, key, got[key], want, &w.text)
			}
		}
	}
}
