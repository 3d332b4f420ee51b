package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
)

const millisecond = int64(time.Millisecond)

func requestsOf(t *testing.T, trace Trace, f query.Filter) ([]explain.Request, *query.Totals) {
	t.Helper()
	c := explain.NewRequestCollector()
	totals, err := trace.Analyze(f, c.Observer())
	Check(t, err)
	return c.Requests(totals), totals
}

// milliseconds adds up a path by where it waits, its lock, its cause and its function.
func milliseconds(path []explain.PathRow) map[string]int64 {
	nanos := map[string]int64{}
	for _, row := range path {
		nanos[strings.Join(strings.Fields(row.WaitsIn+" "+row.Lock+" "+row.Cause+" "+row.Function), " ")] += row.Nanos
	}
	for key := range nanos {
		nanos[key] = (nanos[key] + millisecond/2) / millisecond
	}
	return nanos
}

// In each story goroutine 2 serves one request, from 10 ms to 310.
func TestPaths(t *testing.T) {
	for _, c := range []struct {
		name  string
		story func(*Story)
		want  map[string]int64
	}{
		{"its own time", func(s *Story) {
			s.Span(2, 0, 110, "running", "main.parse:1")
			s.Span(2, 110, 310, "network", "main.call:1")
			s.Span(2, 260, 310, "runnable", "main.call:1")
		}, map[string]int64{"cpu main.parse": 100, "network main.call": 150, "runnable main.call": 50}},

		{"through a waker to the holder of its lock", func(s *Story) {
			s.Span(4, 0, 250, "syscall", "main.sync:1")
			s.Hold(4, 10, 250, "main.mu", "main.compact:9")
			s.Wait(3, 10, 260, "main.mu", "main.apply:1")
			s.Span(3, 260, 310, "running", "main.apply:2")
			s.Sleep(2, 10, 310, "chan receive", "main.put:1", 3)
		}, map[string]int64{
			"main.put main.mu syscall main.sync": 240, "main.put main.mu (handoff) (handoff)": 10,
			"main.put cpu main.apply": 50,
		}},

		{"to each holder in turn, and not to the one that woke it", func(s *Story) {
			s.Span(3, 0, 210, "sleep", "main.slow:1")
			s.Hold(3, 10, 210, "main.mu", "main.slow:2")
			s.Span(4, 0, 310, "sleep", "main.quick:1")
			s.Hold(4, 210, 310, "main.mu", "main.quick:2")
			s.Wait(2, 10, 310, "main.mu", "main.get:1")
		}, map[string]int64{"main.get main.mu sleep main.slow": 200, "main.get main.mu sleep main.quick": 100}},

		{"to the creator of a waker that had yet to begin", func(s *Story) {
			s.Span(3, 0, 110, "sleep", "main.batch:1")
			s.Go(110, 4, 3, "main.batch:2")
			s.Span(4, 110, 310, "syscall", "main.flush:1")
			s.Sleep(2, 10, 310, "Cond", "main.put:1", 4)
		}, map[string]int64{"main.put sleep main.batch": 100, "main.put syscall main.flush": 200}},

		{"to its own creator, if it has arrived before its goroutine began", func(s *Story) {
			s.Span(3, 0, 110, "runnable", "main.accept:1")
			s.Go(110, 2, 3, "main.accept:2")
			s.Span(2, 110, 310, "syscall", "main.save:1")
		}, map[string]int64{"runnable main.accept": 100, "syscall main.save": 200}},

		{"not beyond a timer that has started the waker", func(s *Story) {
			s.Go(110, 4, 0, "time.goFunc:1")
			s.Span(4, 110, 310, "syscall", "main.flush:1")
			s.Sleep(2, 10, 310, "select", "main.put:1", 4)
		}, map[string]int64{"channel main.put": 100, "main.put syscall main.flush": 200}},

		{"replies that are gathered wait for the last", func(s *Story) {
			s.Span(3, 0, 110, "sleep", "main.quick:1")
			s.Span(4, 0, 310, "sleep", "main.slow:1")
			s.Span(5, 0, 400, "sleep", "main.later:1")
			s.Sleep(2, 10, 110, "chan receive", "main.search:1", 3)
			s.Sleep(2, 110, 310, "chan receive", "main.search:1", 4)
			s.Sleep(2, 310, 400, "chan receive", "main.search:1", 5)
		}, map[string]int64{"main.search sleep main.slow": 300}},

		{"or for the timer that ends them", func(s *Story) {
			s.Span(3, 0, 310, "sleep", "main.produce:1")
			s.Sleep(2, 10, 110, "select", "main.batch:1", 3)
			s.Span(2, 110, 310, "select", "main.batch:1")
		}, map[string]int64{"channel main.batch": 300}},

		{"or for the reply after a heartbeat", func(s *Story) {
			s.Span(3, 0, 310, "sleep", "main.slow:1")
			s.Span(2, 10, 110, "select", "main.search:1")
			s.Sleep(2, 110, 310, "select", "main.search:1", 3)
		}, map[string]int64{"main.search sleep main.slow": 300}},

		{"replies at two lines do not", func(s *Story) {
			s.Span(3, 0, 110, "sleep", "main.quick:1")
			s.Span(4, 0, 310, "sleep", "main.slow:1")
			s.Sleep(2, 10, 110, "chan receive", "main.search:1", 3)
			s.Sleep(2, 110, 310, "chan receive", "main.search:2", 4)
		}, map[string]int64{"main.search sleep main.quick": 100, "main.search sleep main.slow": 200}},

		{"to a pool's holder that gives back later, for another", func(s *Story) {
			s.Span(3, 0, 390, "network", "main.report:1")
			s.At(390, "returned lock=sql.DB g=9 waker=3 stack=main.report:2 text=pool span=390ms")
			s.Sleep(2, 10, 310, "select", "main.get:1", 4, "lock=sql.DB", "pool")
		}, map[string]int64{"main.get sql.DB network main.report": 300}},

		{"what may have been lost is not taken for running", func(s *Story) {
			s.Span(3, 0, 110, "sleep", "main.wait:1")
			s.At(200, "lost value=1")
			s.Sleep(2, 10, 310, "chan receive", "main.put:1", 3)
		}, map[string]int64{"main.put sleep main.wait": 100, "main.put (unknown) (unknown)": 200}},
	} {
		var s Story
		c.story(&s)
		s.Request(2, 10, 310, "it")
		requests, _ := requestsOf(t, s.Trace(t, 450), query.Filter{})
		Equal(t, c.name, milliseconds(requests[0].Path), c.want)
	}
}

