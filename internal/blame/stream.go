package blame

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// A stream is the state of one process over a run of chunks.
type stream struct {
	*Analysis
	process    *Process
	base       int64 // added to the stream's own times
	start, now int64
	marks      []mark // the latest, oldest first
	paused     int64  // in all, within the options' range
	minWait    int64
	hasCauses  bool // and they are wanted
	hasGraph   bool
	blind      int64 // events before this may have been lost
	allSince   int64 // mode all has been on since then

	locks      map[ids.Object]*lock
	goroutines map[ids.Goroutine]*goroutine
	queues     map[ids.Object]*queue
	unemitted  int     // waits and edges of those
	noLock     *Lock   // of the steps that pass through none
	crowds     []crowd // at the end of the latest chunk
	allAsleep  bool    // at the last census, once the stream ends
	census     census
	waiters    int
	history    int // pieces and blockages
	trimAt     int

	table      graph.Table
	teller     *graph.Teller    // nil if nobody wants stints
	served     []served         // oldest first
	tallies    map[string]tally // of the current chunk, by name
	anyInRange bool             // it has a request that overlaps the range
	released   released
}

// A mark is the beginning of a phase.
type mark struct {
	time  int64
	phase string
}

// maxMarks is how far back the phase of a sleep is looked for.
const maxMarks = 1024

// An event is a format.Event with its references followed.
type event struct {
	*format.Event
	time  int64 // from the origin of the analysis
	by    *eventGoroutine
	stack *symbol.Stack
}

func (e *event) is(flag format.Flags) bool { return e.Flags&flag != 0 }

// An eventGoroutine is one entry in a chunk's table of goroutines.
type eventGoroutine struct {
	Goroutine
	state *goroutine
	node  *graph.Goroutine // nil until it is needed
}

func (a *Analysis) newStream(p *Process, base, start int64) *stream {
	s := &stream{
		Analysis:   a,
		process:    p,
		base:       base,
		start:      start,
		now:        start,
		marks:      []mark{{time: math.MinInt64}},
		blind:      start,
		allSince:   start,
		trimAt:     maxHistory,
		locks:      map[ids.Object]*lock{},
		goroutines: map[ids.Goroutine]*goroutine{},
		queues:     map[ids.Object]*queue{},
		tallies:    map[string]tally{},
		table:      graph.Table{Limit: tableLimit},
	}
	if a.options.Prompt {
		s.table.Limit = liveTableLimit
	}
	s.teller = a.newTeller(s)
	return s
}

// play applies the events of the stream's next chunk.
func (s *stream) play(chunk *format.Chunk) {
	c := &scene{Chunk: chunk, base: s.base, stacks: s.symbols.Stacks(chunk)}
	c.goroutines = s.goroutinesOf(chunk, c.stacks)
	c.locks = make([]*lock, len(c.Locks))
	c.targets = make([]*graph.Target, len(c.Locks))
	s.begin(c)
	samples := s.foreseeAll(c)
	for i := range c.Events {
		e := c.event(i)
		s.apply(c, i, &e)
		samples = s.lendSamples(samples, i)
		if s.history > s.trimAt {
			s.trim(e.time)
		}
	}
	horizon := s.now // of the chunk before
	s.now = s.base + c.End
	if s.options.Prompt {
		horizon = s.now
	}
	s.tellGraph(horizon)
	if s.options.Prompt || s.unemitted > maxUnemitted || len(s.queues) > 16*maxIdleQueues {
		s.emitQueues()
	}
	s.trim(s.now)
	s.sweepIdle()
}

// begin forgets what each chunk says anew.
func (s *stream) begin(c *scene) {
	s.resume(c.Chunk, c.goroutines)
	for _, q := range s.queues {
		q.open = nil
	}
	s.crowds = nil
	clear(s.tallies)
	s.anyInRange = false
	s.minWait = c.MinWait
	if c.All {
		s.allSince = min(s.allSince, s.base+c.Start)
	} else {
		s.allSince = s.base + c.End + 1
	}
	s.hasCauses = c.Causes && s.options.Causes
	s.hasGraph = c.Graph
}

// foreseeAll takes in the wait graph of c, and the samples of its holds. It returns those whose holds have no release.
func (s *stream) foreseeAll(c *scene) []sample {
	s.samples = s.samples[:0]
	if c.Graph {
		s.fillTable(c)
	}
	for i := 0; i < len(c.Events) && (c.Graph || s.hasCauses); i++ {
		switch raw := &c.Events[i]; {
		case raw.Kind == format.Held, c.Graph && raw.Kind == format.Returned && raw.Flags&format.Open == 0:
			s.addHold(c, i, new(c.event(i)))
		case raw.Kind == format.Activity && s.hasCauses:
			s.foreseeActivity(c, i, new(c.event(i)))
		}
	}
	return s.samples
}

func (s *stream) lockOf(c *scene, ref metadata.LockRef) *lock {
	if c.locks[ref] == nil {
		c.locks[ref] = s.lock(&c.Locks[ref])
	}
	l := c.locks[ref]
	l.full = c.All && c.Locks[ref].Full && !l.shed
	return l
}

