package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Chrome writes trace-event JSON, as Perfetto reads it: a track for each
// goroutine, with its waits and holds, and an arrow from each release to the
// wait that it ended.
type Chrome struct {
	out       *bufio.Writer
	events    int
	tracks    int
	flows     int
	processes map[*blame.Process]int
	lanes     map[laneKey][]*track
	released  map[lockKey]release
}

type laneKey struct {
	process   *blame.Process
	goroutine ids.Goroutine
}

type lockKey struct {
	process *blame.Process
	object  ids.Object
}

// A track's slices must nest. They come in order of their ends, so one fits if
// it begins in none of the outermost before it.
type track struct {
	pid, tid int
	outer    [][2]int64
}

type release struct {
	track      *track
	start, end int64
}

type chromeEvent struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Time     json.Number       `json:"ts,omitempty"`
	Duration json.Number       `json:"dur,omitempty"`
	PID      int               `json:"pid"`
	TID      int               `json:"tid"`
	ID       int               `json:"id,omitempty"`
	Bind     string            `json:"bp,omitempty"`
	Args     map[string]string `json:"args,omitempty"`
}

// Bounds on memory. Past them a goroutine gets a further track, or an arrow is left out.
const (
	maxOuter   = 256
	maxTracked = 1 << 16
)

// NewChrome begins a trace.
func NewChrome(w io.Writer) *Chrome {
	c := &Chrome{out: bufio.NewWriter(w), processes: map[*blame.Process]int{}, lanes: map[laneKey][]*track{}, released: map[lockKey]release{}}
	c.out.WriteString(`{"displayTimeUnit":"ns","traceEvents":[`)
	return c
}

// Observer returns the observer that writes the events.
func (c *Chrome) Observer() blame.Observer {
	return blame.Observer{Wait: c.wait, Hold: c.hold, Note: c.note, Sleep: func(s *blame.Sleep) {
		c.slice(laneKey{s.Process, s.Goroutine.ID}, "sleep", s.On, s.Start, s.End, map[string]string{"at": place(s.Stack), "waker": place(s.Waker)})
	}}
}

// Close ends the trace.
func (c *Chrome) Close() error {
	c.out.WriteString("\n]}\n")
	return c.out.Flush()
}

func micros(nanos int64) json.Number {
	nanos = max(nanos, 0)
	return json.Number(fmt.Sprintf("%d.%03d", nanos/1000, nanos%1000))
}

func place(s *blame.Stack) string { return explain.SiteOf(s).Fit(200) }

func (c *Chrome) emit(e chromeEvent) {
	if c.events++; c.events > 1 {
		c.out.WriteByte(',')
	}
	data, _ := json.Marshal(e) // it has only strings and numbers
	c.out.WriteByte('\n')
	c.out.Write(data)
}

func (c *Chrome) wait(w *blame.Wait) {
	args := map[string]string{"instance": w.Lock.String(), "mode": blame.ModeName(w.Read), "waiter": place(w.Waiter.Stack)}
	if holders := explain.NewWait(w).Holders; len(holders) > 0 {
		args["main holder"] = holders[0].Fit(200)
	}
	t := c.slice(laneKey{w.Lock.Process, w.Goroutine.ID}, "wait", "wait "+w.Lock.Class.Name, w.Start, w.End, args)
	if r := c.released[lockKey{w.Lock.Process, w.Lock.Object}]; !w.Open && r.end > w.Start && r.end <= w.End && r.start < r.end {
		// Each end lies just inside its slice, to which a viewer binds it.
		c.flows++
		c.emit(chromeEvent{Name: "handoff", Category: "lock", Phase: "s", Time: micros(r.end - 1), PID: r.track.pid, TID: r.track.tid, ID: c.flows})
		c.emit(chromeEvent{Name: "handoff", Category: "lock", Phase: "f", Time: micros(w.End - 1), PID: t.pid, TID: t.tid, ID: c.flows, Bind: "e"})
	}
}

func (c *Chrome) hold(h *blame.Hold) {
	args := map[string]string{"instance": h.Lock.String(), "mode": blame.ModeName(h.Read), "holder": place(h.Stack())}
	t := c.slice(laneKey{h.Lock.Process, h.Goroutine.ID}, "hold", "hold "+h.Lock.Class.Name, h.Start, h.End, args)
	if len(c.released) >= maxTracked {
		clear(c.released)
	}
	c.released[lockKey{h.Lock.Process, h.Lock.Object}] = release{t, h.Start, h.End}
}

func (c *Chrome) note(n *blame.Note) {
	name := n.Text
	if n.Kind == format.Lost {
		name = fmt.Sprintf("%d events lost", n.Value)
	}
	c.slice(laneKey{process: n.Process}, n.Kind.String(), name, n.Start, n.End, nil)
}

func (c *Chrome) slice(lane laneKey, category, name string, start, end int64, args map[string]string) *track {
	t := c.track(lane, start, end)
	c.emit(chromeEvent{Name: name, Category: category, Phase: "X", Time: micros(start), Duration: micros(end - start), PID: t.pid, TID: t.tid, Args: args})
	return t
}

// track returns the first of the lane's tracks on which the slice nests.
func (c *Chrome) track(lane laneKey, start, end int64) *track {
	for _, t := range c.lanes[lane] {
		if t.admit(start, end) {
			return t
		}
	}
	if c.processes[lane.process] == 0 {
		c.processes[lane.process] = len(c.processes) + 1
		c.emit(chromeEvent{Name: "process_name", Phase: "M", PID: len(c.processes), Args: map[string]string{"name": lane.process.Label}})
	}
	if len(c.lanes) >= maxTracked || len(c.lanes[lane]) >= maxOuter {
		clear(c.lanes)
	}
	c.tracks++
	t := &track{c.processes[lane.process], c.tracks, [][2]int64{{start, end}}}
	c.lanes[lane] = append(c.lanes[lane], t)
	name := fmt.Sprintf("goroutine %d", lane.goroutine)
	if lane.goroutine == 0 {
		name = "runtime"
	}
	c.emit(chromeEvent{Name: "thread_name", Phase: "M", PID: t.pid, TID: t.tid, Args: map[string]string{"name": name}})
	return t
}

func (t *track) admit(start, end int64) bool {
	n := len(t.outer)
	for n > 0 && t.outer[n-1][0] >= start {
		n--
	}
	if t.outer[len(t.outer)-1][1] > end || n > 0 && t.outer[n-1][1] > start {
		return false
	}
	if t.outer = append(t.outer[:n], [2]int64{start, end}); len(t.outer) > maxOuter {
		t.outer[maxOuter/2][0] = t.outer[0][0] // the older half become one
		t.outer = slices.Delete(t.outer, 0, maxOuter/2)
	}
	return true
}
