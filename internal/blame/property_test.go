package blame_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// These tests compare the analysis with the naive one of world_test.go.

func seeds() uint64 {
	if testing.Short() {
		return 30
	}
	return 300
}

// millis is waiting by key.
type millis map[string]float64

func (m millis) at(key string) time.Duration { return time.Duration(m[key] * 1e6) }

// rounding is more than a row gains as each wait rounds its shares to a nanosecond.
const rounding = 100

func (m millis) check(t *testing.T, got Rows, seed uint64, text string) {
	t.Helper()
	for key := range got {
		m[key] += 0
	}
	for key := range m {
		if (got[key] - m.at(key)).Abs() > rounding {
			t.Fatalf("seed %d: %s has %v, want %v\n%s", seed, key, got[key], m.at(key), text)
		}
	}
}

// mixedWorld has several locks, of both kinds.
func mixedWorld(seed uint64) *world {
	w := newWorld(seed, 1+int(seed%4))
	w.all = seed%3 == 0
	for _, l := range w.locks {
		l.rw = w.IntN(2) == 0
	}
	return w
}

func beginChunk(w *world, text *strings.Builder) {
	text.WriteString("chunk")
	if w.all {
		text.WriteString(" all")
	}
	text.WriteString("\n")
	for _, p := range w.players {
		if p.wants != nil {
			text.WriteString(line(w.now, "contend", p.wants, p, fmt.Sprintf(" span=%dms", w.now-p.since)))
		}
	}
}

func TestAgainstNaiveReference(t *testing.T) {
	for seed := range seeds() {
		w := mixedWorld(seed)
		w.sleeps = seed%5 < 2
		var text strings.Builder
		w.record = func(kind string, l *toyLock, p *player, more string) {
			text.WriteString(line(w.now, kind, l, p, more))
		}
		want := millis{}
		beginChunk(w, &text)
		w.run(400, func() {
			for _, p := range w.players {
				if p.wants != nil {
					w.blame(p, 1, func(holder, root string, share float64) {
						want[site(p, p.wants)+" "+holder+" "+root] += share
					})
				}
			}
			if w.IntN(60) == 0 {
				w.now++
				fmt.Fprintf(&text, "%dms mark\n", w.now) // so that the chunk ends before the next step
				beginChunk(w, &text)
				w.now--
			}
		})
		want.check(t, Parse(t, text.String()).Rows(t, "waiter,holder,root"), seed, text.String())
	}
}

// namedOnly pools the rows of one waiter that name no holder. A hand-off whose release was
// lost is unknown, even to a waiter that came later.
func namedOnly(key string) string {
	named, _, _ := strings.Cut(key, " (")
	return named
}

// Here the events that are not a wait's own are lost for a time.
func TestALossBlamesNobodyWrongly(t *testing.T) {
	const from, to = 100, 160
	for seed := range seeds() {
		w := mixedWorld(seed)
		var text strings.Builder
		w.record = func(kind string, l *toyLock, p *player, more string) {
			if w.now <= from || w.now > to || p.wants == l && kind != "claim" {
				text.WriteString(line(w.now, kind, l, p, more))
			}
		}
		want := map[bool]millis{false: {}, true: {}} // by whether the wait began after the loss
		beginChunk(w, &text)
		w.run(400, func() {
			switch w.now {
			case from:
				fmt.Fprintf(&text, "%dms lost value=1 span=%dms\n", from, to-from)
			case to:
				fmt.Fprintf(&text, "%dms mark text=after\n", to)
			}
			for _, p := range w.players {
				if p.wants != nil {
					w.blame(p, 1, func(holder, _ string, share float64) {
						want[p.since > to][namedOnly(site(p, p.wants)+" "+holder)] += share
					})
				}
			}
		})
		after := Rows{}
		for key, got := range Parse(t, text.String()).Rows(t, "phase,waiter,holder") {
			phase, key, _ := strings.Cut(key, " ")
			if phase == "after" {
				after[namedOnly(key)] += got
			} else if !strings.HasSuffix(key, ")") && got > want[false].at(key)+rounding {
				t.Fatalf("seed %d: %s has %v, of a true %v\n%s", seed, key, got, want[false].at(key), &text)
			}
		}
		want[true].check(t, after, seed, text.String())
	}
}

// A thinner records a world's one Mutex as it is at the end of each cell.
type thinner struct {
	*world
	sampled int // the date of the latest change that was recorded
	events  []datedLine
	want    millis
}

type datedLine struct {
	time int
	text string
}

const cell = 8

func (th *thinner) add(time int, kind string, l *toyLock, p *player, more string) {
	time -= time % cell
	th.events = append(th.events, datedLine{time, line(time, kind, l, p, more+" thinned")})
}

func (th *thinner) record(kind string, l *toyLock, p *player, _ string) {
	if kind == "contend" { // it is written with its enter, if at all
		return
	}
	first := th.now/cell > th.sampled
	th.sampled = th.now / cell
	points := th.now/cell - p.since/cell
	if kind == "release" || p.wants == nil || points == 0 {
		if first {
			th.add(th.now, kind, l, p, "")
		}
		return
	}
	length := th.now - p.since
	more := fmt.Sprintf(" span=%dms", length)
	worth := float64(length) / float64(points) // of each point
	if length < 2*cell {
		more += " weighted"
		worth = cell
	}
	th.add(p.since, "contend", l, p, "")
	th.add(th.now, "enter", l, p, more)
	for holder, count := range p.charged {
		th.want[site(p, l)+" "+holder] += count * worth
	}
	clear(p.charged)
}

func TestAThinnedLockAgainstNaiveSamples(t *testing.T) {
	for seed := range seeds() {
		th := &thinner{world: newWorld(seed, 1), want: millis{}}
		th.world.record = th.record
		th.run(800, func() {
			for _, p := range th.players {
				if p.wants != nil && th.now%cell == cell-1 {
					th.blame(p, 1, func(holder, _ string, share float64) { p.charged[holder] += share })
				}
			}
		})
		slices.SortStableFunc(th.events, func(a, b datedLine) int { return cmp.Compare(a.time, b.time) })
		var text strings.Builder
		for _, e := range th.events {
			text.WriteString(e.text)
		}
		th.want.check(t, Parse(t, text.String()).Rows(t, "waiter,holder"), seed, text.String())
	}
}
