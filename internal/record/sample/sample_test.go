package sample

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if got < want-margin || got > want+margin {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, margin)
	}
}

// gap is the time between the ticks of a world.
const gap = 1 << 10

// A world is a store on a fake clock, with requests in it.
type world struct {
	*Store
	now Time
}

func newWorld() *world {
	w := &world{Store: new(Store), now: 100 * gap}
	w.Resume(w.now)
	w.tick(1)
	return w
}

// tick lets n ticks pass. The goroutines that are given are running, at their places.
func (w *world) tick(n int, running ...*routine) {
	for range n {
		w.now += gap
		w.Tick(w.now, Tick{CanSample: true, Sample: true, Following: true})
		for _, g := range running {
			g.Sample(w.Store, g.at())
		}
	}
}

// A routine is a goroutine, whose stack is one word: a letter.
type routine struct {
	Log
	w       *world
	place   byte
	absence Absence
}

func (w *world) start(place byte) *routine { return &routine{w: w, place: place} }

func (g *routine) at() Place { return Place{Now: g.w.now, Stack: []uintptr{uintptr(g.place)}} }

func (g *routine) sleep(place byte, on Activity, target ...Target) {
	g.place = place
	g.absence = Absence{Before: on, After: Runnable}
	if target != nil {
		g.absence.Target = target[0]
		g.absence.ByWaker = target[0].Queue == Backlog
	}
	g.Stop(g.w.Store)
}

// ready makes g runnable. A waker of nil is a timer.
func (g *routine) ready(waker *routine) {
	if waker != nil {
		g.WakeBy(g.w.Store, &waker.Log)
	}
	g.Ready(g.w.Store)
}

func (g *routine) run() {
	if g.HasMissedTick(g.w.Store) {
		g.Restart(g.w.Store, g.absence, g.at())
	}
}

func (g *routine) wake(waker *routine) {
	g.ready(waker)
	g.run()
}

// nap sleeps for so many ticks, until a timer ends that.
func (g *routine) nap(place byte, ticks int) {
	g.sleep(place, TimeSleep)
	g.w.tick(ticks)
	g.wake(nil)
}

func (g *routine) release(lock Addr, how How) {
	if g.HasEntriesIn(g.w.Store, lock) && g.w.IsHoldOfInterest(&g.Log, lock) {
		g.w.LogHold(&g.Log, lock, how, g.at())
	}
	g.ChangeHands(lock)
}

func TestTheRuntimeCanImportThisPackage(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(names, func(n string) bool { return strings.HasSuffix(n, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		equal(t, "error", err, nil)
		for _, spec := range file.Imports {
			if path := spec.Path.Value; path != `"sync/atomic"` && path != `"math/bits"` {
				t.Errorf("%s imports %s", name, path)
			}
		}
		isMark := func(c *ast.Comment) bool { return c.Text == "//go:norace" }
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Doc == nil || !slices.ContainsFunc(n.Doc.List, isMark) {
					t.Errorf("%s in %s is not marked go:norace", n.Name, name)
				}
			case *ast.FuncLit:
				t.Errorf("%s has a function literal, which cannot be marked go:norace", name)
			}
		}
	}
}
