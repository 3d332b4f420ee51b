//go:build unix

package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A subject is testdata/programs/harm, built by go and by lcttrace.
type subject struct{ plain, traced string }

// run returns what the traced program did, and its trace.
func (s subject) run(t *testing.T, args ...string) (Result, Trace) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.lct")
	r := Run(t, "", append([]string{"LCTTRACE_OUT=" + out, s.traced}, args...)...)
	return r, Read(t, out)
}

// excess returns by how much the number that the program prints is greater when traced.
func (s subject) excess(t *testing.T, args ...string) (int, Trace) {
	t.Helper()
	number := func(r Result) int {
		n, err := strconv.Atoi(strings.TrimSpace(r.Out))
		Check(t, err)
		return n
	}
	r, trace := s.run(t, args...)
	return number(r) - number(Run(t, "", append([]string{s.plain}, args...)...)), trace
}

func TestNoHarm(t *testing.T) {
	s := subject{plain: Build(t, "harm"), traced: filepath.Join(t.TempDir(), "harm")}
	Run(t, Program(t, "harm"), tool, "build", "-o", s.traced)

	t.Run("a crowd is counted, and costs little", func(t *testing.T) {
		bytes, trace := s.excess(t, "crowd", "100000")
		Equal(t, "open waits", trace.Totals(t).OpenWaits, 100_000)
		if bytes > 1200 {
			t.Errorf("the recorder allocated %d bytes for each waiter", bytes)
		}
	})
	t.Run("many locks held at once have their holder", func(t *testing.T) {
		_, trace := s.run(t, "slice", "40000")
		Equal(t, "holders", trace.Rows(t, "holder").Code(), []string{"main.slice"})
		Equal(t, "waits", trace.Totals(t).Waits, 40_000)
	})
	t.Run("no goroutine runs on after the end", func(t *testing.T) {
		for _, end := range []string{"return", "os.Exit", "syscall.Exit"} {
			r, trace := s.run(t, "exit", end)
			Equal(t, "standard error", r.Err, "")
			Equal(t, "truncated", trace.Totals(t).Truncated, false)
		}
	})
	t.Run("an exec loses no wait", func(t *testing.T) {
		_, trace := s.run(t, "replace")
		Equal(t, "waits", trace.Totals(t).Waits, 2)
	})
	t.Run("labels keep nothing alive", func(t *testing.T) {
		megabytes, trace := s.excess(t, "labels")
		Equal(t, "labels", len(trace.Rows(t, "waiter-label:id")), 8)
		if megabytes >= 8 {
			t.Errorf("%d MB more are alive", megabytes)
		}
	})
	t.Run("Go's profiles are the same", func(t *testing.T) {
		r, _ := s.run(t, "profiles")
		Contains(t, r.Out, "sync.(*Mutex).Unlock", "sync.(*RWMutex).RLock", "sync.(*RWMutex).RUnlock")
		Equal(t, "stacks", r.Out, Run(t, "", s.plain, "profiles").Out)
	})
	t.Run("a trigger does not hide a deadlock", func(t *testing.T) {
		dir := t.TempDir()
		r := Finish(t, Command(dir, "LCTTRACE_OUT=stall.lct", "LCTTRACE_TRIGGER=1h", s.traced, "asleep"))
		Contains(t, r.Err, "all goroutines are asleep")
		Contains(t, call(nil, "deadlocks", dir).Out, "main.asleep")
	})
	t.Run("TryLock leaves its lock on the stack", func(t *testing.T) {
		allocations, _ := s.excess(t, "escape")
		Equal(t, "allocations", allocations, 0)
	})
	t.Run("a wait does not grow the stack", func(t *testing.T) {
		if bytes, _ := s.excess(t, "stacks", "9000"); bytes > 100 {
			t.Errorf("each waiter has %d bytes more", bytes)
		}
	})
}
