package blame_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A world plays goroutines on locks, one step in each millisecond. It tells a recorder
// what happens, and works out the blame by looking at who has each lock.
type world struct {
	*rand.Rand
	all     bool
	sleeps  bool
	now     int
	locks   []*toyLock
	players []*player
	record  func(kind string, l *toyLock, p *player, more string)
}

type toyLock struct {
	id       int
	rw       bool
	holders  []*player
	written  bool
	queue    []*player // writers, in order
	claimant *player   // the writer that has shut out new readers, and waits for the others
}

type player struct {
	id      int
	held    []*toyLock
	wants   *toyLock
	since   int
	reads   bool // what it wants, or is releasing
	woken   bool // a reader that only has to run
	asleep  bool // on a channel, since the same time
	charged map[string]float64
}

func newWorld(seed uint64, locks int) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range locks {
		w.locks = append(w.locks, &toyLock{id: i})
	}
	for i := range 2 + w.IntN(14) {
		w.players = append(w.players, &player{id: i + 1, charged: map[string]float64{}})
	}
	return w
}

// run plays until end, and then until nobody waits. It calls look after each step.
func (w *world) run(end int, look func()) {
	for w.now < end || slices.ContainsFunc(w.players, func(p *player) bool { return p.wants != nil }) {
		w.step(w.players[w.IntN(len(w.players))], w.now < end)
		look()
		w.now++
	}
}

func (w *world) waiters(l *toyLock) []*player {
	return slices.DeleteFunc(slices.Clone(w.players), func(p *player) bool { return p.wants != l })
}

func (w *world) hasReaders(l *toyLock) bool {
	return len(l.holders) > 0 && !l.written ||
		slices.ContainsFunc(w.waiters(l), func(p *player) bool { return p.woken })
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

func (w *world) step(p *player, mayLock bool) {
	next := 0
	if len(p.held) > 0 {
		next = p.held[len(p.held)-1].id + 1 // in order, so that nobody deadlocks
	}
	switch {
	case p.wants != nil:
		w.retry(p, p.wants)
	case p.asleep:
		p.asleep = false
		w.record("sleep", nil, p, fmt.Sprintf(` text="chan send" span=%dms`, w.now-p.since))
	case w.sleeps && w.IntN(8) == 0:
		p.asleep = true
		p.since = w.now
	case mayLock && next < len(w.locks) && w.IntN(3) > 0:
		w.ask(p, w.locks[next+w.IntN(len(w.locks)-next)])
	case len(p.held) > 0:
		w.release(p, p.held[w.IntN(len(p.held))])
	}
}

func (w *world) ask(p *player, l *toyLock) {
	p.reads = l.rw && w.IntN(3) > 0
	open := !l.written && l.claimant == nil
	if open && (p.reads || !w.hasReaders(l)) {
		w.take(p, l, w.all || !p.reads && len(l.queue) > 0)
		return
	}
	if open {
		w.claim(p, l)
	} else if !p.reads {
		l.queue = append(l.queue, p)
	}
	p.wants = l
	p.since = w.now
	w.record("contend", l, p, "")
}

// retry lets the waiter p get as far as it can.
func (w *world) retry(p *player, l *toyLock) {
	if !p.reads && !l.written && l.claimant == nil && l.queue[0] == p {
		l.queue = l.queue[1:]
		l.claimant = p
		if w.hasReaders(l) {
			w.claim(p, l)
		}
	}
	if l.claimant == p && !w.hasReaders(l) {
		l.claimant = nil
		w.take(p, l, true)
	} else if p.woken {
		w.take(p, l, true)
	}
}

func (w *world) claim(p *player, l *toyLock) {
	l.claimant = p
	w.record("claim", l, p, "")
}

func (w *world) take(p *player, l *toyLock, recorded bool) {
	if recorded {
		w.record("enter", l, p, "")
	}
	l.holders = append(l.holders, p)
	l.written = !p.reads
	p.held = append(p.held, l)
	p.wants = nil
	p.woken = false
}

func (w *world) release(p *player, l *toyLock) {
	p.reads = !l.written
	if w.all || l.claimant != nil || l.written && len(w.waiters(l)) > 0 {
		w.record("release", l, p, "")
	}
	for _, q := range w.waiters(l) {
		q.woken = q.woken || l.written && q.reads
	}
	l.holders = without(l.holders, p)
	l.written = false
	p.held = without(p.held, l)
}

// site is the name of p's calls on l, which may be nil.
func site(p *player, l *toyLock) string {
	if l == nil {
		return fmt.Sprintf("g%d", p.id)
	}
	return fmt.Sprintf("g%dl%d", p.id, l.id)
}

// line spells an event in the text form.
func line(time int, kind string, l *toyLock, p *player, more string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%dms %s g=%d%s", time, kind, p.id, more)
	if kind != "claim" {
		text.WriteString(" stack=" + site(p, l))
	}
	if l != nil {
		fmt.Fprintf(&text, " lock=l%d", l.id)
	}
	if l != nil && p.reads {
		text.WriteString(" read")
	}
	return text.String() + "\n"
}

// blame charges share of the present moment of p's wait.
func (w *world) blame(p *player, share float64, charge func(holder, root string, share float64)) {
	l := p.wants
	if len(l.holders) == 0 || p.woken || !l.written && l.claimant == nil {
		charge("(handoff)", "(handoff)", share)
		return
	}
	share /= float64(len(l.holders))
	for _, h := range l.holders {
		name := site(h, l)
		switch {
		case h.wants != nil:
			w.blame(h, share, func(_, root string, share float64) { charge(name, root, share) })
		case h.asleep:
			charge(name, site(h, nil)+" (chan send)", share)
		default:
			charge(name, name, share)
		}
	}
}
