package query_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const ms = time.Millisecond

const chain = `
	0ms contend lock=outer g=1 stack=victim
	10ms contend lock=inner g=2 stack=middle
	40ms release lock=inner g=3 stack=culprit
	42ms enter lock=inner g=2
	50ms release lock=outer g=2 stack=middle
	51ms enter lock=outer g=1`

const tenants = `
	goroutine 1 label:tenant=a
	goroutine 2 label:tenant=b
	0ms mark text=warm
	0ms contend lock=mu g=2 stack=x.get:5,main.main:9
	30ms release lock=mu g=1 stack=x.put:7
	30ms enter lock=mu g=2
	40ms mark text=hot
	40ms contend lock=mu#2 g=1 stack=sync.(*Cond).Wait:1,y.get:6 read
	50ms release lock=mu#2 g=3 stack=x.put:8
	50ms enter lock=mu#2 g=1 read`

func where(t *testing.T, text string) query.Filter {
	c, err := query.ParseCondition(text)
	Check(t, err)
	return query.Filter{Where: []query.Condition{c}}
}

// TestEveryAspect has a line for each entry in the table of aspects.
func TestEveryAspect(t *testing.T) {
	want := map[string]string{
		"lock":             "main.mu",
		"instance":         "main.mu#1",
		"waiter":           "x.get",
		"holder":           "y.put",
		"root":             "z.flush (chan send)",
		"waiter-line":      "x.get x.go:5",
		"holder-line":      "y.put y.go:7",
		"root-line":        "z.flush (chan send) z.go:3",
		"waiter-stack":     "main.main:9;x.get:5",
		"holder-stack":     "y.put:7",
		"root-stack":       "y.put:6;z.flush:3;(chan send)",
		"waiter-goroutine": "2",
		"holder-goroutine": "1",
		"root-goroutine":   "1",
		"waiter-label:KEY": "b",
		"holder-label:KEY": "a",
		"root-label:KEY":   "a",
		"waiter-own":       "main.main",
		"holder-own":       "y.put",
		"root-own":         "z.flush (chan send)",
		"via":              "(none)",
		"cause":            "channel",
		"cause-func":       "z.flush",
		"cause-line":       "z.flush z.go:3",
		"cause-stack":      "y.put:6;z.flush:3",
		"kind":             "lock",
		"request":          "GET /a",
		"holder-request":   "(none)",
		"mode":             "read",
		"package":          "x",
		"module":           "(unknown)",
		"process":          "app[7]",
		"phase":            "warm",
	}
	trace := Parse(t, `process name=app pid=7
		goroutine 1 label:KEY=a
		goroutine 2 label:KEY=b request="GET /a"
		0ms mark text=warm
		0ms contend lock=main.mu g=2 stack=x.get:5,main.main:9 read
		9ms sleep g=1 stack=z.flush:3,y.put:6 text="chan send" span=9ms
		9ms release lock=main.mu g=1 stack=y.put:7
		9ms enter lock=main.mu g=2 read`)
	for _, name := range query.AspectNames() {
		Equal(t, name, trace.Rows(t, name), Rows{want[name]: 9 * ms})
		Equal(t, name+", matched", trace.Rows(t, "mode", where(t, name+"="+want[name])), Rows{"read": 9 * ms})
		Equal(t, name+", not matched", trace.Rows(t, "mode", where(t, name+"=else")), Rows{})
	}
}

const everything = `chunk all end=100ms final
	0ms mark text=one
	0ms enter lock=a g=1 stack=main.first
	10ms pause text=GC span=4ms value=1
	20ms release lock=a g=1 stack=main.first
	40ms mark text=two
	45ms sleep g=2 stack=main.early text=select span=15ms
	50ms enter lock=b g=1 stack=main.second
	60ms release lock=b g=1 stack=main.second
	70ms wake g=1 stack=main.send value=2
	70ms sleep g=2 stack=main.late text=select span=10ms
	80ms pause text=GC span=2ms value=2`

func TestAFilterMeansTheSameForEverySubject(t *testing.T) {
	for _, c := range []struct {
		filter query.Filter
		want   string
	}{
		{query.Filter{}, "pause 6-10, a 0-20, main.early 30-45, b 50-60, main.late 60-70, pause 78-80"},
		{where(t, "phase=one"), "pause 6-10, a 0-20, main.early 30-45"},
		{where(t, "phase=two"), "b 50-60, main.late 60-70, pause 78-80"},
		{where(t, "holder=main.send"), "pause 6-10, main.late 60-70, pause 78-80"},
		{where(t, "process=other"), ""},
		{query.Filter{From: 8e6, To: 35e6}, "pause 8-10, a 8-20, main.early 30-35"},
		{query.Filter{Function: "sec"}, "pause 6-10, b 50-60, pause 78-80"},
	} {
		var got []string
		add := func(name string, start, end int64) {
			if start < end {
				got = append(got, fmt.Sprintf("%s %d-%d", name, start/1e6, end/1e6))
			}
		}
		_, err := Parse(t, everything).Analyze(c.filter, query.Observer{
			Hold:  func(h *blame.Hold) { add(h.Lock.Class.Name, h.Start, h.End) },
			Sleep: func(s *blame.Sleep) { add(s.Sleeper.Name(), s.Start, s.End) },
			Note:  func(n *blame.Note) { add(n.Kind.String(), n.Start, n.End) },
		})
		Check(t, err)
		Equal(t, fmt.Sprint(c.filter), strings.Join(got, ", "), c.want)
	}
}

