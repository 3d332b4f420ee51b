package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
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
	released  map[blame.Instance]release
}

type laneKey struct {
	process   *blame.Process
	goroutine ids.Goroutine
	inQueues  bool // those waits come out of turn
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

// placeWidth bounds the text of a function and its line.
const placeWidth = 200

// NewChrome begins a trace.
func NewChrome(w io.Writer) *Chrome {
	c := &Chrome{
		out:       bufio.NewWriter(w),
		processes: map[*blame.Process]int{},
		lanes:     map[laneKey][]*track{},
		released:  map[blame.Instance]release{},
	}
	c.out.WriteString(`{"displayTimeUnit":"ns","traceEvents":[`)
	return c
}

// Observer returns the observer that writes the events.
func (c *Chrome) Observer() query.Observer {
	return query.Observer{Wait: c.wait, Queue: c.wait, Hold: c.hold, Loan: c.loan, Note: c.note, Sleep: c.sleep}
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

func place(s *symbol.Stack) string { return spell.Site(symbol.SiteOf(s), placeWidth) }

func (c *Chrome) emit(e chromeEvent) {
	c.events++
	if c.events > 1 {
		c.out.WriteByte(',')
	}
	data, _ := json.Marshal(e) // it has only strings and numbers
	c.out.WriteByte('\n')
	c.out.Write(data)
}

func (c *Chrome) wait(w *blame.Wait) {
	args := map[string]string{
		"instance": w.Lock.String(),
		"mode":     query.ModeName(w.Read),
		"waiter":   place(w.Waiter.Stack),
	}
	if holders := explain.HoldersOf(w); len(holders) > 0 {
		args["main holder"] = spell.Site(holders[explain.MainHolder(holders)].Site, placeWidth)
	}
	lane := laneKey{w.Lock.Process, w.Goroutine.ID, w.Queue != ""}
	t := c.slice(lane, "wait", "wait "+w.Lock.Class.Name, w.Start, w.End, args)
	r := c.released[w.Lock.Instance()]
	if !w.Open && r.end > w.Start && r.end <= w.End && r.start < r.end {
		c.arrow(r.track, r.end, t, w.End)
	}
}

// arrow joins the ends of two slices. It lies just inside each, to which a viewer
// binds it.
func (c *Chrome) arrow(from *track, released int64, to *track, entered int64) {
	c.flows++
	at := func(t *track, phase string, end int64) chromeEvent {
		return chromeEvent{
			Name:     "handoff",
			Category: "lock",
			Phase:    phase,
			Time:     micros(end - 1),
			PID:      t.pid,
			TID:      t.tid,
			ID:       c.flows,
		}
	}
	c.emit(at(from, "s", released))
	head := at(to, "f", entered)
	head.Bind = "e"
	c.emit(head)
}

func (c *Chrome) sleep(s *blame.Sleep) {
	args := map[string]string{"at": place(s.Sleeper.Stack), "waker": place(s.Waker.Stack)}
	c.slice(laneKey{s.Process, s.Goroutine.ID, false}, "sleep", string(s.On), s.Start, s.End, args)
}

func (c *Chrome) holdSlice(h *blame.Hold) *track {
	args := map[string]string{"instance": h.Lock.String(), "mode": query.ModeName(h.Read), "holder": place(h.Stack())}
	lane := laneKey{h.Lock.Process, h.Goroutine.ID, false}
	return c.slice(lane, "hold", "hold "+h.Lock.Class.Name, h.Start, h.End, args)
}

func (c *Chrome) loan(h *blame.Hold) { c.holdSlice(h) }

func (c *Chrome) hold(h *blame.Hold) {
	t := c.holdSlice(h)
	if len(c.released) >= maxTracked {
		clear(c.released)
	}
	c.released[h.Lock.Instance()] = release{t, h.Start, h.End}
}

func (c *Chrome) note(n *blame.Note) {
	name := n.Text
	if n.Kind == format.Lost {
		name = fmt.Sprintf("%d events lost", n.Value)
	}
	c.slice(laneKey{process: n.Process}, n.Kind.String(), name, n.Start, n.End, nil)
}

func (c *Chrome) slice(lane laneKey, category, name string, start, end int64, args map[string]string) *track {
	t := c.track(lane, interval{start, end})
	drawn := t.add(interval{start, end})
	c.emit(chromeEvent{
		Name:     name,
		Category: category,
		Phase:    "X",
		Time:     micros(drawn.start),
		Duration: micros(drawn.end - drawn.start),
		PID:      t.pid,
		TID:      t.tid,
		Args:     args,
	})
	return t
}

// track returns the first of the lane's tracks on which the slice nests.
func (c *Chrome) track(lane laneKey, slice interval) *track {
	for _, t := range c.lanes[lane] {
		if t.fits(slice) {
			return t
		}
	}
	if c.processes[lane.process] == 0 {
		c.processes[lane.process] = len(c.processes) + 1
		c.emit(chromeEvent{
			Name:  "process_name",
			Phase: "M",
			PID:   len(c.processes),
			Args:  map[string]string{"name": lane.process.Label},
		})
	}
	if len(c.lanes) >= maxTracked || len(c.lanes[lane]) >= maxOuter {
		clear(c.lanes)
	}
	c.tracks++
	t := &track{pid: c.processes[lane.process], tid: c.tracks}
	c.lanes[lane] = append(c.lanes[lane], t)
	name := fmt.Sprintf("goroutine %d", lane.goroutine)
	if lane.goroutine == 0 {
		name = "runtime"
	}
	if lane.inQueues {
		name += ", in queues"
	}
	c.emit(chromeEvent{Name: "thread_name", Phase: "M", PID: t.pid, TID: t.tid, Args: map[string]string{"name": name}})
	return t
}