// apply applies the event e, which has index i.
func (s *stream) apply(c *scene, i int, e *event) {
	switch e.Kind {
	case format.Contend:
		s.contend(e, s.lockOf(c, e.Lock))
	case format.Enter:
		s.enter(e, s.lockOf(c, e.Lock))
	case format.Release:
		s.release(e, s.lockOf(c, e.Lock))
	case format.Claim:
		s.claim(e, s.lockOf(c, e.Lock))
	case format.Retire:
		s.retire(s.locks[c.Locks[e.Lock].Object])
	case format.Shed:
		s.shed(e, s.lockOf(c, e.Lock))
	case format.Span:
		s.span(c, i, e)
	case format.Queued:
		if s.observer.Queue != nil {
			s.queuedEvent(e, s.queue(&c.Locks[e.Lock]), format.QueueKind(c.Texts[e.Text]))
		}
	case format.Returned:
		if s.observer.Queue != nil {
			s.returned(e, c.stacks[e.Holder], s.queue(&c.Locks[e.Lock]), s.lockOf(c, e.Lock))
		}
	case format.Crowd:
		s.addCrowd(e, &c.Locks[e.Lock], format.QueueKind(c.Texts[e.Text]))
	case format.Requests, format.Peak:
		s.countRequests(c, e)
	case format.Timed, format.Shift:
		s.addShift(e)
	case format.Finish:
		if c.Graph {
			s.finishRequest(c, e)
		} else {
			s.endOwnWaits(e)
		}
	case format.Found:
		s.found(e, c.doing(e))
	case format.GoEnd:
		e.by.state.ended = true
	case format.Lost, format.Pause, format.Mark:
		s.note(e, c.Texts[e.Text])
	default:
		s.playReleased(c, i, e)
	}
}

func (s *stream) goroutinesOf(c *format.Chunk, stacks []*symbol.Stack) []eventGoroutine {
	wanted := make([]*labelValues, len(c.Labels))
	for i, labels := range c.Labels {
		wanted[i] = s.callers.wantedLabels(labels)
	}
	omits := format.Omissions(c.Omissions).Has(format.OmittedRequests)
	goroutines := make([]eventGoroutine, len(c.Goroutines))
	for i := 1; i < len(goroutines); i++ {
		g := c.Goroutines[i]
		state := s.goroutines[g.ID]
		if state == nil {
			state = new(goroutine)
			s.goroutines[g.ID] = state
		}
		request := Request{c.Texts[g.Request], g.RequestSerial, omits && g.Request == 0}
		seen := Goroutine{g.ID, stacks[g.Creator], c.Labels[g.Labels], request, wanted[g.Labels]}
		goroutines[i] = eventGoroutine{Goroutine: seen, state: state}
	}
	return goroutines
}

func (s *stream) lock(entry *metadata.Lock) *lock {
	l := s.locks[entry.Object]
	if l == nil {
		l = &lock{changed: s.start, freed: math.MinInt64, sampled: math.MinInt64}
		s.locks[entry.Object] = l
	}
	l.Lock = s.named(l.Lock, entry)
	return l
}

// named returns known, unless that is nil or entry gives it another class.
func (s *stream) named(known *Lock, entry *metadata.Lock) *Lock {
	if known == nil || entry.Class != "" && entry.Class != known.Class.Name {
		return &Lock{s.callers.class(cmp.Or(entry.Class, symbol.Unknown)), s.process, entry.Object, entry.Function}
	}
	return known
}

// resume abandons the open waits that c does not carry on.
func (s *stream) resume(c *format.Chunk, goroutines []eventGoroutine) {
	if s.waiters == 0 {
		return
	}
	for i := 0; i < len(c.Events) && c.Events[i].Time == c.Start; i++ {
		e := &c.Events[i]
		if e.Kind != format.Contend || e.Span == 0 || s.base+e.Time-e.Span > s.now {
			continue
		}
		for _, w := range goroutines[e.Goroutine].state.waits {
			if !w.resumed && w.lock.Object == c.Locks[e.Lock].Object {
				w.resumed = true
				break
			}
		}
	}
	for _, w := range s.openWaits() {
		if !w.resumed {
			s.abandon(w, s.now)
		}
	}
}

// phase returns the current phase.
func (s *stream) phase() string { return s.marks[len(s.marks)-1].phase }

func (s *stream) phaseAt(time int64) string {
	for _, m := range slices.Backward(s.marks) {
		if m.time <= time {
			return m.phase
		}
	}
	return s.marks[0].phase
}

// note applies a loss, a pause or a mark.
func (s *stream) note(e *event, text string) {
	n := Note{Kind: e.Kind, Process: s.process, Text: text, Value: e.Value, Start: e.time, End: e.time}
	switch e.Kind {
	case format.Lost:
		n.End += e.Span
		s.lose(n.End)
		s.coverage.Lost += e.Value
	case format.Pause:
		n.Start -= e.Span
		if text == format.ProcessStop {
			s.coverage.Stopped += min(s.overlap(n.Start, n.End), s.table.StoppedSince(n.Start))
		} else {
			s.paused += s.overlap(n.Start, n.End)
		}
	case format.Mark:
		if text == s.phase() { // each chunk repeats it
			return
		}
		s.marks = append(s.marks[max(0, len(s.marks)-maxMarks):], mark{e.time, text})
	}
	n.Phase = s.phaseAt(n.Start)
	s.emitNote(n)
}