// Goroutine 2 begins the task at 10 ms, and 9 ends it at 310. Each of the others does one thing all the time.
func TestThePathOfATaskThatIsHandedOn(t *testing.T) {
	for _, c := range []struct {
		name   string
		shifts []Shift
		want   map[string]int64
	}{
		{"nobody else has named it", nil, map[string]int64{"sleep main.ack": 300}},
		{"it queues for each in turn", []Shift{{3, 50, 110}, {4, 200, 210}},
			map[string]int64{"sleep main.decode": 100, "sleep main.store": 100, "sleep main.ack": 100}},
		{"of two at once it waits for the later", []Shift{{3, 20, 110}, {4, 20, 210}},
			map[string]int64{"sleep main.store": 200, "sleep main.ack": 100}},
	} {
		var s Story
		for g, function := range map[int]string{2: "read", 3: "decode", 4: "store", 9: "ack"} {
			s.Span(g, 0, 400, "sleep", "main."+function+":1")
		}
		s.Task("it", slices.Concat([]Shift{{2, 10, 10}}, c.shifts, []Shift{{9, 310, 310}})...)
		requests, _ := requestsOf(t, s.Trace(t, 450), query.Filter{})
		Equal(t, c.name, milliseconds(requests[0].Path), c.want)
	}
}

