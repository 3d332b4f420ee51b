package blame

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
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
	hasCauses  bool  // and they are wanted
	blind      int64 // events before this may have been lost
	allSince   int64 // mode all has been on since then

	locks      map[ids.Object]*lock
	goroutines map[ids.Goroutine]*goroutine
	queues     map[ids.Object]*queue
	unemitted  int     // waits and edges of those
	noLock     *Lock   // of the steps that pass through none
	crowds     []crowd // at the end of the latest chunk
	sightings  []Sighting
	allAsleep  bool                    // at the last census, once the stream ends
	sleepers   map[ids.Goroutine]Sleep // that were asleep at the latest look
	waiters    int
	history    int // pieces and blockages
	trimAt     int
	wake       wake // the latest, which comes just before its sleep
}

// A mark is the beginning of a phase.
type mark struct {
	time  int64
	phase string
}

// maxMarks is how far back the phase of a sleep is looked for.
const maxMarks = 1024

type wake struct {
	sleeper ids.Goroutine
	waker   *Caller
}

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
}

func (a *Analysis) newStream(p *Process, base, start int64) *stream {
	return &stream{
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
		sleepers:   map[ids.Goroutine]Sleep{},
	}
}

// play applies the events of the stream's next chunk.
func (s *stream) play(c *format.Chunk) {
	stacks := s.symbols.Stacks(c)
	goroutines := s.goroutinesOf(c, stacks)
	locks := make([]*lock, len(c.Locks))
	lockOf := func(ref metadata.LockRef) *lock {
		if locks[ref] == nil {
			locks[ref] = s.lock(&c.Locks[ref])
		}
		locks[ref].full = c.All && c.Locks[ref].Full && !locks[ref].shed
		return locks[ref]
	}
	s.resume(c, goroutines)
	for _, q := range s.queues {
		q.open = nil
	}
	s.crowds = nil
	s.minWait = c.MinWait
	if c.All {
		s.allSince = min(s.allSince, s.base+c.Start)
	} else {
		s.allSince = s.base + c.End + 1
	}
	s.hasCauses = c.Causes && s.options.Causes
	for i := 0; i < len(c.Events) && s.hasCauses; i++ {
		if raw := &c.Events[i]; raw.Kind == format.Activity {
			e := &event{raw, s.base + raw.Time, &goroutines[raw.Goroutine], stacks[raw.Stack]}
			s.foresee(e, lockOf(e.Lock), stacks[e.Holder], format.Doing(c.Texts[e.Text]))
		}
	}
	for i := range c.Events {
		raw := &c.Events[i]
		e := &event{raw, s.base + raw.Time, &goroutines[raw.Goroutine], stacks[raw.Stack]}
		switch e.Kind {
		case format.Contend:
			s.contend(e, lockOf(e.Lock))
		case format.Enter:
			s.enter(e, lockOf(e.Lock))
		case format.Release:
			s.release(e, lockOf(e.Lock))
		case format.Claim:
			s.claim(e, lockOf(e.Lock))
		case format.Retire:
			s.retire(s.locks[c.Locks[e.Lock].Object])
		case format.Shed:
			s.shed(e, lockOf(e.Lock))
		case format.Activity:
			if s.hasCauses && e.is(format.Weighted) {
				s.sample(e, lockOf(e.Lock), stacks[e.Holder], format.Doing(c.Texts[e.Text]))
			}
		case format.Queued:
			if s.observer.Queue != nil {
				s.queued(e, s.queue(&c.Locks[e.Lock]), format.QueueKind(c.Texts[e.Text]))
			}
		case format.Returned:
			if s.observer.Queue != nil {
				s.returned(e, s.queue(&c.Locks[e.Lock]), lockOf(e.Lock))
			}
		case format.Crowd:
			s.addCrowd(e, &c.Locks[e.Lock], format.QueueKind(c.Texts[e.Text]))
		case format.Requests, format.Peak, format.Finish:
			s.requests(e, c)
		case format.Path:
			s.path(e, c.Events[i+1:], c, stacks)
		case format.Found:
			s.found(e, format.Doing(c.Texts[e.Text]))
		case format.GoEnd:
			e.by.state.ended = true
		case format.Wake:
			s.wake = wake{ids.Goroutine(e.Value), s.callers.get(e.stack, &e.by.Goroutine, "")}
		case format.Sleep:
			s.sleep(e, SleepReason(c.Texts[e.Text]))
		case format.Lost, format.Pause, format.Mark:
			s.note(e, c.Texts[e.Text])
		}
		if s.history > s.trimAt {
			s.trim(e.time)
		}
	}
	s.now = s.base + c.End
	if s.options.Prompt || s.unemitted > maxUnemitted || len(s.queues) > 16*maxIdleQueues {
		s.emitQueues()
	}
	s.trim(s.now)
	s.sweepIdle()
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
		goroutines[i] = eventGoroutine{seen, state}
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
		s.paused += s.overlap(n.Start, n.End)
	case format.Mark:
		if text == s.phase() { // each chunk repeats it
			return
		}
		s.marks = append(s.marks[max(0, len(s.marks)-maxMarks):], mark{e.time, text})
	}
	n.Phase = s.phaseAt(n.Start)
	s.emitNote(n)
}

// requests passes on news of them, if it comes inside the options' range.
func (s *stream) requests(e *event, c *format.Chunk) {
	if s.observer.Note == nil || e.time <= s.from || e.time > s.to {
		return
	}
	n := Note{Kind: e.Kind, Process: s.process, Phase: s.phase(), Text: c.Texts[e.Text], Value: e.Value, Nanos: e.Span}
	n.Start = s.base + c.Start
	n.End = e.time
	n.Aside = e.is(format.Aside)
	if e.Kind == format.Finish {
		n.Text = e.by.Request.Name
		n.Serial = e.by.Request.Serial
	}
	s.observer.Note(&n)
}
