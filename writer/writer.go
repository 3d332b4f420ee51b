package writer

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A Config describes a stream. The zero Config is valid.
type Config struct {
	// Interval is the longest that a record stays in memory: 500 ms by default.
	Interval time.Duration

	// Grid is a power of two. Chunks end on its multiples where they can, so
	// that no cell of a thinned lock is cut in two.
	Grid rt.Ticks

	// Stacks is the cache to which records point. The writer reports its
	// figures and purges its unused entries.
	Stacks *stackcache.Cache

	// Flushed, if set, is told after each flush how many records it found and
	// over what time. It must not call the writer.
	Flushed func(records int, over time.Duration)
}

// A Writer is one stream. Its methods are safe for concurrent use.
type Writer struct {
	dirty   atomic.Bool
	pending pendings
	wake    chan struct{} // dirty was set
	urgent  chan struct{} // the buffers are filling
	quit    chan struct{}
	done    chan struct{}
	config  Config
	_       [rt.CacheLine]byte
	buffers buffers

	mu      sync.Mutex // guards the rest
	closed  bool
	flusher flusher
	ring    ring
	outputs []*Output
}

// New begins a stream. It must not be called inside a synctest bubble.
//
//go:norace
func New(config Config) *Writer {
	rt.Calibrate()
	config.Interval = cmp.Or(config.Interval, 500*time.Millisecond)
	w := &Writer{
		config: config,
		wake:   make(chan struct{}, 1),
		urgent: make(chan struct{}, 1),
		quit:   make(chan struct{}),
		done:   make(chan struct{}),
	}
	w.ring.limit = defaultRing
	w.flusher.begin(format.Header{Stream: ids.NewStream(), Process: describeProcess()})
	w.resize()
	rt.Go(w.run)
	return w
}

func (w *Writer) resize() {
	procs := runtime.GOMAXPROCS(0)
	w.flusher.header.Process.Procs = uint64(procs)
	blocks := fewBlocks
	if w.flusher.header.All {
		blocks = manyBlocks
	}
	w.buffers.limit.Store(int64(blocks + 2*min(procs, maxProcs)))
}

//go:norace
func (w *Writer) touch() {
	if !w.dirty.Load() && !w.dirty.Swap(true) {
		signal(w.wake)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// run flushes once for each time that it is woken. It clears dirty before it
// sleeps, so a record whose author still saw dirty set has an interval in which
// to become visible, and needs no fence.
func (w *Writer) run() {
	defer close(w.done)
	for {
		select {
		case <-w.wake:
		case <-w.quit:
			return
		}
		w.dirty.Store(false)
		timer := time.NewTimer(w.config.Interval)
		select {
		case <-timer.C:
		case <-w.urgent:
			w.touch()
		case <-w.quit:
		}
		timer.Stop()
		w.mu.Lock()
		w.flush(false)
		w.mu.Unlock()
	}
}

// Flush ends the current chunk now and queues it for every output.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(true)
}

// flush makes a chunk if there is news, or if forced. w.mu must be held.
func (w *Writer) flush(force bool) {
	if w.closed {
		return
	}
	f := &w.flusher
	records, over := f.collect(w, force)
	due := w.checkTriggers()
	if force || due || f.hasNews() {
		c := f.encode(w.config.Stacks)
		w.ring.add(c)
		for _, o := range w.outputs {
			o.offer(c, &w.ring)
		}
	}
	if len(f.records) > 0 {
		w.touch() // some belong to the next chunk
	}
	if w.config.Flushed != nil {
		w.config.Flushed(records, over)
	}
	w.resize()
}

// Describe says how records are chosen from now on: whether mode all is on, and
// the length below which waits are left out.
func (w *Writer) Describe(all bool, minWait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.outputs) > 0 {
		w.flush(true)
	}
	w.flusher.header.All, w.flusher.header.MinWait = all, int64(minWait)
	w.resize()
}

// Mark begins a phase.
func (w *Writer) Mark(phase string) { w.note(note{kind: format.Mark, text: phase}) }

// Unload records that code was retired, and how many stacks went with it.
func (w *Writer) Unload(what string, stacks int) {
	w.note(note{kind: format.Unload, text: what, value: int64(stacks)})
}

// note leaves n for the flusher without waiting for a flush in progress.
func (w *Writer) note(n note) {
	rt.Hide()
	defer rt.Show()
	if !w.flusher.notes.push(n) {
		w.buffers.lose(&Record{Time: rt.Now()})
	}
	w.touch()
}

// Close ends the stream. It detaches the outputs that remain and returns the
// first of their errors.
func (w *Writer) Close() error {
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return nil
	}
	w.flush(true)
	outputs := w.outputs
	for _, o := range outputs {
		o.finish(&w.ring)
	}
	w.outputs, w.closed = nil, true
	w.mu.Unlock()

	close(w.quit)
	<-w.done
	var err error
	deadline := time.Now().Add(patience)
	for _, o := range outputs {
		err = cmp.Or(err, o.await(deadline))
	}
	return err
}