func TestTheShiftsOfOneTaskAreNotThoseOfTheNext(t *testing.T) {
	var s Story
	for g, function := range map[int]string{2: "read", 3: "decode", 4: "store", 9: "ack"} {
		s.Span(g, 0, 400, "sleep", "main."+function+":1")
	}
	s.Task("first", Shift{2, 210, 210}, Shift{3, 220, 310}, Shift{9, 310, 310})
	s.Task("second", Shift{2, 210, 210}, Shift{4, 220, 310}, Shift{9, 310, 310})
	s.At(330, "shift g=9 waker=3 span=10ms") // whose request is lost
	s.Request(9, 310, 360, "plain")
	paths := map[string]map[string]int64{}
	requests, _ := requestsOf(t, s.Trace(t, 450), query.Filter{})
	for _, r := range requests {
		paths[r.Name] = milliseconds(r.Path)
	}
	Equal(t, "paths", paths, map[string]map[string]int64{
		"first": {"sleep main.decode": 100}, "second": {"sleep main.store": 100}, "plain": {"sleep main.ack": 50},
	})
}

// Goroutine 2 serves one request of 300 ms.
func TestWhatIsALongPoll(t *testing.T) {
	const idle = "net/http.(*conn).serve:1"
	behind := func(doing, stack string, fields ...string) func(*Story) {
		return func(s *Story) {
			s.Span(3, 0, 300, doing, stack)
			s.Sleep(2, 0, 300, "select", "main.poll:1", 3, fields...)
		}
	}
	for _, c := range []struct {
		name   string
		story  func(*Story)
		isPoll bool
	}{
		{"it times out", func(s *Story) { s.Span(2, 0, 300, "select", "main.poll:1") }, true},
		{"a publisher has yet to come", behind("network", idle), true},
		{"a publisher sleeps", behind("sleep", "main.publish:1"), true},

		{"it has registered with a hub", func(s *Story) {
			s.Declare("stack input\nframe runtime.selectgo package=runtime\nframe main.hub package=main")
			s.Span(4, 0, 300, "sleep", "main.publish:1")
			s.Sleep(3, 0, 300, "select", "input", 4)
			s.Sleep(2, 0, 300, "select", "main.poll:1", 3, "try")
		}, true},

		{"it only sleeps", func(s *Story) { s.Span(2, 0, 300, "sleep", "main.poll:1") }, false},
		{"it is mostly at work", func(s *Story) { s.Span(2, 0, 100, "select", "main.poll:1") }, false},
		{"it has asked", behind("sleep", "main.work:1", "try"), false},
		{"it waits for a pool", behind("sleep", "main.work:1", "lock=main.slots", "pool"), false},
		{"its waker is at work", behind("syscall", "main.work:1"), false},
		{"its waker reads an answer", behind("network", "main.work:1"), false},
		{"its waker ends with that", func(s *Story) {
			behind("sleep", "main.work:1")(s)
			s.At(300, "go-end g=3")
		}, false},
		{"its waker calls a server", func(s *Story) {
			s.Span(4, 0, 300, "network", idle)
			s.Sleep(3, 0, 300, "select", "net/http.(*persistConn).roundTrip:1,main.work:1", 4)
			s.Sleep(2, 0, 300, "select", "main.poll:1", 3)
		}, false},
		{"it calls one itself", func(s *Story) {
			s.Span(4, 0, 300, "network", idle)
			s.Sleep(2, 0, 300, "select", "net/http.(*persistConn).roundTrip:1,main.poll:1", 4)
		}, false},
	} {
		var s Story
		c.story(&s)
		s.Request(2, 0, 300, "it")
		requests, _ := requestsOf(t, s.Trace(t, 350), query.Filter{})
		Equal(t, c.name, []bool{requests[0].IsPoll, requests[0].Slow == nil}, []bool{c.isPoll, c.isPoll})
	}
}