func TestARangeCutsPausesAndRunnableTime(t *testing.T) {
	trace := Parse(t, `0ms contend lock=mu g=2 stack=w
		30ms pause text=GC span=20ms value=1
		60ms release lock=mu g=1 stack=h
		100ms enter lock=mu g=2 value=40ms`)
	for filter, want := range map[[2]int64][2]int64{
		{0, 0}:       {20e6, 40e6},
		{0, 15e6}:    {5e6, 0},
		{25e6, 70e6}: {5e6, 10e6},
		{90e6, 0}:    {0, 10e6},
	} {
		totals, err := trace.Analyze(query.Filter{From: filter[0], To: filter[1]})
		Check(t, err)
		Equal(t, fmt.Sprint("paused and runnable in ", filter), [2]int64{totals.Paused, totals.Runnable}, want)
	}
}

func TestStepsGetTheHolderOfTheirTime(t *testing.T) {
	tree := query.NewTree(query.By("holder"), query.Measure{Steps: &query.Steps{Length: 40, Count: 4}})
	Parse(t, `5 contend lock=mu g=2 stack=w
		15 release lock=mu g=1 stack=first
		15 enter lock=mu g=3
		38 release lock=mu g=3 stack=second
		38 enter lock=mu g=2`).Totals(t, tree.Observer())
	Equal(t, "first", tree.Root.Child("first").Steps, []int64{5, 5, 0, 0})
	Equal(t, "second", tree.Root.Child("second").Steps, []int64{0, 5, 10, 8})
}

func TestFilters(t *testing.T) {
	for _, c := range []struct {
		trace  string
		filter query.Filter
		want   Rows
	}{
		{chain, query.Filter{Lock: "inn"}, Rows{"middle": 32 * ms}},
		{chain, query.Filter{Function: "culprit"}, Rows{"middle": 30 * ms, "victim": 30 * ms}},
		{chain, query.Filter{From: 5e6, To: 15e6}, Rows{"middle": 5 * ms, "victim": 10 * ms}},
		{tenants, query.Filter{Lock: "mu#2"}, Rows{"y.get": 10 * ms}},
		{tenants, where(t, "holder-label:tenant=a"), Rows{"x.get": 30 * ms}},
		{tenants, where(t, "waiter-label:tenant=a"), Rows{"y.get": 10 * ms}},
		{tenants, where(t, "phase=warm"), Rows{"x.get": 30 * ms}},
	} {
		Equal(t, fmt.Sprint(c.filter), Parse(t, c.trace).Rows(t, "waiter", c.filter), c.want)
	}
}

func TestPruningKeepsTheTotalAndTheLargest(t *testing.T) {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "%dms contend lock=l%d g=1 stack=w\n%dus enter lock=l%[2]d g=1\n",
			i, i%150, 1000*i+1+900*max(0, 1-i%150))
	}
	tree := query.NewTree(query.By("lock,waiter"), query.Measure{})
	tree.MaxLeaves = 20
	totals := Parse(t, text.String()).Totals(t, tree.Observer())
	var sum int64
	for _, leaf := range tree.Root.Leaves() {
		sum += leaf.Nanos
	}
	Equal(t, "the sum and the largest", []int64{sum, tree.Root.Child("l0").Nanos}, []int64{totals.Nanos, 1802e3})
	if n := len(tree.Root.Leaves()); n > 21 {
		t.Errorf("%d leaves are left", n)
	}
}

func TestQuantilesAreWithinABucket(t *testing.T) {
	var h query.Histogram
	for i := range int64(10_000) {
		h.Add(1000*(10_000-i), 1)
	}
	for _, q := range []float64{0.01, 0.5, 0.99} {
		if ratio := float64(h.Quantile(q)) / (q * 1e7); ratio < 0.94 || ratio > 1.06 {
			t.Errorf("quantile %v is %d", q, h.Quantile(q))
		}
	}
}

func TestACoverAgreesWithAMapOfInstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var cover query.Cover
	covered := map[int64]bool{}
	var end int64
	for range 1000 {
		end += random.Int64N(20)
		start := end - random.Int64N(30)
		cover.Add(start, end)
		for instant := start; instant < end; instant++ {
			covered[instant] = true
		}
		Equal(t, "covered", cover.Nanos(), int64(len(covered)))
	}
}

func TestAThinnedWaitCountsForThoseItStandsFor(t *testing.T) {
	totals := Parse(t, `
		0us contend lock=mu g=2 stack=w thinned
		500us release lock=mu g=1 stack=h thinned
		500us enter lock=mu g=2 span=5us thinned weighted
		500us contend lock=mu g=2 stack=w thinned
		2500us enter lock=mu g=2 thinned
		2500us enter lock=mu g=2 span=10us thinned weighted`).Totals(t)
	Equal(t, "waits, of which the second seems to span its goroutine's barging", totals.Waits, 100+200)
}
