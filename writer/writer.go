package writer

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A Config describes a stream. The zero Config is valid.
type Config struct {
	// Interval is the longest that a record stays in memory: 500 ms by default.
	Interval time.Duration

	// Grid is the most by which a thinned time is rounded down. Where it can, a chunk
	// ends that long before it is made, so that such times find their own chunk.
	Grid sample.Time

	// Buffers are those that lcttrace's recorder fills.
	Buffers *buffer.Set

	// Stacks is the cache to which records point. The writer reports its
	// figures and purges its unused entries.
	Stacks *stackcache.Cache

	// Flushed, if set, is told after each flush how many records it found and
	// over what time. It must not call the writer.
	Flushed func(records int, over time.Duration)
}

// A Writer is one stream. Its methods are safe for concurrent use.
type Writer struct {
	config  Config
	buffers *buffer.Set
	closing atomic.Bool
	done    chan struct{}

	mu      rt.Mutex // guards the rest
	closed  bool
	flusher flusher
	ring    ring
	outputs []*Output
}

// firstInterval is short, so that the recorder soon learns what it costs. Each further one is twice as long.
const firstInterval = 100 * time.Millisecond

// New begins a stream. It must not be called inside a synctest bubble.
//
//go:norace
func New(config Config) *Writer {
	first := cmp.Or(config.Interval, firstInterval)
	config.Interval = cmp.Or(config.Interval, 500*time.Millisecond)
	w := &Writer{config: config, buffers: config.Buffers, done: make(chan struct{})}
	if w.buffers == nil {
		w.buffers = buffer.New(nil)
	}
	w.ring.limit = defaultRing
	w.flusher.begin(w.buffers, config.Stacks)
	w.resize()
	rt.Go(func() { w.run(first) })
	return w
}

func (w *Writer) resize() {
	procs := runtime.GOMAXPROCS(0)
	w.flusher.header.Process.Procs = uint64(procs)
	w.buffers.Resize(procs, w.flusher.header.All)
}

// oversleep is how late the writer must wake, for the process to have perhaps been stopped.
const oversleep = 250 * time.Millisecond

// run flushes an interval after the first news, or sooner if the buffers are filling.
func (w *Writer) run(interval time.Duration) {
	defer close(w.done)
	for w.buffers.News.Wait(); !w.closing.Load(); w.buffers.News.Wait() {
		w.buffers.Rearm()
		began := rt.Nanotime()
		if early := w.buffers.Filling.Wait(interval); early { // some events may not be visible yet
			w.buffers.Touch()
		}
		if slept := time.Duration(rt.Nanotime() - began); rt.Instrumented && slept >= interval+oversleep {
			w.note(buffer.Note{Kind: format.Pause, Text: format.ProcessStop, Span: slept})
		}
		rt.BeginChore()
		w.buffers.Flushing.Lock()
		w.mu.Lock()
		w.flush(timed)
		interval = min(2*interval, w.config.Interval)
		w.mu.Unlock()
		w.buffers.Flushing.Unlock()
		rt.EndChore()
	}
}

// Flush ends the current chunk now and queues it for every output.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(asked)
}

// A reason says why the writer flushes.
type reason uint8

const (
	timed  reason = iota // an interval has passed, or the buffers are filling
	asked                // the chunk is to end now
	ending               // and so is a trace
)

// flush makes a chunk, unless it is timed and there is no news. w.mu must be held.
func (w *Writer) flush(why reason) {
	if w.closed {
		return
	}
	f := &w.flusher
	watch := rt.StartStopwatch()
	force := why != timed
	lag := w.config.Grid
	if force {
		lag = 0
	}
	records, over := f.collect(why, lag)
	f.quiet++
	if f.hasNews() || force {
		f.quiet = 0
	}
	if f.checkCensus(why) {
		w.buffers.Touch()
	}
	if due := w.checkTriggers(); force || due || f.hasNews() {
		c := f.encode()
		w.ring.add(c)
		for _, o := range w.outputs {
			o.offer(c, &w.ring)
		}
	}
	if f.hasLeftovers() {
		w.buffers.Touch()
	}
	w.buffers.Spend(watch.Read())
	if w.config.Flushed != nil {
		watch = rt.StartStopwatch()
		w.config.Flushed(records, over)
		w.buffers.Spend(watch.Read())
	}
	w.resize()
}

// Describe says how records are chosen from now on: whether mode all is on, and
// the length below which waits are left out.
func (w *Writer) Describe(all bool, minWait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.outputs) > 0 {
		w.flush(asked)
	}
	w.flusher.header.All = all
	w.flusher.header.MinWait = int64(minWait)
	w.resize()
}

// Mark begins a phase.
func (w *Writer) Mark(phase string) { w.note(buffer.Note{Kind: format.Mark, Text: phase}) }

// Unload records that code was retired, and how many stacks went with it.
func (w *Writer) Unload(what string, stacks int) {
	w.note(buffer.Note{Kind: format.Unload, Text: what, Value: int64(stacks)})
}

// note leaves n for the flusher without waiting for a flush in progress.
func (w *Writer) note(n buffer.Note) {
	rt.Hide()
	defer rt.Show()
	w.buffers.Note(n)
}

// Close ends the stream. It detaches the outputs that remain and returns the
// first of their errors.
func (w *Writer) Close() error {
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return nil
	}
	w.flush(ending)
	outputs := w.outputs
	for _, o := range outputs {
		o.finish(&w.ring)
	}
	w.outputs = nil
	w.closed = true
	w.mu.Unlock()

	w.closing.Store(true)
	w.buffers.Filling.Raise()
	w.buffers.News.Raise()
	<-w.done
	var err error
	deadline := time.Now().Add(patience)
	for _, o := range outputs {
		err = cmp.Or(err, o.await(deadline))
	}
	return err
}