func TestTheTimeBeforeHandlersDoesNotLowerTheRate(t *testing.T) {
	var s Story
	for g := 1; g <= 10; g++ {
		s.Declare("goroutine r%d id=%[1]d request=it serial=1", g)
		s.At(100*g, "finish g=r%d value=%dms span=%dms", g, 100*g, 100*(g-1))
		s.At(100*g, "peak value=1")
	}
	var work explain.Workload
	s.Trace(t, 1000).Totals(t, query.Observer{Note: work.Note})
	Equal(t, "requests in a second", work.All.Rate(), 10)
}

func TestEveryHolderOfAPoolHasTheSameChance(t *testing.T) {
	var s Story
	for g, name := range []string{"a", "b", "c"} {
		s.Span(3+g, 0, 500, "sleep", "main."+name+":1")
		s.At(500, "returned lock=sql.DB g=%d stack=main.%s:2 text=pool span=500ms", 3+g, name)
	}
	s.Sleep(2, 0, 500, "select", "main.get:1", 3, "lock=sql.DB", "pool")
	s.Request(2, 0, 500, "it")
	requests, _ := requestsOf(t, s.Trace(t, 500), query.Filter{})
	for _, row := range requests[0].Path {
		share := float64(row.Nanos) / float64(500*millisecond)
		if len(requests[0].Path) != 3 || share < 0.27 || share > 0.4 {
			t.Errorf("%s has %.2f of %d rows", row.Function, share, len(requests[0].Path))
		}
	}
}

// Quick requests end all the time but from 130 ms to 370, when two are stalled.
func TestARangeHasTheRequestsThatOverlapIt(t *testing.T) {
	var s Story
	for end := 10; end <= 500; end += 10 {
		if end <= 130 || end > 370 {
			s.Request(2, end-1, end, "put")
		}
	}
	for i, quick := range []int{10, 3, 0, 3, 10} {
		s.At(100*(i+1), "requests text=put value=%d span=%dus", 9*quick, 90*quick)
	}
	for g := 2; g <= 3; g++ {
		s.Span(g, 130, 370, "syscall", "main.sync:1")
		s.Request(g, 130, 370, "put")
	}
	s.At(400, "requests text=put value=2 span=480ms weighted")
	trace := s.Trace(t, 500)
	for _, c := range []struct {
		from, to, count, stalled int64
		isEstimate               bool
	}{
		{0, 0, 262, 480, false},
		{0, 100, 100, 0, false},
		{0, 50, 50, 0, true},
		{140, 160, 2, 40, false},
		{210, 290, 2, 160, false},
		{120, 380, 22, 480, true},
	} {
		requests, totals := requestsOf(t, trace, query.Filter{From: c.from * millisecond, To: c.to * millisecond})
		r := requests[0]
		stalled := milliseconds(r.Path)["syscall main.sync"]
		if off := stalled - c.stalled; off < 0 || off > 3 { // the quickest have no path of their own
			t.Errorf("from %d to %d: %d ms were stalled, want %d", c.from, c.to, stalled, c.stalled)
		}
		Equal(t, fmt.Sprint("count from ", c.from, " to ", c.to),
			[]any{r.Count, totals.CountsCut}, []any{c.count, c.isEstimate})
		if c.count == 2 {
			Equal(t, "their latency", r.Slow[0].Latency, 240*millisecond)
		}
	}
}

func TestABenchmarkHasOnlyItsTimedParts(t *testing.T) {
	var s Story
	s.Span(2, 0, 200, "sleep", "main.setUp:1")
	s.Span(2, 200, 250, "syscall", "main.work:1")
	s.Span(2, 250, 300, "sleep", "main.tearDown:1")
	s.Declare("goroutine b id=2 request=Benchmark serial=1")
	s.At(300, "timed g=b span=50ms value=50ms")
	s.At(300, "finish g=b value=1ms span=50ms weighted")
	s.At(300, "requests text=Benchmark value=50 span=50ms")
	requests, _ := requestsOf(t, s.Trace(t, 300), query.Filter{})
	Equal(t, "count", requests[0].Count, 50)
	Equal(t, "path", milliseconds(requests[0].Path), map[string]int64{"syscall main.work": 50})
}
