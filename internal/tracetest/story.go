package tracetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
)

// A Story writes the text of a trace that has the wait graph. Its times are milliseconds. It has a tick in the
// middle of each, which stands for just that one, and a chunk for each hundred. The zero Story is empty.
type Story struct {
	CPUs   string     // of each chunk, such as "cores=2 cpu=150ms"; if "", there are plenty to spare
	Stream ids.Stream // 1 if 0

	declared []string
	events   []storyEvent
	stop     [2]int // there is no tick between these
}

type storyEvent struct {
	micros int
	text   string
}

// Declare adds a line that has no time.
func (s *Story) Declare(format string, args ...any) {
	s.declared = append(s.declared, fmt.Sprintf(format, args...))
}

// At adds an event.
func (s *Story) At(time int, format string, args ...any) {
	s.events = append(s.events, storyEvent{1000 * time, fmt.Sprintf(format, args...)})
}

// Go has the goroutine parent start g, with the go statement at the site.
func (s *Story) Go(time, g, parent int, site string) {
	s.Declare("goroutine %d creator=%s", g, site)
	s.At(time, "go-start g=%d waker=%d", g, parent)
}

// Span adds one of g's. fields are further ones, such as "waker=2".
func (s *Story) Span(g, from, to int, doing, stack string, fields ...string) {
	s.At(to, "span g=%d span=%dms text=%q stack=%s %s", g, to-from, doing, stack, strings.Join(fields, " "))
}

// Sleep adds a sleep of g's that waker has ended.
func (s *Story) Sleep(g, from, to int, doing, stack string, waker int, fields ...string) {
	s.Span(g, from, to, doing, stack, append(fields, fmt.Sprint("waker=", waker))...)
}

// Hold has g release the lock, which others have waited for since from.
func (s *Story) Hold(g, from, to int, lock, stack string) {
	s.At(to, "release lock=%s g=%d stack=%s", lock, g, stack)
	s.At(to, "held lock=%s g=%d stack=%s span=%dms", lock, g, stack, to-from)
}

// Wait has g wait for the lock. Its holders must have been added.
func (s *Story) Wait(g, from, to int, lock, stack string) {
	s.At(from, "contend lock=%s g=%d stack=%s", lock, g, stack)
	s.Span(g, from, to, "lock", stack, "lock="+lock)
	s.At(to, "enter lock=%s g=%d", lock, g)
}

// Request has g end a request.
func (s *Story) Request(g, from, to int, name string) {
	s.Declare("goroutine %s%d id=%[2]d request=%[1]s serial=1", name, g)
	s.At(to, "finish g=%s%d value=%dms", name, g, to-from)
}

// A Shift is the work of a goroutine on a task: the goroutine, and the times from and to.
type Shift [3]int

// Task has the goroutines of the shifts hand a task on. The first begins it, and the last ends it.
func (s *Story) Task(name string, shifts ...Shift) {
	start := shifts[0][1]
	ender, end := shifts[len(shifts)-1][0], shifts[len(shifts)-1][2]
	for _, sh := range slices.Backward(shifts) {
		g, from, to := sh[0], sh[1], sh[2]
		s.At(end, "shift g=%s%d waker=%d span=%dms value=%dms", name, ender, g, to-from, end-to)
	}
	s.Request(ender, start, end, name)
}

// Stop has the whole process be stopped for a time.
func (s *Story) Stop(from, to int) {
	s.stop = [2]int{from, to}
	s.At(to+1, `pause text="process stopped" span=%dms`, to+1-from/2)
}

// Trace returns the story's trace, which lasts until end.
func (s *Story) Trace(t testing.TB, end int) Trace {
	t.Helper()
	events := slices.Clone(s.events)
	for i := range end {
		if i < s.stop[0] || i >= s.stop[1] {
			events = append(events, storyEvent{1000*i + 500, "tick span=500us"})
		}
	}
	events = append(events, storyEvent{1000*end + 1, "tick span=1us"})
	slices.SortStableFunc(events, func(a, b storyEvent) int { return cmp.Compare(a.micros, b.micros) })
	var text strings.Builder
	open := map[string]storyEvent{} // contends, by their lock and goroutine
	for start := 0; start <= end; start += 100 {
		final := map[bool]string{true: "final"}[start+100 > end]
		stop := min(1000*(start+100), 1000*end+1)
		cpus := cmp.Or(s.CPUs, "cores=1000 cpu=1ms")
		if stop-1000*start <= 1 {
			cpus = ""
		}
		fmt.Fprintf(&text, "chunk stream=%d end=%dus graph paths causes %s cpu-waits %s\n",
			cmp.Or(s.Stream, 1), stop, cpus, final)
		if start == 0 {
			fmt.Fprintln(&text, strings.Join(slices.Compact(slices.Sorted(slices.Values(s.declared))), "\n"))
		}
		for _, key := range slices.Sorted(maps.Keys(open)) {
			fmt.Fprintf(&text, "%dms %s span=%dus\n", start, open[key].text, max(1000*start-open[key].micros, 1))
		}
		for ; len(events) > 0 && events[0].micros <= stop; events = events[1:] {
			e := events[0]
			switch words := strings.Fields(e.text); words[0] {
			case "contend":
				open[words[1]+words[2]] = e
			case "enter":
				delete(open, words[1]+words[2])
			}
			fmt.Fprintf(&text, "%dus %s\n", e.micros, e.text)
		}
	}
	return Parse(t, text.String())
}
